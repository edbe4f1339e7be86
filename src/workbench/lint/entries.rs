//! What can be said about one entry alone.

use std::sync::Arc;

use super::breadth::{Complaint, why_too_broad};
use super::{Probes, about, with_example};
use crate::call::{Call, Location};
use crate::diagnostic::{Diagnostic, Severity};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::{Policy, packaged};
use crate::rule::pattern::Fit;
use crate::rule::words::is_compound;
use crate::rule::{Rule, ToolName, wildcard};
use crate::text::home_as_tilde;
use crate::verdict::Verdict;

pub fn check(policy: &Policy, gate: &Gate) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for entry in policy.entries() {
        if entry.scope.has_expired() {
            let expired = warning(entry, "expired", Complaint::new("has expired", "remove it"));
            problems.push(Diagnostic {
                is_removable: true,
                ..expired
            });
            continue;
        }
        problems.extend(folders_that_are_gone(entry, gate));
        if let Some(complaint) = why_too_broad(entry, &policy.catalog) {
            problems.push(warning(entry, "no-gate", complaint));
        }

        problems.extend(compound_allow(entry));
        if Arc::ptr_eq(&policy.source, &gate.policy().source) {
            problems.extend(copied_default(entry, policy));
        }
        problems.extend(false_alarm(entry, gate, Probes::get()));
    }
    problems
}

fn warning(entry: &Entry, code: &'static str, complaint: Complaint) -> Diagnostic {
    let message = format!("{} {}", entry.rule, complaint.message);
    about(entry, Severity::Warning, code, message).help(complaint.help)
}

fn folders_that_are_gone(entry: &Entry, gate: &Gate) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for written in entry.scope.folder.iter().chain(&entry.scope.repo) {
        if let Some(folder) = gate.view(&Location::default()).anchor(written)
            && !folder.exists()
        {
            let message = format!("is for {}, which is gone", home_as_tilde(&folder));
            let complaint = Complaint::new(message, "remove it, unless the folder will be back");
            problems.push(warning(entry, "folder-gone", complaint));
        }
    }
    problems
}

fn compound_allow(entry: &Entry) -> Option<Diagnostic> {
    let glob = entry.command()?.glob()?;
    if !entry.allows() || wildcard::is_literal(glob) || !is_compound(glob) {
        return None;
    }
    let complaint = Complaint::new(
        "cannot match: it spans a compound line, and each command and redirect is judged alone",
        "write one allow for each command, and a `write` rule for a redirect",
    );
    Some(warning(entry, "compound-allow", complaint))
}

/// For a written rule of the user's that repeats a default.
fn copied_default(entry: &Entry, policy: &Policy) -> Option<Diagnostic> {
    let slot = entry.slot().filter(|slot| slot.section == Section::Rules)?;
    let default = packaged::all_defaults().find(|default| default.says_the_same(entry))?;
    let mut later = policy
        .rules
        .entries
        .iter()
        .filter(|later| later.slot() > Some(slot));
    let comes_before_another = later
        .any(|later| later.verdict != entry.verdict && wildcard::matches(&later.tool, &entry.tool));
    // A written deny also reads lines that do not parse, which the packaged one leaves to ask. A
    // written allow for reading also overrides the caution on secret files.
    let is_removable = entry.allows() && !comes_before_another && entry.tool != ToolName::Read;
    let source = default.source();
    let complaint = Complaint::new(
        format!("is a copy of the packaged {source}, and hides later updates to it"),
        "remove it, unless it must come before another rule",
    );
    Some(Diagnostic {
        is_removable,
        ..warning(entry, "copied-default", complaint)
    })
}

/// For a deny or ask regex that stops a harmless command. It suggests the rule that was probably
/// meant.
fn false_alarm(entry: &Entry, gate: &Gate, probes: &Probes) -> Option<Diagnostic> {
    if entry.allows() || entry.command()?.glob().is_some() {
        return None;
    }
    let mut harmless = probes.harmless.iter().map(Call::shell);
    let stopped = harmless
        .find(|call| matches(entry, call, gate) && gate.decide(call).verdict != Verdict::Allow)?;
    let mut precise = Vec::new();
    for (line, glob) in &probes.precise {
        if precise.len() < 3 && matches(entry, &Call::shell(line), gate) {
            precise.push(Rule::command(glob).ok()?.to_string());
        }
    }
    if precise.is_empty() {
        precise.push("a glob that starts with the program's name".to_owned());
    }
    let rules = precise.join(" and ");
    let complaint = Complaint::new(
        "is a text regex that also stops harmless commands",
        format!("use {rules}, which sees every spelling of the command and none of the text"),
    );
    Some(with_example(
        warning(entry, "text-regex", complaint),
        &stopped,
        gate,
    ))
}

fn matches(entry: &Entry, call: &Call, gate: &Gate) -> bool {
    gate.matching(call, |matcher| {
        matcher
            .split
            .parts
            .iter()
            .any(|part| matcher.fit(entry, part) == Fit::Yes)
    })
}
