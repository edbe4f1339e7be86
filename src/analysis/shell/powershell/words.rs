//! From PowerShell's values to words that the walk expands as PowerShell would.

use super::reader::{Element, Value};
use crate::analysis::doubt::Doubt;
use crate::analysis::shell::syntax::tree::{Piece, Word};

pub type Words = Result<Vec<Word>, Doubt>;

const WILDCARDS: [char; 3] = ['*', '?', '['];
const UNFOLLOWED_PATH: Doubt =
    Doubt::Unsupported("a PowerShell path with a drive, an escape or a wildcard in a folder");

const PASSED_ON_DIFFERENTLY: Doubt =
    Doubt::Unsupported("an argument that versions of PowerShell pass on differently");

/// With `~` and the wildcards of its last name live.
fn expanding(text: &str) -> Result<Word, Doubt> {
    let (folder, name) = text.split_at(text.rfind('/').map_or(0, |at| at + 1));
    let is_in_home = text == "~" || text.starts_with("~/");
    let is_odd_glob = text.contains(WILDCARDS)
        && text.contains(|c: char| c.is_whitespace() || "'\"$".contains(c));
    if folder.contains(WILDCARDS)
        || name.contains(['[', '`'])
        || is_odd_glob
        || (text.starts_with('~') && !is_in_home)
    {
        return Err(UNFOLLOWED_PATH);
    }
    if !is_in_home && !name.contains(WILDCARDS) {
        return Ok(Word::literal(text));
    }
    let mut pieces = Vec::new();
    for (at, c) in text.char_indices() {
        let is_live = "*?".contains(c) || (is_in_home && at < "~/".len());
        pieces.push(if is_live {
            Piece::Bare(c.into())
        } else {
            Piece::Quoted(c.into())
        });
    }
    Ok(Word {
        raw: text.to_owned(),
        pieces,
    })
}

/// A cmdlet expands a path whether or not it is quoted, and takes either slash.
pub fn path(text: &str) -> Result<Word, Doubt> {
    let text = text.replace('\\', "/");
    // PowerShell removes `..` before it follows links.
    let mut names = text
        .split('/')
        .skip_while(|name| ["", ".", ".."].contains(name));
    let climbs_late = names.any(|name| name == "..");
    if text.is_empty() || text.contains([':', '`']) || climbs_late || text.trim() != text {
        return Err(UNFOLLOWED_PATH);
    }
    if text.starts_with('-') {
        expanding(&format!("./{text}"))
    } else {
        expanding(&text)
    }
}

/// A path in which a wildcard may stand for itself.
pub fn literal_path(text: &str) -> Result<Word, Doubt> {
    if text.contains(WILDCARDS) {
        Err(UNFOLLOWED_PATH)
    } else {
        path(text)
    }
}

/// The arguments that a program gets.
pub fn native(elements: &[Element]) -> Words {
    let mut words = Vec::new();
    for element in elements {
        words.push(match element {
            Element::Parameter(name, None) => Word::literal(&format!("-{name}")),
            Element::Parameter(name, Some(values)) => {
                Word::literal(&format!("-{name}:{}", native_list(values)?))
            }
            Element::Values(list) => match list.values.as_slice() {
                [only] => native_value(only)?,
                _ if list.has_blanks_at_commas => return Err(PASSED_ON_DIFFERENTLY),
                values => Word::literal(&native_list(values)?),
            },
        });
    }
    Ok(words)
}

fn native_value(value: &Value) -> Result<Word, Doubt> {
    let text = &value.text;
    if text.is_empty() || text.contains('"') || (text.contains(' ') && text.ends_with('\\')) {
        return Err(PASSED_ON_DIFFERENTLY);
    }
    let may_expand = text.starts_with('~') || text.contains(WILDCARDS);
    if value.is_quoted || text.contains("://") || !may_expand {
        return Ok(Word::literal(text));
    }
    if text.contains(['\\', ':']) || text.contains("..") {
        return Err(UNFOLLOWED_PATH);
    }
    expanding(text)
}

fn native_list(values: &[Value]) -> Result<String, Doubt> {
    let text = with_commas(values);
    if values.iter().any(|value| value.is_quoted) || text.contains(['*', '?', '[', '~', '$']) {
        return Err(PASSED_ON_DIFFERENTLY);
    }
    Ok(text)
}

pub fn with_commas(values: &[Value]) -> String {
    let texts: Vec<_> = values.iter().map(|value| value.text.as_str()).collect();
    texts.join(",")
}

/// As they were typed, for the rules that spell a cmdlet that way.
pub fn typed(elements: &[Element]) -> Vec<String> {
    let typed = elements.iter().map(|element| match element {
        Element::Parameter(name, None) => format!("-{name}"),
        Element::Parameter(name, Some(values)) => format!("-{name}:{}", with_commas(values)),
        Element::Values(list) => with_commas(&list.values),
    });
    typed.collect()
}
