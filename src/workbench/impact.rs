//! Which calls two policies judge differently, for `diff` and the REPL.

use std::cmp::Reverse;
use std::path::Path;

use indexmap::IndexMap;

use super::diff;
use super::diff::Difference;
use super::draft::{Draft, Owner};
use crate::call::{Call, Location};
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::gate::{Gate, describe};
use crate::input::read_existing;
use crate::policy::entry::Entry;
use crate::store::service::Service;
use crate::verdict::Verdict;

/// Different calls that are kept to be listed. All are counted.
const MOST_KEPT: usize = 10_000;

/// The calls whose verdict changes, grouped by how and why.
#[derive(Debug, Default)]
pub struct Impact {
    pub groups: IndexMap<Shift, Calls>,
    kept: usize,
}

/// One way in which verdicts change.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Shift {
    pub from: Verdict,
    pub to: Verdict,
    /// `None` where a mode or a setting is responsible.
    pub cause: Option<Cause>,
}

/// The rule that is responsible.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cause {
    /// `added`, `removed` or `moved`.
    pub change: &'static str,
    pub rule: String,
    pub source: String,
}

#[derive(Debug, Default)]
pub struct Calls {
    pub count: usize,
    /// Each call in short, and how often it came.
    pub shown: IndexMap<String, usize>,
}

impl Shift {
    pub fn is_looser(&self) -> bool {
        self.to < self.from
    }
}

impl Impact {
    pub fn add(&mut self, call: &Call, old: &Gate, new: &Gate) {
        let before = old.decide(call);
        let after = new.decide(call);
        if before.verdict == after.verdict {
            return;
        }
        let shift = Shift {
            from: before.verdict,
            to: after.verdict,
            cause: cause(&before, &after, old, new),
        };
        let calls = self.groups.entry(shift).or_default();
        calls.count += 1;
        let shown = describe::in_short(call);
        if let Some(times) = calls.shown.get_mut(&shown) {
            *times += 1;
        } else if self.kept < MOST_KEPT || calls.shown.is_empty() {
            calls.shown.insert(shown, 1);
            self.kept += 1;
        }
    }

    pub fn total(&self, is_wanted: impl Fn(&Shift) -> bool) -> usize {
        self.groups
            .iter()
            .filter(|(shift, _)| is_wanted(shift))
            .map(|(_, calls)| calls.count)
            .sum()
    }

    /// Loosenings first, and of those the ones that were denied.
    pub fn sorted(mut self) -> Self {
        self.groups.sort_by_cached_key(|shift, calls| {
            (
                !shift.is_looser(),
                Reverse(shift.from),
                shift.to,
                Reverse(calls.count),
            )
        });
        for calls in self.groups.values_mut() {
            calls.shown.sort_by(|_, left, _, right| right.cmp(left));
        }
        self
    }
}

/// Compares two policy files on one call after another.
pub struct Diff {
    old: Draft,
    new: Draft,
    /// For past calls, which also meet their projects' files and their sessions' grants.
    services: [Service; 2],
    owner: Owner,
    pub impact: Impact,
}

impl Diff {
    /// If one of them lies where a project's file does, both are read as that.
    pub fn new(service: &mut Service, old: &Path, new: &Path, here: &Location) -> Result<Self> {
        let (old, new) = (std::path::absolute(old)?, std::path::absolute(new)?);
        let is_a_projects = [&old, &new]
            .iter()
            .any(|file| Owner::of(file, service) == Owner::Project);
        let load_as = |owner| {
            let load = |file: &Path| Draft::load(&read_existing(file)?, file, owner, service, here);
            Ok::<_, Error>((load(&old)?, load(&new)?, owner))
        };
        // A copy of a user's file may lie in a folder of that name too.
        let (old, new, owner) = if is_a_projects {
            load_as(Owner::Project).or_else(|_| load_as(Owner::User))
        } else {
            load_as(Owner::User)
        }?;
        let mut services =
            [&old, &new].map(|draft| service.with_policy(draft.gate.policy().clone()));
        for service in &mut services {
            service.begin_a_pass_without_saves();
        }
        Ok(Self {
            old,
            new,
            services,
            owner,
            impact: Impact::default(),
        })
    }

    pub fn differences(&self) -> Vec<Difference> {
        diff::compare(&self.old.gate, &self.new.gate, &self.new.here)
    }

    pub fn add(&mut self, call: &Call) -> Result<()> {
        if self.owner == Owner::Project {
            self.impact.add(call, &self.old.gate, &self.new.gate);
            return Ok(());
        }
        let [old, new] = &mut self.services;
        self.impact.add(
            call,
            &old.gate_at(&call.location)?,
            &new.gate_at(&call.location)?,
        );
        Ok(())
    }
}

fn cause(before: &Decision, after: &Decision, old: &Gate, new: &Gate) -> Option<Cause> {
    let (was, is) = if after.verdict < before.verdict {
        deciding_entries(before, after).unwrap_or_default()
    } else {
        let (is, was) = deciding_entries(after, before).unwrap_or_default();
        (was, is)
    };
    let (change, entry) = match (was, is) {
        (_, Some(is)) if lacks(old, is) => ("added", is),
        (Some(was), _) if lacks(new, was) => ("removed", was),
        (Some(was), Some(is)) if !is.is_packaged() && !was.says_the_same(is) => ("moved", is),
        // An allow for `curl` also decides the part for its URL, which then has no entry of its
        // own.
        _ if let Some(entry) = first_unknown_to(old, after) => ("added", entry),
        _ => ("removed", first_unknown_to(new, before)?),
    };
    Some(Cause {
        change,
        rule: format!("{} {}", entry.verdict, entry.rule),
        source: entry.source(),
    })
}

fn lacks(gate: &Gate, entry: &Entry) -> bool {
    !entry.is_packaged()
        && !gate
            .entries()
            .iter()
            .any(|other| other.says_the_same(entry))
}

/// The first entry behind `decision` that `gate` does not have.
fn first_unknown_to<'a>(gate: &Gate, decision: &'a Decision) -> Option<&'a Entry> {
    let mut entries = decision
        .parts
        .iter()
        .filter_map(|part| part.entry.as_deref());
    entries.find(|entry| lacks(gate, entry))
}

/// On each side, the entry behind the first part that made the stricter decision and has one.
fn deciding_entries<'a>(
    strict: &'a Decision,
    loose: &'a Decision,
) -> Option<(Option<&'a Entry>, Option<&'a Entry>)> {
    for part in strict
        .parts
        .iter()
        .filter(|part| part.verdict == strict.verdict)
    {
        let counterpart = loose.parts.iter().find(|other| other.call == part.call);
        let in_loose = counterpart.and_then(|other| other.entry.as_deref());
        if part.entry.is_some() || in_loose.is_some() {
            return Some((part.entry.as_deref(), in_loose));
        }
    }
    None
}
