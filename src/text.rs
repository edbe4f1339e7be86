//! Small tools for text, most of them for showing other people's text without letting it act.

use std::borrow::Cow;
use std::path::Path;

/// True for characters that move the cursor, reorder text or cannot be seen.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(
            c,
            '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Appends `c`, or its escape if it is hidden. The rule language, JSON and YAML all read these
/// escapes back.
pub fn push_visible(out: &mut String, c: char) {
    match c {
        '\n' => out.push_str("\\n"),
        '\t' => out.push_str("\\t"),
        '\r' => out.push_str("\\r"),
        c if is_hidden(c) => out.push_str(&format!("\\u{:04x}", u32::from(c))),
        c => out.push(c),
    }
}

pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        push_visible(&mut out, c);
    }
    Cow::Owned(out)
}

/// At most `width` visible characters.
pub fn clip(text: &str, width: usize) -> String {
    let head: String = text.chars().take(width + 1).collect();
    let shown = visible(&head);
    if shown.chars().count() <= width {
        return shown.into_owned();
    }
    shown
        .chars()
        .take(width.saturating_sub(1))
        .chain(['…'])
        .collect()
}

/// A double-quoted string that JSON and YAML both read as `text`.
pub fn double_quoted(text: &str) -> String {
    visible(&serde_json::Value::from(text).to_string()).into_owned()
}

/// A YAML value that reads as `text`, in a list in brackets too. It has quotes only where it needs
/// them.
pub fn yaml_scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = (text.starts_with(|c: char| c.is_ascii_alphabetic()) || text.starts_with("./"))
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || " _-./*~@=+:()".contains(c))
        && !text.contains(": ")
        && !text.ends_with([':', ' '])
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    if is_plain {
        text.to_owned()
    } else {
        double_quoted(text)
    }
}

/// One word that a POSIX shell reads as `text`.
pub fn shell_quoted(text: &str) -> Cow<'_, str> {
    let may_hold_tilde = !text.starts_with('~') && !text.contains('=');
    let is_plain =
        |c: char| c.is_alphanumeric() || "_-+=./:,@%^".contains(c) || (c == '~' && may_hold_tilde);
    // zsh reads `=ls` as that program's path.
    if !text.is_empty() && !text.starts_with('=') && text.chars().all(is_plain) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
}

/// A line that a POSIX shell reads as these words.
pub fn shell_line(words: &[impl AsRef<str>]) -> String {
    let quoted: Vec<_> = words
        .iter()
        .map(|word| shell_quoted(word.as_ref()))
        .collect();
    quoted.join(" ")
}

/// A JSON string as it is, and any other value as JSON.
pub fn json_as_text(value: &serde_json::Value) -> String {
    match value.as_str() {
        Some(text) => text.to_owned(),
        None => value.to_string(),
    }
}

/// A list's items, or the one value that is no list.
pub fn json_items(value: &serde_json::Value) -> &[serde_json::Value] {
    match value.as_array() {
        Some(items) => items,
        None => std::slice::from_ref(value),
    }
}

/// For front ends. Judging takes the home folder from its `World`.
pub fn home_as_tilde(path: &Path) -> String {
    with_tilde(path, crate::environment::home().as_deref())
}

pub fn with_tilde(path: &Path, home: Option<&Path>) -> String {
    if let Some(home) = home
        && home.parent().is_some()
        && let Ok(rest) = path.strip_prefix(home)
    {
        if rest.as_os_str().is_empty() {
            return "~".to_owned();
        }
        return format!("~/{}", rest.display());
    }
    path.display().to_string()
}

/// The choice that `word` is most likely a typo for.
pub fn closest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.get(..64).unwrap_or(word).to_lowercase();
    let tolerance = if word.len() > 5 { 2 } else { 1 };
    let mut near = Vec::new();
    for choice in choices {
        let distance = strsim::osa_distance(&word, &choice.to_lowercase());
        if distance <= tolerance {
            near.push((distance, choice));
        }
    }
    let (_, closest) = near.into_iter().min()?;
    Some(closest)
}

/// What to tell someone who typed `word` where one of `choices` was wanted.
pub fn suggestion(word: &str, choices: &[&str]) -> String {
    match closest(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None => format!("use one of: {}", choices.join(", ")),
    }
}

/// "1 rule", "2 rules".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The most `[` and `{` that are open at once, whatever quotes them.
pub fn most_open(text: &str) -> usize {
    let mut open = 0_usize;
    let mut most = 0;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        most = most.max(open);
    }
    most
}

/// Cuts `text` at the first `separator`, if it has one: `a=b` gives `("a", Some("b"))`.
pub fn cut_at(text: &str, separator: char) -> (&str, Option<&str>) {
    match text.split_once(separator) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

/// What comes before the first of `marks`, or all of `text`.
pub fn up_to<'a>(text: &'a str, marks: &[char]) -> &'a str {
    text.split(marks).next().unwrap_or(text)
}

/// Most text is in lower case already, and needs no copy.
pub fn lower_case(text: &str) -> Cow<'_, str> {
    if text
        .bytes()
        .any(|byte| matches!(byte, b'A'..=b'Z' | 0x80..))
    {
        text.to_lowercase().into()
    } else {
        text.into()
    }
}

/// The part of a text that is still to be read.
#[derive(Debug, Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Moves past `prefix`, if the text goes on with it.
    #[inline]
    pub fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    pub fn next_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let start = self.rest;
        self.rest = start.trim_start_matches(wanted);
        self.since(start)
    }

    /// What has been read since `start` was the rest.
    pub fn since(&self, start: &'a str) -> &'a str {
        start
            .get(..start.len().saturating_sub(self.rest.len()))
            .unwrap_or_default()
    }
}

/// Lines as YAML counts them: each ends with a line feed, a carriage return, or both.
pub fn lines_with_ends(text: &str) -> impl Iterator<Item = &str> {
    let mut cursor = Cursor::new(text);
    std::iter::from_fn(move || {
        let start = cursor.rest;
        if start.is_empty() {
            return None;
        }
        cursor.take_while(|c| c != '\r' && c != '\n');
        cursor.eat("\r");
        cursor.eat("\n");
        Some(cursor.since(start))
    })
}

/// Also escapes what could pass for ASCII: odd spaces, and other scripts' letters in a word that
/// has ASCII ones.
pub fn unmistakable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split_inclusive(' ') {
        let has_ascii = word.contains(|c: char| c.is_ascii_alphanumeric());
        for c in word.chars() {
            if is_odd_blank(c) || (has_ascii && may_look_like_ascii(c)) {
                out.push_str(&format!("\\u{:04x}", u32::from(c)));
            } else {
                push_visible(&mut out, c);
            }
        }
    }
    out
}

fn is_odd_blank(c: char) -> bool {
    (c.is_whitespace() && !c.is_ascii()) || matches!(c, '\u{3164}' | '\u{e0000}'..='\u{e0fff}')
}

fn may_look_like_ascii(c: char) -> bool {
    matches!(c, '\u{250}'..='\u{2025}' | '\u{2027}'..='\u{2e7f}')
        || matches!(c, '\u{fe00}'..='\u{ffef}' | '\u{1d400}'..='\u{1d7ff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_escaped() {
        assert_eq!(visible("a\u{1b}[2J\u{202e}b\n"), r"a\u001b[2J\u202eb\n");
        assert_eq!(clip("abcdef", 4), "abc…");
    }

    #[test]
    fn quoted_text_reads_back_as_yaml() {
        let text = "a\"b\\c\u{85}\u{2028}\u{7f}\u{8} # d";
        assert_eq!(
            serde_yaml::from_str::<String>(&double_quoted(text)).unwrap(),
            text
        );
    }
}
