//! Rules that an earlier one hides.

use std::sync::Arc;

use super::cover::{Comparer, may_overlap};
use super::{Problem, Severity};
use crate::call::Call;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::policy::{Policy, packaged};
use crate::verdict::Verdict;

/// Overlapping pairs that are tried for one rule. It keeps a file of a thousand wide rules quick.
const MOST_TRIED: usize = 8;

pub fn check(policy: &Policy, comparer: &Comparer<'_>, findings: &mut Vec<Problem>) {
    let rules = &policy.rules.entries;
    for (index, entry) in rules
        .iter()
        .enumerate()
        .filter(|(_, entry)| !entry.scope.has_expired())
    {
        let earlier = rules.get(..index).unwrap_or_default();
        findings.extend(
            dead(entry, earlier.iter(), comparer).or_else(|| defeated(entry, earlier, comparer)),
        );
    }
    let grants = &policy.grants.entries;
    for (index, grant) in grants
        .iter()
        .enumerate()
        .filter(|(_, grant)| !grant.scope.has_expired())
    {
        // Of two grants that cover each other, the first stays.
        let later = grants
            .iter()
            .skip(index + 1)
            .filter(|other| may_overlap(other, grant) && !comparer.includes_as_text(grant, other));
        let before = rules
            .iter()
            .chain(&policy.used_rules.entries)
            .chain(&packaged::defaults(Verdict::Deny).entries)
            .chain(grants.iter().take(index));
        findings.extend(dead(grant, before.chain(later), comparer));
    }
}

fn cite(entry: &Entry) -> String {
    format!("the {} {} ({})", entry.verdict, entry.rule, entry.source())
}

fn dead<'e>(
    entry: &Entry,
    earlier: impl Iterator<Item = &'e Arc<Entry>>,
    comparer: &Comparer<'_>,
) -> Option<Problem> {
    let (outer, call) = earlier
        .filter(|outer| may_overlap(outer, entry))
        .find_map(|outer| Some((outer, comparer.covers(outer, entry)?)))?;
    let is_grant = entry
        .slot()
        .is_some_and(|(section, _)| section == crate::policy::file::Section::Grants);
    let (code, does) = if is_grant {
        ("covered-grant", "is not needed")
    } else {
        ("dead-rule", "can never fire")
    };
    let finding = Problem::about(
        entry,
        Severity::Warning,
        code,
        format!("{} {does}: {} covers it", entry.rule, cite(outer)),
    );
    let help = if outer.verdict == entry.verdict {
        "remove it"
    } else {
        "put it above that rule, or remove it"
    };
    // Whoever wrote a deny under an allow meant it to hold. Removing it would hide the mistake.
    Some(Problem {
        is_fixable: entry.verdict <= outer.verdict,
        ..finding.help(help).example(call, comparer.gate)
    })
}

/// A deny or ask whose calls an earlier allow lets through.
fn defeated(entry: &Entry, earlier: &[Arc<Entry>], comparer: &Comparer<'_>) -> Option<Problem> {
    let allows = earlier.iter().filter(|allow| {
        entry.verdict != Verdict::Allow
            && allow.verdict == Verdict::Allow
            && may_overlap(allow, entry)
    });
    let gets_through = |call: &Call| {
        let gate = crate::gate::Gate {
            mode: crate::verdict::Mode::Normal,
            ..comparer.gate.clone()
        };
        gate.decide(call).verdict == Verdict::Allow
    };
    let findings = allows.take(MOST_TRIED).filter_map(|allow| {
        let call = comparer
            .examples(allow, entry)
            .into_iter()
            .find(gets_through)?;
        // The deny also holds for other audiences, but that is not what its author has in mind.
        let scope = Scope {
            audience: Some(allow.scope.audience.unwrap_or_default()),
            ..entry.scope.clone()
        };
        let (severity, code, message, help) = if comparer.includes_as_text(
            allow,
            &Entry {
                scope,
                ..entry.clone()
            },
        ) {
            (
                Severity::Warning,
                "shadowed-rule",
                "can never fire on what it spells: it is shadowed by",
                "move it above that allow",
            )
        } else if comparer.includes_as_text(entry, allow) {
            (
                Severity::Note,
                "exception",
                "is partly defeated by an exception,",
                "nothing to do if the exception is meant",
            )
        } else {
            (
                Severity::Warning,
                "defeated-rule",
                "is partly defeated by",
                "move it above that allow, or narrow the allow",
            )
        };
        let message = format!(
            "the {} {} {message} {}",
            entry.verdict,
            entry.rule,
            cite(allow)
        );
        Some(
            Problem::about(entry, severity, code, message)
                .help(help)
                .example(call, comparer.gate),
        )
    });
    findings.min_by_key(|finding| std::cmp::Reverse(finding.severity))
}
