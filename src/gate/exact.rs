//! The rule for one very command, and what a rule must be like to be saved.

use std::path::Path;

use crate::analysis::catalog::program::Effect;
use crate::analysis::command::arg::{Arg, shown_from};
use crate::analysis::part::command::{Command, is_harmless};
use crate::analysis::secret::holds_secret;
use crate::rule::Rule;
use crate::rule::pattern::Pattern;
use crate::rule::wildcard::HOLE;

/// Nobody reads a longer rule before saving it.
const LONGEST_RULE: usize = 2_000;

pub fn is_fit_to_save(rule: &Rule) -> bool {
    rule.fields.iter().all(|(name, pattern)| {
        let text = pattern.as_str();
        let is_secret_field = crate::analysis::secret::is_secret_name(name) && text != "*";
        text.len() <= LONGEST_RULE
            && !text.contains(['\n', HOLE])
            && !holds_secret(text)
            && !is_secret_field
    })
}

/// The rule for this very command, unless what it does is decided by something that the rule would not hold.
pub fn exact_command(command: &Command, home: Option<&Path>) -> Option<Rule> {
    let assignments = command
        .assignments
        .iter()
        .filter(|assignment| !is_harmless(assignment));
    let words: Vec<_> = assignments.chain(&command.args).collect();
    let is_fed_code =
        command.reads_code || (command.is_fed_text && command.effect == Effect::Risky);
    if is_fed_code || command.label.is_some() || !words.iter().copied().all(Arg::is_known) {
        return None;
    }
    Rule::command(Pattern::escape(&shown_from(words, home)))
        .ok()
        .filter(is_fit_to_save)
}
