//! The rule for one very command, and what a rule must be like to be saved.

use std::path::Path;

use crate::analysis::catalog::program::Effect;
use crate::analysis::command::arg::shown_from;
use crate::analysis::part::command::Command;
use crate::analysis::secret::{holds_secret, is_secret_name};
use crate::rule::condition::Condition;
use crate::rule::pattern::Pattern;
use crate::rule::wildcard::HOLE;
use crate::rule::{Field, Rule};

/// Nobody reads a longer rule before saving it.
const LONGEST_RULE: usize = 2_000;

pub fn is_fit_to_save(rule: &Rule) -> bool {
    for (field, pattern) in &rule.fields {
        // The names of classes are callgate's own words.
        if *field == Field::Condition(Condition::Does) {
            continue;
        }
        let text = pattern.as_str();
        let is_a_secret = holds_secret(text) || (is_secret_name(field.name()) && text != "*");
        if text.len() > LONGEST_RULE || text.contains(['\n', HOLE]) || is_a_secret {
            return false;
        }
    }
    true
}

/// The rule for this very command, unless what it does is decided by something that the rule would
/// not hold.
pub fn exact_command(command: &Command, home: Option<&Path>) -> Option<Rule> {
    let mut words = command.typed.notable_assignments();
    words.extend(&command.typed.args);
    let is_fed_code =
        command.runs.reads_code || (command.is_fed_text && command.effects.effect == Effect::Risky);
    if is_fed_code || command.typed.label.is_some() || words.iter().any(|word| !word.is_known()) {
        return None;
    }
    Rule::command(Pattern::escape(&shown_from(words, home)))
        .ok()
        .filter(is_fit_to_save)
}
