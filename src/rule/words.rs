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
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quote = None;
    let mut rest = pattern;
    while let Some((token, length)) = first_token(rest) {
        let (source, after) = rest.split_at_checked(length)?;
        rest = after;
        let may_escape =
            quote.is_none() || (quote == Some('"') && rest.starts_with(['"', '\\', '$', '`']));
        match (quote, token) {
            (None, Token::Char(' ' | '\t' | '\n')) => words.extend(word.take()),
            (None, Token::Char(c @ ('\'' | '"'))) => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (Some(open), Token::Char(c)) if c == open => quote = None,
            (_, Token::Char('\\')) if may_escape => {
                let (_, length) = first_token(rest)?;
                let (escaped, after) = rest.split_at_checked(length)?;
                word.get_or_insert_default().push_str(escaped);
                rest = after;
            }
            _ => word.get_or_insert_default().push_str(source),
        }
    }
    words.extend(word);
    if quote.is_some() { None } else { Some(words) }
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

/// True when the pattern holds an operator or a redirect outside quotes.
pub fn is_compound(glob: &str) -> bool {
    unquoted(glob).contains([';', '|', '&', '<', '>'])
}

/// The text that is neither quoted nor escaped.
pub fn unquoted(glob: &str) -> String {
    let mut plain = String::new();
    let mut quote = None;
    let mut chars = glob.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => {
                chars.next();
            }
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, _) => plain.push(c),
            _ => {}
        }
    }
    plain
}
