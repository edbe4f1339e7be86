//! The policy that `setup` proposes, and what it would have made of the agents' past calls.

use std::path::PathBuf;

use crate::agents::import::Import;
use crate::call::Call;
use crate::error::Result;
use crate::input::read_verbatim;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::rule::wildcard;
use crate::store::document::Document;
use crate::store::imported::KnownAllows;
use crate::store::save::Edit;
use crate::store::service::Service;
use crate::store::{Store, atomic, save, starter};
use crate::verdict::Verdict;
use crate::workbench::lint::breadth::why_too_broad;

/// The user's file with the hosts' own rules in it, before it is saved.
pub struct Draft {
    imports: Vec<Import>,
    file: PathBuf,
    text: String,
}

/// As the name of a preset, it takes the earlier one away.
pub const NO_PRESET: &str = "none";

impl Draft {
    pub fn new(imports: Vec<Import>, store: &Store) -> Result<Self> {
        Ok(Self {
            imports,
            file: store.rules.clone(),
            text: read_verbatim(&store.rules)?.unwrap_or_else(starter::for_the_user),
        })
    }

    pub fn rehearse(&self, preset: Option<&str>) -> Result<Edit<()>> {
        save::rehearse(&self.file, &self.text, |policy, document| {
            self.write(preset, policy, document)
        })
    }

    pub fn save(&self, preset: Option<&str>, store: &Store) -> Result<Edit<()>> {
        atomic::update(&self.file, |text| {
            Ok((text.is_none().then(starter::for_the_user), ()))
        })?;
        let edit = save::edit(&self.file, |policy, document| {
            self.write(preset, policy, document)
        })?;
        starter::write_schema(&self.file, &edit.new_text)?;
        store.remember_allows(self.imports.iter().flat_map(|import| &import.entries))?;
        Ok(edit)
    }

    fn write(&self, preset: Option<&str>, policy: &Policy, document: &mut Document) -> Result<()> {
        for import in &self.imports {
            let so_far = Policy::read(&document.text(), Some(&self.file))?;
            import.merge(&so_far, document)?;
        }
        match preset {
            Some(NO_PRESET) => document.set_preset(None),
            Some(preset) if policy.presets() != [preset] => document.set_preset(Some(preset)),
            _ => Ok(()),
        }
    }
}

/// Counts the past calls that one policy would not have allowed.
pub struct Trial {
    service: Service,
    pub stops: usize,
}

/// An imported allow that `setup` does not add by itself.
pub enum HeldBack {
    /// It was imported or revoked before, and the policy no longer has it.
    Removed,
    /// What it would let through, in words that follow its rule.
    TooBroad(String),
}

/// `None` for an entry that needs no word.
pub fn why_held_back(
    entry: &Entry,
    policy: &Policy,
    known: &KnownAllows,
    store: &Store,
) -> Option<HeldBack> {
    if !entry.allows() || policy.entries().any(|own| own.says_the_same(entry)) {
        return None;
    }
    if known.has(entry, store) && store.rules.exists() {
        return Some(HeldBack::Removed);
    }
    if entry.rule.inputs().all(|(name, _)| name != "command")
        && wildcard::matches(&entry.tool, "exec")
    {
        return Some(HeldBack::TooBroad("allows every command".to_owned()));
    }
    why_too_broad(entry, &policy.catalog).map(|complaint| HeldBack::TooBroad(complaint.message))
}

impl Trial {
    pub fn new(service: &Service, policy: Policy) -> Self {
        let mut service = service.with_policy(policy);
        service.begin_a_pass_without_saves();
        Self { service, stops: 0 }
    }

    pub fn add(&mut self, call: &Call) {
        if self.service.decide(call).verdict != Verdict::Allow {
            self.stops += 1;
        }
    }
}
