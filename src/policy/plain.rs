//! A quick reading of the long lists in a policy, where they have one `key: value` to a line.
//!
//! A hook reads the policy afresh for each call, and YAML costs ten times what the rules themselves do. Any other
//! form, and every fault, is left to the YAML parser. A property test holds the two together.

use std::iter::Peekable;

use super::file::{File, RawEntry, Section};
use crate::text::{is_hidden, is_printable_ascii};

/// Stands for a list's entries while YAML reads the rest. It comes back only if the list was one, and not text in quotes.
const STAND_IN: &str = "- reason: \"\\0\"\n";

/// The line on which each entry of a list starts.
pub type EntryLines = Vec<(Section, Vec<usize>)>;

pub fn read(text: &str) -> Option<(File, EntryLines)> {
    let is_unusual = |line: &str| !is_printable_ascii(line) && line.contains(is_hidden);
    let (mut rest, mut lists, mut has_other_keys) = (String::new(), Vec::new(), false);
    let mut lines = text
        .lines()
        .zip(1..)
        .map(|(line, number)| (!is_unusual(line)).then_some((line, number)))
        .peekable();
    while let Some(line) = lines.next() {
        let (line, _) = line.filter(|(line, _)| !line.contains('\\'))?;
        rest.extend([line, "\n"]);
        let is_head = |section: &Section| {
            line.strip_prefix(section.key())
                .and_then(|end| end.strip_prefix(':'))
                .is_some_and(is_comment)
        };
        if let Some(section) = [Section::Rules, Section::Grants, Section::Tests]
            .into_iter()
            .find(is_head)
        {
            lists.push((section, entries(&mut lines)?));
            rest.push_str(STAND_IN);
        } else {
            has_other_keys |= !line.is_empty() && !line.starts_with('#');
        }
    }
    // A block scalar at the very end keeps its last line end only if there is one.
    if !text.ends_with('\n') {
        rest.pop();
    }
    let mut file = if has_other_keys {
        File::parse(&rest).ok()?
    } else {
        File::default()
    };
    let mut starts = EntryLines::new();
    for (section, (entries, lines)) in lists {
        let list = match section {
            Section::Rules => &mut file.rules,
            Section::Grants => &mut file.grants,
            Section::Tests => &mut file.tests,
        };
        let stood_in =
            matches!(list.as_deref(), Some([only]) if only.reason.as_deref() == Some("\0"));
        if stood_in != has_other_keys || starts.iter().any(|(earlier, _)| *earlier == section) {
            return None;
        }
        *list = Some(entries).filter(|entries| !entries.is_empty());
        starts.push((section, lines));
    }
    Some((file, starts))
}

/// True if the quick reading takes `text`. It must then agree with YAML.
#[cfg(any(test, fuzzing))]
pub fn check_against_yaml(text: &str) -> bool {
    let Some((file, lines)) = read(text) else {
        return false;
    };
    assert_eq!(
        format!("{:?}", Ok::<_, ()>(file)),
        format!("{:?}", File::parse(text))
    );
    let layout = super::layout::Layout::read(text).unwrap_or_default();
    for (section, lines) in &lines {
        // The layout's parser is stricter, and stops where it must.
        let items = layout
            .section(section.key())
            .into_iter()
            .flat_map(|section| &section.items);
        assert!(items.zip(lines).all(|(item, line)| item.at.0 == *line));
    }
    lines.iter().any(|(_, lines)| !lines.is_empty())
}

fn entries<'t>(
    lines: &mut Peekable<impl Iterator<Item = Option<(&'t str, usize)>>>,
) -> Option<(Vec<RawEntry>, Vec<usize>)> {
    let (mut entries, mut starts, mut margin) = (Vec::new(), Vec::new(), None);
    let is_inside = |line: &Option<(&str, usize)>| {
        line.is_none_or(|(line, _)| !line.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    while let Some(line) = lines.next_if(is_inside) {
        let (line, number) = line?;
        let content = line.trim_start_matches(' ');
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = line.len() - content.len();
        let margin = *margin.get_or_insert(indent);
        let pair = match content.strip_prefix("- ") {
            Some(pair) if indent == margin => {
                entries.push(RawEntry::default());
                starts.push(number);
                pair
            }
            None if indent == margin + 2 => content,
            _ => return None,
        };
        set(entries.last_mut()?, pair)?;
    }
    Some((entries, starts))
}

fn set(entry: &mut RawEntry, pair: &str) -> Option<()> {
    let (key, value) = pair.split_once([':'])?;
    let value = scalar(value.strip_prefix(' ')?.trim_start_matches(' '))?;
    let field = match key {
        "allow" => &mut entry.allow,
        "ask" => &mut entry.ask,
        "deny" => &mut entry.deny,
        "reason" => &mut entry.reason,
        "in" => &mut entry.folder,
        "repo" => &mut entry.repo,
        "expires" => &mut entry.expires,
        "added" => &mut entry.added,
        "audience" => {
            return entry
                .audience
                .replace(serde_json::from_value(value.into()).ok()?)
                .is_none()
                .then_some(());
        }
        _ => return None,
    };
    field.replace(value.into()).is_none().then_some(())
}

fn scalar(text: &str) -> Option<String> {
    match text.as_bytes() {
        // Apart from `\u`, which may be half of a pair, JSON's escapes mean the same in YAML.
        [b'"', ..] => {
            let mut values = serde_json::Deserializer::from_str(text).into_iter();
            let value = values.next()?.ok()?;
            let (quoted, end) = text.split_at_checked(values.byte_offset())?;
            (is_comment(end) && !(quoted.contains('\\') && quoted.contains("\\u"))).then_some(value)
        }
        [b'\'', ..] => {
            let (value, end) = text.get(1..)?.rsplit_once('\'')?;
            (is_comment(end) && !value.replace("''", "").contains('\''))
                .then(|| value.replace("''", "'"))
        }
        [b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'/', ..] | [b'~', b'/', ..] => {
            let value = text.split(" #").next()?.trim_end_matches(' ');
            (!value.contains(": ") && !value.ends_with(':') && !value.eq_ignore_ascii_case("null"))
                .then(|| value.to_owned())
        }
        _ => None,
    }
}

/// True for the end of a line that holds a comment or nothing.
fn is_comment(end: &str) -> bool {
    let content = end.trim_start_matches(' ');
    content.is_empty() || (content.starts_with('#') && content != end)
}
