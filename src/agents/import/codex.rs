//! Codex's `.rules` files, in which the strictest rule wins.

use std::path::Path;

use super::collected::{Import, SourceEntry, Translated};
use super::origin::{RuleFields, SourceFile, prefix, with_reason};
use super::reach::StopReach;
use crate::agents::hosts::Host;
use crate::agents::hosts::codex::rules;
use crate::agents::hosts::codex::rules::{PrefixRule, Statement};
use crate::error::{Error, Result};
use crate::limits;
use crate::rule::ToolName;
use crate::verdict::Verdict;

const MOST_CHOICES: usize = 512;

pub fn read(text: &str, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "Codex rules";
    let origin = SourceFile::new(Host::Codex, path, import);
    let mut rules = Vec::new();
    for statement in rules::parse(text)? {
        match statement {
            Statement::Rule(rule) => rules.push(rule),
            Statement::Other(text) => import.leave_out(&text, "only `prefix_rule` is read"),
        }
    }
    check_size(&rules)?;
    for rule in rules {
        let outcome =
            prefixes(&rule).and_then(|choices| origin.carry(rule.verdict, "exec", choices, import));
        let words: Vec<_> = rule.words.iter().map(|choices| choices.join("|")).collect();
        let mut source = SourceEntry::unranked(format!("{} {}", rule.verdict, words.join(" ")));
        if rule.verdict != Verdict::Allow {
            let programs = rule.words.first().into_iter().flatten();
            source
                .reach
                .extend(programs.map(|program| StopReach::of(&ToolName::Exec, Some(program))));
        }
        import.take(source, with_reason(outcome, rule.justification.as_deref()));
    }
    Ok(())
}

/// The first words of a rule whose choices stay within the limit, and how many commands they stand
/// for.
fn within_the_limit(rule: &PrefixRule) -> (&[Vec<String>], usize) {
    let mut commands = 1_usize;
    for (at, choices) in rule.words.iter().enumerate() {
        if commands.saturating_mul(choices.len()) > MOST_CHOICES {
            return (rule.words.split_at(at).0, commands);
        }
        commands *= choices.len();
    }
    (&rule.words, commands)
}

/// Refuses a file that would become more than a policy may hold, before anything is spelt out.
fn check_size(rules: &[PrefixRule]) -> Result<()> {
    let mut entries = 0;
    let mut bytes = 0;
    for rule in rules {
        let (words, commands) = within_the_limit(rule);
        let longest =
            |choices: &Vec<String>| choices.iter().map(String::len).max().unwrap_or(0) + 1;
        entries += commands;
        bytes += commands * words.iter().map(longest).sum::<usize>();
    }
    if entries > limits::RULES || bytes > limits::FILE_BYTES {
        let limit = format!(
            "{} rules and {} MiB",
            limits::RULES,
            limits::FILE_BYTES >> 20
        );
        return Err(Error::new(format!(
            "with every choice spelt out, the rules are past the limit of {limit}"
        )));
    }
    Ok(())
}

/// One for each way to choose the rule's words. With too many, a deny or ask keeps its first words.
fn prefixes(rule: &PrefixRule) -> Translated<Vec<RuleFields>> {
    let (words, commands) = within_the_limit(rule);
    if words.len() < rule.words.len() && (rule.verdict == Verdict::Allow || words.is_empty()) {
        return Err(format!("it stands for more than {MOST_CHOICES} commands"));
    }
    let mut all = Vec::new();
    for number in 0..commands {
        let mut ways = commands;
        let mut chosen = Vec::new();
        for choices in words {
            ways /= choices.len();
            chosen.extend(
                choices
                    .get(number / ways % choices.len())
                    .map(String::as_str),
            );
        }
        all.push(prefix(&chosen));
    }
    Ok(all)
}
