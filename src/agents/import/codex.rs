//! Codex's `.rules` files, in which the strictest rule wins.

use std::path::Path;

use super::Import;
use super::origin::{SourceFile, prefix, with_reason};
use crate::agents::hosts::Host;
use crate::agents::hosts::codex_rules::{
    PrefixRule, {self},
};
use crate::error::Result;

const MOST_CHOICES: usize = 512;

pub fn read(text: &str, path: &Path, import: &mut Import) -> Result<()> {
    import.format = "Codex rules";
    let (origin, mut calls) = (
        SourceFile::new(Host::Codex, path, import),
        codex_rules::parse(text)?,
    );
    calls.sort_by_key(|call| std::cmp::Reverse(call.as_ref().ok().map(|rule| rule.verdict)));
    for call in calls {
        let PrefixRule {
            words,
            verdict,
            justification,
        } = match call {
            Ok(rule) => rule,
            Err(other) => {
                import.leave_out(&other, "only `prefix_rule` is read");
                continue;
            }
        };
        let mut starts = vec![Vec::<&str>::new()];
        for choices in &words {
            starts = starts
                .iter()
                .flat_map(|start| {
                    choices
                        .iter()
                        .map(|choice| [start, &[choice.as_str()][..]].concat())
                })
                .take(MOST_CHOICES + 1)
                .collect();
        }
        let outcome = if starts.len() > MOST_CHOICES {
            Err(format!("it stands for more than {MOST_CHOICES} commands"))
        } else {
            origin.carry(
                verdict,
                "exec",
                starts
                    .into_iter()
                    .map(|start| prefix(start.into_iter()))
                    .collect(),
                import,
            )
        };
        let source: Vec<_> = words.iter().map(|choices| choices.join("|")).collect();
        import.take(
            &format!("{verdict} {}", source.join(" ")),
            with_reason(outcome, justification.as_deref()),
        );
    }
    Ok(())
}
