//! Brace expansion: `a{b,c}` and `{1..3}`.

use super::syntax::Piece;
use crate::limits;

/// An unquoted character, or any other piece of a word.
#[derive(Clone, Copy)]
pub enum Atom<'a> {
    Char(char),
    Piece(&'a Piece),
}

type Atoms<'a> = Vec<Atom<'a>>;

pub fn atoms(pieces: &[Piece]) -> Atoms<'_> {
    let mut atoms = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Bare(text) => atoms.extend(text.chars().map(Atom::Char)),
            other => atoms.push(Atom::Piece(other)),
        }
    }
    atoms
}

/// The words that `word` becomes, or `None` when that is too many or not certain.
pub fn expand(word: Atoms<'_>) -> Option<Vec<Atoms<'_>>> {
    let openings = word.iter().filter(|atom| matches!(atom, Atom::Char('{'))).count();
    if openings == 0 {
        return Some(vec![word]);
    } else if openings > limits::NESTING || word.len() > limits::PATH_BYTES {
        return None;
    }
    // Braces expand before variables do, so `$a{b,c}` names `$ab` and `{$,}a` names `$a`.
    let can_join = word.iter().zip(word.iter().skip(1)).any(|pair| {
        matches!(
            pair,
            (
                Atom::Char('$') | Atom::Piece(Piece::Variable { is_braced: false, is_quoted: false, .. }),
                Atom::Char('{' | ',' | '}')
            )
        )
    });
    let (mut done, mut pending) = (Vec::new(), vec![word]);
    while let Some(word) = pending.pop() {
        match first_group(&word)? {
            Some(_) if can_join => return None,
            Some(words) => pending.extend(words.into_iter().rev()),
            None => done.push(word),
        }
        if done.len() + pending.len() > limits::EXPANSION {
            return None;
        }
    }
    Some(done)
}

/// The words made by expanding the first group; `Some(None)` when there is no group.
fn first_group<'a>(word: &[Atom<'a>]) -> Option<Option<Vec<Atoms<'a>>>> {
    for (open, _) in word.iter().enumerate().filter(|(_, atom)| matches!(atom, Atom::Char('{'))) {
        let (mut depth, mut cuts, mut close) = (0, vec![open], None);
        for (at, atom) in word.iter().enumerate().skip(open + 1) {
            match atom {
                Atom::Char('{') => depth += 1,
                Atom::Char('}') if depth > 0 => depth -= 1,
                Atom::Char(',') if depth == 0 => cuts.push(at),
                Atom::Char('}') => {
                    close = Some(at);
                    break;
                }
                _ => {}
            }
        }
        let Some(close) = close else { continue };
        let (before, inside, after) = (word.get(..open)?, word.get(open + 1..close)?, word.get(close + 1..)?);
        let has = |atoms: &[Atom<'_>], wanted| atoms.iter().any(|atom| matches!(atom, Atom::Char(c) if *c == wanted));
        let has_dots = inside.windows(2).any(|pair| matches!(pair, [Atom::Char('.'), Atom::Char('.')]));
        let choices = if cuts.len() > 1 {
            cuts.push(close);
            cuts.iter()
                .zip(cuts.iter().skip(1))
                .map(|(from, to)| word.get(from + 1..*to).map(<[_]>::to_vec))
                .collect::<Option<_>>()?
        } else if has_dots {
            sequence(inside)?
        } else if has(after, ',') && has(after, '}') && !has(after, '{') {
            // In `{a},b}` bash passes over the first `}`.
            return None;
        } else {
            continue;
        };
        return Some(Some(choices.into_iter().map(|choice: Atoms<'a>| [before, &choice, after].concat()).collect()));
    }
    Some(None)
}

fn sequence<'a>(inside: &[Atom<'a>]) -> Option<Vec<Atoms<'a>>> {
    let text: String =
        inside.iter().map(|atom| if let Atom::Char(c) = atom { Some(*c) } else { None }).collect::<Option<_>>()?;
    let (first, last) = text.split_once("..")?;
    let letter = |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic);
    let letters = letter(first).zip(letter(last)).filter(|(from, to)| from.is_lowercase() == to.is_lowercase());
    let (from, to) = match letters {
        Some((from, to)) => (u32::from(from), u32::from(to)),
        None if text.contains('+') => return None,
        None => (first.parse().ok()?, last.parse().ok()?),
    };
    if from.abs_diff(to) as usize >= limits::EXPANSION {
        return None;
    }
    let is_padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if is_padded { first.len().max(last.len()) } else { 0 };
    let item = |step| {
        let value = if from <= to { from + step } else { from - step };
        let text = letters.and(char::from_u32(value)).map_or_else(|| format!("{value:0width$}"), String::from);
        text.chars().map(Atom::Char).collect()
    };
    Some((0..=from.abs_diff(to)).map(item).collect())
}
