//! Clear words for the ways that YAML goes wrong.
//!
//! The YAML library gives its errors only as text, so that text is what is looked at here.

use crate::error::Error;
use crate::text::{double_quoted, suggestion};

pub fn explain(cause: &serde_yaml::Error, text: &str) -> Error {
    let whole = cause.to_string();
    let said = without_its_place(&whole);
    let (mut line, column) = match cause.location() {
        Some(at) => (at.line(), at.column().saturating_sub(1)),
        None => (start_of_the_last_document(text), 0),
    };
    if let Some(key) = repeated_key(said) {
        line = second_line_with(key, column, line, text).unwrap_or(line);
    }
    let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    if let Some((error, column)) = odd_blank(source) {
        return error.at(text, line, column);
    }
    let value = source
        .split_once(": ")
        .map_or("", |(_, value)| value.trim_start());
    in_other_words(said, value).at(text, line, column)
}

fn without_its_place(said: &str) -> &str {
    let said = said.split(" at line ").next().unwrap_or(said);
    said.split(" at position ").next().unwrap_or(said)
}

/// The words that the library has put in backticks.
fn quoted(said: &str) -> Vec<&str> {
    said.split('`').skip(1).step_by(2).collect()
}

fn repeated_key(said: &str) -> Option<&str> {
    if said.contains("duplicate field") {
        quoted(said).first().copied()
    } else {
        None
    }
}

/// A file with two documents is the one fault that has no place.
fn start_of_the_last_document(text: &str) -> usize {
    text.rsplit_once("\n---")
        .map_or(1, |(before, _)| before.lines().count() + 1)
}

/// The library points at the start of the mapping, and not at the key that is repeated.
fn second_line_with(key: &str, column: usize, first_line: usize, text: &str) -> Option<usize> {
    let start = format!("{key}:");
    let has_key = |line: &str| {
        line.trim_start_matches([' ', '-']).starts_with(&start) && line.find(key) == Some(column)
    };
    let lines = text.lines().zip(1..).skip(first_line.saturating_sub(1));
    let (_, number) = lines.filter(|(line, _)| has_key(line)).nth(1)?;
    Some(number)
}

/// An error for a tab or a special space, and its column.
fn odd_blank(line: &str) -> Option<(Error, usize)> {
    let indent = line.len() - line.trim_start().len();
    if let Some(tab) = line.find('\t')
        && (tab < indent || line.trim_start().starts_with("-\t"))
    {
        return Some((
            Error::new("a tab cannot indent YAML").help("indent with spaces"),
            tab,
        ));
    }
    let space = line
        .chars()
        .position(|c| c.is_whitespace() && !c.is_ascii())?;
    let error = Error::new("this is a non-breaking or other special space");
    Some((error.help("retype it as a plain space"), space))
}

/// `value` is what follows the key on the line at fault.
fn in_other_words(said: &str, value: &str) -> Error {
    let has_curly_quote = value.starts_with(['“', '‘', '”', '’'])
        || (value.starts_with('"') && value.trim_end().ends_with('”'));
    if has_curly_quote {
        return Error::new("curly quotes do not quote text").help("use straight quotes: \"...\"");
    }
    for (library_words, noun) in [("unknown field", "key"), ("unknown variant", "value")] {
        if said.contains(library_words)
            && let [word, choices @ ..] = quoted(said).as_slice()
        {
            return Error::new(format!("unknown {noun} `{word}`")).help(suggestion(word, choices));
        }
    }
    if ["unknown escape", "hexdecimal", "hexadecimal"]
        .iter()
        .any(|words| said.contains(words))
    {
        let error = Error::new("inside double quotes, YAML reads this backslash as an escape");
        return error.help("write it twice: \\\\");
    }
    let is_quoted = value.starts_with(['"', '\'']);
    if !is_quoted && value.contains('(') && said.contains("mapping values") {
        let help = format!("write {}", double_quoted(value.trim_end()));
        return Error::new("a rule must be in quotes").help(help);
    }
    if is_quoted && said.contains("expected key") {
        let error = Error::new("the quotes around this value close too early");
        return error.help("use double quotes around the rule and single quotes inside it");
    }
    if said.contains("expected '-' indicator") || said.contains("expected key") {
        let error = Error::new("this line is not indented like the ones that it belongs with");
        return error.help("put a key such as `reason:` right under the entry's first word, and each dash under the one before");
    }
    if let Some(key) = repeated_key(said) {
        let error = Error::new(format!("`{key}` is given twice"));
        return error.help("merge the two, or start a new entry with a dash");
    }
    let help = "the form is `rules:` and under it, indented alike, \
        lines such as `- allow: \"read({})\"`";
    Error::new(said).help(help)
}
