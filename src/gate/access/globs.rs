//! From a rule's glob, whose star crosses `/`, to a sandbox's, whose star does not.

use crate::rule::wildcard::{self, Token};

/// A glob that closes at least all that `tail` matches below some folder. Empty for the whole
/// folder.
pub fn closing(tail: &str) -> String {
    let mut pieces = vec![String::new()];
    for token in wildcard::tokens(tail) {
        match (token, pieces.last_mut()) {
            (Token::Char(c), Some(piece)) if !"*?[]{}".contains(c) => piece.push(c),
            _ => pieces.push(String::new()),
        }
    }
    let mut pieces = pieces.iter().map(String::as_str);
    let start = pieces.next().unwrap_or_default();
    let rest: Vec<_> = pieces.collect();
    if rest.is_empty() {
        return start.trim_end_matches('/').to_owned();
    }
    if !start.is_empty() {
        return open_ended(start);
    }
    // Only the first run of literal text is kept.
    let Some(at) = rest
        .iter()
        .position(|piece| !piece.trim_matches('/').is_empty())
    else {
        return String::new();
    };
    let text = rest.get(at).copied().unwrap_or_default();
    let name = text
        .strip_prefix('/')
        .map_or(format!("*{text}"), str::to_owned);
    format!(
        "**/{}",
        if at + 1 < rest.len() {
            open_ended(&name)
        } else {
            name.trim_end_matches('/').to_owned()
        }
    )
}

/// For a text that a wildcard follows.
fn open_ended(text: &str) -> String {
    text.strip_suffix('/')
        .map_or(format!("{text}*"), str::to_owned)
}

/// True when a sandbox would take some character of this real path for a wildcard.
pub fn has_a_special_character(path: &str) -> bool {
    path.contains(['*', '?', '[', ']', '{', '}'])
}

#[cfg(test)]
mod tests {
    use super::closing;

    #[test]
    fn a_closing_glob_is_never_narrower() {
        for (tail, wanted) in [
            ("*", ""),
            ("*.pem", "**/*.pem"),
            ("*/secrets/*", "**/secrets"),
            ("*/*.lock/*", "**/*.lock"),
            ("*/.env.*", "**/.env.*"),
            ("*a*b", "**/*a*"),
            ("id_*.key", "id_*"),
            ("*/a/b?c", "**/a/b*"),
        ] {
            assert_eq!(closing(tail), wanted);
        }
    }
}
