//! Globs as Python's `fnmatchcase` reads them, over text that may have run-time holes.

use std::borrow::Cow;
use std::sync::OnceLock;

/// Stands for text that is only known at run time. No argument or path can hold it.
pub const HOLE: char = '\0';
/// At the start of a path in an ask or deny: any folders, or none.
pub const ANY_DEPTH: &str = ".../";

/// In a path in an allow: a star that does not cross `/`.
pub const STAR_IN_A_NAME: &str = "{*}";

const SPECIAL: [char; 3] = ['*', '?', '['];

/// One step of a glob.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Char(char),
    Star,
    Any,
    /// What stands between the brackets.
    Class(&'a str),
}

/// A glob in which `*` also crosses `/`. Most need no compiling, so that is left until it is
/// needed.
#[derive(Debug, Clone)]
pub struct Glob {
    text: String,
    /// Where the first special character is, or the end.
    literal_bytes: usize,
    compiled: OnceLock<Option<Box<glob::Pattern>>>,
}

impl Glob {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let literal_bytes = text.bytes().take_while(|byte| !is_special(*byte)).count();
        Self {
            text,
            literal_bytes,
            compiled: OnceLock::new(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The text before the first special character.
    pub fn literal_start(&self) -> &str {
        self.text.get(..self.literal_bytes).unwrap_or_default()
    }

    /// True when the glob matches whatever fills the holes in `value`: only a star may cover one.
    pub fn matches(&self, value: &str) -> bool {
        // The literal start and end are a cheap way to rule a value out.
        if !value.starts_with(self.literal_start()) {
            return false;
        }
        if has_only_stars(&self.text) {
            return matches_stars(&self.text, value);
        }

        let end = self
            .text
            .rsplit(['*', '?', ']', '['])
            .next()
            .unwrap_or_default();
        if !value.ends_with(end) {
            return false;
        }
        if value.contains(HOLE)
            && tokens(&self.text).any(|token| matches!(token, Token::Any | Token::Class(_)))
        {
            return false;
        }
        match self
            .compiled
            .get_or_init(|| compile(&self.text).map(Box::new))
        {
            Some(pattern) => pattern.matches(value),
            None => false,
        }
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

/// False when a literal character before the first star differs from the text's.
fn agrees<'a>(
    tokens: impl Iterator<Item = &'a Token<'a>>,
    chars: impl Iterator<Item = char>,
) -> bool {
    for (token, c) in tokens.zip(chars) {
        match token {
            Token::Star => break,
            Token::Char(wanted) if *wanted != c => return false,
            _ => {}
        }
    }
    true
}

fn is_special(byte: u8) -> bool {
    SPECIAL.contains(&char::from(byte))
}

pub fn matches(glob: &str, value: &str) -> bool {
    // Most comparisons fail at the first character.
    if let Some(first) = glob.bytes().next()
        && !is_special(first)
        && value.bytes().next() != Some(first)
    {
        return false;
    }
    if has_only_stars(glob) {
        matches_stars(glob, value)
    } else {
        Glob::new(glob).matches(value)
    }
}

fn has_only_stars(glob: &str) -> bool {
    glob.bytes().all(|byte| byte != b'?' && byte != b'[')
}

/// Matches a glob whose only wildcard is `*`.
fn matches_stars(glob: &str, value: &str) -> bool {
    let mut pieces = glob.split('*');
    let (Some(start), Some(end)) = (pieces.next(), pieces.next_back()) else {
        return glob == value;
    };
    let Some(mut middle) = value
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end))
    else {
        return false;
    };
    for piece in pieces {
        match middle.split_once(piece) {
            Some((_, rest)) => middle = rest,
            None => return false,
        }
    }
    true
}

/// The token that starts with the `[` of `glob`, and its length in bytes.
fn class_token(glob: &str) -> Option<(Token<'_>, usize)> {
    let members = glob.get(1..)?;
    // The first member may itself be a `]`.
    let skipped = if members.starts_with('!') { 2 } else { 1 };
    let Some((end, _)) = members
        .char_indices()
        .skip(skipped)
        .find(|(_, c)| *c == ']')
    else {
        return Some((Token::Char('['), 1));
    };
    let class = members.get(..end)?;
    let token = match class.parse::<char>() {
        Ok(only) => Token::Char(only),
        Err(_) => Token::Class(class),
    };
    Some((token, class.len() + 2))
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
    match glob.chars().next()? {
        '*' => Some((Token::Star, glob.len() - glob.trim_start_matches('*').len())),
        '?' => Some((Token::Any, 1)),
        '[' => class_token(glob),
        c => Some((Token::Char(c), c.len_utf8())),
    }
}

/// The glob crate gives `**` a meaning and rejects an unclosed `[`, so it is handed a tidied
/// pattern.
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
    for c in text.chars() {
        push_escaped(&mut out, c);
    }
    out
}

/// The text before the first wildcard, unescaped, and the glob from there on.
pub fn literal_start(glob: &str) -> (Cow<'_, str>, &str) {
    let (start, mut rest) = glob.split_at(glob.find(SPECIAL).unwrap_or(glob.len()));
    let mut start = Cow::Borrowed(start);
    while let Some((Token::Char(c), length)) = first_token(rest) {
        start.to_mut().push(c);
        rest = rest.get(length..).unwrap_or_default();
    }
    (start, rest)
}

pub fn is_literal(glob: &str) -> bool {
    literal(glob).is_some()
}

/// The one text that `glob` matches, if it has no wildcard.
pub fn literal(glob: &str) -> Option<Cow<'_, str>> {
    let (start, rest) = literal_start(glob);
    rest.is_empty().then_some(start)
}

/// A regex for the texts that the glob matches, once `.` matches a line feed too.
pub fn as_regex(glob: &str) -> String {
    let mut regex = String::new();
    for token in tokens(glob) {
        match token {
            Token::Char(c) => regex += &escaped_for_a_regex(c),
            Token::Star => regex += ".*",
            Token::Any => regex += ".",
            Token::Class(class) => regex += &class_as_regex(class),
        }
    }
    regex
}

fn class_as_regex(class: &str) -> String {
    let mut regex = if class.starts_with('!') {
        "[^".to_owned()
    } else {
        "[".to_owned()
    };
    for c in class.strip_prefix('!').unwrap_or(class).chars() {
        if c == '-' {
            regex.push('-');
        } else {
            regex += &escaped_for_a_regex(c);
        }
    }
    regex + "]"
}

fn escaped_for_a_regex(c: char) -> String {
    format!("\\x{{{:x}}}", u32::from(c))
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
