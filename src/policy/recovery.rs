//! Finding a file's further errors. YAML is read only up to its first fault, so the entry at fault
//! is blanked out, and the file is read again.

use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::text::lines_with_ends;

/// Each round reads the file again, and a hook must still answer at once.
const MOST_ROUNDS: usize = 20;
const MOST_BYTES: usize = 256 << 10;

/// `errors_in` loads a text that has the same lines as `text`.
pub fn all_errors(first: Error, text: &str, errors_in: impl Fn(&str) -> Option<Error>) -> Error {
    if text.len() > MOST_BYTES || first.is_about_a_file() {
        return first;
    }
    let file = first.file().map(ToOwned::to_owned);
    let mut lines: Vec<_> = lines_with_ends(text).collect();
    let mut found = Vec::<Diagnostic>::new();
    let mut next = Some(first.clone());
    while let Some(error) = next.take() {
        let is_known = |new: &Diagnostic| {
            found
                .iter()
                .any(|old| old.file == new.file && old.line() == new.line())
        };
        let new: Vec<_> = error
            .diagnostics()
            .filter(|new| !is_known(new))
            .cloned()
            .collect();
        if let [only] = new.as_slice()
            && only.file == file
            && found.len() < MOST_ROUNDS
            && can_be_passed_over(only, &lines)
        {
            blank_out(&mut lines, only.line().unwrap_or(1) - 1);
            next = errors_in(&lines.concat());
        }
        found.extend(new);
    }
    found.sort_by_key(|found| {
        (
            found.file != file,
            found.file.clone(),
            found.span().map(|span| span.start),
        )
    });
    Error::of_all(found).unwrap_or(first)
}

/// After an open quote or a wrong indent, what YAML says of the later lines would only mislead.
fn can_be_passed_over(error: &Diagnostic, lines: &[&str]) -> bool {
    let text = lines.concat();
    let is_yaml = serde_yaml::from_str::<serde::de::IgnoredAny>(&text).is_ok();
    let is_for_a_newer_version = error.message.contains("version");
    error.line().is_some()
        && !is_for_a_newer_version
        && !text.contains(": &")
        && (is_yaml || !error.fixes.is_empty())
}

/// Empties the entry or the top-level key that holds a line, and keeps the numbers of all lines.
fn blank_out(lines: &mut [&str], at: usize) {
    let top = lines
        .iter()
        .take(at + 1)
        .rposition(|line| indent_of(line) == Some(0) && !line.starts_with('-'))
        .unwrap_or(0);
    let mut under_it = lines.iter().skip(top + 1);
    let dash = under_it
        .find(|line| line.trim_start().starts_with('-'))
        .and_then(|line| indent_of(line));
    let is_an_entry = |line: &str| {
        dash.is_some() && indent_of(line) == dash && line.trim_start().starts_with('-')
    };
    let start = lines
        .iter()
        .take(at + 1)
        .rposition(|line| is_an_entry(line))
        .filter(|start| *start > top)
        .unwrap_or(top);
    for (number, line) in lines.iter_mut().enumerate().skip(start) {
        let is_a_top_key = indent_of(line) == Some(0) && !line.starts_with('-');
        if number > start && (is_a_top_key || (start > top && is_an_entry(line))) {
            break;
        }
        *line = "\n";
    }
}

/// `None` for a blank line or a comment.
fn indent_of(line: &str) -> Option<usize> {
    let text = line.trim_start();
    if text.is_empty() || text.starts_with('#') {
        None
    } else {
        Some(line.len() - text.len())
    }
}
