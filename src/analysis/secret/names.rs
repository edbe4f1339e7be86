//! Names that announce a secret, and values that cannot be one.

use std::mem;

use crate::analysis::catalog::table::{
    ABOUT_WORDS, BLANK_VALUES, CONNECTION_VARIABLES, COUNTING_WORDS, LAST_WORDS, PLAIN_KINDS,
    SECRET_WORDS, STAGE_WORDS, SWITCH_WORDS, TOP_FOLDERS,
};
use crate::text::up_to;

/// Every word of `SECRET_WORDS` and `LAST_WORDS` has one of these, so most names need no closer
/// look.
const ROOTS: [&str; 16] = [
    "pass", "secret", "token", "key", "cred", "auth", "cookie", "pw", "mnemonic", "pat", "jwt",
    "dsn", "sig", "psk", "pin", "otp",
];

const LONGEST_NAME: usize = 128;

/// `dbPassword_2` is `db` and `password`.
fn words_of(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut before = ' ';
    for c in name.chars().chain([' ']) {
        let ends_word =
            !c.is_ascii_alphabetic() || (c.is_ascii_uppercase() && before.is_ascii_lowercase());
        if ends_word && !word.is_empty() {
            words.push(mem::take(&mut word));
        }
        if c.is_ascii_alphabetic() {
            word.push(c.to_ascii_lowercase());
        }
        before = c;
    }
    words
}

/// True for the name of a variable, flag, header or field that holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    if name.len() > LONGEST_NAME || !may_be_secret(&name.to_ascii_lowercase()) {
        return false;
    }
    if !name.contains(|c: char| c.is_ascii_lowercase() || c == '-') {
        return is_secret_variable(name);
    }
    match words_of(name).as_slice() {
        [first, _, ..] if SWITCH_WORDS.contains(first) => false,
        words => name_a_secret(words),
    }
}

/// A flag such as `--verify-token` is a switch, but the variable `VERIFY_TOKEN` holds a token.
pub fn is_secret_variable(name: &str) -> bool {
    if name.len() > LONGEST_NAME || !may_be_secret(&name.to_ascii_lowercase()) {
        return false;
    }
    let mut words = words_of(name);
    while words.pop_if(|last| STAGE_WORDS.contains(last)).is_some() {}
    match words.as_slice() {
        [first, _, ..] if COUNTING_WORDS.contains(first) => false,
        words => name_a_secret(words),
    }
}

/// True for a variable whose value must not be printed. An address with a password in it counts
/// too.
pub fn is_sensitive_variable(name: &str) -> bool {
    is_secret_name(name) || CONNECTION_VARIABLES.contains(&name.to_ascii_uppercase())
}

/// True for what a form's field may be called, such as `input#password` or `Password field`.
pub fn mentions_a_secret(label: &str) -> bool {
    label.len() <= LONGEST_NAME
        && (is_secret_name(label)
            || words_of(label)
                .iter()
                .any(|word| SECRET_WORDS.contains(word)))
}

fn name_a_secret(words: &[String]) -> bool {
    match words {
        [only] if ["pass", "auth", "jwt", "psk"].contains(&only.as_str()) => return true,
        [.., kind, last] if LAST_WORDS.contains(last) && !PLAIN_KINDS.contains(kind) => {
            return true;
        }
        _ => {}
    }
    // `token_file` is about a secret, and is not one.
    for word in words.iter().rev() {
        if SECRET_WORDS.contains(word) {
            return true;
        }
        if ABOUT_WORDS.contains(word) {
            return false;
        }
    }
    false
}

fn may_be_secret(name: &str) -> bool {
    ROOTS.iter().any(|root| name.contains(root))
}

/// False for a reference, a placeholder, a pattern, a path and a word such as `true`.
pub fn may_be_value(value: &str) -> bool {
    const PLACEHOLDER_STARTS: [&str; 17] = [
        "./", "../", "~/", "{", "<", "[", "(", "|", "\\", ".*", ".+", "%s", "`", "...", "env:",
        "file:", "op://",
    ];
    let is_placeholder = PLACEHOLDER_STARTS
        .iter()
        .any(|start| value.starts_with(start));
    let is_blank = value.len() < 10 && BLANK_VALUES.contains(&value.to_ascii_lowercase());
    value.contains(char::is_alphanumeric)
        && !is_placeholder
        && !is_blank
        && !is_reference(value)
        && !is_absolute_path(value)
}

/// As `may_be_value`, for text in single quotes. No shell expands that, so it is the value even
/// where it only starts like a reference.
pub fn may_be_quoted_value(value: &str) -> bool {
    const ENCLOSED: [(&str, &str); 4] = [("<", ">"), ("{{", "}}"), ("${", "}"), ("$(", ")")];
    if ENCLOSED
        .iter()
        .any(|(start, end)| value.starts_with(start) && value.ends_with(end))
    {
        return false;
    }
    if let Some(path) = value.strip_prefix('/') {
        return !TOP_FOLDERS.contains(up_to(path, &['/'])) && may_be_value(path);
    }
    may_be_value(value.trim_start_matches(['<', '$', '`', '[', '(', '|', '{']))
}

fn is_reference(value: &str) -> bool {
    let Some(rest) = value.strip_prefix('$') else {
        return false;
    };
    rest.starts_with(['{', '('])
        || rest
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

fn is_absolute_path(value: &str) -> bool {
    let Some((top, _)) = value
        .strip_prefix('/')
        .and_then(|rest| rest.split_once('/'))
    else {
        return false;
    };
    top == "Users" || top.chars().all(|c| c.is_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_look_passes_every_listed_word() {
        assert_eq!(
            SECRET_WORDS
                .0
                .split(' ')
                .chain(LAST_WORDS.0.split(' '))
                .find(|word| !may_be_secret(word)),
            None
        );
    }
}
