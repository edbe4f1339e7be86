//! The one place where a verdict is made.

pub(crate) mod decision;
mod message;
pub(crate) mod ruling;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

#[cfg(feature = "cli")]
pub(crate) use message::label;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::list::List;
use crate::policy::matching::Matcher;
use crate::policy::packaged::{self, GUARDED_TOOLS};
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::split::Split;
use crate::verdict::{Audience, Mode, Reason, Verdict};
use crate::world::World;
use crate::world::site::Site;
use decision::Decision;

/// Judges calls against a policy, the packaged defaults and the guards.
#[derive(Debug, Clone)]
pub struct Gate {
    pub(crate) policy: Policy,
    pub(crate) project: Option<Project>,
    /// Grants that are kept in memory.
    pub(crate) session: List,
    pub(crate) mode: Mode,
    pub(crate) audience: Audience,
    pub(crate) is_unattended: bool,
    pub(crate) world: Arc<World>,
    pub(crate) own_files: Vec<PathBuf>,
    pub(crate) guards: Arc<[OnceLock<List>; GUARDED_TOOLS.len()]>,
}

/// A project's own rule file.
#[derive(Debug, Clone)]
pub(crate) struct Project {
    pub policy: Policy,
    pub is_trusted: bool,
}

impl Gate {
    /// A gate for this policy alone, in the mode that it sets. [`Gate::for_user`] also finds the project's file.
    pub fn new(policy: Policy) -> Self {
        Self {
            mode: policy.mode(),
            own_files: policy.source.path.iter().filter_map(|path| std::path::absolute(path).ok()).collect(),
            policy,
            project: None,
            session: List::default(),
            audience: Audience::Personal,
            is_unattended: false,
            world: Arc::new(World::current()),
            guards: Arc::default(),
        }
    }

    /// Sets the mode. Yolo is refused unless the environment has `ALLOW_AUTONOMOUS=true`.
    pub fn with_mode(self, mode: Mode) -> Result<Self> {
        if mode == Mode::Yolo {
            require_autonomy("yolo")?;
        }
        Ok(Self { mode, ..self })
    }

    /// Sets the audience. Of the gate's and a call's, the less trusted one counts.
    pub fn with_audience(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    /// When nobody is there to answer, every ask becomes a deny.
    pub fn with_unattended(self, is_unattended: bool) -> Self {
        Self { is_unattended, ..self }
    }

    /// Sets the folder that `~` stands for. The default is the user's home.
    pub fn with_home(self, home: impl Into<PathBuf>) -> Self {
        Self { world: Arc::new(World { home: Some(home.into()), ..World::clone(&self.world) }), ..self }
    }

    /// Adds a grant that lasts as long as this gate. Like every grant, it only allows what nothing else matches.
    pub fn grant(&mut self, rule: Rule, scope: Scope) {
        self.session.entries.push(Arc::new(Entry::new(Verdict::Allow, rule, scope, &self.policy.profiles)));
    }

    /// Guards these files and folders as the gate's own.
    pub(crate) fn guarding(mut self, files: impl IntoIterator<Item = PathBuf>) -> Self {
        self.own_files.extend(files);
        Self { guards: Arc::default(), ..self }
    }

    /// Judges a call. It never runs the call, prints nothing, writes nothing, and cannot fail: a fault is a deny.
    pub fn decide(&self, call: &Call) -> Decision {
        if self.mode == Mode::Yolo {
            return Decision::plain(Verdict::Allow, Reason::Yolo, "yolo mode allows everything");
        }
        let judge = || self.matching(call, |matcher| message::decision(matcher, &self.rule_on(matcher)));
        let decision = catch_unwind(AssertUnwindSafe(judge))
            .unwrap_or_else(|_| Decision::failure("callgate failed while judging this call"));
        if self.is_unattended { decision.unattended() } else { decision }
    }

    /// Splits a call, and hands `work` the matcher for its parts.
    pub(crate) fn matching<T>(&self, call: &Call, work: impl FnOnce(&Matcher<'_>) -> T) -> T {
        let profiles = &self.policy.profiles;
        let split = Split::new(call, profiles, Site::new(call, &self.world), self.audience.max(call.audience));
        work(&Matcher::new(&split, profiles))
    }

    pub(crate) fn guards(&self, tool: &str) -> Option<&List> {
        let (tool, list) = GUARDED_TOOLS.iter().zip(self.guards.iter()).find(|(guarded, _)| **guarded == tool)?;
        Some(list.get_or_init(|| packaged::guards(tool, &self.policy.disabled_guards, &self.own_files)))
    }

    /// Every entry: the main list in its order, then the project's, then the guards.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        let main = [&*self.policy.rules, packaged::defaults(), &self.policy.grants, &self.session];
        let project = self.project.iter().map(|project| &*project.policy.rules);
        main.into_iter()
            .chain(project)
            .chain(GUARDED_TOOLS.iter().filter_map(|tool| self.guards(tool)))
            .flat_map(|list| &list.entries)
    }
}

/// Whatever lets every call through must be switched on in the environment too.
pub(crate) fn require_autonomy(what: &str) -> Result<()> {
    if std::env::var("ALLOW_AUTONOMOUS").is_ok_and(|value| value == "true") {
        return Ok(());
    }
    Err(Error::new(format!("{what} allows every call, so it needs ALLOW_AUTONOMOUS=true in the environment")))
}
