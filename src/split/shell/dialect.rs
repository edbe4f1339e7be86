//! Bash's own syntax. On many systems `sh` is dash, to which `((rm x))` is a command and `a &>f b` is two.

use super::syntax::{Kind, Node, Piece, Word};

pub fn is_bash_only(node: &Node) -> bool {
    let is_own = match &node.kind {
        Kind::Test(_) | Kind::Arithmetic(_) => true,
        Kind::Simple { assignments, words, text } => {
            text.contains("&>")
                || words.first().is_some_and(|first| matches!(first.raw.as_str(), "declare" | "typeset"))
                || assignments.iter().any(|it| it.appends || it.is_array || has_dollar_quote(&it.value))
                || words.iter().any(expands_otherwise)
        }
        Kind::For { words: Some(words), .. } | Kind::Case { words, .. } => words.iter().any(expands_otherwise),
        _ => false,
    };
    is_own || node.is_timed || node.redirects.iter().any(|redirect| expands_otherwise(&redirect.target))
}

/// A quote at the very end of a word is a closing one, as in `'x$'`.
fn has_dollar_quote(word: &Word) -> bool {
    let inside = word.raw.strip_suffix(['\'', '"']).unwrap_or(&word.raw);
    inside.contains("$'") || inside.contains("$\"")
}

fn expands_otherwise(word: &Word) -> bool {
    let has_bare = |mark| word.pieces.iter().any(|piece| matches!(piece, Piece::Bare(text) if text.contains(mark)));
    has_dollar_quote(word) || has_bare("[^") || has_bare("=~") || (has_bare("{") && (has_bare(",") || has_bare("..")))
}
