//! How each part of a call met the rules, with the rules that came close.

use std::sync::Arc;

use crate::analysis::catalog::program::Effect;
use crate::analysis::part::Part;
use crate::call::Call;
use crate::gate::finding::Finding;
use crate::gate::matching::Matcher;
use crate::gate::ruling::Ruling;
use crate::gate::{Gate, describe};
use crate::policy::entry::{Entry, Origin};
use crate::rule::does::Does;
use crate::rule::pattern::Fit;
use crate::text::up_to;
use crate::verdict::{Mode, Verdict};

const MOST_NEAR_MISSES: usize = 8;

/// One part's way through the lists.
pub struct Trace {
    pub label: String,
    /// For a command.
    pub effects: Option<(Effect, Does)>,
    pub ruling: Ruling,
    pub near_misses: Vec<(Arc<Entry>, Miss)>,
}

/// Why an entry that comes close did not decide.
pub enum Miss {
    OtherWords,
    OtherAudience,
    Expired,
    OtherFolder,
    Untrusted,
    UnderAGuard,
    Outranked,
    Doubt,
}

pub fn trace(gate: &Gate, call: &Call) -> Vec<Trace> {
    if gate.mode() == Mode::Yolo {
        return Vec::new();
    }
    gate.matching(call, |matcher| {
        let mut traces = Vec::new();
        for (part, ruling) in matcher.split.parts.iter().zip(gate.rule_on(matcher)) {
            if !part.role.is_hidden() || ruling.verdict != Verdict::Allow {
                traces.push(Trace {
                    label: describe::label(part, matcher.split),
                    effects: part
                        .command()
                        .map(|command| (command.effects.effect, command.effects.does)),
                    near_misses: near_misses(part, &ruling.finding, gate, matcher),
                    ruling,
                });
            }
        }
        traces
    })
}

fn near_misses(
    part: &Part,
    finding: &Finding,
    gate: &Gate,
    matcher: &Matcher<'_>,
) -> Vec<(Arc<Entry>, Miss)> {
    let mut misses = Vec::new();
    for entry in gate.entries() {
        let has_decided = finding
            .entry()
            .is_some_and(|decided| Arc::ptr_eq(decided, entry));
        if !has_decided
            && misses.len() < MOST_NEAR_MISSES
            && let Some(miss) = miss(entry, part, finding, gate, matcher)
        {
            misses.push((entry.clone(), miss));
        }
    }
    misses
}

fn miss(
    entry: &Arc<Entry>,
    part: &Part,
    finding: &Finding,
    gate: &Gate,
    matcher: &Matcher<'_>,
) -> Option<Miss> {
    if matcher.fit_anywhere(entry, part) == Fit::No {
        let is_same_program =
            up_to(entry.command()?.as_str(), &[' ']) == part.command()?.typed.program();
        return if is_same_program && !entry.is_packaged() {
            Some(Miss::OtherWords)
        } else {
            None
        };
    }
    if !entry
        .scope
        .applies_to(entry.verdict, matcher.split.audience)
    {
        // The packaged denies for other audiences would be a near miss for every command.
        return if entry.is_packaged() && !entry.allows() {
            None
        } else {
            Some(Miss::OtherAudience)
        };
    }
    Some(if entry.scope.has_expired() {
        Miss::Expired
    } else if matcher.scope_fit(entry, part) == Fit::No {
        Miss::OtherFolder
    } else if entry.allows() && is_untrusted(entry, gate) {
        Miss::Untrusted
    } else if finding
        .entry()
        .is_some_and(|decided| matches!(decided.origin, Origin::Guard(_)))
    {
        Miss::UnderAGuard
    } else if matches!(finding, Finding::Matched(_)) {
        Miss::Outranked
    } else {
        Miss::Doubt
    })
}

fn is_untrusted(entry: &Arc<Entry>, gate: &Gate) -> bool {
    let Some(project) = gate.project() else {
        return false;
    };
    !project.is_trusted && project.policy.entries().any(|own| Arc::ptr_eq(own, entry))
}
