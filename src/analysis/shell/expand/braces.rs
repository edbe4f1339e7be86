//! Brace expansion: `a{b,c}` and `{1..3}`. The reader has checked that the braces match.

use super::Atom;
use crate::limits;

type Atoms<'a> = Vec<Atom<'a>>;

/// The words that `word` becomes, or `None` when that is too many, or shells do not agree on them.
pub fn expand(word: Atoms<'_>) -> Option<Vec<Atoms<'_>>> {
    let openings = word.iter().filter(|atom| atom.is_among("{")).count();
    if openings == 0 {
        return Some(vec![word]);
    }
    if openings > limits::NESTING || word.len() > limits::PATH_BYTES {
        return None;
    }
    let mut done = Vec::new();
    let mut pending = vec![word];
    while let Some(word) = pending.pop() {
        let words = expand_first_group(&word)?;
        if words.is_empty() {
            done.push(word);
        }
        pending.extend(words.into_iter().rev());
        if done.len() + pending.len() > limits::EXPANSION {
            return None;
        }
    }
    if done.len() > 1 && done.iter().any(|word| shells_differ_on(word)) {
        return None;
    }
    Some(done)
}

/// zsh expands variables first and keeps an empty word, and bash does neither.
fn shells_differ_on(word: &[Atom<'_>]) -> bool {
    let may_split = |atom: &Atom<'_>| match atom {
        Atom::Value(value) => !value.is_quoted && value.is_computed,
        _ => false,
    };
    word.is_empty() || word.iter().any(may_split)
}

/// The words made by expanding the first group. There are none if it has no group.
fn expand_first_group<'a>(word: &[Atom<'a>]) -> Option<Vec<Atoms<'a>>> {
    for (open, atom) in word.iter().enumerate() {
        if !atom.is_among("{") {
            continue;
        }
        let cuts = cuts_of(word, open)?;
        let close = *cuts.last()?;
        let inside = word.get(open + 1..close)?;
        let mut choices = Vec::new();
        if cuts.len() > 2 {
            for (from, to) in cuts.iter().zip(cuts.iter().skip(1)) {
                choices.push(word.get(from + 1..*to)?.to_vec());
            }
        } else if inside.iter().all(is_plain_text) {
            continue;
        } else {
            choices = sequence(inside)?;
        }
        let before = word.get(..open)?;
        let after = word.get(close + 1..)?;
        return Some(
            choices
                .iter()
                .map(|choice| [before, choice, after].concat())
                .collect(),
        );
    }
    Some(Vec::new())
}

/// True for what cannot be part of a sequence or of an inner group.
fn is_plain_text(atom: &Atom<'_>) -> bool {
    match atom {
        Atom::Bare(c) => !".{".contains(*c),
        Atom::Quoted(text) => !text.contains('.'),
        Atom::Value(_) => false,
    }
}

/// The places of a group's braces, and of its own commas.
fn cuts_of(word: &[Atom<'_>], open: usize) -> Option<Vec<usize>> {
    let mut depth = 0;
    let mut cuts = vec![open];
    for (at, atom) in word.iter().enumerate().skip(open + 1) {
        match atom {
            Atom::Bare('{') => depth += 1,
            Atom::Bare('}') if depth > 0 => depth -= 1,
            Atom::Bare(',') if depth == 0 => cuts.push(at),
            Atom::Bare('}') => {
                cuts.push(at);
                return Some(cuts);
            }
            _ => {}
        }
    }
    None
}

/// The items of `1..3` or `a..c`.
fn sequence<'a>(inside: &[Atom<'a>]) -> Option<Vec<Atoms<'a>>> {
    let text: String = inside.iter().map(Atom::bare).collect::<Option<_>>()?;
    let (first, last) = text.split_once("..")?;
    if text.contains('+') {
        return None;
    }
    let items = match letters(first, last) {
        Some(letters) => letters,
        None => numbers(first, last)?,
    };
    Some(
        items
            .iter()
            .map(|item| item.chars().map(Atom::Bare).collect())
            .collect(),
    )
}

fn letters(first: &str, last: &str) -> Option<Vec<String>> {
    let from = first.parse::<char>().ok()?;
    let to = last.parse::<char>().ok()?;
    let are_alike = (from.is_ascii_lowercase() && to.is_ascii_lowercase())
        || (from.is_ascii_uppercase() && to.is_ascii_uppercase());
    if !are_alike {
        return None;
    }
    let codes = steps(from.into(), to.into());
    Some(
        codes
            .into_iter()
            .filter_map(char::from_u32)
            .map(String::from)
            .collect(),
    )
}

fn numbers(first: &str, last: &str) -> Option<Vec<String>> {
    let from: u32 = first.parse().ok()?;
    let to: u32 = last.parse().ok()?;
    let is_padded = [first, last]
        .iter()
        .any(|end| end.len() > 1 && end.starts_with('0'));
    if from.abs_diff(to) as usize >= limits::EXPANSION || (is_padded && first.len() != last.len()) {
        return None;
    }
    let width = if is_padded { first.len() } else { 0 };
    Some(
        steps(from, to)
            .iter()
            .map(|number| format!("{number:0width$}"))
            .collect(),
    )
}

fn steps(from: u32, to: u32) -> Vec<u32> {
    if from <= to {
        (from..=to).collect()
    } else {
        (to..=from).rev().collect()
    }
}
