//! Rules that an earlier one hides.

use std::cmp::Reverse;
use std::sync::Arc;

use super::cover::{Comparer, may_overlap};
use super::{about, with_example};
use crate::diagnostic::{Diagnostic, Severity};
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::{Policy, packaged};
use crate::verdict::{Mode, Verdict};

/// Overlapping pairs that are tried for one rule. It keeps a file of a thousand wide rules quick.
const MOST_TRIED: usize = 8;

pub fn check(policy: &Policy, comparer: &Comparer<'_>) -> Vec<Diagnostic> {
    let rules = &policy.rules.entries;
    let mut problems = Vec::new();
    for rule in rules.iter().filter(|rule| !rule.scope.has_expired()) {
        problems.extend(check_rule(rule, policy, comparer));
    }
    let grants = &policy.grants.entries;
    let default_denies = &packaged::defaults(Verdict::Deny).entries;
    for (index, grant) in grants.iter().enumerate() {
        if grant.scope.has_expired() {
            continue;
        }
        let earlier = rules
            .iter()
            .chain(&policy.used_rules.entries)
            .chain(default_denies)
            .chain(grants.iter().take(index));
        // Of two grants that cover each other, the first stays.
        let later = grants
            .iter()
            .skip(index + 1)
            .filter(|other| may_overlap(other, grant) && !comparer.includes_as_text(grant, other));
        problems.extend(dead(grant, earlier.chain(later), comparer));
    }
    problems
}

/// For one of the policy's written rules.
pub fn check_rule(rule: &Entry, policy: &Policy, comparer: &Comparer<'_>) -> Option<Diagnostic> {
    let rules = &policy.rules.entries;
    let earlier = rules.get(
        ..rules
            .iter()
            .position(|own| std::ptr::eq(own.as_ref(), rule))?,
    )?;
    dead(rule, earlier.iter(), comparer).or_else(|| defeated(rule, earlier, comparer))
}

fn dead<'e>(
    entry: &Entry,
    earlier: impl Iterator<Item = &'e Arc<Entry>>,
    comparer: &Comparer<'_>,
) -> Option<Diagnostic> {
    for outer in earlier.filter(|outer| may_overlap(outer, entry)) {
        let Some(call) = comparer.covers(outer, entry) else {
            continue;
        };
        let (code, what) = if entry.is_in(Section::Grants) {
            ("covered-grant", "is not needed")
        } else {
            ("dead-rule", "can never fire")
        };
        let message = format!(
            "{} {what}: {} matches all its calls first",
            entry.rule,
            outer.cited()
        );
        let help = if outer.verdict == entry.verdict {
            "remove it"
        } else {
            "put it above that rule, or remove it"
        };
        let mut problem = about(entry, Severity::Warning, code, message).help(help);
        // Whoever wrote a deny under an allow meant it to count. Removing it would hide the
        // mistake.
        problem.is_removable = entry.verdict <= outer.verdict && !entry.is_half_of_a_pasted_rule();
        return Some(with_example(problem, &call, comparer.gate));
    }
    None
}

/// A deny or ask whose calls an earlier allow lets through.
fn defeated(entry: &Entry, earlier: &[Arc<Entry>], comparer: &Comparer<'_>) -> Option<Diagnostic> {
    if entry.allows() {
        return None;
    }
    let allows = earlier
        .iter()
        .filter(|allow| allow.allows() && may_overlap(allow, entry));
    let problems = allows
        .take(MOST_TRIED)
        .filter_map(|allow| defeated_by(allow, entry, comparer));
    problems.min_by_key(|problem| Reverse(problem.severity))
}

fn defeated_by(allow: &Entry, entry: &Entry, comparer: &Comparer<'_>) -> Option<Diagnostic> {
    let normal = comparer.gate.what_if().mode(Mode::Normal);
    let mut examples = comparer.examples(allow, entry).into_iter();
    let call = examples.find(|call| normal.decide(call).verdict == Verdict::Allow)?;
    // The deny is also for other audiences, but that is not what its author has in mind.
    let mut as_meant = entry.clone();
    as_meant.scope.audience = Some(allow.scope.audience.unwrap_or_default());
    let found = |severity, code, what: &str| {
        let message = format!(
            "the {} {} {what} {}",
            entry.verdict,
            entry.rule,
            allow.cited()
        );
        about(entry, severity, code, message)
    };
    let problem = if comparer.includes_as_text(allow, &as_meant) {
        let what = "can never fire on what it spells: it is shadowed by";
        found(Severity::Warning, "shadowed-rule", what).help("move it above that allow")
    } else if comparer.includes_as_text(entry, allow) {
        found(
            Severity::Note,
            "exception",
            "is partly defeated by an exception,",
        )
        .help("nothing to do if the exception is meant")
    } else {
        found(Severity::Warning, "defeated-rule", "is partly defeated by")
            .help("move it above that allow, or narrow the allow")
    };
    Some(with_example(problem, &call, comparer.gate))
}
