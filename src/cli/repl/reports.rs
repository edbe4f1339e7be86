//! What a change did, and the rules that are proposed, laid out for a person.

use crate::cli::output::{self, dim};
use crate::cli::{impact, problems};
use crate::gate::Gate;
use crate::text::{clip, visible};
use crate::workbench::description;
use crate::workbench::impact::Impact;
use crate::workbench::repl::proposals::Proposal;
use crate::workbench::repl::report::{Replayed, Report};

/// Past calls that a change's report lists. `/impact` lists more.
const MOST_LISTED: usize = 3;

pub fn change(report: &Report, changes: Option<&Impact>) -> String {
    let mut lines = vec![visible(&report.what).into_owned()];
    for rule in &report.rules {
        lines.push(format!("  it {}", rule.description));
        lines.push(format!("  it applies {}", visible(&rule.scope)));
    }
    lines.extend(
        report
            .place
            .iter()
            .chain(&report.remarks)
            .map(|line| format!("  {}", visible(line))),
    );
    lines.extend(report.problems.iter().map(problems::problem));
    match (&report.replayed, changes) {
        (Replayed::All, Some(changes)) => lines.extend(past_calls(changes)),
        (Replayed::Interrupted, _) => {
            lines.push("the change is made, but it was not tried on past calls".to_owned())
        }
        _ => {}
    }
    lines.join("\n")
}

fn past_calls(changes: &Impact) -> Vec<String> {
    let mut lines = vec![impact::summary(changes)];
    let mut all = changes
        .groups
        .iter()
        .flat_map(|(shift, calls)| calls.shown.keys().map(move |call| (shift, call)));
    for (shift, call) in all.by_ref().take(MOST_LISTED) {
        lines.push(format!(
            "  {} → {}  {}",
            output::verdict(shift.from),
            output::verdict(shift.to),
            clip(call, 60)
        ));
    }
    if all.next().is_some() {
        lines.push(dim("  /impact lists more"));
    }
    lines
}

pub fn proposals(proposed: &[Proposal], gate: &Gate) -> String {
    let mut lines = Vec::new();
    for (proposal, number) in proposed.iter().zip(1..) {
        lines.push(format!(
            "  {number}  {} {}",
            output::verdict(proposal.entry.verdict),
            visible(&proposal.text)
        ));
        lines.push(format!(
            "     {}",
            dim(&description::of(&proposal.entry, gate))
        ));
    }
    lines.push(how_to_pick());
    lines.join("\n")
}

pub fn how_to_pick() -> String {
    dim("Type a number to save it: `1`, `1 repo`, `1 because WHY` or `1 edit`.")
}
