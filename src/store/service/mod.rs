//! The one door for front ends: load the policy for a call, decide, record and save.

mod loading;
pub(crate) mod revoking;
pub(crate) mod saving;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ledger::RecordedCall;
use super::sessions::SetBy;
use super::watched::Watched;
use super::{Store, ledger, save};
use crate::analysis::catalog::Catalog;
use crate::call::{Call, Location};
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::gate::matching::anchors::Anchors;
use crate::gate::offer::Offer;
use crate::gate::{Gate, check_mode};
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::store::ledger::Record;
use crate::verdict::{Audience, Mode};

/// What the command line may set.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    /// Overrides the file's mode.
    pub mode: Option<Mode>,
    pub audience: Audience,
    pub is_unattended: bool,
    /// True inside a run that has checked ALLOW_AUTONOMOUS, which an installed hook does not see.
    pub is_autonomous: bool,
    /// True when shell commands are stated to run inside a sandbox that follows the policy.
    pub is_confined: bool,
    /// True when a missing rule file is an error.
    pub needs_file: bool,
    /// True in a hook, which has no time to compile regexes that its call does not need.
    pub is_lazy: bool,
    /// True in the REPL, whose session is the process itself.
    pub keeps_session_in_memory: bool,
}

/// The gate as the `callgate` command runs it: the user's policy, each call's project file and its
/// session's grants, as they are on disk when the call is judged.
#[derive(Debug, Clone)]
pub struct Service {
    store: Store,
    settings: Settings,
    /// Used in place of the user's file.
    fixed: Option<Gate>,
    user: Watched<Gate>,
    /// The system's, the projects' and the sessions' files.
    others: HashMap<PathBuf, Watched<Policy>>,
    /// The session's grants, where those are kept in memory.
    in_memory: Vec<Arc<Entry>>,
    /// See `begin_a_pass`.
    anchors: Option<Arc<Anchors>>,
    /// `Some` during a pass that saves nothing.
    gates: Option<HashMap<Location, Gate>>,
}

impl Gate {
    /// The gate that the `callgate` command uses for calls made in `folder`: the user's
    /// `approvals.yaml`, and the rule file of the project there. The files are read now; call it
    /// again to see later edits.
    pub fn for_user(folder: impl AsRef<Path>) -> Result<Self> {
        Service::for_user()?.gate_at(&Location::in_folder(Some(folder.as_ref())))
    }
}

impl Service {
    /// Uses the user's files, where `CALLGATE_HOME` and the other variables put them.
    pub fn for_user() -> Result<Self> {
        Ok(Self::new(Store::locate(None)?, Settings::default()))
    }

    pub(crate) fn new(store: Store, settings: Settings) -> Self {
        Self {
            store,
            settings,
            fixed: None,
            user: Watched::default(),
            others: HashMap::new(),
            in_memory: Vec::new(),
            anchors: None,
            gates: None,
        }
    }

    /// The same service, with `policy` in place of the user's file.
    pub(crate) fn with_policy(&self, policy: Policy) -> Self {
        Self {
            fixed: Some(loading::guarding_the_store(policy, &self.store)),
            in_memory: self.in_memory.clone(),
            ..Self::new(self.store.clone(), self.settings.clone())
        }
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// `None` is the file's mode.
    pub(crate) fn set_mode(&mut self, mode: Option<Mode>) {
        self.settings.mode = mode;
    }

    pub(crate) fn set_audience(&mut self, audience: Audience) {
        self.settings.audience = audience;
    }

    pub(crate) fn set_unattended(&mut self, is_unattended: bool) {
        self.settings.is_unattended = is_unattended;
    }

    pub(crate) fn set_confined(&mut self, is_confined: bool) {
        self.settings.is_confined = is_confined;
    }

    /// Fails if a system file rules the mode out.
    pub(crate) fn check_mode(&mut self, mode: Mode) -> Result<()> {
        check_mode(mode, &self.system_files()?)
    }

    pub(crate) fn grants_in_memory(&self) -> &[Arc<Entry>] {
        &self.in_memory
    }

    pub(crate) fn set_grants_in_memory(&mut self, grants: Vec<Arc<Entry>>) {
        self.in_memory = grants;
    }

    /// The catalog of the policy that was last loaded, or the packaged one.
    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        match self.user.last() {
            Some(gate) => gate.policy().catalog.clone(),
            None => Arc::default(),
        }
    }

    /// Judges a call, and writes nothing. A policy that cannot be loaded denies.
    pub fn decide(&mut self, call: &Call) -> Decision {
        match self.gate_at(&call.location) {
            Ok(gate) => gate.decide(call),
            Err(error) => Decision::without_a_policy(&error),
        }
    }

    /// What may be saved so that the call passes, broadest first.
    pub fn offers(&mut self, call: &Call) -> Vec<Offer> {
        match self.gate_at(&call.location) {
            Ok(gate) => gate.offers(call),
            Err(_) => Vec::new(),
        }
    }

    /// Appends a decision to the ledger, with its secrets masked, and returns the id that `callgate
    /// review` takes.
    pub fn record(&self, host: &str, call: &Call, decision: &Decision) -> Result<String> {
        let record = self.draft(ledger::new_id(), host, call, decision);
        self.append(&record)?;
        Ok(record.id)
    }

    /// The line that the ledger would get.
    pub(crate) fn draft(&self, id: String, host: &str, call: &Call, decision: &Decision) -> Record {
        let mut record = Record::new(id, host, call, decision, &self.catalog());
        record.audience = call.audience.max(self.settings.audience);
        record
    }

    /// The call as the ledger would keep it, by which it can be known again.
    pub(crate) fn as_recorded(&self, call: &Call) -> RecordedCall {
        let (recorded, _) = RecordedCall::of(call, &self.catalog());
        recorded
    }

    pub(crate) fn append(&self, record: &Record) -> Result<()> {
        let ledger = &self.store.ledger;
        record
            .append_to(ledger)
            .map_err(|cause| Error::io("write", ledger, cause))
    }

    /// Fails if the system file rules the mode out.
    pub(crate) fn save_mode(&mut self, mode: Mode) -> Result<()> {
        self.check_that_it_can_be_saved(mode)?;
        save::edit(&self.store.rules, |_, document| document.set_mode(mode))?;
        Ok(())
    }

    pub(crate) fn save_session_mode(&mut self, session: &str, mode: Mode, by: SetBy) -> Result<()> {
        self.check_that_it_can_be_saved(mode)?;
        self.store.set_session_mode(session, mode, by)
    }

    fn check_that_it_can_be_saved(&mut self, mode: Mode) -> Result<()> {
        if mode == Mode::Yolo {
            let error = Error::new("yolo cannot be saved");
            return Err(error.help("pass --yolo for one run, with ALLOW_AUTONOMOUS=true"));
        }
        self.check_mode(mode)
    }
}
