//! The policy that `setup` proposes, and what it would have made of the agents' past calls.

use std::path::PathBuf;

use crate::agents::import::Import;
use crate::call::Call;
use crate::error::Result;
use crate::input::read_verbatim;
use crate::policy::Policy;
use crate::store::document::Document;
use crate::store::save::Edit;
use crate::store::service::Service;
use crate::store::{Store, save};
use crate::verdict::Verdict;

/// The user's file with the hosts' own rules in it, before it is saved.
pub struct Draft {
    imports: Vec<Import>,
    file: PathBuf,
    text: String,
}

impl Draft {
    pub fn new(imports: Vec<Import>, store: &Store) -> Result<Self> {
        Ok(Self {
            imports,
            file: store.rules.clone(),
            text: read_verbatim(&store.rules)?.unwrap_or_default(),
        })
    }

    pub fn rehearse(&self, preset: Option<&str>) -> Result<Edit<()>> {
        save::rehearse(&self.file, &self.text, |policy, document| {
            self.write(preset, policy, document)
        })
    }

    pub fn save(&self, preset: Option<&str>) -> Result<Edit<()>> {
        save::edit(&self.file, |policy, document| {
            self.write(preset, policy, document)
        })
    }

    fn write(&self, preset: Option<&str>, policy: &Policy, document: &mut Document) -> Result<()> {
        for import in &self.imports {
            let so_far = Policy::read(&document.text(), Some(&self.file))?;
            import.merge(&so_far, document)?;
        }
        match preset {
            Some(preset) if !policy.presets().contains(&preset) => document.add_use(preset),
            _ => Ok(()),
        }
    }
}

/// Counts the past calls that one policy would not have allowed.
pub struct Trial {
    service: Service,
    pub stops: usize,
}

impl Trial {
    pub fn new(service: &Service, policy: Policy) -> Self {
        Self {
            service: service.with_policy(policy),
            stops: 0,
        }
    }

    pub fn add(&mut self, call: &Call) {
        if self.service.decide(call).verdict != Verdict::Allow {
            self.stops += 1;
        }
    }
}
