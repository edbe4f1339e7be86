//! Saving an offer, for as long and as widely as the person chose. Every front end saves through
//! here.

use std::path::Path;
use std::sync::Arc;

use super::Service;
use crate::analysis::secret::mask;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::offer::Offer;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::store::save;
use crate::store::save::Edit;
use crate::verdict::{Keep, Mode, Verdict};

/// The scopes that a save may get when the person names none, the first choice first.
const DEFAULT_SCOPES: [Keep; 3] = [Keep::Repo, Keep::Here, Keep::Anywhere];

/// The start of the reason of a grant that was learnt. The host's name follows.
pub const LEARNT_IN: &str = "learnt from your answer in ";

/// How a person has asked for an offer to be saved.
#[derive(Default)]
pub struct SaveRequest<'a> {
    /// `None` for the default scope.
    pub keep: Option<Keep>,
    /// Why the person saves it, in their own words.
    pub reason: Option<&'a str>,
    /// The host in whose prompt the person answered, if they saw no offer of callgate's. Such a
    /// save never holds anywhere: its last resort is the session.
    pub learnt_in: Option<&'a str>,
}

/// What a save has done.
pub struct Saved {
    pub keep: Keep,
    pub grants: Vec<Entry>,
    /// A few words on where they went, such as "saved to ~/.callgate/approvals.yaml:9".
    pub message: String,
}

impl Service {
    /// Saves one of the call's offers, and says where in a few words. A scope that would not cover
    /// the call is refused.
    pub fn save(&mut self, call: &Call, offer: &Offer, keep: Keep) -> Result<String> {
        let request = SaveRequest {
            keep: Some(keep),
            ..SaveRequest::default()
        };
        Ok(self.save_offer(call, offer, &request)?.message)
    }

    pub(crate) fn save_offer(
        &mut self,
        call: &Call,
        offer: &Offer,
        request: &SaveRequest<'_>,
    ) -> Result<Saved> {
        let gate = self.gate_at(&call.location)?;
        let keep = match (request.keep, default_scope(offer, &gate, call)) {
            (Some(keep), _) => keep,
            (None, Keep::Anywhere) if request.learnt_in.is_some() => Keep::Session,
            (None, keep) => keep,
        };
        let mut grants = grants(offer, keep, &gate, call)?;
        for grant in &mut grants {
            grant.reason = request
                .learnt_in
                .map(|host| format!("{LEARNT_IN}{host}"))
                .or(request.reason.map(|reason| mask(reason).into_owned()));
        }
        if keep == Keep::Session {
            self.grant_for_the_session(call, &grants)?;
            return Ok(Saved {
                keep,
                grants,
                message: "saved for this session".to_owned(),
            });
        }
        let edit = save::grant(&self.store.rules, &grants)?;
        Ok(Saved {
            keep,
            grants,
            message: where_saved(&edit),
        })
    }

    /// The call's offer that has these rules. It is also found once some grant has let the call
    /// pass.
    pub(crate) fn offer_with(&mut self, rules: &[String], call: &Call) -> Result<Offer> {
        let gate = self.gate_at(&call.location)?;
        let mut offers = gate.offers(call);
        offers.extend(gate.what_if().without_grants().offers(call));
        let has_the_rules = |offer: &Offer| {
            offer
                .rules
                .iter()
                .map(Rule::to_string)
                .eq(rules.iter().cloned())
        };
        offers
            .into_iter()
            .find(has_the_rules)
            .ok_or_else(|| Error::new("the call has no such offer"))
    }

    fn grant_for_the_session(&mut self, call: &Call, grants: &[Entry]) -> Result<()> {
        if self.settings.keeps_session_in_memory {
            for grant in grants {
                if !self
                    .in_memory
                    .iter()
                    .any(|known| known.says_the_same(grant))
                {
                    self.in_memory.push(Arc::new(grant.clone()));
                }
            }
            return Ok(());
        }
        match &call.location.session {
            Some(session) => self.store.grant_for_session(session, grants),
            None => Err(Error::new("this call belongs to no session").help("pick another scope")),
        }
    }
}

/// The repository if that lets the call pass, else its folder, else anywhere.
pub fn default_scope(offer: &Offer, gate: &Gate, call: &Call) -> Keep {
    let mut scopes = DEFAULT_SCOPES.into_iter();
    scopes
        .find(|keep| grants(offer, *keep, gate, call).is_ok())
        .unwrap_or(Keep::Anywhere)
}

/// Every scope with which the offer lets the call pass, the default first.
pub fn working_scopes(offer: &Offer, gate: &Gate, call: &Call) -> Vec<Keep> {
    let mut scopes = DEFAULT_SCOPES.to_vec();
    if call.location.session.is_some() {
        scopes.push(Keep::Session);
    }
    scopes.retain(|keep| grants(offer, *keep, gate, call).is_ok());
    scopes
}

/// The grants to save, checked to make the call pass.
pub fn grants(offer: &Offer, keep: Keep, gate: &Gate, call: &Call) -> Result<Vec<Entry>> {
    let scope = scope_for(offer, keep)?;
    let has_command = offer
        .rules
        .iter()
        .any(|rule| rule.pattern("command").is_some());
    let mut grants = offer.grants(gate.catalog());
    for grant in &mut grants {
        // Beside a command, a redirect's rule names its own folder, which may lie outside the
        // scope.
        if !has_command || grant.rule.pattern("path").is_none() {
            grant.scope = scope.clone();
        }
    }
    if gate
        .what_if()
        .mode(Mode::Normal)
        .grants(&grants)
        .decide(call)
        .verdict
        != Verdict::Allow
    {
        return Err(refusal(
            "with that scope, the grant would not allow this call",
        ));
    }
    Ok(grants)
}

fn scope_for(offer: &Offer, keep: Keep) -> Result<Scope> {
    match (keep, &offer.folder, &offer.repo) {
        (Keep::Session | Keep::Anywhere, ..) => Ok(offer.scope()),
        (Keep::Here, Some(folder), _) => Ok(offer.scope().in_folder(as_text(folder)?)),
        (Keep::Here, None, _) => Err(refusal("`here` would be / or a top-level folder")),
        (Keep::Repo, _, Some(repo)) => Ok(offer.scope().in_repo(as_text(repo)?)),
        (Keep::Repo, _, None) => Err(refusal("this call does not act inside one Git repository")),
    }
}

fn as_text(folder: &Path) -> Result<&str> {
    folder
        .to_str()
        .ok_or_else(|| refusal("the folder's name is not UTF-8, so the file cannot hold it"))
}

fn refusal(cause: &str) -> Error {
    Error::new(cause).help("pick another scope, such as anywhere")
}

fn where_saved(edit: &Edit<usize>) -> String {
    let grants = &edit.after.grants.entries;
    match grants.get(grants.len().saturating_sub(edit.outcome)) {
        Some(first_new) => format!("saved to {}", first_new.source()),
        None => format!("already in {}", edit.after.source.name),
    }
}
