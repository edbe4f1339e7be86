//! Checks that the parser's tree accounts for every byte of a line.

use std::ops::Range;

use super::scan::METACHARACTERS;
use super::syntax::Puzzle;
use crate::text::clip;

const RESERVED: &[&str] = &[
    "if", "then", "elif", "else", "fi", "for", "select", "in", "do", "done", "while", "until", "case", "esac",
    "function", "time", "-p", "!", "{", "}",
];

/// The stretches of a line that have been read as words, redirects or heredoc bodies.
pub struct Audit<'a> {
    source: &'a str,
    read: Vec<Range<usize>>,
}

impl<'a> Audit<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, read: Vec::new() }
    }

    pub fn claim(&mut self, range: Range<usize>) -> Result<&'a str, Puzzle> {
        self.read.push(range.clone());
        self.source.get(range).ok_or_else(|| "the parser lost its place".to_owned())
    }

    /// Claims a word, which must end where the shell would end it.
    pub fn claim_word(&mut self, range: Range<usize>) -> Result<&'a str, Puzzle> {
        let after = self.source.get(range.end..).unwrap_or_default().trim_start_matches("\\\n");
        let word = self.claim(range)?;
        // Only a function's name may touch a parenthesis. The parser also ends `{a}$(b)` at its `$`.
        let is_function = !word.ends_with('$') && after.trim_start_matches(['(', ' ']).starts_with(')');
        let goes_on = after.starts_with(|c| !METACHARACTERS.contains(c))
            || (after.starts_with('(') && !is_function)
            || after.starts_with("<(")
            || after.starts_with(">(");
        let is_number = || word.split("\\\n").flat_map(str::bytes).all(|byte| byte.is_ascii_digit());
        let is_descriptor = after.starts_with(['<', '>']) && (is_number() || word.starts_with('{'));
        if goes_on || is_descriptor { Err(format!("cannot tell where `{}` ends", clip(word, 40))) } else { Ok(word) }
    }

    pub fn mark(&self) -> usize {
        self.read.len()
    }

    /// What has been claimed since `mark` is one command, so only blanks may stand inside it, and an operator after.
    pub fn check_one_command(&self, mark: usize, heredocs_from: usize) -> Result<Range<usize>, Puzzle> {
        let mut own: Vec<_> = self.read.iter().skip(mark).filter(|range| range.start < heredocs_from).collect();
        own.sort_by_key(|range| range.start);
        for (left, right) in own.iter().zip(own.iter().skip(1)) {
            let gap = self.source.get(left.end..right.start).unwrap_or("?");
            if !past_blanks(gap).is_empty() {
                return Err(unaccounted(gap));
            }
        }
        let Some((first, last)) = own.first().zip(own.last()) else { return Ok(0..0) };
        let after = past_blanks(self.source.get(last.end..).unwrap_or_default());
        // The parser takes `>f [[ a || b ]]` for a test. To bash, a reserved word after a redirect is a program.
        if after.starts_with(|c| !";&|)\n#".contains(c)) { Err(unaccounted(after)) } else { Ok(first.start..last.end) }
    }

    /// Between the claims there may only be operators, reserved words and comments.
    pub fn finish(mut self) -> Result<(), Puzzle> {
        self.read.push(self.source.len()..self.source.len());
        self.read.sort_by_key(|range| (range.start, range.end));
        let mut done = 0;
        for range in &self.read {
            let mut gap = self.source.get(done..range.start).ok_or("the parser read some text twice")?;
            loop {
                gap = gap.trim_start_matches([' ', '\t', '\n', ';', '&', '|', '(', ')']);
                let word = gap.split(|c| METACHARACTERS.contains(c) || c == '\\').next().unwrap_or_default();
                let comment =
                    gap.split_once('\n').map(|(_, rest)| rest).or((range.start == self.source.len()).then_some(""));
                gap = match (gap.strip_prefix("\\\n"), comment) {
                    _ if gap.is_empty() => break,
                    (Some(rest), _) => rest,
                    (_, Some(rest)) if gap.starts_with('#') => rest,
                    _ if RESERVED.contains(&word) => gap.get(word.len()..).unwrap_or_default(),
                    _ => return Err(unaccounted(gap)),
                };
            }
            done = range.end;
        }
        Ok(())
    }
}

/// `text` without its leading blanks and line continuations.
fn past_blanks(text: &str) -> &str {
    let mut rest = text.trim_start_matches([' ', '\t']);
    while let Some(continued) = rest.strip_prefix("\\\n") {
        rest = continued.trim_start_matches([' ', '\t']);
    }
    rest
}

fn unaccounted(text: &str) -> Puzzle {
    format!("cannot account for `{}`", clip(text.trim_matches([' ', '\n']), 40))
}
