//! Listing and removing saved grants.

use std::sync::Arc;

use super::Service;
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::rule::wildcard;
use crate::store::{grants, save};
use crate::verdict::Audience;

/// Which saved grants a command is about.
#[derive(Default)]
pub struct Selection<'a> {
    /// A host's session, whose grants are meant in place of the user's file.
    pub session: Option<&'a str>,
    pub audience: Option<Audience>,
    /// A tool under any of its names, or a glob.
    pub tool: Option<&'a str>,
}

impl Selection<'_> {
    pub fn among(&self, policy: &Policy) -> Vec<Arc<Entry>> {
        let mut grants = policy.grants.entries.clone();
        if let Some(audience) = self.audience {
            grants.retain(|grant| grants::audience(grant) == audience);
        }
        if let Some(tool) = self.tool {
            let tool = policy.catalog.tool_name(tool);
            grants.retain(|grant| wildcard::matches(&tool, &grant.tool));
        }
        grants
    }
}

impl Service {
    /// The policy that holds a session's grants, or else the user's.
    pub(crate) fn saved_grants(&self, session: Option<&str>) -> Result<Policy> {
        self.store.clone().of_session(session).policy()
    }

    /// Removes the grant that `label` names, or with none all that are selected, and returns them.
    pub(crate) fn revoke(
        &self,
        selection: &Selection<'_>,
        label: Option<&str>,
    ) -> Result<Vec<Arc<Entry>>> {
        self.remove_grants(selection.session, |policy| {
            let mut picked = selection.among(policy);
            if let Some(label) = label {
                picked = grants::pick(label.trim(), &picked)?;
            }
            if picked.is_empty() {
                let what = label.or(selection.tool).unwrap_or_default();
                let error = Error::new(format!("no grant matches `{what}`"));
                return Err(error.help(grants::ways_to_revoke(&policy.grants.entries)));
            }
            Ok(picked)
        })
    }

    /// The file may have changed since `chosen` was read, so it is found by what it says. False if
    /// it is gone.
    pub(crate) fn revoke_entry(&self, chosen: &Entry) -> Result<bool> {
        let removed = self.remove_grants(None, |policy| {
            let mut grants = policy.grants.entries.clone();
            grants.retain(|grant| grant.says_the_same(chosen));
            Ok(grants)
        })?;
        Ok(!removed.is_empty())
    }

    /// `pick` chooses from the file as it is under the lock.
    fn remove_grants(
        &self,
        session: Option<&str>,
        pick: impl FnOnce(&Policy) -> Result<Vec<Arc<Entry>>>,
    ) -> Result<Vec<Arc<Entry>>> {
        let file = self.store.clone().of_session(session).rules;
        let edit = save::edit(&file, |policy, document| {
            let picked = pick(policy)?;
            let slots: Vec<_> = picked.iter().filter_map(|grant| grant.slot()).collect();
            document.remove(&slots)?;
            Ok(picked)
        })?;
        if session.is_none() {
            // The grant is gone whether or not this can be written.
            self.store
                .remember_allows(edit.outcome.iter().map(Arc::as_ref))
                .ok();
        }
        Ok(edit.outcome)
    }
}
