//! `git push`, `exec(git push)` and `Bash(git push:*)`.

use super::with_any_of;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Operand, Trait};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::options::Options;
use crate::error::Result;
use crate::rule::Rule;
use crate::rule::pattern::{Pattern, Side};

pub fn rule(line: &str, side: Side) -> Result<Rule> {
    Rule::command(glob(line, side))
}

/// An ask or deny also holds with further arguments.
fn glob(line: &str, side: Side) -> String {
    let glob = Pattern::starred(line);
    let is_open = glob.ends_with(" *") || (glob.ends_with('*') && !glob.contains(' '));
    if side == Side::DenyOrAsk && !is_open {
        glob + " *"
    } else {
        glob
    }
}

/// In Claude Code, a last `:*` stands for any further arguments.
pub fn pasted(argument: &str, side: Side, catalog: &Catalog) -> Result<Rule> {
    let line = argument
        .replace("\\(", "(")
        .replace("\\)", ")")
        .replace("\\\\", "\\");
    let Some(start) = line
        .strip_suffix(":*")
        .filter(|start| !start.is_empty() && !start.ends_with(' '))
    else {
        return rule(&line, side);
    };
    let mut globs = vec![Pattern::starred(start) + " *"];
    if side == Side::DenyOrAsk && (ends_with_a_task(start, catalog) || !catalog.knows(start)) {
        globs.push(Pattern::starred(&line));
    }
    with_any_of("exec", "command", globs)
}

/// True when the last word is a task, whose name may go on after a colon, as in `npm run
/// deploy:prod`.
pub fn ends_with_a_task(start: &str, catalog: &Catalog) -> bool {
    let line = format!("{start}:x");
    let words: Vec<_> = line.split_whitespace().map(Arg::literal).collect();
    let options = Options::read(&words, catalog);
    let Some((at, kind)) = options.operands.last() else {
        return false;
    };
    *at + 1 == words.len() && (*kind == Operand::Task || options.has(Trait::RunsTasks))
}
