//! What people have answered to past calls, and the rules that would let a refused one through.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::json;

use crate::call::Call;
use crate::error::Result;
use crate::gate::offer::Offer;
use crate::policy::list::List;
use crate::store::digest;
use crate::store::ledger::Answer;
use crate::store::service::Service;
use crate::verdict::{Mode, Verdict};

/// The last answer to each call. Calls that differ only in what decides nothing count as one.
#[derive(Default)]
pub struct Answers {
    refused: HashMap<String, Call>,
    yeses: HashMap<String, usize>,
}

fn key(call: &Call, service: &Service) -> String {
    let folder = call.location.cwd.as_ref().map(|cwd| cwd.to_string_lossy());
    digest(&json!([folder, service.as_recorded(call)]).to_string())
}

impl Answers {
    pub fn add(&mut self, call: Call, answer: Answer, service: &Service) {
        let key = key(&call, service);
        if answer == Answer::No {
            self.refused.insert(key, call);
        } else {
            self.refused.remove(&key);
            *self.yeses.entry(key).or_default() += 1;
        }
    }

    /// The yeses to this call that have not been counted yet. `None` if it was refused.
    pub(super) fn take_yeses(&mut self, call: &Call, service: &Service) -> Option<usize> {
        if self.refused.is_empty() && self.yeses.is_empty() {
            return Some(0);
        }
        let key = key(call, service);
        if self.refused.contains_key(&key) {
            return None;
        }
        Some(self.yeses.remove(&key).unwrap_or(0))
    }

    pub fn refusals(&self) -> usize {
        self.refused.len()
    }

    /// Bars rules until the rest, all granted at once and anywhere, let no refused call through.
    pub(super) fn barred_rules(
        &self,
        offers: &[&Offer],
        service: &mut Service,
    ) -> Result<HashSet<String>> {
        let mut barred = HashSet::new();
        if self.refused.is_empty() {
            return Ok(barred);
        }
        let catalog = service.base()?.policy().catalog.clone();
        let mut left: Vec<_> = offers
            .iter()
            .flat_map(|offer| offer.grants(&catalog))
            .map(Arc::new)
            .collect();
        loop {
            let grants = Arc::new(List::new(left.clone(), &catalog));
            for call in self.refused.values() {
                barred.extend(rules_that_allow(call, &grants, service));
            }
            left.retain(|grant| !barred.contains(&grant.rule.to_string()));
            if left.len() == grants.entries.len() {
                return Ok(barred);
            }
        }
    }
}

fn rules_that_allow(call: &Call, grants: &Arc<List>, service: &mut Service) -> Vec<String> {
    let Ok(gate) = service.gate_at(&call.location) else {
        return Vec::new();
    };
    let decision = gate
        .what_if()
        .mode(Mode::Normal)
        .many_grants(grants.clone())
        .decide(call);
    if decision.verdict != Verdict::Allow {
        return Vec::new();
    }
    let entries = decision.parts.iter().filter_map(|part| part.entry.as_ref());
    entries.map(|entry| entry.rule.to_string()).collect()
}
