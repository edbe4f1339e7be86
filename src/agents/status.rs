//! What will happen here: the policy's state, and each agent's.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Serialize;

use super::confinement::{self, State};
use super::hosts::Host;
use super::hosts::settings::Installed;
use super::install::examine;
use super::{doctor, own_allows};
use crate::call::Location;
use crate::diagnostic::{Diagnostic, Severity};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::store::service::Service;
use crate::store::{Store, ledger};
use crate::text::home_as_tilde;
use crate::verdict::Mode;
use crate::workbench::lint;
use crate::world::view::CallView;

const MOST_SESSIONS: usize = 3;

#[derive(Serialize)]
pub struct Status {
    pub policy: PathBuf,
    /// `None` when the policy does not load, and every call is blocked.
    pub mode: Option<Mode>,
    pub mode_source: String,
    pub presets: Vec<String>,
    pub project: Option<Project>,
    /// Errors of the load, rules that cannot work, and files that are missing.
    pub problems: Vec<Diagnostic>,
    pub agents: Vec<Agent>,
    pub sessions: Vec<Session>,
}

#[derive(Serialize)]
pub struct Project {
    pub file: Option<PathBuf>,
    pub has_allows: bool,
    pub trusted: bool,
}

#[derive(Serialize)]
pub struct Agent {
    pub name: &'static str,
    pub gated: bool,
    pub why_not: Vec<String>,
    /// The mode that its hook was installed with, if any.
    pub mode: Option<String>,
    pub unmatched: Option<String>,
    pub sandbox: Option<String>,
    pub own_allows: Vec<String>,
}

#[derive(Serialize)]
pub struct Session {
    pub id: String,
    pub host: String,
    pub last_call: Timestamp,
    pub project: Option<PathBuf>,
    pub mode: Option<Mode>,
}

impl Status {
    /// All but the agents and the sessions, which take longer.
    pub fn of_the_policy(service: &mut Service, here: &Location) -> Self {
        let mut status = Self {
            policy: service.store().rules.clone(),
            mode: None,
            mode_source: String::new(),
            presets: Vec::new(),
            project: None,
            problems: doctor::check_files(service.store()),
            agents: Vec::new(),
            sessions: Vec::new(),
        };
        match service.gate_at(here) {
            Ok(gate) => status.take_from(&gate, service),
            Err(error) => status.problems.extend(error.diagnostics().cloned()),
        }
        status
    }

    fn take_from(&mut self, gate: &Gate, service: &mut Service) {
        self.mode = Some(gate.mode());
        self.mode_source = if service.base().is_ok_and(|base| base.mode() != gate.mode()) {
            "this session".to_owned()
        } else if service.settings().mode.is_some() {
            "--approval".to_owned()
        } else if gate.policy().mode.is_some() {
            gate.policy().source.name.clone()
        } else {
            "the default".to_owned()
        };
        self.presets = gate
            .policy()
            .presets()
            .into_iter()
            .map(str::to_owned)
            .collect();
        self.project = gate.project().map(|project| Project {
            file: project.policy.source.path.clone(),
            has_allows: project.policy.entries().any(|entry| entry.allows()),
            trusted: project.is_trusted,
        });
        self.problems.extend(lint::broken_rules(gate));
    }

    pub fn new(service: &mut Service, here: &Location) -> Self {
        let mut status = Self::of_the_policy(service, here);
        let gate = service.gate_at(here).ok();
        let view = CallView::current(here);
        for host in Host::ALL
            .into_iter()
            .filter(|host| host.is_in_use() || host.has_main_hook(view.root()))
        {
            status
                .agents
                .push(agent(host, gate.as_ref(), here, service.store()));
        }
        status.sessions = recent_sessions(service.store());
        status.sessions.truncate(MOST_SESSIONS);
        for session in &mut status.sessions {
            let there = Location {
                session: Some(session.id.clone()),
                ..Location::in_folder(session.project.as_deref())
            };
            let mut as_its_hook = service.clone();
            as_its_hook.set_mode(
                mode_of_the_hook(&session.host, session.project.as_deref())
                    .or(service.settings().mode),
            );
            session.mode = as_its_hook.gate_at(&there).ok().map(|gate| gate.mode());
        }
        status
    }
}

/// The mode that a host's hook was installed with.
pub fn mode_of_the_hook(host: &str, project: Option<&Path>) -> Option<Mode> {
    let (_, hook) = Host::ALL
        .into_iter()
        .find(|own| own.name() == host)?
        .hook_for(project)?;
    hook.value_of("--approval")?.parse().ok()
}

fn agent(host: Host, gate: Option<&Gate>, here: &Location, store: &Store) -> Agent {
    let view = CallView::current(here);
    let mut agent = Agent {
        name: host.name(),
        gated: false,
        why_not: Vec::new(),
        mode: None,
        unmatched: None,
        sandbox: None,
        own_allows: Vec::new(),
    };
    let faults = examine::check_host(host, view.root(), store).into_iter();
    let is_in_the_way = |fault: &Diagnostic| {
        fault.severity == Severity::Error
            || ["hook-missing", "hook-off", "hook-narrow", "hook-unknown"].contains(&fault.code)
    };
    agent.why_not = faults
        .filter(is_in_the_way)
        .map(|fault| {
            format!(
                "{}{}; {}",
                fault.place(),
                fault.message,
                fault.help.unwrap_or_default()
            )
        })
        .collect();
    if let Some((_, hook)) = host.hook_for(view.root()) {
        if hook.has_flag("--observe") {
            agent.why_not.push("its hook only observes".to_owned());
        }
        agent.why_not.extend(
            hook.value_of("--rules")
                .filter(|file| Path::new(file) != store.rules)
                .map(|file| format!("its hook uses another policy, {file}")),
        );
        agent.gated = agent.why_not.is_empty();
        agent.mode = hook.value_of("--approval").map(str::to_owned);
        let mode = agent
            .mode
            .as_deref()
            .and_then(|mode| mode.parse().ok())
            .or(gate.map(Gate::mode));
        if agent.gated {
            agent.unmatched = Some(unmatched_call(host, &hook, mode));
        }
    }
    if let Some(gate) = gate {
        if let Some(sandbox) = host.sandbox() {
            agent.sandbox = Some(in_words(confinement::state(sandbox, gate, here, store)));
        }
        agent.own_allows = own_allows::beyond_the_policy(host, gate, here);
    }
    agent
}

fn unmatched_call(host: Host, hook: &Installed, mode: Option<Mode>) -> String {
    let forced = if host.can_prompt(super::hosts::protocol::Event::BeforeTool) {
        "asks"
    } else {
        "is blocked, or goes to the inbox, wherever a hook cannot prompt"
    };
    match (mode, hook.value_of("--unmatched")) {
        (None, _) => "is blocked, as every call is",
        (Some(Mode::Permissive | Mode::Yolo), _) => "is allowed",
        _ if hook.has_flag("--unattended") => "is denied",
        (Some(Mode::Strict), _) | (_, Some("ask")) => forced,
        (_, Some("host")) => {
            "is left to it, so it runs unasked whenever the agent approves by itself"
        }
        _ => host.facts().unmatched,
    }
    .to_owned()
}

/// The newest first.
fn recent_sessions(store: &Store) -> Vec<Session> {
    let mut sessions = IndexMap::new();
    for record in ledger::newest(&store.ledger).into_iter().rev() {
        let Some(id) = record
            .session
            .clone()
            .filter(|id| !sessions.contains_key(id))
        else {
            continue;
        };
        let project = CallView::current(&record.to_call().location)
            .root()
            .map(Path::to_owned);
        sessions.insert(
            id.clone(),
            Session {
                id,
                host: record.host,
                last_call: record.time,
                project,
                mode: None,
            },
        );
    }
    sessions.into_values().collect()
}

/// The session that `last`, an id or the start of one names. `None` for an id that the ledger has
/// not seen.
pub fn find_session(given: &str, here: &Location, store: &Store) -> Result<Option<Session>> {
    let mut sessions = recent_sessions(store);
    if given == "last" {
        let view = CallView::current(here);
        let newest = sessions
            .into_iter()
            .find(|session| session.project.as_deref() == view.root());
        let project = view.root().map(home_as_tilde).unwrap_or_default();
        return newest.map(Some).ok_or_else(|| {
            Error::new(format!("no session has made a call in {project} yet"))
                .help("`callgate status` lists recent sessions")
        });
    }
    let is_whole = sessions.iter().any(|session| session.id == given);
    sessions.retain(|session| {
        if is_whole {
            session.id == given
        } else {
            session.id.starts_with(given)
        }
    });
    if sessions.len() > 1 {
        let ids: Vec<_> = sessions
            .iter()
            .take(5)
            .map(|session| session.id.as_str())
            .collect();
        return Err(Error::new(format!(
            "`{given}` is the start of {} sessions' ids",
            sessions.len()
        ))
        .help(ids.join("\n")));
    }
    Ok(sessions.pop())
}

fn in_words(sandbox: State) -> String {
    const ADVICE: &str = "run `callgate setup --sandbox`";
    match sandbox {
        State::Off => "off".to_owned(),
        State::NotCallgates => format!("on, but not set to follow the policy; {ADVICE}"),
        State::Looser(why) => {
            format!("out of date or overridden: {why}. No call counts as confined; {ADVICE}")
        }
        State::FollowsThePolicy => "follows the policy".to_owned(),
    }
}
