//! PowerShell, as far as one plain command.

use super::syntax::tree::Word;

/// The words of `line`, unless it holds an operator, a variable, a script block or an escape.
pub fn words(line: &str) -> Option<Vec<Word>> {
    let is_special = |c: char| ";|&$(){}<>@`#".contains(c) || c.is_control() || ('\u{2013}'..='\u{201e}').contains(&c);
    if line.contains(is_special) || line.contains("--%") {
        return None;
    }
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while let Some(first) = rest.chars().next() {
        let (word, after) = match first {
            '\'' | '"' => {
                rest.get(1..)?.split_once(first).filter(|(_, after)| after.is_empty() || after.starts_with(' '))?
            }
            _ => Some(rest.split_once(char::is_whitespace).unwrap_or((rest, "")))
                .filter(|(word, _)| !word.contains(['\'', '"']))?,
        };
        words.push(if words.is_empty() { Word::literal(&word.to_lowercase()) } else { Word::literal(word) });
        rest = after.trim_start();
    }
    Some(words)
}
