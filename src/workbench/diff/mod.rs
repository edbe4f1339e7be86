//! How two policies differ, worked out from the policies alone.
//!
//! A change counts as harmless only when that can be shown. For any other, the gate is asked for a
//! call that proves the difference.

mod order;
mod settings;

use super::lint::Probes;
use super::lint::cover::Comparer;
use crate::call::{Call, Location};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::verdict::{Audience, Verdict};

/// Finding an example takes some dozen verdicts. Changes past this many are listed without one.
const MOST_SEARCHES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Looser,
    Stricter,
}

/// One change that makes some call looser or stricter, or may.
pub struct Difference {
    pub direction: Direction,
    /// "removed the deny git push (old.yaml:3)"
    pub change: String,
    /// `None` when no call was found, although the change could not be shown to be harmless.
    pub proof: Option<Proof>,
}

/// A call, and its verdicts under the old and the new policy.
pub struct Proof {
    pub call: Call,
    pub from: Verdict,
    pub to: Verdict,
}

/// A reason why the second of two policies may let more through than the first.
struct Suspect<'a> {
    kind: Kind,
    /// What it is about: an entry as it is cited, or a setting.
    subject: String,
    /// Pairs of entries, of which a call that both match is worth trying.
    pairs: Vec<(&'a Entry, &'a Entry)>,
    calls: Vec<Call>,
}

enum Kind {
    /// Only the first policy has it.
    InTheFirst,
    InTheSecond,
    /// In the second policy, the entry that is cited here comes before the subject.
    Behind(String),
    /// Its values in the first and the second policy.
    Setting(String, String),
    Redescribed,
}

impl Direction {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Looser => "looser",
            Self::Stricter => "stricter",
        }
    }
}

/// The loosenings come first.
pub fn compare(old: &Gate, new: &Gate, here: &Location) -> Vec<Difference> {
    let mut differences = loosenings(old, new, here);
    differences.extend(one_way(new, old, here, Direction::Stricter));
    differences
}

pub fn loosenings(old: &Gate, new: &Gate, here: &Location) -> Vec<Difference> {
    one_way(old, new, here, Direction::Looser)
}

/// True when the two differ in nothing but their rules.
pub fn have_the_same_settings(one: &Gate, other: &Gate) -> bool {
    settings::suspects(one, other).is_empty() && settings::suspects(other, one).is_empty()
}

/// What `second` may let through that `first` does not. A tightening is a loosening read backwards.
fn one_way(first: &Gate, second: &Gate, here: &Location, direction: Direction) -> Vec<Difference> {
    let comparer = Comparer::new(first);
    let mut suspects = settings::suspects(first, second);
    suspects.extend(order::suspects(first, second, &comparer));
    let mut differences = Vec::new();
    for (number, suspect) in suspects.iter().enumerate() {
        let proof = if number < MOST_SEARCHES {
            find_proof(suspect, first, second, here, &comparer)
        } else {
            None
        };
        differences.push(Difference {
            direction,
            change: wording(suspect, direction),
            proof: proof.map(|proof| match direction {
                Direction::Looser => proof,
                Direction::Stricter => Proof {
                    from: proof.to,
                    to: proof.from,
                    ..proof
                },
            }),
        });
    }
    differences
}

fn wording(suspect: &Suspect<'_>, direction: Direction) -> String {
    let subject = &suspect.subject;
    match (&suspect.kind, direction) {
        (Kind::InTheFirst, Direction::Looser) | (Kind::InTheSecond, Direction::Stricter) => {
            format!("removed {subject}")
        }
        (Kind::InTheFirst | Kind::InTheSecond, _) => format!("added {subject}"),
        (Kind::Behind(other), Direction::Looser) => format!("{other} now comes before {subject}"),
        (Kind::Behind(other), Direction::Stricter) => {
            format!("{other} no longer comes before {subject}")
        }
        (Kind::Setting(old, new), Direction::Looser)
        | (Kind::Setting(new, old), Direction::Stricter) => {
            format!("changed {subject} from {old} to {new}")
        }
        (Kind::Redescribed, _) => format!("changed the description of {subject}"),
    }
}

fn find_proof(
    suspect: &Suspect<'_>,
    first: &Gate,
    second: &Gate,
    here: &Location,
    comparer: &Comparer<'_>,
) -> Option<Proof> {
    let proves = |call: Call| {
        let placed = call.clone().standing_in(here);
        let from = first.decide(&placed).verdict;
        let to = second.decide(&placed).verdict;
        if to < from {
            Some(Proof { call, from, to })
        } else {
            None
        }
    };
    let mut calls = suspect.calls.clone();
    for (one, other) in &suspect.pairs {
        calls.extend(comparer.examples(one, other));
        calls.extend(comparer.examples(other, one));
    }
    // A sample proves nothing about a rule that has no say in it.
    for line in &Probes::get().samples {
        let call = Call::shell(line);
        let placed = call.clone().standing_in(here);
        if suspect
            .pairs
            .iter()
            .any(|(one, other)| comparer.both_match(one, other, &placed))
        {
            calls.push(call);
        }
    }
    for audience in [Audience::Personal, Audience::Team] {
        for call in &calls {
            if let Some(proof) = proves(call.clone().with_audience(audience.max(call.audience))) {
                return Some(proof);
            }
        }
    }
    None
}
