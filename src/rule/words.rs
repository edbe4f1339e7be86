//! A command pattern, cut into words the way the shell would cut the command.

use super::wildcard::{Token, first_token};

/// Each word is a glob with its quotes removed. `None` when a quote is left open.
pub fn split(pattern: &str) -> Option<Vec<String>> {
    if !pattern.contains(['\'', '"', '\\', '[']) {
        return Some(
            pattern
                .split_ascii_whitespace()
                .map(str::to_owned)
                .collect(),
        );
    }
    let (mut words, mut word, mut quote, mut rest) = (Vec::new(), None::<String>, None, pattern);
    while let Some((token, length)) = first_token(rest) {
        let (source, after) = rest.split_at_checked(length)?;
        rest = after;
        match (quote, token) {
            (None, Token::Char(' ' | '\t' | '\n')) => words.extend(word.take()),
            (None, Token::Char(c @ ('\'' | '"'))) => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (Some(open), Token::Char(c)) if c == open => quote = None,
            (None | Some('"'), Token::Char('\\'))
                if quote.is_none() || rest.starts_with(['"', '\\', '$', '`']) =>
            {
                let (escaped, after) = rest.split_at_checked(first_token(rest)?.1)?;
                word.get_or_insert_default().push_str(escaped);
                rest = after;
            }
            _ => word.get_or_insert_default().push_str(source),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The name and the value of `NAME=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| is_name(name))
}

pub fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}
