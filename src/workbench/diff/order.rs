//! The entries by which one policy may let more through than another.
//!
//! Nothing gets looser if each ask and deny of the first is still there and still comes before all
//! that it came before, and if each allow of the second was there already.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{Kind, Suspect};
use crate::gate::Gate;
use crate::policy::entry::{Entry, Meaning};
use crate::policy::file::Section;
use crate::policy::packaged;
use crate::rule::{ToolName, wildcard};
use crate::verdict::{Audience, Verdict};
use crate::workbench::lint::cover::Comparer;

/// The entries of one policy that have not expired, in the order in which they are tried.
struct Ordered<'a> {
    entries: Vec<&'a Entry>,
    by_meaning: HashMap<Meaning, Vec<usize>>,
}

impl<'a> Ordered<'a> {
    /// A gate with a project stands for the project's file, which the packaged denies do not
    /// follow.
    fn of(gate: &'a Gate) -> Self {
        let policy = gate.policy();
        let lists = match gate.project() {
            Some(project) => vec![&*project.policy.rules],
            None => vec![
                &policy.rules,
                &policy.used_rules,
                packaged::defaults(Verdict::Deny),
                &policy.grants,
            ],
        };
        let all = lists
            .into_iter()
            .flat_map(|list| &list.entries)
            .map(AsRef::as_ref);
        let entries: Vec<_> = all
            .filter(|entry: &&Entry| !entry.scope.has_expired())
            .collect();
        let mut by_meaning = HashMap::<_, Vec<_>>::new();
        for (at, entry) in entries.iter().enumerate() {
            by_meaning.entry(entry.meaning()).or_default().push(at);
        }
        Self {
            entries,
            by_meaning,
        }
    }

    /// The first entry that `is_enough` and says the same, or else that matches all that `entry`
    /// does.
    fn stand_in(
        &self,
        entry: &Entry,
        comparer: &Comparer<'_>,
        is_enough: impl Fn(&Entry) -> bool,
    ) -> Option<usize> {
        let mut same = self
            .by_meaning
            .get(&entry.meaning())
            .into_iter()
            .flatten()
            .copied();
        same.find(|at| self.entries.get(*at).is_some_and(|own| is_enough(own)))
            .or_else(|| {
                self.entries
                    .iter()
                    .position(|own| is_enough(own) && comparer.covers(own, entry).is_some())
            })
    }
}

pub fn suspects<'a>(
    first: &'a Gate,
    second: &'a Gate,
    comparer: &Comparer<'_>,
) -> Vec<Suspect<'a>> {
    let first = Ordered::of(first);
    let second = Ordered::of(second);
    // For each entry of the second policy, where the first one already let as much through.
    let mut earlier_places = Vec::new();
    let mut suspects = Vec::new();
    for entry in &second.entries {
        let place = if entry.verdict == Verdict::Deny {
            None
        } else {
            first.stand_in(entry, comparer, |own| lets_as_much_through(own, entry))
        };
        if place.is_none() && entry.allows() {
            let mut pairs = vec![(*entry, *entry)];
            pairs.extend(
                first
                    .entries
                    .iter()
                    .filter(|stop| !stop.allows() && may_meet(stop, entry))
                    .take(8)
                    .map(|stop| (*stop, *entry)),
            );
            suspects.push(Suspect {
                kind: Kind::InTheSecond,
                subject: entry.cited(),
                pairs,
                calls: Vec::new(),
            });
        }
        earlier_places.push(place);
    }
    let mut passed = Passed::default();
    for (old_place, stop) in first
        .entries
        .iter()
        .enumerate()
        .filter(|(_, entry)| !entry.allows() || checks_writes(entry))
    {
        let new_place = second.stand_in(stop, comparer, |own| stops_as_much(own, stop));
        if new_place.is_none() && !stop.allows() {
            suspects.push(Suspect {
                kind: Kind::InTheFirst,
                subject: stop.cited(),
                pairs: vec![(stop, stop)],
                calls: Vec::new(),
            });
            continue;
        }
        let before_it = second
            .entries
            .iter()
            .zip(&earlier_places)
            .take(new_place.unwrap_or(usize::MAX));
        for (number, (other, earlier)) in before_it.enumerate() {
            let is_a_new_allow = earlier.is_none() && other.allows();
            let came_before = earlier.is_some_and(|earlier| earlier < old_place);
            if !came_before && !is_a_new_allow && hides(other, stop) && may_meet(other, stop) {
                passed.add(number, other, stop, earlier.is_none());
            }
        }
    }
    suspects.extend(passed.0.into_values());
    suspects
}

/// For each entry of the second policy that has got ahead of some ask or deny, one suspect.
#[derive(Default)]
struct Passed<'a>(IndexMap<usize, Suspect<'a>>);

impl<'a> Passed<'a> {
    fn add(&mut self, number: usize, entry: &'a Entry, stop: &'a Entry, is_new: bool) {
        const MOST_PAIRS: usize = 16;
        let suspect = self.0.entry(number).or_insert_with(|| {
            let (kind, subject) = if is_new {
                (Kind::InTheSecond, entry.cited())
            } else {
                (Kind::Behind(entry.cited()), stop.cited())
            };
            Suspect {
                kind,
                subject,
                pairs: Vec::new(),
                calls: Vec::new(),
            }
        });
        if suspect.pairs.len() < MOST_PAIRS {
            suspect.pairs.push((stop, entry));
        }
    }
}

/// An allow under `rules` outranks a caution and doubt, which a preset's and a grant may not.
fn lets_as_much_through(old: &Entry, new: &Entry) -> bool {
    let strength = |entry: &Entry| (!entry.is_of_a_preset(), entry.is_in(Section::Rules));
    old.verdict <= new.verdict
        && (new.keeps_denies || !old.keeps_denies)
        && (!new.allows() || strength(old) >= strength(new))
        && (checks_writes(new) || !checks_writes(old))
}

/// A packaged deny only asks on another machine and in a script.
fn stops_as_much(new: &Entry, old: &Entry) -> bool {
    if old.allows() {
        return new.says_the_same(old);
    }
    new.verdict >= old.verdict
        && (old.is_packaged() || !new.is_packaged())
        && (new.verdict == Verdict::Deny || new.keeps_denies || !old.keeps_denies)
}

/// An allow for a class of commands leaves each file that they write to the other rules. One that
/// names a command does not.
fn checks_writes(entry: &Entry) -> bool {
    entry.allows()
        && wildcard::matches(&entry.tool, &ToolName::Exec)
        && entry.rule.has_only_conditions()
}

/// True when a call that both match is better off with `earlier`.
fn hides(earlier: &Entry, stop: &Entry) -> bool {
    if stop.allows() {
        return earlier.allows() && !checks_writes(earlier);
    }
    earlier.verdict < stop.verdict && !earlier.keeps_denies
}

/// False only when it is certain that no part matches both. A command has many names, and a folder
/// holds many files.
fn may_meet(one: &Entry, other: &Entry) -> bool {
    let share_a_tool = one.tool == other.tool || one.tool.is_glob() || other.tool.is_glob();
    let share_an_audience = [Audience::Personal, Audience::Team, Audience::Public]
        .into_iter()
        .any(|audience| {
            one.scope.applies_to(one.verdict, audience)
                && other.scope.applies_to(other.verdict, audience)
        });
    share_a_tool && share_an_audience
}
