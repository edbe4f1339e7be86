//! Codex's `.rules` files, in which the strictest rule wins.

use std::cmp::Reverse;
use std::path::Path;

use super::collected::{Import, Translated};
use super::origin::{RuleFields, SourceFile, prefix, with_reason};
use crate::agents::hosts::Host;
use crate::agents::hosts::codex::rules;
use crate::agents::hosts::codex::rules::{PrefixRule, Statement};
use crate::error::Result;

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
    rules.sort_by_key(|rule| Reverse(rule.verdict));
    for rule in rules {
        let outcome =
            prefixes(&rule).and_then(|choices| origin.carry(rule.verdict, "exec", choices, import));
        let words: Vec<_> = rule.words.iter().map(|choices| choices.join("|")).collect();
        import.take(
            &format!("{} {}", rule.verdict, words.join(" ")),
            with_reason(outcome, rule.justification.as_deref()),
        );
    }
    Ok(())
}

/// One for each way to choose the rule's words.
fn prefixes(rule: &PrefixRule) -> Translated<Vec<RuleFields>> {
    let mut starts = vec![Vec::<&str>::new()];
    for choices in &rule.words {
        if starts.len().saturating_mul(choices.len()) > MOST_CHOICES {
            return Err(format!("it stands for more than {MOST_CHOICES} commands"));
        }
        let mut longer = Vec::new();
        for start in &starts {
            for choice in choices {
                longer.push([start.as_slice(), &[choice]].concat());
            }
        }
        starts = longer;
    }
    Ok(starts.iter().map(|start| prefix(start)).collect())
}
