//! The allows in the agents' own settings. A call that callgate leaves to an agent runs unasked if
//! one of them matches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::hosts::{Host, jsonc};
use super::import::Import;
use super::install::receipts::Receipts;
use super::install::uninstall::without_callgate;
use crate::call::Location;
use crate::error::Result;
use crate::gate::Gate;
use crate::input::read_existing;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::store::service::Service;
use crate::store::service::saving::LEARNT_IN;
use crate::store::{Store, atomic};
use crate::text::home_as_tilde;
use crate::verdict::{Mode, Reason};
use crate::workbench::lint::cover::{Comparer, may_overlap};
use crate::world::from_home;

/// The person's own rules in a host's file, without those that callgate wrote there for the
/// sandbox.
pub fn import(file: &Path, policy: &Policy, store: &Store) -> Result<Import> {
    let receipts = Receipts::read(store).unwrap_or_default();
    if !receipts.files.contains_key(file) {
        return Import::from_file(file, policy);
    }
    let text = read_existing(file)?;
    let own = without_callgate(file, Some(&text), &receipts)?.unwrap_or_default();
    let has_lost_all_its_rules =
        text.contains("\"permissions\"") && !own.contains("\"permissions\"");
    Import::read(
        if has_lost_all_its_rules {
            r#"{"permissions": {}}"#
        } else {
            &own
        },
        file,
        policy,
    )
}

/// Each with its file, and without its scope.
fn allows_of(host: Host, project: Option<&Path>, policy: &Policy) -> Vec<(PathBuf, Entry)> {
    let mut allows = Vec::new();
    for file in host.rule_files(project) {
        let entries = Import::from_file(&file, policy)
            .map(|import| import.entries)
            .unwrap_or_default();
        allows.extend(entries.into_iter().filter(Entry::allows).map(|allow| {
            (
                file.clone(),
                Entry {
                    scope: Scope::default(),
                    ..allow
                },
            )
        }));
    }
    allows
}

/// Those that allow a call which no rule of the policy matches.
pub fn beyond_the_policy(host: Host, gate: &Gate, here: &Location) -> Vec<String> {
    let gate = gate.what_if().mode(Mode::Normal).attended();
    let comparer = Comparer::new(&gate);
    let is_unmatched =
        |call: crate::call::Call| gate.decide(&call.standing_in(here)).reason == Reason::Unmatched;
    let mut allows = allows_of(host, gate.view(here).root(), gate.policy());
    allows.retain(|(_, allow)| {
        comparer
            .examples(allow, allow)
            .into_iter()
            .any(is_unmatched)
    });
    allows
        .iter()
        .map(|(_, allow)| crate::policy::short::text_of(&allow.rule, allow.verdict))
        .collect()
}

/// Removes the copies that a host saved for itself, and names what else still allows those calls. A
/// line for each.
pub fn after_revoking(grants: &[Arc<Entry>], service: &Service, here: &Location) -> Vec<String> {
    let mut lines = Vec::new();
    let Some(Ok(gate)) = grants.first().map(|_| service.clone().base()) else {
        return lines;
    };
    let comparer = Comparer::new(&gate);
    for grant in grants {
        let its_place = grant
            .scope
            .repo
            .as_deref()
            .or(grant.scope.folder.as_deref())
            .map(from_home);
        let view = gate.view(
            &its_place
                .as_deref()
                .map_or(here.clone(), |folder| Location::in_folder(Some(folder))),
        );
        let unscoped = Entry {
            scope: Scope::default(),
            ..Entry::clone(grant)
        };
        let overlaps = |allow: &Entry| {
            may_overlap(allow, &unscoped) && !comparer.examples(allow, &unscoped).is_empty()
        };
        for host in Host::ALL {
            if grant
                .reason
                .as_deref()
                .and_then(|reason| reason.strip_prefix(LEARNT_IN))
                == Some(host.name())
            {
                for project in its_place.as_deref().into_iter().chain(view.root()) {
                    lines.extend(remove_copies(host, project, gate.policy(), overlaps));
                }
            }
            for (file, allow) in allows_of(host, view.root(), gate.policy())
                .iter()
                .filter(|(_, allow)| overlaps(allow))
            {
                lines.push(format!(
                    "{} still allows it by itself: take the entry for `{}` out of {}",
                    host.name(),
                    crate::store::grants::subject(allow),
                    home_as_tilde(file)
                ));
            }
        }
    }
    lines.dedup();
    lines
}

/// Takes out of the file in which "don't ask again" saves. If that fails, the entry is named as any
/// other is.
fn remove_copies(
    host: Host,
    project: &Path,
    policy: &Policy,
    is_a_copy: impl Fn(&Entry) -> bool,
) -> Vec<String> {
    let Some(file) = host.saved_answers(project).filter(|file| file.is_file()) else {
        return Vec::new();
    };
    let name = home_as_tilde(&file);
    if jsonc::peek(&file).pointer("/permissions/allow").is_none() {
        return vec![format!(
            "{} may keep its own approval of it in {name}",
            host.name()
        )];
    }
    let removed = atomic::update(&file, |text| {
        let mut settings = host.parse_settings(text, &file)?;
        let Some(Value::Array(allows)) = settings
            .get_mut("permissions")
            .and_then(|rules| rules.get_mut("allow"))
        else {
            return Ok((None, Vec::new()));
        };
        let is_one = |entry: &mut Value| {
            entry.as_str().is_some_and(|rule| {
                Import::allows_of(&[rule.to_owned()], policy)
                    .iter()
                    .any(&is_a_copy)
            })
        };
        let removed: Vec<_> = allows.extract_if(.., is_one).collect();
        let new_text = if removed.is_empty() {
            None
        } else {
            Some(jsonc::rewrite(text.unwrap_or_default(), &settings)?)
        };
        Ok((new_text, removed))
    });
    removed
        .unwrap_or_default()
        .iter()
        .map(|entry| {
            format!(
                "removed {}'s own copy, {}, from {name}",
                host.name(),
                crate::text::json_as_text(entry)
            )
        })
        .collect()
}
