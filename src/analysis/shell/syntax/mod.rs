//! From shell text to a tree. Only forms that bash and zsh are known to read alike are accepted.
//!
//! The reader never gives up: whatever else it meets is doubt, and it reads on, so that a deny in
//! the rest holds.

mod compound;
mod dollar;
mod escapes;
mod grammar;
#[cfg(test)]
#[allow(clippy::disallowed_methods, reason = "it reads the tables of cases")]
mod oracle;
mod reader;
mod redirects;
pub mod tree;
mod words;

use reader::Reader;
use tree::Line;

use super::dialect::Dialect;
use crate::analysis::doubt::{Doubt, Doubts};
use crate::rule::wildcard::HOLE;

/// For plain `sh`, syntax that dash lacks is doubt too: to dash, `((rm x))` is a command and `a &>f
/// b` is two.
pub fn parse(source: &str, dialect: Dialect) -> (Line, Doubts) {
    let mut reader = Reader::new(source, dialect);
    let line = reader.whole_line();
    // What fills a hole may end the quote, the comment or the heredoc that it stands in.
    if source.contains(HOLE) {
        reader.doubts.add(Doubt::RunTime("some of the code"));
    }
    (line, reader.doubts)
}

/// True when `line` stops inside a quote, a compound command or a heredoc, or after an operator.
pub fn is_unfinished(line: &str) -> bool {
    let (_, doubts) = parse(line, Dialect::Bash);
    matches!(doubts.iter().next(), Some(Doubt::Unclosed(_)))
}
