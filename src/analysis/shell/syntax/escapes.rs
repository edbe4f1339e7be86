//! The escapes of `$'...'`.

use crate::analysis::doubt::Doubt;
use crate::text::Cursor;

/// Reads up to and including the closing quote.
pub fn ansi_c(cursor: &mut Cursor<'_>) -> Result<String, Doubt> {
    let mut text = String::new();
    let mut shells_differ = false;
    loop {
        match cursor.next_char().ok_or(Doubt::Unclosed("a closing '"))? {
            '\'' if shells_differ => return Err(Doubt::ShellsDiffer("an escape in `$'...'`")),
            '\'' => return Ok(text),
            '\\' => match escape(cursor) {
                Some(c) => text.push(c),
                None => shells_differ = true,
            },
            c => text.push(c),
        }
    }
}

fn escape(cursor: &mut Cursor<'_>) -> Option<char> {
    if cursor.rest.starts_with(|c: char| c.is_digit(8)) {
        return number(cursor, 8, 3).filter(char::is_ascii);
    }
    Some(match cursor.next_char()? {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        c @ ('\\' | '\'' | '"') => c,
        'x' => number(cursor, 16, 2).filter(char::is_ascii)?,
        'u' => number(cursor, 16, 4)?,
        'U' => number(cursor, 16, 8)?,
        _ => return None,
    })
}

/// A zero would end the word early, so it is refused.
fn number(cursor: &mut Cursor<'_>, radix: u32, most_digits: usize) -> Option<char> {
    let length = cursor
        .rest
        .chars()
        .take(most_digits)
        .take_while(|c| c.is_digit(radix))
        .count();
    let (digits, rest) = cursor.rest.split_at_checked(length)?;
    cursor.rest = rest;
    char::from_u32(
        u32::from_str_radix(digits, radix)
            .ok()
            .filter(|code| *code != 0)?,
    )
}
