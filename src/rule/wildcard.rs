//! Globs as Python's `fnmatchcase` reads them, over text that may have run-time holes.

use std::borrow::Cow;
use std::sync::OnceLock;

/// Stands for text that is only known at run time. No argument or path can hold it.
pub const HOLE: char = '\0';
const SPECIAL: [char; 3] = ['*', '?', '['];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Char(char),
    Star,
    Any,
    /// What stands between the brackets.
    Class(&'a str),
}

#[derive(Debug, Clone)]
pub struct Glob {
    text: String,
    compiled: OnceLock<Option<Box<glob::Pattern>>>,
}

impl Glob {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            compiled: OnceLock::new(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// True when the glob matches whatever fills the holes in `value`: only a star may cover one.
    pub fn matches(&self, value: &str) -> bool {
        if let Some(matches) = matches_plainly(&self.text, value) {
            return matches;
        }
        let Some((start, rest)) = self
            .text
            .find(SPECIAL)
            .and_then(|at| self.text.split_at_checked(at))
        else {
            return self.text == value;
        };
        if !value.starts_with(start) {
            return false;
        }
        // What follows the last star is a cheap way to rule a value out.
        let end = rest.rsplit(['*', '?', ']', '[']).next().unwrap_or_default();
        if !value.ends_with(end) {
            return false;
        }
        if value.contains(HOLE)
            && tokens(rest).any(|token| matches!(token, Token::Any | Token::Class(_)))
        {
            return false;
        }
        self.compiled
            .get_or_init(|| compile(&self.text).map(Box::new))
            .as_ref()
            .is_some_and(|pattern| pattern.matches(value))
    }

    /// True when some filling of the holes in `value` might match.
    pub fn could_match(&self, value: &str) -> bool {
        let (Some((head, _)), Some((_, tail))) = (value.split_once(HOLE), value.rsplit_once(HOLE))
        else {
            return self.matches(value);
        };
        let all: Vec<_> = tokens(&self.text).collect();
        let has_star = all.contains(&Token::Star);
        agrees(all.iter(), head.chars())
            && agrees(all.iter().rev(), tail.chars().rev())
            && (has_star || value.chars().filter(|c| *c != HOLE).count() <= all.len())
    }
}

fn agrees<'a>(
    tokens: impl Iterator<Item = &'a Token<'a>>,
    chars: impl Iterator<Item = char>,
) -> bool {
    let mut pairs = tokens.take_while(|token| **token != Token::Star).zip(chars);
    pairs.all(|(token, c)| !matches!(token, Token::Char(wanted) if *wanted != c))
}

pub fn matches(glob: &str, value: &str) -> bool {
    matches_plainly(glob, value).unwrap_or_else(|| Glob::new(glob).matches(value))
}

/// Most globs have only stars, and need no compiling. `None` for the others.
fn matches_plainly(glob: &str, value: &str) -> Option<bool> {
    let mut has_star = false;
    for byte in glob.bytes() {
        (byte != b'?' && byte != b'[').then_some(())?;
        has_star |= byte == b'*';
    }
    if !has_star {
        return Some(glob == value);
    }
    let mut pieces = glob.split('*');
    let (start, end) = (pieces.next()?, pieces.next_back()?);
    let middle = value
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    Some(
        middle
            .and_then(|middle| {
                pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))
            })
            .is_some(),
    )
}

/// An unclosed `[` is a character, and so is a class of one.
pub fn tokens(glob: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = glob;
    std::iter::from_fn(move || {
        let (token, length) = first_token(rest)?;
        rest = rest.get(length..)?;
        Some(token)
    })
}

/// The token that `glob` starts with, and its length in bytes.
pub fn first_token(glob: &str) -> Option<(Token<'_>, usize)> {
    Some(match glob.chars().next()? {
        '*' => (Token::Star, glob.len() - glob.trim_start_matches('*').len()),
        '?' => (Token::Any, 1),
        '[' => {
            let members = glob.get(1..)?;
            let skipped = if members.starts_with('!') { 2 } else { 1 };
            let end = members
                .char_indices()
                .skip(skipped)
                .find(|(_, c)| *c == ']');
            match end.and_then(|(end, _)| members.get(..end)) {
                Some(class) if class.chars().count() == 1 => {
                    (Token::Char(class.chars().next()?), class.len() + 2)
                }
                Some(class) => (Token::Class(class), class.len() + 2),
                None => (Token::Char('['), 1),
            }
        }
        c => (Token::Char(c), c.len_utf8()),
    })
}

/// The glob crate gives `**` a meaning and rejects an unclosed `[`, so it is handed a tidied pattern.
fn compile(glob: &str) -> Option<glob::Pattern> {
    let mut tidy = String::with_capacity(glob.len());
    for token in tokens(glob) {
        match token {
            Token::Char(c) => push_escaped(&mut tidy, c),
            Token::Star => tidy.push('*'),
            Token::Any => tidy.push('?'),
            Token::Class(class) => tidy.extend(["[", class, "]"]),
        }
    }
    glob::Pattern::new(&tidy).ok()
}

fn push_escaped(out: &mut String, c: char) {
    if SPECIAL.contains(&c) {
        out.extend(['[', c, ']'])
    } else {
        out.push(c)
    }
}

/// A glob that matches `text` alone.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    text.chars().for_each(|c| push_escaped(&mut out, c));
    out
}

/// The text before the first wildcard, unescaped, and the glob from there on.
pub fn literal_start(glob: &str) -> (Cow<'_, str>, &str) {
    let (start, mut rest) = glob
        .find(SPECIAL)
        .and_then(|at| glob.split_at_checked(at))
        .unwrap_or((glob, ""));
    let mut start = Cow::Borrowed(start);
    while let Some((Token::Char(c), length)) = first_token(rest) {
        start.to_mut().push(c);
        rest = rest.get(length..).unwrap_or_default();
    }
    (start, rest)
}

/// The one text that `glob` matches, if it has no wildcard.
pub fn literal(glob: &str) -> Option<Cow<'_, str>> {
    let (start, rest) = literal_start(glob);
    rest.is_empty().then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_read_as_python_reads_them() {
        for (glob, yes, no) in [
            ("a**b", "a/x/b", "a/x/c"),
            ("a/**/b", "a/x/b", "a/b"),
            ("a[b", "a[b", "ab"),
            ("[]]x", "]x", "x"),
            ("[!a-c]", "d", "b"),
            ("[^a]", "^", "b"),
            ("[*]?", "*é", "aé"),
            ("*[!]", "a[!]", "a!"),
        ] {
            assert!(matches(glob, yes) && !matches(glob, no), "{glob}");
        }
    }

    #[test]
    fn only_a_star_covers_a_hole() {
        assert!(matches("npm *", "npm \0"));
        assert!(!matches("npm ?", "npm \0") && !matches("npm [!p]*", "npm \0"));
        assert!(Glob::new("npm publish *").could_match("npm p\0"));
        assert!(!Glob::new("npm publish *").could_match("npm t\0"));
    }
}
