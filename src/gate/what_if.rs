//! Asking the gate what it would say if something were different.

use std::ops::Deref;
use std::sync::Arc;

use super::Gate;
use crate::policy::entry::Entry;
use crate::policy::list::List;
use crate::verdict::{Audience, Mode};

/// A copy of a gate with some settings changed: `gate.what_if().mode(Mode::Normal).decide(call)`.
///
/// It checks no mode against the system file, so its allows are for advice and never for enforcing.
pub struct WhatIf(Gate);

impl Gate {
    pub(crate) fn what_if(&self) -> WhatIf {
        WhatIf(self.clone())
    }
}

impl WhatIf {
    pub fn mode(mut self, mode: Mode) -> Self {
        self.0.mode = mode;
        self
    }

    pub fn audience(mut self, audience: Audience) -> Self {
        self.0.audience = audience;
        self
    }

    /// An ask stays an ask.
    pub fn attended(mut self) -> Self {
        self.0.is_unattended = false;
        self
    }

    /// With these beside the grants that it has.
    pub fn grants(self, grants: &[Entry]) -> Self {
        let entries = grants.iter().cloned().map(Arc::new).collect();
        self.many_grants(Arc::new(List::unindexed(entries)))
    }

    /// As `grants`, for a long list that is indexed once and tried on many calls.
    pub fn many_grants(mut self, grants: Arc<List>) -> Self {
        self.0.imagined = grants;
        self
    }

    /// As before anything was saved.
    pub fn without_grants(mut self) -> Self {
        self.0.policy.grants = Arc::default();
        self.0.session = List::default();
        self
    }

    pub fn trusting_the_project(mut self) -> Self {
        if let Some(project) = &mut self.0.project {
            project.is_trusted = true;
        }
        self
    }
}

impl Deref for WhatIf {
    type Target = Gate;

    fn deref(&self) -> &Gate {
        &self.0
    }
}
