//! From PowerShell's values to words that the walk expands as PowerShell would.

use super::reader::{Element, Value};
use crate::analysis::doubt::Doubt;
use crate::analysis::shell::syntax::tree::{Piece, Word};

pub type Words = Result<Vec<Word>, Doubt>;

const WILDCARDS: [char; 3] = ['*', '?', '['];
const UNFOLLOWED_PATH: Doubt =
    Doubt::Unsupported("a PowerShell path with a drive, an escape or a wildcard in a folder");

/// With `~` and the wildcards of its last name live.
fn expanding(text: &str) -> Result<Word, Doubt> {
    let (folder, name) = text.split_at(text.rfind('/').map_or(0, |at| at + 1));
    if folder.contains(WILDCARDS)
        || name.contains(['[', '`'])
        || (text.contains(WILDCARDS)
            && text.contains(|c: char| c.is_whitespace() || "'\"$".contains(c)))
        || (text.starts_with('~') && text != "~" && !text.starts_with("~/"))
    {
        return Err(UNFOLLOWED_PATH);
    }
    let live = if text.starts_with('~') {
        text.len().min(2)
    } else {
        0
    };
    let piece = |(at, c): (usize, char)| {
        if at < live || "*?".contains(c) {
            Piece::Bare(c.into())
        } else {
            Piece::Quoted(c.into())
        }
    };
    Ok(if live > 0 || name.contains(WILDCARDS) {
        Word {
            raw: text.to_owned(),
            pieces: text.char_indices().map(piece).collect(),
        }
    } else {
        Word::literal(text)
    })
}

/// A cmdlet expands a path whether or not it is quoted, and takes either slash.
pub fn path(text: &str, is_literal: bool) -> Result<Word, Doubt> {
    let text = text.replace('\\', "/");
    // PowerShell removes `..` before it follows links.
    let climbs_late = text
        .split('/')
        .skip_while(|name| ["", ".", ".."].contains(name))
        .any(|name| name == "..");
    if text.is_empty()
        || text.contains([':', '`'])
        || climbs_late
        || (is_literal && text.contains(WILDCARDS))
        || text.trim() != text
    {
        return Err(UNFOLLOWED_PATH);
    }
    expanding(&if text.starts_with('-') {
        format!("./{text}")
    } else {
        text
    })
}

/// The arguments that a program gets.
pub fn native(elements: &[Element]) -> Words {
    let unclear =
        || Doubt::Unsupported("an argument that versions of PowerShell pass on differently");
    let joined = |values: &[Value]| {
        let text = values
            .iter()
            .map(|value| value.text.as_str())
            .collect::<Vec<_>>()
            .join(",");
        (!values.iter().any(|value| value.is_quoted) && !text.contains(['*', '?', '[', '~', '$']))
            .then_some(text)
            .ok_or_else(unclear)
    };
    let word = |element: &Element| match element {
        Element::Parameter(name, None) => Ok(Word::literal(&format!("-{name}"))),
        Element::Parameter(name, Some(values)) => {
            Ok(Word::literal(&format!("-{name}:{}", joined(values)?)))
        }
        Element::Values(values, is_tight) => match values.as_slice() {
            [Value { text, .. }]
                if text.is_empty()
                    || text.contains('"')
                    || (text.contains(' ') && text.ends_with('\\')) =>
            {
                Err(unclear())
            }
            [Value { text, is_quoted }]
                if *is_quoted
                    || text.contains("://")
                    || !(text.starts_with('~') || text.contains(WILDCARDS)) =>
            {
                Ok(Word::literal(text))
            }
            [Value { text, .. }] if text.contains(['\\', ':']) || text.contains("..") => {
                Err(UNFOLLOWED_PATH)
            }
            [Value { text, .. }] => expanding(text),
            _ => joined(values)
                .and_then(|text| is_tight.then(|| Word::literal(&text)).ok_or_else(unclear)),
        },
    };
    elements.iter().map(word).collect()
}

/// As they were typed, for the rules that spell a cmdlet that way.
pub fn typed(elements: &[Element]) -> Vec<String> {
    let joined = |values: &[Value]| {
        values
            .iter()
            .map(|value| value.text.as_str())
            .collect::<Vec<_>>()
            .join(",")
    };
    let word = |element: &Element| match element {
        Element::Parameter(name, values) => {
            format!(
                "-{name}{}",
                values
                    .as_ref()
                    .map(|values| format!(":{}", joined(values)))
                    .unwrap_or_default()
            )
        }
        Element::Values(values, _) => joined(values),
    };
    elements.iter().map(word).collect()
}
