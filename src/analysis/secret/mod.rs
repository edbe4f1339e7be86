//! Finding and masking secrets. A hook runs this on every call, so it uses no regex.

mod commands;
mod fields;
mod lexer;
mod names;
mod text;

use std::borrow::Cow;
use std::ops::Range;

pub use fields::{Hidden, mask_fields};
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

fn merge(spans: &mut Vec<Span>) {
    spans.retain(|span| !span.is_empty());
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        (next.start <= kept.end)
            .then(|| kept.end = kept.end.max(next.end))
            .is_some()
    });
}

pub fn holds_secret(text: &str) -> bool {
    text.contains(MASK) || !find(text).is_empty()
}

pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, &find(text))
}

fn replace<'t>(text: &'t str, spans: &[Span]) -> Cow<'t, str> {
    let Some(last) = spans.last() else {
        return Cow::Borrowed(text);
    };
    let starts = [0].into_iter().chain(spans.iter().map(|span| span.end));
    let kept = starts
        .zip(spans)
        .map(|(start, span)| text.get(start..span.start))
        .chain([text.get(last.end..)]);
    Cow::Owned(
        kept.map(Option::unwrap_or_default)
            .collect::<Vec<_>>()
            .join(MASK),
    )
}
