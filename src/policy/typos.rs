//! Characters that get into a rule by accident, and would keep it from ever matching.

use crate::error::{Error, Result};

/// What YAML makes of a backslash and a letter that a regex may have been meant to get.
const ESCAPES: [(char, char); 9] = [
    ('\x08', 'b'),
    ('\x07', 'a'),
    ('\x0c', 'f'),
    ('\x0b', 'v'),
    ('\x1b', 'e'),
    ('\0', '0'),
    ('\u{85}', 'N'),
    ('\u{2028}', 'L'),
    ('\u{2029}', 'P'),
];

/// The characters that are not printable ASCII, each with its byte.
fn unusual(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices()
        .filter(|(_, c)| !(' '..='~').contains(c))
}

pub fn yaml_escape(text: &str) -> Result<()> {
    for (at, c) in unusual(text) {
        let Some((_, letter)) = ESCAPES.iter().find(|(made, _)| *made == c) else {
            continue;
        };
        let made = if *letter == 'b' {
            "a backspace"
        } else {
            "a control character"
        };
        let message = format!("inside double quotes, YAML turns \\{letter} into {made}");
        return Err(Error::new(message)
            .help(format!("write \\\\{letter}"))
            .at_offset(text, at));
    }
    Ok(())
}

/// Web pages and word processors put these in place of a space or a flag's dashes.
pub fn look_alike(text: &str) -> Result<()> {
    for (at, c) in unusual(text) {
        let before = text.get(..at).unwrap_or_default();
        let after = text.get(at + c.len_utf8()..).unwrap_or_default();
        let starts_word =
            before.ends_with(' ') && after.starts_with(|c: char| c.is_ascii_alphabetic());
        let (what, fix) = match c {
            '\u{2010}'..='\u{2015}' | '\u{2212}' if starts_word => {
                ("a typographic dash", "retype it as - or --")
            }
            '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => {
                ("an invisible character", "delete it")
            }
            _ if c.is_whitespace() && !c.is_ascii() => {
                ("a non-breaking or other special space", "retype it")
            }
            _ => continue,
        };
        let help = format!("{fix}, or write \\\\u{:04x} if it is meant", u32::from(c));
        return Err(Error::new(format!("this is {what}"))
            .help(help)
            .at_offset(text, at));
    }
    Ok(())
}
