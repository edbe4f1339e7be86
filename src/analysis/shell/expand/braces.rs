//! Brace expansion: `a{b,c}` and `{1..3}`. The reader has checked that the braces match.

use super::Atom;
use crate::limits;

type Atoms<'a> = Vec<Atom<'a>>;

/// The words that `word` becomes, or `None` when that is too many, or shells do not agree on them.
pub fn expand(word: Atoms<'_>) -> Option<Vec<Atoms<'_>>> {
    let openings = word
        .iter()
        .filter(|atom| matches!(atom, Atom::Bare('{')))
        .count();
    if openings == 0 {
        return Some(vec![word]);
    } else if openings > limits::NESTING || word.len() > limits::PATH_BYTES {
        return None;
    }
    let (mut done, mut pending) = (Vec::new(), vec![word]);
    while let Some(word) = pending.pop() {
        match first_group(&word)? {
            Some(words) => pending.extend(words.into_iter().rev()),
            None => done.push(word),
        }
        if done.len() + pending.len() > limits::EXPANSION {
            return None;
        }
    }
    // zsh expands variables first and keeps an empty word, and bash does neither.
    let is_plain = |word: &Atoms<'_>| {
        !word.is_empty()
            && word
                .iter()
                .all(|atom| !matches!(atom, Atom::Value(it) if !it.is_quoted && it.is_computed))
    };
    (done.len() == 1 || done.iter().all(is_plain)).then_some(done)
}

/// The words made by expanding the first group; `Some(None)` when there is no group.
fn first_group<'a>(word: &[Atom<'a>]) -> Option<Option<Vec<Atoms<'a>>>> {
    for (open, _) in word
        .iter()
        .enumerate()
        .filter(|(_, atom)| matches!(atom, Atom::Bare('{')))
    {
        let cuts = cuts_of(word, open)?;
        let close = *cuts.last()?;
        let (before, inside, after) = (
            word.get(..open)?,
            word.get(open + 1..close)?,
            word.get(close + 1..)?,
        );
        let choices: Vec<_> = if cuts.len() > 2 {
            cuts.iter()
                .zip(cuts.iter().skip(1))
                .filter_map(|(from, to)| Some(word.get(from + 1..*to)?.to_vec()))
                .collect()
        } else if inside
            .iter()
            .all(|atom| matches!(atom, Atom::Bare(c) if !".{".contains(*c)) || is_quoted_text(atom))
        {
            continue;
        } else {
            sequence(inside)?
        };
        return Some(Some(
            choices
                .iter()
                .map(|choice| [before, choice, after].concat())
                .collect(),
        ));
    }
    Some(None)
}

fn is_quoted_text(atom: &Atom<'_>) -> bool {
    matches!(atom, Atom::Quoted(text) if !text.contains('.'))
}

/// The places of a group's braces, and of its own commas.
fn cuts_of(word: &[Atom<'_>], open: usize) -> Option<Vec<usize>> {
    let (mut depth, mut cuts) = (0, vec![open]);
    for (at, atom) in word.iter().enumerate().skip(open + 1) {
        match atom {
            Atom::Bare('{') => depth += 1,
            Atom::Bare('}') if depth > 0 => depth -= 1,
            Atom::Bare(',') if depth == 0 => cuts.push(at),
            Atom::Bare('}') => return Some([cuts, vec![at]].concat()),
            _ => {}
        }
    }
    None
}

fn sequence<'a>(inside: &[Atom<'a>]) -> Option<Vec<Atoms<'a>>> {
    let text: String = inside
        .iter()
        .map(|atom| {
            if let Atom::Bare(c) = atom {
                Some(*c)
            } else {
                None
            }
        })
        .collect::<Option<_>>()?;
    let (first, last) = text.split_once("..").filter(|_| !text.contains('+'))?;
    let letter = |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic);
    let letters = letter(first)
        .zip(letter(last))
        .filter(|(from, to)| from.is_lowercase() == to.is_lowercase());
    let (from, to) = match letters {
        Some((from, to)) => (u32::from(from), u32::from(to)),
        None => (first.parse().ok()?, last.parse().ok()?),
    };
    let is_padded = [first, last]
        .iter()
        .any(|end| end.len() > 1 && end.starts_with('0'));
    if from.abs_diff(to) as usize >= limits::EXPANSION || (is_padded && first.len() != last.len()) {
        return None;
    }
    let width = if is_padded { first.len() } else { 0 };
    let item = |step| {
        let value = if from <= to { from + step } else { from - step };
        let text = letters
            .and(char::from_u32(value))
            .map_or_else(|| format!("{value:0width$}"), String::from);
        text.chars().map(Atom::Bare).collect()
    };
    Some((0..=from.abs_diff(to)).map(item).collect())
}
