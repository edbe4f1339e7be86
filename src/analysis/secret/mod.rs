//! Finding and masking secrets. A hook runs this on every call, so it uses no regex.

pub use names::is_sensitive_variable;
mod after_name;
mod blocks;
mod commands;
mod fields;
mod lexer;
mod names;
mod places;
mod scripts;
mod text;

use std::borrow::Cow;
use std::ops::Range;

pub use fields::{Secrets, mask_fields};
pub use names::is_secret_name;

/// Stands for a secret. It is one plain shell word, so a masked line keeps its shape.
pub const MASK: &str = "__secret__";

type Span = Range<usize>;

/// In order, and apart. Any text may be a shell line, so it is read both as one and as plain text.
fn find(text: &str) -> Vec<Span> {
    let mut spans = [text::find(text), commands::find(text, 0)].concat();
    merge(&mut spans);
    spans
}

/// Sorts the spans, and joins those that touch.
fn merge(spans: &mut Vec<Span>) {
    spans.sort_by_key(|span| span.start);
    let mut merged = Vec::<Span>::new();
    for span in spans.drain(..).filter(|span| !span.is_empty()) {
        match merged.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => merged.push(span),
        }
    }
    *spans = merged;
}

pub fn holds_secret(text: &str) -> bool {
    text.contains(MASK) || !find(text).is_empty()
}

pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, &find(text))
}

fn replace<'t>(text: &'t str, spans: &[Span]) -> Cow<'t, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::new();
    let mut start = 0;
    for span in spans {
        masked.push_str(text.get(start..span.start).unwrap_or_default());
        masked.push_str(MASK);
        start = span.end;
    }
    masked.push_str(text.get(start..).unwrap_or_default());
    Cow::Owned(masked)
}

/// As `find`, for what is known to be a shell line. No span reaches past the end of its word, so
/// no mask can hide a command.
fn find_in_line(line: &str) -> Vec<Span> {
    let mut spans = commands::find_in_line(line, 0);
    merge(&mut spans);
    spans
}

pub fn mask_line(line: &str) -> Cow<'_, str> {
    replace(line, &find_in_line(line))
}
