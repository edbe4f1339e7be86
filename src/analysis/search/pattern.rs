//! Trying a search's pattern on a file's text. What cannot be followed counts as a match.

use fancy_regex::RegexBuilder;

use crate::limits;
use crate::rule::wildcard::HOLE;

/// What a program prints of each file that it opens.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Shown {
    /// Only names, counts or sums.
    #[default]
    Nothing,
    Matches(TextPattern),
    Everything,
}

/// The patterns of one search. A line is printed if any of them matches.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TextPattern {
    pub patterns: Vec<String>,
    pub syntax: Syntax,
    pub ignores_case: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Syntax {
    Fixed,
    /// As `grep` reads it: `\|` and `\(` are the operators.
    Basic,
    /// As `grep -E`, `grep -P` and `rg` read it.
    Extended,
}

impl TextPattern {
    pub fn may_match(&self, text: &str) -> bool {
        let mut patterns = self.patterns.iter().flat_map(|pattern| pattern.split('\n'));
        patterns.any(|pattern| self.is_found(pattern, text).unwrap_or(true))
    }

    /// `None` when that cannot be told.
    fn is_found(&self, pattern: &str, text: &str) -> Option<bool> {
        if pattern.contains(HOLE) || pattern.len() > limits::PATH_BYTES {
            return None;
        }
        let as_text = fancy_regex::escape(pattern);
        let regex = match self.syntax {
            Syntax::Fixed => as_text.into_owned(),
            Syntax::Basic => from_basic(pattern)?,
            // `fgrep` takes it as it stands.
            Syntax::Extended => format!("(?:{pattern})|{as_text}"),
        };
        let flags = if self.ignores_case { "(?mi)" } else { "(?m)" };
        let regex = RegexBuilder::new(&format!("{flags}{regex}"))
            .backtrack_limit(limits::BACKTRACKING_STEPS)
            .build()
            .ok()?;
        regex.is_match(text).ok()
    }
}

/// `None` for what the greps read in different ways.
fn from_basic(pattern: &str) -> Option<String> {
    const SWAPPED: &str = "|(){}+?";
    let mut regex = String::new();
    let mut is_in_brackets = false;
    let mut rest = pattern.chars();
    while let Some(c) = rest.next() {
        match c {
            '\\' if is_in_brackets => return None,
            '\\' => match rest.next()? {
                operator if SWAPPED.contains(operator) => regex.push(operator),
                '<' | '>' => regex.push_str(r"\b"),
                letter if letter.is_alphanumeric() && !"wWsSbB".contains(letter) => return None,
                other => regex.extend(['\\', other]),
            },
            _ if is_in_brackets => {
                is_in_brackets = c != ']' || regex.ends_with(':');
                regex.push(c);
            }
            _ if SWAPPED.contains(c) => regex.extend(['\\', c]),
            // In the middle of a pattern, these two stand for themselves.
            '$' if !rest.as_str().is_empty()
                && !rest.as_str().starts_with("\\|")
                && !rest.as_str().starts_with("\\)") =>
            {
                regex.push_str(r"\$")
            }
            '^' if !regex.is_empty() && !regex.ends_with(['|', '(']) => regex.push_str(r"\^"),
            _ => {
                is_in_brackets = c == '[';
                regex.push(c);
            }
        }
    }
    Some(regex)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_read_in_its_programs_syntax() {
        for (syntax, pattern, matches) in [
            (Syntax::Basic, r"TODO\|TOKEN", true),
            (Syntax::Basic, "TODO|TOKEN", false),
            (Syntax::Basic, "main(", false),
            (Syntax::Basic, r"^[[:upper:]_]\+=a$b", true),
            (Syntax::Basic, r"\d", true),
            (Syntax::Extended, "TODO|TOKEN", true),
            (Syntax::Extended, "token", false),
            (Syntax::Extended, "main(", true),
            (Syntax::Fixed, "T.KEN", false),
        ] {
            let search = TextPattern {
                patterns: vec![pattern.to_owned()],
                syntax,
                ignores_case: false,
            };
            assert_eq!(
                search.may_match("# keys\nAPI_TOKEN=a$b\n"),
                matches,
                "{pattern}"
            );
        }
    }
}
