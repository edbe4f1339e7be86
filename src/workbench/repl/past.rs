//! Past calls, with an index by which an edit finds those that it can affect.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use crate::call::{Call, Location};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::keys::{self, Key};
use crate::workbench::diff;
use crate::workbench::impact::Impact;

/// The calls, and for each the keys under which rules that might match it are filed.
#[derive(Default)]
pub struct Past {
    calls: Arc<Vec<Call>>,
    index: Index,
    /// Set when the person has pressed Ctrl-C.
    pub interrupted: Arc<AtomicBool>,
}

#[derive(Default)]
struct Index {
    /// For the first calls, as far as they are known.
    keys: Vec<Vec<Key>>,
    /// Works out the keys of the others.
    worker: Option<JoinHandle<Vec<Vec<Key>>>>,
    is_given_up: Arc<AtomicBool>,
}

impl Drop for Index {
    fn drop(&mut self) {
        self.is_given_up.store(true, Ordering::Relaxed);
    }
}

impl Past {
    pub fn len(&self) -> usize {
        self.calls.len()
    }

    /// What is known of the calls that both lists have in common is kept.
    pub fn replace(&mut self, calls: Vec<Call>) {
        let dropped = self
            .calls
            .iter()
            .position(|old| Some(old) == calls.first())
            .unwrap_or(0);
        let kept = self
            .calls
            .iter()
            .skip(dropped)
            .zip(&calls)
            .take_while(|(old, new)| old == new)
            .count();
        self.wait_for_the_index();
        let keys = std::mem::take(&mut self.index.keys)
            .into_iter()
            .skip(dropped)
            .take(kept)
            .collect();
        self.index = Index::default();
        self.index.keys = keys;
        self.calls = Arc::new(calls);
    }

    /// For when calls may split differently: in another folder, or with another catalog.
    pub fn forget_the_index(&mut self) {
        self.index = Index::default();
    }

    /// Starts on the index while the person is still typing.
    pub fn prepare(&mut self, gate: &Gate, here: &Location) {
        let known = self.index.keys.len();
        if self.index.worker.is_some() || known == self.calls.len() {
            return;
        }
        let (calls, gate, here, is_given_up) = (
            self.calls.clone(),
            gate.clone(),
            here.clone(),
            self.index.is_given_up.clone(),
        );
        let work = move || {
            let wanted = calls
                .iter()
                .skip(known)
                .take_while(|_| !is_given_up.load(Ordering::Relaxed));
            wanted
                .map(|call| gate.keys_of(&call.clone().standing_in(&here)))
                .collect()
        };
        // A line that is nested to the limit needs as much stack as the main thread has.
        self.index.worker = thread::Builder::new().stack_size(8 << 20).spawn(work).ok();
    }

    fn wait_for_the_index(&mut self) {
        while self
            .index
            .worker
            .as_ref()
            .is_some_and(|worker| !worker.is_finished())
        {
            if self.interrupted.load(Ordering::Relaxed) {
                return;
            }
            thread::sleep(std::time::Duration::from_millis(2));
        }
        if let Some(Ok(keys)) = self.index.worker.take().map(JoinHandle::join) {
            self.index.keys.extend(keys);
        }
    }

    /// What an edit does to the calls. `gates_at` gives the gate before and after it. `None` when
    /// it was interrupted.
    pub fn replay(
        &mut self,
        here: &Location,
        mut gates_at: impl FnMut(&Location) -> Option<[Gate; 2]>,
    ) -> Option<Impact> {
        let [before, after] = gates_at(here)?;
        let changed = if diff::have_the_same_settings(&before, &after) {
            Some(changed_keys(&before, &after))
        } else {
            None
        };
        if changed.is_some() {
            self.prepare(&after, here);
            self.wait_for_the_index();
        } else {
            self.forget_the_index();
        }
        let mut gates = HashMap::new();
        let mut impact = Impact::default();
        for (number, call) in self.calls.iter().enumerate() {
            if self.interrupted.load(Ordering::Relaxed) {
                return None;
            }
            if let (Some(changed), Some(keys)) = (&changed, self.index.keys.get(number))
                && !keys.iter().any(|key| changed.binary_search(key).is_ok())
            {
                continue;
            }
            let call = call.clone().standing_in(here);
            if let Some([old, new]) = gates
                .entry(call.location.clone())
                .or_insert_with(|| gates_at(&call.location))
            {
                impact.add(&call, old, new);
            }
        }
        Some(impact.sorted())
    }
}

/// The keys of the entries that were added, removed or moved. Sorted.
fn changed_keys(before: &Gate, after: &Gate) -> Vec<Key> {
    let lists = |gate: &Gate| {
        let policy = gate.policy();
        let mut of_the_project = Vec::new();
        if let Some(project) = gate.project() {
            of_the_project.extend(
                project
                    .policy
                    .entries()
                    .filter(|entry| project.is_trusted || !entry.allows())
                    .cloned(),
            );
        }
        let untrusted = gate
            .project()
            .filter(|project| !project.is_trusted)
            .map(|project| project.policy.rules.entries.clone());
        [
            policy.rules.entries.clone(),
            policy.used_rules.entries.clone(),
            policy.grants.entries.clone(),
            gate.session_grants().to_vec(),
            of_the_project,
            untrusted.unwrap_or_default(),
        ]
    };
    let mut keys = Vec::new();
    for (old, new) in lists(before).iter().zip(&lists(after)) {
        for entry in changed_entries(old, new) {
            keys.extend(keys::of_entry(entry, after.catalog()));
        }
    }
    keys.sort_unstable();
    keys
}

/// Those that only one list has, and enough of the others that the rest stand in the same order in
/// both.
fn changed_entries<'a>(old: &'a [Arc<Entry>], new: &'a [Arc<Entry>]) -> Vec<&'a Arc<Entry>> {
    let is_same = |(one, other): &(&Arc<Entry>, &Arc<Entry>)| {
        one.says_the_same(other) && one.keeps_denies == other.keeps_denies
    };
    let head = old.iter().zip(new).take_while(is_same).count();
    let (old, new) = (
        old.get(head..).unwrap_or_default(),
        new.get(head..).unwrap_or_default(),
    );
    let tail = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(is_same)
        .count();
    let (old, new) = (
        old.get(..old.len() - tail).unwrap_or_default(),
        new.get(..new.len() - tail).unwrap_or_default(),
    );
    for (one, other) in [(old, new), (new, old)] {
        // One entry has moved from the start of this stretch to its end.
        if let (Some((first, rest)), Some((last, earlier))) =
            (one.split_first(), other.split_last())
            && rest.len() == earlier.len()
            && is_same(&(first, last))
            && rest.iter().zip(earlier).all(|pair| is_same(&pair))
        {
            return vec![first];
        }
    }
    old.iter().chain(new).collect()
}
