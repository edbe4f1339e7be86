//! The one place where a verdict is made.

mod basis;
pub(crate) mod decision;
pub(crate) mod exact;
mod finding;
pub(crate) mod layers;
pub(crate) mod matching;
mod message;
pub(crate) mod offer;
pub(crate) mod ruling;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use decision::{Basis, Decision};
#[cfg(feature = "cli")]
pub(crate) use message::label;

use crate::analysis::catalog::table::HOST_FOLDER_VARIABLES;
use crate::analysis::split::Split;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::layers::{Layer, LayerKind, Layers};
use crate::gate::matching::Matcher;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::list::List;
use crate::policy::packaged::{
    GATES_FILES, GUARDED_TOOLS, HOSTS_FOLDERS, OwnFiles, Stops, {self},
};
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::verdict::{Audience, Mode, Reason, Verdict};
use crate::world::World;
use crate::world::view::CallView;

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
    /// The organisation's files.
    pub(crate) system: Arc<[Policy]>,
    pub(crate) own_files: OwnFiles,
    pub(crate) guards: Arc<[OnceLock<Stops>; GUARDED_TOOLS.len()]>,
}

/// A project's own rule file.
#[derive(Debug, Clone)]
pub(crate) struct Project {
    pub policy: Policy,
    pub is_trusted: bool,
}

impl Gate {
    /// A gate for this policy alone, in the mode that it sets. [`Gate::for_user`] also finds the project's file.
    #[expect(
        clippy::disallowed_methods,
        reason = "this is where a gate takes its world"
    )]
    pub fn new(policy: Policy) -> Self {
        let host_folders = HOST_FOLDER_VARIABLES
            .0
            .split(' ')
            .filter_map(std::env::var_os)
            .filter(|folder| !folder.is_empty());
        let host_folders = host_folders
            .filter_map(|folder| Some((HOSTS_FOLDERS, std::path::absolute(folder).ok()?)));
        Self {
            mode: policy.mode(),
            own_files: policy
                .files()
                .filter_map(|path| Some((GATES_FILES, std::path::absolute(path).ok()?)))
                .chain(host_folders)
                .collect(),
            system: Arc::default(),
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
        if let Some(file) = self.system.iter().find(|file| {
            file.modes
                .as_ref()
                .is_some_and(|modes| !modes.contains(&mode))
        }) {
            let modes: Vec<_> = file
                .modes
                .iter()
                .flatten()
                .map(|mode| mode.as_str())
                .collect();
            let error = Error::new(format!(
                "{mode} mode is not among the `modes` of {}",
                file.source.name()
            ));
            return Err(error.help(format!("use one of: {}", modes.join(", "))));
        }
        Ok(Self { mode, ..self })
    }

    /// Sets the audience. Of the gate's and a call's, the less trusted one counts.
    pub fn with_audience(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    /// When nobody is there to answer, every ask becomes a deny.
    pub fn with_unattended(self, is_unattended: bool) -> Self {
        Self {
            is_unattended,
            ..self
        }
    }

    /// Sets the folder that `~` stands for. The default is the user's home.
    pub fn with_home(self, home: impl Into<PathBuf>) -> Self {
        Self {
            world: Arc::new(World {
                home: Some(home.into()),
                ..World::clone(&self.world)
            }),
            ..self
        }
    }

    /// Adds a grant that lasts as long as this gate. Like every grant, it only allows what nothing else matches.
    pub fn grant(&mut self, rule: Rule, scope: Scope) {
        self.session.entries.push(Arc::new(Entry::new(
            Verdict::Allow,
            rule,
            scope,
            &self.policy.catalog,
        )));
    }

    /// Guards these files and folders as the gate's own.
    pub(crate) fn guarding(
        mut self,
        mark: &'static str,
        files: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        for file in files {
            self.own_files.push((mark, file));
            self.guards = Arc::default();
        }
        self
    }

    /// Judges a call. It never runs the call, prints nothing, writes nothing, and cannot fail: a fault is a deny.
    pub fn decide(&self, call: &Call) -> Decision {
        if self.mode == Mode::Yolo && self.system.is_empty() {
            return Decision::plain(Verdict::Allow, Reason::Yolo, "yolo mode allows everything");
        }
        let judge = || {
            self.matching(call, |matcher| {
                message::decision(matcher, &self.rule_on(matcher))
            })
        };
        let mut decision = catch_unwind(AssertUnwindSafe(judge))
            .unwrap_or_else(|_| Decision::failure("callgate failed while judging this call"));
        // Permissive mode would allow it even if no default did.
        if self.mode == Mode::Permissive {
            decision.basis = decision.basis.max(Basis::Packaged);
        }
        if self.is_unattended {
            decision.unattended()
        } else {
            decision
        }
    }

    /// Splits a call, and hands `work` the matcher for its parts.
    pub(crate) fn matching<T>(&self, call: &Call, work: impl FnOnce(&Matcher<'_>) -> T) -> T {
        let catalog = &self.policy.catalog;
        let split = Split::new(
            call,
            catalog,
            CallView::new(call, &self.world),
            self.audience.max(call.audience),
        );
        work(&Matcher::new(&split, catalog))
    }

    /// The lists, with the guards on the tools that are wanted. A hook builds only those that its call needs.
    pub(crate) fn layers(&self, is_wanted: impl Fn(&str) -> bool) -> Layers<'_> {
        let layer = |kind, list| Layer { kind, list };
        let system = self
            .system
            .iter()
            .map(|file| layer(LayerKind::System, &*file.rules));
        if self.mode == Mode::Yolo {
            return Layers {
                chain: Vec::new(),
                ceilings: system.collect(),
            };
        }
        let wanted = GUARDED_TOOLS
            .iter()
            .zip(self.guards.iter())
            .filter(|(tool, _)| is_wanted(tool));
        let stops = wanted.map(|(tool, stops)| {
            stops.get_or_init(|| {
                packaged::stops(tool, &self.policy.disabled_guards, &self.own_files)
            })
        });
        let trusted = self.project.iter().filter(|project| project.is_trusted);

        let mut chain = vec![
            layer(LayerKind::Rules, &*self.policy.rules),
            layer(LayerKind::Rules, &*self.policy.used_rules),
            layer(LayerKind::DefaultDenies, packaged::defaults(Verdict::Deny)),
            layer(LayerKind::Grants, &*self.policy.grants),
        ];
        chain.extend(trusted.map(|project| layer(LayerKind::Grants, &*project.policy.rules)));
        chain.push(layer(LayerKind::Grants, &self.session));
        chain.extend(
            stops
                .clone()
                .map(|stops| layer(LayerKind::Cautions, &stops.cautions)),
        );
        chain.push(layer(
            LayerKind::DefaultAllows,
            packaged::defaults(Verdict::Allow),
        ));

        let project = self
            .project
            .iter()
            .map(|project| layer(LayerKind::Project, &*project.policy.rules));
        let guards = stops.map(|stops| layer(LayerKind::Guards, &stops.guards));
        Layers {
            chain,
            ceilings: project.chain(guards).chain(system).collect(),
        }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.layers(|_| true).entries().into_iter()
    }
}

/// Whatever lets every call through must be switched on in the environment too.
#[expect(
    clippy::disallowed_methods,
    reason = "it sets a gate up, and judges nothing"
)]
pub(crate) fn require_autonomy(what: &str) -> Result<()> {
    if std::env::var("ALLOW_AUTONOMOUS").is_ok_and(|value| value == "true") {
        return Ok(());
    }
    Err(Error::new(format!(
        "{what} allows every call, so it needs ALLOW_AUTONOMOUS=true in the environment"
    )))
}
