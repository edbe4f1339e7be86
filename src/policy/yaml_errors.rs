//! Clear words for the ways that YAML goes wrong.
//!
//! The YAML library gives its errors only as text, so that text is what is looked at here.

use crate::diagnostic::{Fix, Span};
use crate::error::Error;
use crate::text::{closest, double_quoted, suggestion};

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
    if let Some(error) = needs_quotes(said, source, line) {
        return error.at(text, line, column);
    }
    let error = in_other_words(said, value).at(text, line, column);
    with_the_closest_word(error, said, source, line)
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
        lines such as `- deny: git push`";
    Error::new(said).help(help)
}

/// YAML takes `: `, a brace in a list, and a leading `*`, `!` or `@` for its own.
fn needs_quotes(said: &str, source: &str, line: usize) -> Option<Error> {
    let entry = source.trim_start_matches([' ', '-']);
    let key = ["allow:", "ask:", "deny:", "except:"]
        .into_iter()
        .find(|key| entry.starts_with(key));
    let is_an_item = source.trim_start().starts_with("- ")
        && said.contains("invalid type: map, expected a string");
    let value = entry.strip_prefix(key.unwrap_or_default())?.trim();
    let is_misread = [
        "mapping values",
        "alphabetic or numeric",
        "unknown anchor",
        "cannot start any token",
        "invalid type",
        "expected ',' or ']'",
        "tag",
    ]
    .iter()
    .any(|words| said.contains(words));
    if !is_misread
        || (key.is_none() && !is_an_item)
        || value.is_empty()
        || value.starts_with(['"', '\'', '“', '‘'])
    {
        return None;
    }
    if value.starts_with('[') {
        let error = Error::new("YAML cannot read this list");
        return Some(error.help("close its bracket, and put quotes around a rule that holds a brace, a comma or `: `, or that starts with `*`"));
    }
    let (before, _) = source.rsplit_once(value)?;
    let start = before.chars().count();
    let quoted = double_quoted(value);
    let span = Span::on_line(line, start, start + value.chars().count());
    Some(Error::new("this rule must be in quotes").with_fix(Fix {
        title: quoted.clone(),
        text: quoted,
        span: Some(span),
    }))
}

/// For an unknown key or value that looks like a typo.
fn with_the_closest_word(error: Error, said: &str, source: &str, line: usize) -> Error {
    if (said.contains("unknown field") || said.contains("unknown variant"))
        && let [word, choices @ ..] = quoted(said).as_slice()
        && let Some(meant) = closest(word, choices.iter().copied())
        && let Some((before, _)) = source.split_once(word)
    {
        let start = before.chars().count();
        let span = Span::on_line(line, start, start + word.chars().count());
        return error.with_fix(Fix {
            span: Some(span),
            ..Fix::value(meant)
        });
    }
    error
}
