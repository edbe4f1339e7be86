//! What the REPL does and remembers. It returns data, and prints nothing.

mod adding;
pub mod arguments;
pub mod changes;
pub mod past;
pub mod proposals;
pub mod report;
mod steps;

use std::sync::Arc;

use past::Past;
use proposals::Choice;
use steps::Step;

use super::impact::Impact;
use crate::call::{Call, Location};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::store::service::Service;
use crate::verdict::Mode;

/// One sitting at the REPL.
pub struct Bench {
    pub service: Service,
    pub location: Location,
    pub past: Past,
    /// What the last edit has done to past calls.
    pub impact: Option<Impact>,
    /// The numbered list that was shown last for the last call.
    pub choices: Vec<Choice>,
    last: Option<Tried>,
    done: Vec<Step>,
    undone: Vec<Step>,
}

/// A call that was judged, and the line that it was typed as.
#[derive(Clone)]
pub struct Tried {
    pub line: String,
    pub call: Call,
}

impl Bench {
    pub fn new(service: Service, location: Location) -> Self {
        Self {
            service,
            location,
            past: Past::default(),
            impact: None,
            choices: Vec::new(),
            last: None,
            done: Vec::new(),
            undone: Vec::new(),
        }
    }

    pub fn judge(&mut self, line: &str) -> Result<(Decision, Vec<Offer>)> {
        self.last = None;
        self.choices.clear();
        let call = line.parse::<Call>()?.standing_in(&self.location);
        let gate = self.service.gate_at(&call.location)?;
        let offers = gate.offers(&call);
        let decision = gate.decide(&call);
        self.choices = offers.iter().cloned().map(Choice::Offer).collect();
        self.last = Some(Tried {
            line: line.trim().to_owned(),
            call,
        });
        Ok((decision, offers))
    }

    pub fn last(&self) -> Result<Tried> {
        self.last.clone().ok_or_else(|| {
            Error::new("there is no call yet").help("type one first, such as: git push origin main")
        })
    }

    pub fn mode(&mut self) -> Mode {
        match self.service.settings().mode {
            Some(mode) => mode,
            None => self
                .service
                .base()
                .map(|gate| gate.mode())
                .unwrap_or_default(),
        }
    }

    pub fn gate(&mut self) -> Result<Gate> {
        self.service.gate_at(&self.location)
    }

    pub fn policy(&mut self) -> Result<Policy> {
        Ok(self.service.base()?.policy().clone())
    }

    /// The service as `doctor` has it: in the file's mode, and without what holds only until the
    /// REPL ends.
    pub fn as_saved(&self) -> Service {
        let mut service = self.service.clone();
        service.set_grants_in_memory(Vec::new());
        service.set_mode(None);
        service.set_audience(Default::default());
        service.set_confined(false);
        service
    }

    pub fn rule_numbered(&mut self, number: &str) -> Result<Arc<Entry>> {
        const HELP: &str =
            "/rules shows the numbers. To override a packaged rule, write one of your own";
        let own = numbered(&self.gate()?);
        let entry = number
            .parse::<usize>()
            .ok()
            .and_then(|number| own.get(number.checked_sub(1)?));
        entry
            .cloned()
            .ok_or_else(|| Error::new(format!("there is no rule `{number}`")).help(HELP))
    }
}

/// The entries that a person can change, in the order of their numbers.
pub fn numbered(gate: &Gate) -> Vec<Arc<Entry>> {
    let mut entries: Vec<_> = gate
        .policy()
        .entries()
        .chain(gate.session_grants())
        .cloned()
        .collect();
    if let Some(project) = gate.project() {
        entries.extend(
            project
                .policy
                .entries()
                .filter(|entry| entry.is_from(&project.policy.source))
                .cloned(),
        );
    }
    // A pasted rule that became two entries has one number.
    entries.dedup_by(|later, earlier| {
        later.is_half_of_a_pasted_rule()
            && later.slot() == earlier.slot()
            && later.source() == earlier.source()
    });
    entries
}
