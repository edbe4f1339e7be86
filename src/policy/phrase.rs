//! Verb phrases, as `approvals trust-verb` and netclaw write them: `git push`.

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Breadth, Operand};
use crate::analysis::command::invocation::is_system_program;
use crate::analysis::secret::holds_secret;
use crate::error::{Error, Result};
use crate::rule::pattern::Pattern;
use crate::rule::words::{assignment, base_name};
use crate::rule::{Rule, wildcard};
use crate::text::is_hidden;

/// Flags, paths and numbers: whatever cannot be a subcommand.
const NO_SUBCOMMAND: &str = r"( (-[^ ]*|[^ ]*[./][^ ]*|[0-9]+))*$";

/// The shell that a phrase is written for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Shell {
    Bash,
    Powershell,
}

/// Two or more words allow any later arguments. One allows the program's operands, but never its
/// subcommands.
pub fn rule(phrase: &str, shell: Shell, catalog: &Catalog) -> Result<Rule> {
    let words: Vec<_> = phrase
        .split([' ', '\t'])
        .filter(|word| !word.is_empty())
        .collect();
    if let Some(fault) = fault_of(phrase, &words) {
        let help = "give a program and its subcommands, such as \"git push\"; \
            write a rule for anything more";
        return Err(Error::new(format!("the phrase {fault}")).help(help));
    }
    let pattern = match words.as_slice() {
        [program] => pattern_for_program(program, shell, catalog),
        _ => Pattern::escape(&words.join(" ")) + " *",
    };
    let mut fields = vec![("command", pattern)];
    if shell == Shell::Powershell {
        fields.push(("shell", "powershell".to_owned()));
    }
    Rule::new("exec", fields)
}

fn pattern_for_program(program: &str, shell: Shell, catalog: &Catalog) -> String {
    let name = catalog.command_name(base_name(program));
    if let Some(entry) = catalog.program(name) {
        let takes_files = matches!(entry.operand_kinds(), [Operand::Read | Operand::Script]);
        if catalog.has_subcommands(name) && !takes_files {
            return Pattern::escape(program);
        }
        if entry.operands.is_some() || entry.offer.is_some_and(|offer| offer != Breadth::Task) {
            return Pattern::escape(program) + " *";
        }
    }
    let any_case = if shell == Shell::Powershell {
        "(?i)"
    } else {
        ""
    };
    format!(
        "re:{any_case}^{}{NO_SUBCOMMAND}",
        fancy_regex::escape(program)
    )
}

fn fault_of(phrase: &str, words: &[&str]) -> Option<&'static str> {
    let Some(program) = words.first() else {
        return Some("is empty");
    };
    let is_relative =
        program.contains('/') && (!program.starts_with('/') || program.contains("/."));
    if phrase.contains(['<', '>']) {
        Some("holds a redirect")
    } else if phrase.contains([';', '&', '|', '(', ')', '{', '}', '`', '\n']) {
        Some("is a compound command")
    } else if words.iter().any(|word| word.starts_with('-')) {
        Some("holds a flag")
    } else if words.iter().any(|word| assignment(word).is_some()) {
        Some("holds an assignment")
    } else if phrase.contains(|c| "$'\"\\*?[#".contains(c) || (c != '\t' && is_hidden(c))) {
        Some("holds a quote, a variable or a wildcard")
    } else if is_relative && !is_system_program(program) {
        Some("starts with a relative path, which names another program in every folder")
    } else if holds_secret(phrase) {
        Some("seems to hold a secret")
    } else {
        None
    }
}

/// The phrase that a command pattern stands for, if it is that plain.
pub fn of(pattern: &Pattern) -> Option<String> {
    let text = pattern.as_str();
    let Some(regex) = text.strip_prefix("re:") else {
        let words = text.strip_suffix(" *").unwrap_or(text);
        return wildcard::literal(words).map(String::from);
    };
    let program = regex
        .trim_start_matches("(?i)")
        .strip_prefix('^')?
        .strip_suffix(NO_SUBCOMMAND)?;
    Some(program.replace('\\', ""))
}
