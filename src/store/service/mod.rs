//! The one door for front ends: load the policy for a call, decide, record and save.

pub(crate) mod saving;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::gate::{Gate, Project};
use crate::policy::Policy;
use crate::policy::packaged::{GATES_FILES, PROJECTS_FILES};
use crate::store::ledger::{
    Record, {self},
};
use crate::store::watched::Watched;
use crate::store::{Store, may_exist};
use crate::verdict::{Audience, Mode};
use crate::world::view::CallView;

/// Project and session files that are kept parsed.
const MOST_CACHED: usize = 256;

#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    /// Overrides the file's mode.
    pub mode: Option<Mode>,
    pub audience: Audience,
    pub is_unattended: bool,
    /// True when a missing rule file is an error.
    pub needs_file: bool,
    /// True in a hook, which has no time to compile regexes that its call does not need.
    pub is_lazy: bool,
}

/// The gate as the `callgate` command runs it: the user's policy, each call's project file and its session's grants,
/// as they are on disk when the call is judged.
#[derive(Debug, Clone)]
pub struct Service {
    pub(crate) store: Store,
    pub(crate) settings: Settings,
    /// Used in place of the user's file.
    fixed: Option<Gate>,
    user: Watched<Gate>,
    others: HashMap<PathBuf, Watched<Policy>>,
}

impl Gate {
    /// The gate that the `callgate` command uses for calls made in `folder`: the user's `approvals.yaml`, and the
    /// rule file of the project there. The files are read now; call it again to see later edits.
    pub fn for_user(folder: impl AsRef<Path>) -> Result<Self> {
        Service::for_user()?.for_call(&Call::shell("").with_cwd(folder.as_ref()))
    }
}

impl Store {
    fn gate(&self, policy: Policy) -> Gate {
        let outside = [&self.rules, &self.ledger]
            .into_iter()
            .filter(|file| !file.starts_with(&self.folder));
        Gate::new(policy).guarding(
            GATES_FILES,
            outside.chain([&self.folder]).chain(&self.system).cloned(),
        )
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
        }
    }

    /// The same service, with `policy` in place of the user's file.
    pub(crate) fn with_policy(&self, policy: Policy) -> Self {
        Self {
            fixed: Some(self.store.gate(policy)),
            ..Self::new(self.store.clone(), self.settings.clone())
        }
    }

    /// The gate without any project or session.
    pub(crate) fn base(&mut self) -> Result<Gate> {
        let Self {
            store, settings, ..
        } = self;
        let load = |text: Option<&str>| {
            if text.is_none() && settings.needs_file {
                return Err(Error::io("read", &store.rules, "there is no such file")
                    .help("check the path, or create it with `callgate init`"));
            }
            let policy = Policy::read(text.unwrap_or_default(), Some(&store.rules))?;
            Ok(store.gate(if settings.is_lazy {
                policy
            } else {
                policy.compiled()?
            }))
        };
        self.user
            .refresh(&store.rules, |gate| gate.policy.is_stale());
        let gate = self
            .fixed
            .clone()
            .map_or_else(|| self.user.get(&store.rules, load), Ok)?;
        let gate = gate
            .with_audience(settings.audience)
            .with_unattended(settings.is_unattended);
        let mode = settings.mode.or(gate.policy.mode);
        let gate = Gate {
            system: self.system()?.into(),
            ..gate
        };
        // Whoever has chosen no mode gets normal or, where that is ruled out, strict.
        mode.map_or_else(
            || {
                gate.clone()
                    .with_mode(Mode::Normal)
                    .or_else(|_| gate.clone().with_mode(Mode::Strict))
            },
            |mode| gate.clone().with_mode(mode),
        )
    }

    /// Fails if the system file rules `mode` out.
    pub(crate) fn permit(&mut self, mode: Mode) -> Result<()> {
        Gate {
            system: self.system()?.into(),
            ..Gate::new(Policy::default())
        }
        .with_mode(mode)
        .map(drop)
    }

    fn system(&mut self) -> Result<Vec<Policy>> {
        let mut files = Vec::new();
        for file in self
            .store
            .system
            .clone()
            .iter()
            .filter(|file| may_exist(file))
        {
            let read = |text: Option<&str>| {
                Policy::read_system(
                    text.ok_or_else(|| {
                        Error::io("read", file, "its folder is a link that leads nowhere")
                    })?,
                    file,
                )?
                .compiled()
            };
            files.push(self.cached(file).get(file, read)?);
        }
        Ok(files)
    }

    pub(crate) fn for_call(&mut self, call: &Call) -> Result<Gate> {
        let mut gate = self.base()?;
        let session = call
            .session
            .as_ref()
            .filter(|_| self.store.folder.join("sessions").exists());
        if let Some(mode) = session
            .map(|session| self.store.session_mode(session, gate.mode))
            .transpose()?
            .flatten()
        {
            // A mode that this process may not use leaves it with the one that it has.
            gate = gate.clone().with_mode(mode).unwrap_or(gate);
        }
        if gate.mode == Mode::Yolo {
            return Ok(gate);
        }
        if let Some(file) = CallView::new(call, &gate.world)
            .root()
            .and_then(|root| self.store.project_file(root))
        {
            // An error quotes the file, so a cloned link to some secret must not be followed.
            let root = file.ancestors().nth(2).unwrap_or(&file);
            if !file
                .canonicalize()
                .is_ok_and(|real| real.starts_with(root) && real.is_file())
            {
                return Err(Error::io(
                    "read",
                    &file,
                    file.canonicalize().map_or_else(
                        |cause| cause.to_string(),
                        |_| "it is not a plain file inside the project".to_owned(),
                    ),
                ));
            }
            let policy = self.other(&file, &gate.policy)?;
            let has_allows = policy
                .rules
                .entries
                .iter()
                .any(|entry| entry.verdict == crate::verdict::Verdict::Allow);
            gate = gate.guarding(PROJECTS_FILES, policy.files().skip(1).map(Path::to_owned));
            gate.project = Some(Project {
                is_trusted: has_allows && self.store.is_trusted(&file, &policy.content()),
                policy,
            });
        }

        if let Some(file) = session.map(|session| self.store.session_file(session)) {
            let policy = self.cached(&file).get(&file, |text| {
                Policy::read(text.unwrap_or_default(), Some(&file))
            })?;
            policy
                .grants
                .entries
                .iter()
                .for_each(|grant| gate.grant(grant.rule.clone(), grant.scope.clone()));
        }
        Ok(gate)
    }

    /// A project's file is read with the user's profiles, so it is read again when those change.
    fn other(&mut self, file: &Path, user: &Policy) -> Result<Policy> {
        let is_lazy = self.settings.is_lazy;
        let read = |text: Option<&str>| {
            let policy = Policy::read_project(text.unwrap_or_default(), file, user)?;
            if is_lazy {
                Ok(policy)
            } else {
                policy.compiled()
            }
        };
        let watched = self.cached(file);
        watched.refresh(file, |policy| {
            policy.is_stale() || !std::sync::Arc::ptr_eq(&policy.catalog, &user.catalog)
        });
        watched.get(file, read)
    }

    fn cached(&mut self, file: &Path) -> &mut Watched<Policy> {
        if self.others.len() > MOST_CACHED {
            self.others.clear();
        }
        self.others.entry(file.to_owned()).or_default()
    }

    /// The profiles of the policy that was last loaded, or the packaged ones.
    pub(crate) fn catalog(&self) -> std::sync::Arc<crate::analysis::catalog::Catalog> {
        self.user
            .last()
            .map(|gate| gate.policy.catalog.clone())
            .unwrap_or_default()
    }

    /// What may be saved so that the call passes, broadest first.
    pub fn offers(&mut self, call: &Call) -> Vec<Offer> {
        self.for_call(call)
            .map(|gate| gate.offers(call))
            .unwrap_or_default()
    }

    /// Appends a decision to the ledger, with its secrets masked, and returns the id that `callgate review` takes.
    pub fn record(&self, host: &str, call: &Call, decision: &Decision) -> Result<String> {
        let record = self.draft(ledger::new_id(), host, call, decision);
        self.append(&record).map(|()| record.id)
    }

    pub(crate) fn draft(&self, id: String, host: &str, call: &Call, decision: &Decision) -> Record {
        let audience = call.audience.max(self.settings.audience);
        Record {
            audience,
            ..Record::new(id, host, call, decision, &self.catalog())
        }
    }

    pub(crate) fn append(&self, record: &Record) -> Result<()> {
        record
            .append_to(&self.store.ledger)
            .map_err(|cause| Error::io("write", &self.store.ledger, cause))
    }

    /// Judges a call, and writes nothing. A policy that cannot be loaded denies.
    pub fn decide(&mut self, call: &Call) -> Decision {
        self.decide_by(call, |gate| gate.decide(call))
    }

    pub(crate) fn decide_by(
        &mut self,
        call: &Call,
        decide: impl FnOnce(&Gate) -> Decision,
    ) -> Decision {
        self.for_call(call).map_or_else(
            |error| Decision::failure(format!("the policy cannot be loaded: {error}")),
            |gate| decide(&gate),
        )
    }
}
