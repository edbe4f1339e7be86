//! A policy as lists of paths and hosts, for a sandbox. It knows no host.
//!
//! The lists may come out stricter than the policy, and never looser. An allow that cannot be said
//! exactly is left out, and an ask or deny that cannot is widened.

mod by_name;
mod files;
mod globs;
mod hosts;
mod openings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::Gate;
use crate::call::Location;
use crate::policy::entry::Entry;
use crate::rule::condition::Condition;
use crate::rule::wildcard;
use crate::world::view::CallView;

/// A sandbox starts with the whole disk readable, the project writable, and no network.
///
/// A path that does not start with `/` lies in every project. Each includes all under it. In a
/// path, `*` stays inside one name, and `**` stands for any folders.
#[derive(Default)]
pub struct Access {
    /// The roots of the projects that were looked at.
    pub projects: Vec<PathBuf>,
    pub unreadable: Vec<Closed>,
    /// Inside what is unreadable.
    pub readable: IndexSet<String>,
    pub writable: IndexSet<String>,
    /// These hold inside what is writable too. None has a wildcard.
    pub unwritable: Vec<Closed>,
    pub is_project_read_only: bool,
    /// Whatever `$TMPDIR` is when the agent runs.
    pub is_tmpdir_writable: bool,
    /// `*.example.com` stands for the subdomains.
    pub open_hosts: IndexSet<String>,
    pub closed_hosts: IndexSet<String>,
    /// Each a sentence for the person.
    pub left_out: IndexSet<String>,
    pub widened: IndexSet<String>,
    /// The asks and denies that no list can hold. With one, no call counts as confined.
    pub gaps: IndexSet<String>,
}

#[derive(Clone)]
pub struct Closed {
    pub path: String,
    /// False where it only spares a later `setup`, since the files that it is for are also closed
    /// by name.
    pub is_needed: bool,
    pub by: Arc<Entry>,
}

/// How far the disk is searched for files that can only be closed by name.
#[derive(Clone, Copy, PartialEq)]
pub enum Survey {
    /// Quick enough for a hook.
    Project,
    /// Also the home folder, and the folders that are opened.
    Everywhere,
}

/// One translation, for the project at `root`.
struct Translator<'a> {
    gate: &'a Gate,
    location: &'a Location,
    view: CallView,
    root: PathBuf,
    /// Those that hold for this gate's audience on this machine, in order.
    entries: Vec<&'a Arc<Entry>>,
    access: Access,
}

impl Gate {
    /// `registries` are hosts that the person has agreed to besides the policy.
    pub(crate) fn access(
        &self,
        location: &Location,
        registries: &[String],
        survey: Survey,
    ) -> Access {
        let view = self.view(location);
        let mut entries = self.entries();
        entries.retain(|entry| {
            let is_local = entry.rule.condition(Condition::On).is_none_or(|places| {
                places.items().iter().any(|place| {
                    place
                        .glob()
                        .is_none_or(|glob| wildcard::matches(glob, "local"))
                })
            });
            is_local
                && entry.scope.applies_to(entry.verdict, self.audience)
                && !entry.scope.has_expired_at(view.now)
        });
        let root = view.root().unwrap_or(Path::new("/")).to_owned();
        let mut translator = Translator {
            gate: self,
            location,
            view,
            access: Access {
                projects: vec![root.clone()],
                ..Access::default()
            },
            root,
            entries,
        };
        translator.add_files(survey);
        translator.add_hosts(registries);
        translator.access
    }
}

impl Access {
    /// Also closes what the same policy closes in another project.
    pub fn add_closings_of(&mut self, other: Self) {
        for (own, more) in [
            (&mut self.unreadable, other.unreadable),
            (&mut self.unwritable, other.unwritable),
        ] {
            for closed in more {
                close(own, closed);
            }
        }
        self.open_hosts
            .retain(|host| other.open_hosts.contains(host));
        self.closed_hosts.extend(other.closed_hosts);
        self.projects.extend(other.projects);
        self.is_tmpdir_writable &= other.is_tmpdir_writable;
        self.readable.retain(|path| other.readable.contains(path));
        self.writable.retain(|path| other.writable.contains(path));
    }
}

fn close(list: &mut Vec<Closed>, closed: Closed) {
    match list
        .iter_mut()
        .find(|known| known.path == closed.path && Arc::ptr_eq(&known.by, &closed.by))
    {
        Some(known) => known.is_needed |= closed.is_needed,
        None => list.push(closed),
    }
}

impl Translator<'_> {
    fn for_tool(&self, tool: &str) -> Vec<Arc<Entry>> {
        self.entries
            .iter()
            .filter(|entry| wildcard::matches(&entry.tool, tool))
            .map(|entry| Arc::clone(entry))
            .collect()
    }

    /// True when both stand in the person's ordered list, the allow first. A guard and another
    /// list's rule are never outranked.
    fn outranks(&self, allow: &Arc<Entry>, stop: &Arc<Entry>) -> bool {
        let policy = self.gate.policy();
        let place = |entry: &Arc<Entry>| {
            policy
                .rules
                .entries
                .iter()
                .chain(&policy.used_rules.entries)
                .position(|own| Arc::ptr_eq(own, entry))
        };
        matches!((place(allow), place(stop)), (Some(first), Some(second)) if first < second)
    }

    /// True for an allow of the user's that holds everywhere and for ever, and tests only this
    /// field.
    fn is_plain_allow(&self, entry: &Entry, field: &str) -> bool {
        let tests_only_that =
            matches!(entry.rule.fields.as_slice(), [(only, _)] if only.name() == field);
        tests_only_that
            && !entry.scope.has_place()
            && entry.scope.expires.is_none()
            && !entry.tool.is_glob()
            && !self.gate.is_the_projects(entry)
    }

    fn leave_out(&mut self, allow: &Entry, why: &str) {
        if !allow.is_packaged() && !allow.is_of_a_preset() {
            self.access
                .left_out
                .insert(format!("{}: {why}", allow.cited()));
        }
    }

    fn widen(&mut self, stop: &Entry, how: &str) {
        if !stop.is_packaged() {
            self.access
                .widened
                .insert(format!("{}: {how}", stop.cited()));
        }
    }
}
