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
use crate::policy::layers::{Kind, Layer, Layers};
use crate::policy::list::List;
use crate::policy::matching::Matcher;
use crate::policy::packaged::{self, GUARDED_TOOLS};
use crate::policy::scope::Scope;
use crate::rule::{Rule, ToolName};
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
    #[expect(clippy::disallowed_methods, reason = "this is where a gate takes its world")]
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

    /// The lists, with the guards on the tools that are wanted. A hook builds only those that its call needs.
    pub(crate) fn layers(&self, is_wanted: impl Fn(&ToolName) -> bool) -> Layers<'_> {
        let project = self.project.as_ref().map(|project| (&*project.policy.rules, project.is_trusted));
        let chain = [
            (Kind::Rules, Some(&*self.policy.rules)),
            (Kind::Defaults, Some(packaged::defaults())),
            (Kind::Grants, Some(&*self.policy.grants)),
            (Kind::Grants, project.filter(|(_, is_trusted)| *is_trusted).map(|(list, _)| list)),
            (Kind::Grants, Some(&self.session)),
        ];
        let guards =
            GUARDED_TOOLS.iter().zip(self.guards.iter()).filter(|(tool, _)| is_wanted(tool)).map(|(tool, list)| {
                (
                    Kind::Guards,
                    Some(list.get_or_init(|| packaged::guards(tool, &self.policy.disabled_guards, &self.own_files))),
                )
            });
        let ceilings = [(Kind::Project, project.map(|(list, _)| list))].into_iter().chain(guards);
        let layer = |(kind, list): (Kind, Option<_>)| Some(Layer { kind, list: list? });
        Layers { chain: chain.into_iter().filter_map(layer).collect(), ceilings: ceilings.filter_map(layer).collect() }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.layers(|_| true).entries().into_iter()
    }
}

/// Whatever lets every call through must be switched on in the environment too.
#[expect(clippy::disallowed_methods, reason = "it sets a gate up, and judges nothing")]
pub(crate) fn require_autonomy(what: &str) -> Result<()> {
    if std::env::var("ALLOW_AUTONOMOUS").is_ok_and(|value| value == "true") {
        return Ok(());
    }
    Err(Error::new(format!("{what} allows every call, so it needs ALLOW_AUTONOMOUS=true in the environment")))
}
