//! Verb phrases, as `approvals trust-verb` and netclaw write them: `git push`.

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Breadth, Operand};
use crate::analysis::part::command::is_system_program;
use crate::error::{Error, Result};
use crate::rule::pattern::Pattern;
use crate::rule::words::{assignment, base_name};
use crate::rule::{Rule, wildcard};

/// Flags, paths and numbers: whatever cannot be a subcommand.
const NO_SUBCOMMAND: &str = r"( (-[^ ]*|[^ ]*[./][^ ]*|[0-9]+))*$";

/// The shell that a phrase is written for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Shell {
    Bash,
    Powershell,
}

/// Two or more words cover any later arguments. One covers the program's operands, but never its subcommands.
pub fn rule(phrase: &str, shell: Shell, catalog: &Catalog) -> Result<Rule> {
    let words: Vec<_> = phrase
        .split([' ', '\t'])
        .filter(|word| !word.is_empty())
        .collect();
    check(phrase, &words)?;
    let pattern = match words.as_slice() {
        [program] => {
            let name = catalog.command_name(base_name(program));
            let has_tasks = |entry: &crate::analysis::catalog::program::Program| {
                entry.offer == Some(Breadth::Task)
            };
            match catalog.program(name) {
                Some(entry)
                    if catalog.has_subcommands(name)
                        && entry.operands.as_ref().is_none_or(|kinds| {
                            !matches!(kinds.kinds(), [Operand::Read | Operand::Script])
                        }) =>
                {
                    Pattern::escape(program)
                }
                Some(entry)
                    if entry.operands.is_some()
                        || (entry.offer.is_some() && !has_tasks(&entry)) =>
                {
                    Pattern::escape(program) + " *"
                }
                _ => format!(
                    "re:{}^{}{NO_SUBCOMMAND}",
                    if shell == Shell::Powershell {
                        "(?i)"
                    } else {
                        ""
                    },
                    fancy_regex::escape(program)
                ),
            }
        }
        _ => Pattern::escape(&words.join(" ")) + " *",
    };
    let dialect = (shell == Shell::Powershell).then(|| ("shell", "powershell".to_owned()));
    Rule::new("exec", [("command", pattern)].into_iter().chain(dialect))
}

fn check(phrase: &str, words: &[&str]) -> Result<()> {
    let program = words.first().copied().unwrap_or_default();
    let fault = if words.is_empty() {
        "is empty"
    } else if phrase.contains(['<', '>']) {
        "holds a redirect"
    } else if phrase.contains([';', '&', '|', '(', ')', '{', '}', '`', '\n']) {
        "is a compound command"
    } else if words.iter().any(|word| word.starts_with('-')) {
        "holds a flag"
    } else if words.iter().any(|word| assignment(word).is_some()) {
        "holds an assignment"
    } else if phrase.contains(['$', '\'', '"', '\\', '*', '?', '[', '#'])
        || phrase
            .chars()
            .any(|c| c != '\t' && crate::text::is_hidden(c))
    {
        "holds a quote, a variable or a wildcard"
    } else if program.contains('/')
        && (!program.starts_with('/') || program.contains("/."))
        && !is_system_program(program)
    {
        "starts with a relative path, which names another program in every folder"
    } else if crate::analysis::secret::holds_secret(phrase) {
        "seems to hold a secret"
    } else {
        return Ok(());
    };
    Err(Error::new(format!("the phrase {fault}")).help(
        "give a program and its subcommands, such as \"git push\"; write a rule for anything more",
    ))
}

/// The phrase that a command pattern stands for, if it is that plain.
pub fn of(pattern: &Pattern) -> Option<String> {
    let text = pattern.as_str();
    match text.strip_prefix("re:") {
        Some(regex) => Some(
            regex
                .trim_start_matches("(?i)")
                .strip_prefix('^')?
                .strip_suffix(NO_SUBCOMMAND)?
                .replace('\\', ""),
        ),
        None => wildcard::literal(text.strip_suffix(" *").unwrap_or(text)).map(String::from),
    }
}
