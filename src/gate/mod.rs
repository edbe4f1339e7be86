//! The one place where a verdict is made.

pub(crate) mod access;
pub(crate) mod basis;
pub(crate) mod decision;
pub(crate) mod describe;
pub(crate) mod exact;
pub(crate) mod finding;
mod in_a_body;
mod keys;
mod layers;
pub(crate) mod matching;

mod message;
pub(crate) mod offer;
pub(crate) mod ruling;
mod second_look;
pub(crate) mod what_if;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use basis::Basis;
use decision::Decision;
use matching::anchors::Anchors;
use ruling::Ruling;

use crate::analysis::catalog::Catalog;
use crate::analysis::split::Split;
use crate::call::{Call, Location};
use crate::error::{Error, Result};
use crate::gate::layers::{Layer, LayerKind, Layers};
use crate::gate::matching::Matcher;
use crate::limits;
use crate::policy::entry::Entry;
use crate::policy::keys::Key;
use crate::policy::list::List;
use crate::policy::packaged::{GATES_FILES, GUARDED_TOOLS, PROJECTS_FILES, Places, Stops};
use crate::policy::scope::Scope;
use crate::policy::{Policy, packaged};
use crate::rule::Rule;
use crate::verdict::{Audience, Mode, Reason, Verdict};
use crate::world::World;
use crate::world::view::CallView;

/// Judges calls against a policy, the packaged defaults and the guards.
#[derive(Debug, Clone)]
pub struct Gate {
    policy: Policy,
    project: Option<Project>,
    /// Grants that are kept in memory.
    session: List,
    /// Grants that only a "what if" has.
    imagined: Arc<List>,
    mode: Mode,
    audience: Audience,
    is_unattended: bool,
    is_confined: bool,
    world: Arc<World>,
    /// Set while many calls are judged at one moment.
    anchors: Option<Arc<Anchors>>,
    /// The organisation's files.
    system: Arc<[Policy]>,
    places: Places,
    /// For each of `GUARDED_TOOLS`, made when a call first needs them.
    guards: Arc<[OnceLock<Stops>; GUARDED_TOOLS.len()]>,
}

/// A project's own rule file.
#[derive(Debug, Clone)]
pub(crate) struct Project {
    pub policy: Policy,
    pub is_trusted: bool,
}

impl Gate {
    /// A gate for this policy alone, in the mode that it sets. [`Gate::for_user`] also finds the
    /// project's file.
    #[expect(
        clippy::disallowed_methods,
        reason = "this is where a gate takes its world"
    )]
    pub fn new(policy: Policy) -> Self {
        let world = World::current();
        let mut places = Places {
            own_files: Vec::new(),
            moved: packaged::moved_in(&world),
        };
        for file in policy
            .files()
            .filter_map(|file| std::path::absolute(file).ok())
        {
            places.own_files.push((GATES_FILES, file));
        }
        Self {
            mode: policy.mode(),
            policy,
            project: None,
            session: List::default(),
            imagined: Arc::default(),
            audience: Audience::Personal,
            is_unattended: false,
            is_confined: false,
            anchors: None,
            world: Arc::new(world),
            system: Arc::default(),
            places,
            guards: Arc::default(),
        }
    }

    /// Sets the mode. Yolo is refused unless the environment has `ALLOW_AUTONOMOUS=true`.
    pub fn with_mode(self, mode: Mode) -> Result<Self> {
        if mode == Mode::Yolo {
            require_autonomy("yolo")?;
        }
        self.in_mode(mode)
    }

    /// As `with_mode`, for a caller that knows yolo to be switched on.
    pub(crate) fn in_mode(self, mode: Mode) -> Result<Self> {
        check_mode(mode, &self.system)?;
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

    /// States that shell commands will run inside a sandbox that follows the policy. Rules test
    /// this as `@confined`.
    pub fn with_confined(self, is_confined: bool) -> Self {
        Self {
            is_confined,
            ..self
        }
    }

    /// Sets the folder that `~` stands for. The default is the user's home.
    pub fn with_home(self, home: impl Into<PathBuf>) -> Self {
        let mut world = World::clone(&self.world);
        world.home = Some(home.into());
        world.shell_home.clone_from(&world.home);
        Self {
            world: Arc::new(world),
            ..self
        }
    }

    pub(crate) fn with_system(self, files: Vec<Policy>) -> Self {
        Self {
            system: files.into(),
            ..self
        }
    }

    pub(crate) fn with_project(self, project: Project) -> Self {
        let used_files: Vec<_> = project.policy.files().skip(1).map(Path::to_owned).collect();
        Self {
            project: Some(project),
            ..self.guarding(PROJECTS_FILES, used_files)
        }
    }

    /// Adds a grant that lasts as long as this gate. Like every grant, it only allows what nothing
    /// else matches.
    pub fn grant(&mut self, rule: Rule, scope: Scope) {
        self.add_grant(Arc::new(Entry::grant(rule, scope, self.catalog())));
    }

    pub(crate) fn add_grant(&mut self, grant: Arc<Entry>) {
        self.session.entries.push(grant);
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.policy
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.policy.catalog
    }

    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    pub(crate) fn project(&self) -> Option<&Project> {
        self.project.as_ref()
    }

    pub(crate) fn is_the_projects(&self, entry: &Entry) -> bool {
        self.project().is_some_and(|project| {
            project
                .policy
                .entries()
                .any(|own| std::ptr::eq(own.as_ref(), entry))
        })
    }

    pub(crate) fn system(&self) -> &[Policy] {
        &self.system
    }

    pub(crate) fn session_grants(&self) -> &[Arc<Entry>] {
        &self.session.entries
    }

    /// The disk, as this gate sees it from `location`.
    pub(crate) fn view(&self, location: &Location) -> CallView {
        CallView::new(location, &self.world)
    }

    /// Guards these files and folders as the gate's own.
    pub(crate) fn guarding(
        mut self,
        mark: &'static str,
        files: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        for file in files {
            self.places.own_files.push((mark, file));
            self.guards = Arc::default();
        }
        self
    }

    /// Judges a call. It never runs the call, prints nothing, writes nothing, and cannot fail: a
    /// fault is a deny.
    pub fn decide(&self, call: &Call) -> Decision {
        self.decide_while(call, |_, _| {})
    }

    /// As `decide`, with the decision's `offers` set.
    pub(crate) fn decide_and_offer(&self, call: &Call) -> Decision {
        let mut offers = None;
        let mut decision = self.decide_while(call, |matcher, rulings| {
            offers = Some(self.offers_by(matcher, rulings))
        });
        decision.offers = offers;
        decision
    }

    /// `also` is handed the call's parts, with the ruling on each.
    fn decide_while(&self, call: &Call, also: impl FnOnce(&Matcher<'_>, &[Ruling])) -> Decision {
        if self.mode == Mode::Yolo && self.system.is_empty() {
            return Decision::plain(Verdict::Allow, Reason::Yolo, "yolo mode allows everything");
        }
        if call.is_too_deep() {
            let limit = limits::VALUE_DEPTH;
            return Decision::failure(format!(
                "the call's values are nested past the limit of {limit} levels"
            ));
        }
        let Ok(mut decision) = catch_unwind(AssertUnwindSafe(|| self.judge_while(call, also)))
        else {
            return Decision::failure("callgate failed while judging this call");
        };
        if decision.reason.yields_to_a_grant() && self.would_pass_with_trust(call) {
            decision.add_advice(NOT_TRUSTED);
        }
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

    /// True when the project's file allows the call, but is not trusted as it is now.
    fn would_pass_with_trust(&self, call: &Call) -> bool {
        let has_unused_allows = self.project.as_ref().is_some_and(|project| {
            !project.is_trusted && project.policy.entries().any(|entry| entry.allows())
        });
        has_unused_allows
            && self.what_if().trusting_the_project().decide(call).verdict == Verdict::Allow
    }

    fn judge(&self, call: &Call) -> Decision {
        self.judge_while(call, |_, _| {})
    }

    fn judge_while(&self, call: &Call, also: impl FnOnce(&Matcher<'_>, &[Ruling])) -> Decision {
        let decision = self.matching(call, |matcher| {
            let rulings = self.rule_on(matcher);
            let decision = message::decision(matcher.split, &rulings);
            also(matcher, &rulings);
            decision
        });
        match self.second_look(call) {
            Some(stop) if (stop.verdict, stop.reason) > (decision.verdict, decision.reason) => stop,
            _ => decision,
        }
    }

    /// A rule can have a say about the call only if it is filed under one of these.
    pub(crate) fn keys_of(&self, call: &Call) -> Vec<Key> {
        self.matching(call, |matcher| {
            let mut all = keys::of_whole(matcher.split, matcher.catalog);
            for part in &matcher.split.parts {
                all.extend(keys::of_part(part, matcher.split, matcher.catalog));
            }
            all.sort_unstable();
            all.dedup();
            all
        })
    }

    /// Splits a call, and hands `work` the matcher for its parts.
    pub(crate) fn matching<T>(&self, call: &Call, work: impl FnOnce(&Matcher<'_>) -> T) -> T {
        let audience = self.audience.max(call.audience);
        let split = Split::new(call, self.catalog(), self.view(&call.location), audience);
        let matcher = Matcher::new(&split, self.catalog(), self.is_confined);
        work(&matcher.sharing(self.anchors.as_deref()))
    }

    pub(crate) fn with_anchors(mut self, anchors: Option<Arc<Anchors>>) -> Self {
        self.anchors = anchors;
        self
    }

    /// The lists, with the guards on the tools that are wanted. A hook builds only those that its
    /// call needs.
    fn layers(&self, is_wanted: impl Fn(&str) -> bool) -> Layers<'_> {
        let system = self
            .system
            .iter()
            .map(|file| Layer::new(LayerKind::System, &file.rules));
        if self.mode == Mode::Yolo {
            return Layers {
                ordered: Vec::new(),
                tightening: system.collect(),
            };
        }
        let mut ordered = vec![
            Layer::new(LayerKind::Rules, &self.policy.rules),
            Layer::new(LayerKind::Rules, &self.policy.used_rules),
            Layer::new(LayerKind::DefaultDenies, packaged::defaults(Verdict::Deny)),
            Layer::new(LayerKind::Grants, &self.policy.grants),
        ];
        let mut tightening = Vec::new();
        if let Some(project) = &self.project {
            tightening.push(Layer::new(LayerKind::Project, &project.policy.rules));
            if project.is_trusted {
                ordered.push(Layer::new(LayerKind::Grants, &project.policy.rules));
            }
        }
        ordered.push(Layer::new(LayerKind::Grants, &self.session));
        ordered.push(Layer::new(LayerKind::Grants, &self.imagined));
        for (tool, stops) in GUARDED_TOOLS.iter().zip(self.guards.iter()) {
            if is_wanted(tool) {
                let disabled = &self.policy.disabled_guards;
                let stops = stops.get_or_init(|| packaged::stops(tool, disabled, &self.places));
                ordered.push(Layer::new(LayerKind::Cautions, &stops.cautions));
                tightening.push(Layer::new(LayerKind::Guards, &stops.guards));
            }
        }
        ordered.push(Layer::new(
            LayerKind::DefaultAllows,
            packaged::defaults(Verdict::Allow),
        ));
        tightening.extend(system);
        Layers {
            ordered,
            tightening,
        }
    }

    /// Every entry that has a say, in order.
    pub(crate) fn entries(&self) -> Vec<&Arc<Entry>> {
        self.layers(|_| true).entries()
    }
}

/// Fails if one of the `system` files rules `mode` out.
pub(crate) fn check_mode(mode: Mode, system: &[Policy]) -> Result<()> {
    for file in system {
        if let Some(modes) = &file.modes
            && !modes.contains(&mode)
        {
            let name = &file.source.name;
            let error = Error::new(format!("{mode} mode is not among the `modes` of {name}"));
            let modes: Vec<_> = modes.iter().map(|mode| mode.as_str()).collect();
            return Err(error.help(format!("use one of: {}", modes.join(", "))));
        }
    }
    Ok(())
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
    let needs = "it needs ALLOW_AUTONOMOUS=true in the environment";
    Err(Error::new(format!("{what} allows every call, so {needs}")))
}

const NOT_TRUSTED: &str = "The project's file allows this, but the file is new or has changed, so its allows do not count. \
The user can look at them with `callgate trust-project`.";
