//! The calls to which a person's last answer was no, and the rules that would let one through.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::agents::history::History;
use crate::call::Call;
use crate::cli::Shared;
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::policy::entry::Entry;
use crate::policy::list::List;
use crate::store::ledger::Answer;
use crate::store::service::Service;
use crate::verdict::{Mode, Verdict};

#[derive(Default)]
pub struct Answers {
    refused: HashMap<String, Call>,
    yeses: HashMap<String, usize>,
    barred: HashSet<String>,
}

/// The same for two calls that differ only in what decides nothing.
fn key(call: &Call, service: &Service) -> String {
    let record = service.draft(String::new(), "", call, &Decision::failure(""));
    crate::store::digest(&format!("{:?} {:?}", record.cwd, record.call))
}

impl Answers {
    pub fn read(history: &History, shared: &Shared, service: &Service) -> Result<Self> {
        let mut answers = Self::default();
        history.each_with_answers(|call, answer, _| {
            let Some(answer) = answer else { return };
            let call = call.standing_in(shared.cwd.as_deref());
            let key = key(&call, service);
            if answer == Answer::No {
                answers.refused.insert(key, call);
            } else {
                answers.refused.remove(&key);
                *answers.yeses.entry(key).or_default() += 1;
            }
        })?;
        Ok(answers)
    }

    /// The yeses to this call that have not been counted yet. `None` if it was refused.
    pub fn take_yeses(&mut self, call: &Call, service: &Service) -> Option<usize> {
        if self.refused.is_empty() && self.yeses.is_empty() {
            return Some(0);
        }
        let key = key(call, service);
        (!self.refused.contains_key(&key)).then(|| self.yeses.remove(&key).unwrap_or(0))
    }

    pub fn refusals(&self) -> usize {
        self.refused.len()
    }

    /// Bars rules until the rest, all granted at once and anywhere, let no refused call through.
    pub fn bar<'o>(
        &mut self,
        offers: impl Iterator<Item = &'o Offer>,
        service: &mut Service,
    ) -> Result<()> {
        let catalog = service.base()?.policy.catalog;
        let rules = offers
            .filter(|_| !self.refused.is_empty())
            .flat_map(|offer| offer.rules.iter().map(|rule| (rule.clone(), offer.scope())));
        let mut left: Vec<_> = rules
            .map(|(rule, scope)| Arc::new(Entry::new(Verdict::Allow, rule, scope, &catalog)))
            .collect();
        loop {
            let (list, before) = (List::new(left.clone(), &catalog), left.len());
            for call in self.refused.values() {
                let Ok(gate) = service.for_call(call) else {
                    continue;
                };
                let decision = Gate {
                    session: list.clone(),
                    mode: Mode::Normal,
                    ..gate
                }
                .decide(call);
                let used = decision
                    .parts
                    .iter()
                    .filter_map(|part| part.entry.as_ref())
                    .filter(|_| decision.verdict == Verdict::Allow);
                self.barred.extend(used.map(|entry| entry.rule.to_string()));
            }
            left.retain(|entry| !self.barred.contains(&entry.rule.to_string()));
            if left.len() == before {
                return Ok(());
            }
        }
    }

    pub fn may_propose(&self, offer: &Offer) -> bool {
        offer
            .rules
            .iter()
            .all(|rule| !self.barred.contains(&rule.to_string()))
    }
}
