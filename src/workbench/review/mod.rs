//! Grouping the past calls that ask, by the offer that would let them pass.

pub mod answers;

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use answers::Answers;
use indexmap::IndexMap;

use crate::analysis::catalog::{Catalog, is_dialog};
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::gate::describe;
use crate::gate::offer::Offer;
use crate::policy::entry::Entry;
use crate::policy::list::List;
use crate::rule::Rule;
use crate::store::ledger::Record;
use crate::store::service::{Service, saving};
use crate::verdict::{Audience, Reason, Verdict};

/// Past this many groups, the rarest are dropped, so that memory stays bounded.
const MOST_GROUPS: usize = 8_000;
const EXAMPLES: usize = 3;

/// The calls that one offer would allow, in one repository or folder.
pub struct Group {
    /// The first of them, to which `offers` belong.
    pub call: Call,
    pub offers: Vec<Offer>,
    pub count: usize,
    /// How often a person has approved one of them.
    pub yeses: usize,
    pub examples: Vec<String>,
}

/// What the calls of a group share.
#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    rules: Vec<String>,
    place: Option<PathBuf>,
    audience: Audience,
}

/// A pass over past calls.
pub struct Review {
    groups: IndexMap<GroupKey, Group>,
    answers: Answers,
    /// The calls that would ask today.
    pub prompts: usize,
    /// How many of those no grant could answer, by what makes them ask.
    without_an_offer: IndexMap<String, usize>,
}

impl Group {
    pub fn of_one(call: Call, offers: Vec<Offer>) -> Self {
        Self {
            examples: vec![describe::in_short(&call)],
            call,
            offers,
            count: 1,
            yeses: 0,
        }
    }

    /// Its broadest offer, with the default scope.
    pub fn proposal(&self, service: &mut Service) -> Result<Vec<Entry>> {
        let Some(offer) = self.offers.first() else {
            return Ok(Vec::new());
        };
        let gate = service.gate_at(&self.call.location)?;
        let keep = saving::default_scope(offer, &gate, &self.call);
        Ok(saving::grants(offer, keep, &gate, &self.call).unwrap_or_default())
    }

    fn count_in(&mut self, call: &Call) {
        self.count += 1;
        let shown = describe::in_short(call);
        if self.examples.len() < EXAMPLES && !self.examples.contains(&shown) {
            self.examples.push(shown);
        }
    }
}

impl Review {
    pub fn new(answers: Answers) -> Self {
        Self {
            groups: IndexMap::new(),
            answers,
            prompts: 0,
            without_an_offer: IndexMap::new(),
        }
    }

    pub fn add(&mut self, call: &Call, service: &mut Service) {
        let Ok(gate) = service.gate_at(&call.location) else {
            return;
        };
        let decision = gate.decide(call);
        if decision.verdict == Verdict::Ask {
            self.prompts += 1;
        }
        let offers = if decision.reason.yields_to_a_grant() && !is_dialog(call) {
            gate.offers(call)
        } else {
            Vec::new()
        };
        let Some(first) = offers.first() else {
            if decision.verdict == Verdict::Ask {
                *self
                    .without_an_offer
                    .entry(why_it_asks(call, &decision))
                    .or_default() += 1;
            }
            return;
        };
        let Some(yeses) = self.answers.take_yeses(call, service) else {
            return;
        };
        let key = GroupKey {
            rules: first.rules.iter().map(Rule::to_string).collect(),
            place: first.repo.clone().or(first.folder.clone()),
            audience: first.audience,
        };
        let group = self.groups.entry(key).or_insert_with(|| Group {
            call: without_contents(call, gate.catalog()),
            offers,
            count: 0,
            yeses: 0,
            examples: Vec::new(),
        });
        group.count_in(call);
        group.yeses += yeses;
        if self.groups.len() > MOST_GROUPS {
            self.rank();
            self.groups.truncate(MOST_GROUPS / 2);
        }
    }

    /// What makes calls ask that no grant could answer, the most frequent first.
    pub fn other_causes(&self) -> Vec<(String, usize)> {
        let mut causes = Vec::from_iter(self.without_an_offer.clone());
        causes.sort_by_key(|(_, times)| Reverse(*times));
        causes
    }

    /// The groups, the most approved first, without any offer that would let a refused call
    /// through.
    pub fn finish(mut self, service: &mut Service) -> Result<Vec<Group>> {
        let offers: Vec<_> = self
            .groups
            .values()
            .flat_map(|group| &group.offers)
            .collect();
        let barred = self.answers.barred_rules(&offers, service)?;
        for group in self.groups.values_mut() {
            group.offers.retain(|offer| {
                offer
                    .rules
                    .iter()
                    .all(|rule| !barred.contains(&rule.to_string()))
            });
        }
        self.groups.retain(|_, group| !group.offers.is_empty());
        self.rank();
        Ok(self.groups.into_values().collect())
    }

    fn rank(&mut self) {
        self.groups
            .sort_by_cached_key(|_, group| Reverse((group.yeses, group.count)));
    }
}

/// A file's content decides nothing, and may be large.
fn without_contents(call: &Call, catalog: &Catalog) -> Call {
    let tool = catalog.tool_or_default(&call.tool);
    let mut call = call.clone();
    call.input.retain(|name, value| {
        !tool.is_volatile(name) || value.as_str().is_none_or(|text| text.len() <= 256)
    });
    call
}

/// The service as it would be if the user's file had these grants too.
pub fn with_grants(service: &mut Service, grants: Vec<Entry>) -> Result<Service> {
    let mut policy = service.base()?.policy().clone();
    let mut all = policy.grants.entries.clone();
    all.extend(grants.into_iter().map(Arc::new));
    policy.grants = Arc::new(List::new(all, &policy.catalog));
    Ok(service.with_policy(policy))
}

/// Keeps, of the ledger's records in their order, the one that `review ID` or `review --last`
/// means.
pub fn pick_record(found: &mut Option<Record>, record: Record, id: Option<&str>) {
    let is_wanted = match id {
        Some(id) => record.id == id,
        None => record.has_asked(),
    };
    if is_wanted {
        *found = Some(record);
    } else if record.reason == Reason::Refused {
        // `--last` passes over a call that has been refused since.
        found.take_if(|last| last.id == record.id);
    }
}

fn why_it_asks(call: &Call, decision: &Decision) -> String {
    match (&decision.entry, decision.reason) {
        _ if is_dialog(call) => "only a person can answer the tool".to_owned(),
        (_, Reason::Strict) => "strict mode asks".to_owned(),
        (Some(entry), _) if !entry.allows() => entry.cited(),
        (_, Reason::Doubt) => "callgate cannot tell what the call does".to_owned(),
        _ => "no rule that is safe to save would allow the call".to_owned(),
    }
}
