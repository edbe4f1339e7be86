//! Names that announce a secret, and values that cannot be one.

use crate::analysis::catalog::table::{
    ABOUT_WORDS, BLANK_VALUES, LAST_WORDS, PLAIN_KINDS, SECRET_WORDS, SWITCH_WORDS,
};

/// Every word of `SECRET_WORDS` and `LAST_WORDS` has one of these, so most names need no closer look.
const ROOTS: [&str; 16] = [
    "pass", "secret", "token", "key", "cred", "auth", "cookie", "pw", "mnemonic", "pat", "jwt",
    "dsn", "sig", "psk", "pin", "otp",
];

fn words_of(name: &str) -> Vec<String> {
    let (mut words, mut before) = (vec![String::new()], ' ');
    for c in name.chars() {
        if !c.is_ascii_alphabetic() || (c.is_ascii_uppercase() && before.is_ascii_lowercase()) {
            words.push(String::new());
        }
        words
            .last_mut()
            .into_iter()
            .filter(|_| c.is_ascii_alphabetic())
            .for_each(|word| word.push(c.to_ascii_lowercase()));
        before = c;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// True for the name of a variable, flag, header or field that holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    if name.len() > 128 || !may_be_secret(&name.to_ascii_lowercase()) {
        return false;
    }
    let words = words_of(name);
    let says_so = match words.as_slice() {
        [first, _, ..] if SWITCH_WORDS.contains(first) => return false,
        [only] => ["pass", "auth", "jwt", "psk"].contains(&only.as_str()),
        [.., kind, last] => LAST_WORDS.contains(last) && !PLAIN_KINDS.contains(kind),
        [] => false,
    };
    let last_named = words.iter().rposition(|word| SECRET_WORDS.contains(word));
    says_so
        || last_named.is_some_and(|at| {
            !words
                .iter()
                .skip(at + 1)
                .any(|word| ABOUT_WORDS.contains(word))
        })
}

fn may_be_secret(name: &str) -> bool {
    ROOTS.iter().any(|root| name.contains(root))
}

/// False for a reference, a placeholder, a pattern, a path and a word such as `true`.
pub fn may_be_value(value: &str) -> bool {
    let is_reference = value.strip_prefix('$').is_some_and(|rest| {
        rest.starts_with(['{', '('])
            || rest
                .chars()
                .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    });
    let is_path = value
        .strip_prefix('/')
        .and_then(|rest| rest.split_once('/'))
        .is_some_and(|(top, _)| top == "Users" || top.chars().all(|c| c.is_ascii_lowercase()));
    let stands_in = [
        "./", "../", "~/", "{", "<", "[", "(", "|", "\\", ".*", ".+", "%s", "`", "...", "env:",
        "file:", "op://",
    ]
    .iter()
    .any(|start| value.starts_with(start));
    let is_blank = value.len() < 10 && BLANK_VALUES.contains(&value.to_ascii_lowercase());
    value.contains(char::is_alphanumeric) && !(is_reference || is_path || stands_in || is_blank)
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
