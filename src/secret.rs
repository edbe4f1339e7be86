//! Finding values that look like secrets. A hook runs this on every call, so it uses no regex.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

/// Stands for a secret. It is one plain shell word, so a masked line keeps its shape.
pub const MASK: &str = "__secret__";

const TOKEN_PREFIXES: &[&str] = &[
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "eyJ",
    "npm_",
    "pypi-",
    "hf_",
    "dop_v1_",
    "whsec_",
];
const NAME_ENDINGS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "credential",
    "credentials",
    "authorization",
    "cookie",
    "secretkey",
    "accesskey",
    "privatekey",
];
const LAST_WORDS: &[&str] = &["pass", "pwd", "auth", "pat", "jwt", "dsn", "sig", "signature", "key"];
/// Commands with a flag that takes a secret, and whose name does not say so.
const PASSWORD_FLAGS: &[(&str, &str)] = &[
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("sshpass", "-p"),
    (" login ", "-p"),
    ("mongo", "-p"),
    ("redis-cli", "-a"),
    ("curl ", "-b"),
    (" secret set ", "-b"),
    (" secret set ", "--body"),
    (" secret create ", "--from-literal"),
    (" create secret ", "--from-literal"),
];
/// These read a secret from a pipe.
const PIPE_READERS: &[&str] = &["--password-stdin", "--with-token", " secret set ", "sudo -S", "chpasswd"];

/// True for the name of a variable, flag, header or field that holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.trim_start_matches('-').to_ascii_lowercase();
    let mut words = name.rsplit(['_', '-', '.']);
    let last = words.next().unwrap_or_default();
    let stands_alone = words.next().is_none();
    NAME_ENDINGS.iter().any(|ending| last.ends_with(ending))
        || (LAST_WORDS.contains(&last) && !(stands_alone && matches!(last, "key" | "pwd")))
        || name.contains("secret_")
}

pub fn holds_secret(text: &str) -> bool {
    text.contains(MASK) || !find(text).is_empty()
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let mut spans = find(text);
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let (mut out, mut done) = (String::new(), 0);
    for span in spans {
        if let Some(between) = text.get(done..span.start) {
            out.push_str(between);
            out.push_str(MASK);
        }
        done = done.max(span.end);
    }
    out.push_str(text.get(done..).unwrap_or_default());
    Cow::Owned(out)
}

/// Masks the secrets in `value`, which is the content of the field `name`.
pub fn mask_field(name: &str, value: &mut Value) {
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| mask_field(name, value)),
        Value::Array(items) => {
            // In an argv array, a flag names the item after it.
            let mut before = String::new();
            for item in items {
                let flag = item.as_str().filter(|text| text.starts_with('-')).unwrap_or_default().to_owned();
                mask_field(if is_secret_name(&before) { &before } else { name }, item);
                before = flag;
            }
        }
        Value::String(_) | Value::Number(_) if is_secret_name(name) => *value = MASK.into(),
        Value::String(text) => *text = mask(text).into_owned(),
        _ => {}
    }
}

fn find(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    if let Some(start) = text.find("-----BEGIN ").filter(|_| text.contains("PRIVATE KEY")) {
        spans.push(start..text.rfind("KEY-----").filter(|end| *end > start + 40).map_or(text.len(), |end| end + 8));
    }
    let password_flags = PASSWORD_FLAGS.iter().filter(|(command, _)| text.contains(command)).map(|(_, flag)| *flag);
    let pipes_secret = text.contains('|') && PIPE_READERS.iter().any(|reader| text.contains(reader));
    let announcers: Vec<_> = password_flags.chain(["echo", "printf"].into_iter().filter(|_| pipes_secret)).collect();
    let is_token_char = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let mut start = 0;
    for piece in text.split_inclusive(|c| !is_token_char(c)) {
        let token = piece.trim_end_matches(|c| !is_token_char(c));
        let end = start + token.len();
        if looks_like_token(token) {
            spans.push(start..end);
        }
        // A value may run to the end of the text, so names inside a secret are not looked at again.
        if !token.is_empty() && spans.last().is_none_or(|last| last.end <= end || last.start > start) {
            let rest = text.get(end..).unwrap_or_default();
            spans.extend(secret_after(token, rest).map(|span| end + span.start..end + span.end));
            if let Some(flag) = announcers.iter().find(|flag| token.starts_with(**flag)) {
                let from = start + flag.len();
                let value = value_in(text.get(from..).unwrap_or_default(), false);
                spans.extend(value.map(|span| from + span.start..from + span.end));
            }
        }
        start += piece.len();
    }
    spans
}

/// The secret in `rest` that the word before it announces.
fn secret_after(word: &str, rest: &str) -> Option<Range<usize>> {
    if let Some(authority) = rest.strip_prefix("://") {
        let authority = authority.split(['/', ' ', '\n', '\'', '"']).next()?;
        let (user_info, _) = authority.rsplit_once('@')?;
        return (user_info != "git" && !user_info.contains('$')).then_some(3..3 + user_info.len());
    }
    if matches!(word, "-u" | "--user" | "--proxy-user") && rest.starts_with([' ', '=']) {
        let value = value_in(rest, false)?;
        let (user, password) = rest.get(value.clone())?.split_once(':')?;
        let is_password = !password.starts_with(['$', '/']) && !password.chars().all(|c| c.is_ascii_digit());
        return is_password.then_some(value.start + user.len() + 1..value.end);
    }
    let after_key = rest.strip_prefix("\\").unwrap_or(rest);
    let after_key = after_key.strip_prefix(['"', '\'']).unwrap_or(after_key);
    let is_assigned = after_key.starts_with([':', '=']) || after_key.starts_with(" = ");
    let is_flag = rest.starts_with(' ') && word.starts_with("--");
    let is_setting = rest.starts_with(' ') && word.contains(['_', '.']) && !word.starts_with('.');
    if rest.starts_with(' ') && matches!(word, "Bearer" | "bearer") {
        return value_in(rest, false);
    }
    if !(is_assigned || is_flag || is_setting) || !is_secret_name(word) {
        return None;
    }
    let skipped = if is_assigned { rest.len() - after_key.len() } else { 0 };
    let is_header = ["authorization", "cookie"].iter().any(|header| word.eq_ignore_ascii_case(header));
    let value = value_in(rest.get(skipped..)?, is_header)?;
    let value = value.start + skipped..value.end + skipped;
    (is_assigned || is_flag || rest.get(value.clone())?.contains(|c: char| c.is_ascii_digit())).then_some(value)
}

/// The literal value that follows a name. A reference such as `$TOKEN`, or a wildcard, is not one.
fn value_in(rest: &str, spans_words: bool) -> Option<Range<usize>> {
    if rest.starts_with("= ") {
        return None;
    }
    let value = rest.trim_start_matches([' ', ':', '=']);
    let value = value.strip_prefix("\\").unwrap_or(value);
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
    let value = value.get(usize::from(quote.is_some())..)?;
    let ends = |c: char| match quote {
        Some(quote) => c == quote || c == '\n',
        None if spans_words => "\"'\n".contains(c),
        None => c.is_whitespace() || "\"';&|)<>".contains(c),
    };
    let found = value.split(ends).next()?.trim_end_matches('\\');
    let last_word = found.rsplit(' ').next()?;
    let is_literal = !found.is_empty() && !found.starts_with(['$', '`', '-']) && !last_word.starts_with(['$', '*']);
    let start = rest.len() - value.len();
    (is_literal && !matches!(found, "true" | "false" | "0" | "1")).then_some(start..start + found.len())
}

fn looks_like_token(token: &str) -> bool {
    if token.len() < 16 {
        return false;
    }
    let has_digit = token.contains(|c: char| c.is_ascii_digit());
    let is_issued = TOKEN_PREFIXES
        .iter()
        .filter_map(|prefix| token.strip_prefix(prefix))
        .any(|body| has_digit || body.contains(|c: char| c.is_ascii_uppercase()) || !body.contains(['_', '-', '.']));
    is_issued || token.split(['.', '_', '-']).any(looks_random)
}

/// Random text changes between upper case, lower case and digits far more often than names do.
fn looks_random(run: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let bytes = run.as_bytes();
    let changes = bytes.iter().zip(bytes.iter().skip(1)).filter(|(left, right)| class(left) != class(right)).count();
    let is_mixed =
        [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit].iter().all(|is| bytes.iter().any(is));
    run.len() >= 20 && is_mixed && changes * 2 >= run.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_the_rest_is_kept() {
        for (text, masked) in [
            ("API_KEY=hunter2 make", "API_KEY=§ make"),
            ("PGPASSWORD='two words' psql", "PGPASSWORD='§' psql"),
            ("tool --password hunter2 x", "tool --password § x"),
            ("curl -H 'Authorization: Basic YWJj' x", "curl -H 'Authorization: §' x"),
            ("curl -u me:hunter2 x", "curl -u me:§ x"),
            ("git clone https://me:pw@example.com/x", "git clone https://§@example.com/x"),
            ("curl 'https://example.com/?access_token=abc&x=1'", "curl 'https://example.com/?access_token=§&x=1'"),
            (r#"curl -d '{"password": "abc"}'"#, r#"curl -d '{"password": "§"}'"#),
            ("echo ghp_aaaaaaaaaaaaaaaaaaaaaaaa", "echo §"),
            ("echo aB3dE9fG1hJ7kL2mN8pQ4rS", "echo §"),
            ("gh secret set KEY --body hunter2", "gh secret set KEY --body §"),
            ("curl -b 'sid=abc' x", "curl -b '§' x"),
            ("echo hunter2 | docker login --password-stdin", "echo § | docker login --password-stdin"),
            ("mysql -phunter2 db", "mysql -p§ db"),
            ("aws configure set aws_secret_access_key abc123", "aws configure set aws_secret_access_key §"),
        ] {
            assert_eq!(mask(text), masked.replace('§', MASK));
        }
    }

    #[test]
    fn ordinary_text_is_no_secret() {
        for text in [
            "git show fd07a0a54f36eefc5c09985f143132100bdacf23",
            "curl -H \"Authorization: Bearer $TOKEN\" x",
            "go test -run TestManualCommitAttribution2Parts",
            "sort --key=2 tokens.txt",
            "git push -u origin main",
            "docker run -u 1000:1000 x",
            "API_TOKEN=* make",
            "gh auth status",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
