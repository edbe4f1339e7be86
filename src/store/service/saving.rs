//! Saving an offer, for as long and as widely as the person chose.

use std::path::Path;

use super::Service;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::offer::Offer;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::store::save::{
    Edit, {self},
};
use crate::text::home_as_tilde;
use crate::verdict::{Keep, Mode, Verdict};

pub type Grants = Vec<(Rule, Scope)>;

impl Service {
    /// Saves one of the call's offers, and says where in a few words. A scope that would not cover the call is refused.
    pub fn save(&mut self, call: &Call, offer: &Offer, keep: Keep) -> Result<String> {
        self.save_with_reason(call, offer, keep, None)
    }

    pub(crate) fn save_with_reason(
        &mut self,
        call: &Call,
        offer: &Offer,
        keep: Keep,
        reason: Option<&str>,
    ) -> Result<String> {
        let grants = grants(offer, keep, &self.for_call(call)?, call)?;
        if keep != Keep::Session {
            return Ok(where_saved(
                &save::grant(&self.store.rules, &grants, reason)?,
                &self.store.rules,
            ));
        }
        let session = call.session.as_ref().ok_or_else(|| {
            Error::new("this call belongs to no session").help("pick another scope")
        })?;
        self.store
            .grant_for_session(session, &grants, reason)
            .map(|()| "saved for this session".to_owned())
    }
}

/// The repository if there is one, else the folder, else anywhere.
pub fn narrowest(offer: &Offer) -> Keep {
    offer
        .repo
        .as_ref()
        .map(|_| Keep::Repo)
        .or(offer.folder.as_ref().map(|_| Keep::Here))
        .unwrap_or(Keep::Anywhere)
}

/// The grants to save, checked to make the call pass.
pub fn grants(offer: &Offer, keep: Keep, gate: &Gate, call: &Call) -> Result<Grants> {
    let refuse = |cause: &str| Error::new(cause).help("pick another scope, such as anywhere");
    let scope = match keep {
        Keep::Session | Keep::Anywhere => offer.scope(),
        Keep::Here => offer.scope().in_folder(
            offer
                .folder
                .clone()
                .ok_or_else(|| refuse("`here` would be / or a top-level folder"))?,
        ),
        Keep::Repo => offer.scope().in_repo(
            offer
                .repo
                .clone()
                .ok_or_else(|| refuse("this call does not act inside one Git repository"))?,
        ),
    };
    if [&scope.folder, &scope.repo]
        .into_iter()
        .flatten()
        .any(|path| path.to_str().is_none())
    {
        return Err(refuse(
            "the folder's name is not UTF-8, so the file cannot hold it",
        ));
    }
    let has_command = offer
        .rules
        .iter()
        .any(|rule| rule.pattern("command").is_some());
    let scope_of = |rule: &Rule| {
        if has_command && rule.pattern("path").is_some() {
            offer.scope()
        } else {
            scope.clone()
        }
    };
    let grants: Grants = offer
        .rules
        .iter()
        .map(|rule| (rule.clone(), scope_of(rule)))
        .collect();
    let mut granted = Gate {
        mode: Mode::Normal,
        ..gate.clone()
    };
    grants
        .iter()
        .for_each(|(rule, scope)| granted.grant(rule.clone(), scope.clone()));
    if granted.decide(call).verdict == Verdict::Allow {
        Ok(grants)
    } else {
        Err(refuse(
            "with that scope, the grant would not cover this call",
        ))
    }
}

pub fn where_saved(edit: &Edit<usize>, file: &Path) -> String {
    let first = edit
        .after
        .grants
        .entries
        .iter()
        .rev()
        .take(edit.outcome)
        .next_back();
    first.map_or_else(
        || format!("already in {}", home_as_tilde(file)),
        |entry| format!("saved to {}", entry.source()),
    )
}
