//! The escapes of `$'...'`.

use super::scan::Scanner;
use super::syntax::Puzzle;

/// Reads up to and including the closing quote.
pub fn ansi_c(scanner: &mut Scanner<'_>) -> Result<String, Puzzle> {
    let mut text = String::new();
    loop {
        match scanner.next_char().ok_or("a closing ' is missing")? {
            '\'' => return Ok(text),
            '\\' => text.push(escape(scanner).ok_or("`$'...'` holds an escape that is not understood")?),
            c => text.push(c),
        }
    }
}

fn escape(scanner: &mut Scanner<'_>) -> Option<char> {
    if scanner.rest.starts_with(|c: char| c.is_digit(8)) {
        return number(scanner, 8, 3).filter(char::is_ascii);
    }
    Some(match scanner.next_char()? {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        c @ ('\\' | '\'' | '"' | '?') => c,
        'x' => number(scanner, 16, 2).filter(char::is_ascii)?,
        'u' => number(scanner, 16, 4)?,
        'U' => number(scanner, 16, 8)?,
        _ => return None,
    })
}

/// A zero would end the word early, so it is refused.
fn number(scanner: &mut Scanner<'_>, radix: u32, most_digits: usize) -> Option<char> {
    let length = scanner.rest.chars().take(most_digits).take_while(|c| c.is_digit(radix)).count();
    let (digits, rest) = scanner.rest.split_at_checked(length)?;
    scanner.rest = rest;
    char::from_u32(u32::from_str_radix(digits, radix).ok().filter(|code| *code != 0)?)
}
