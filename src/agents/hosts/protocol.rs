//! What every host must say about itself.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::payload::Payload;
use super::sandbox::Sandbox;
use super::transcript::{Answers, Row};
use crate::call::Call;
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::store::paths_in;
use crate::store::sessions::SetBy;
use crate::verdict::Verdict;
use crate::world::World;
use crate::{environment, world};

/// Well past the gate's own deadline, since a host that times out lets the call through.
pub const TIMEOUT_SECONDS: u64 = 30;

/// The moment at which a host runs the hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Before every tool call.
    BeforeTool,
    /// Where the host is about to prompt.
    PermissionRequest,
    /// Before a shell command, in a host that can prompt for those alone.
    BeforeShell,
    /// After calls have run, or at some other point at which answers may have come.
    After,
    SessionStart,
    SessionEnd,
    /// A person, or a model, has sent a prompt.
    Prompt,
    /// The host has found a prompt to be one of the user's commands.
    Command,
}

impl Event {
    pub fn gates(self) -> bool {
        matches!(
            self,
            Self::BeforeTool | Self::PermissionRequest | Self::BeforeShell
        )
    }
}

/// What is constant about a host.
pub struct Facts {
    pub name: &'static str,
    /// What the user must still do, and what the host cannot do.
    pub notes: &'static [&'static str],
    /// What becomes of a call that no rule matches, by default.
    pub unmatched: &'static str,
    /// The variable that moves the user's folder, if the hook reads that folder.
    pub folder_variable: Option<&'static str>,
    /// The host's folder in a project.
    pub project_folder: &'static str,
    /// The file that holds the hooks, in that folder or in the user's.
    pub hooks_file: &'static str,
    pub format: HooksFormat,
    /// Further files of a project that can hold hooks, or switch them off.
    pub other_project_files: &'static [&'static str],
    /// Settings that keep every hook from running, each with the value that does so.
    pub off_switches: &'static [(&'static str, bool)],
    /// Further files in the user's folder that the hook needs, with their text.
    pub companions: &'static [(&'static str, &'static str)],
    /// The names of its events, besides those of Claude Code's form, which any host may send.
    pub events: &'static [(&'static str, Event)],
    /// The events that `install` registers to gate calls. The first is the main one.
    pub gating_events: &'static [&'static str],
    /// Those that bring answers and `/approval`. A failure there must not stop the agent.
    pub side_events: &'static [&'static str],
    /// Where a payload names its session.
    pub session_keys: &'static [&'static str],
    /// The folder, in the user's, that holds transcripts.
    pub history_folder: Option<&'static str>,
}

/// What a host's file of hooks is written in.
pub enum HooksFormat {
    Json {
        allows_comments: bool,
        /// True when the file must state `"version": 1`.
        is_versioned: bool,
        /// The units of a hook's time-out in a second.
        ticks: u64,
        /// The entry that registers a hook for one event.
        entry: fn(&Registration<'_>) -> Value,
    },
    /// A program, all of which is callgate's.
    Plugin {
        text: fn(&Hook) -> String,
        command_in: fn(&str) -> Option<String>,
    },
}

/// The hook as it is to be installed.
#[derive(Debug, Clone)]
pub struct Hook {
    pub command: String,
    /// False when it only observes.
    pub blocks: bool,
    /// Seconds for which it may wait for the inbox.
    pub wait: u64,
}

/// The hook as it is registered for one event.
pub struct Registration<'a> {
    pub event: &'a str,
    pub command: String,
    pub is_for_tools: bool,
    /// True when a failure of the hook must block the call.
    pub blocks: bool,
    /// In the host's own units.
    pub timeout: u64,
}

/// Something in a file that keeps the hook from running, and what to do about it.
pub struct Obstacle {
    pub file: PathBuf,
    pub message: String,
    pub help: &'static str,
}

impl Obstacle {
    pub fn switch(file: &Path, key: &str, host: &str) -> Self {
        Self {
            file: file.to_owned(),
            message: format!("`{key}` switches {host}'s hooks off"),
            help: "remove that setting",
        }
    }
}

/// A host's note that the person has trusted one hook. It holds only for the content that the hook
/// had then.
pub struct TrustMark {
    /// Where the host keeps it.
    pub file: PathBuf,
    pub mark: String,
    /// A digest of the hook as it is now.
    pub content: String,
    pub is_ours: bool,
}

/// The words after `/approval`, and who can have sent them.
pub struct ApprovalCommand {
    pub words: String,
    pub by: SetBy,
}

/// How to talk to one host.
///
/// Nothing that bears on a reply has a default, so a new host allows nothing by accident. The
/// methods that have one stand for things that a host may lack.
pub trait Protocol: Sync {
    fn facts(&self) -> &'static Facts;

    /// Where the host keeps the user's settings.
    fn user_folder(&self) -> Option<PathBuf>;

    /// True when the payload is certain to be this host's.
    fn recognises(&self, payload: &Payload) -> bool;

    fn call(&self, payload: &mut Payload) -> Result<Call>;

    /// The project that the host names.
    fn root(&self, payload: &Payload) -> Option<PathBuf>;

    fn can_prompt(&self, event: Event) -> bool;

    /// True when, with no opinion from the hook, the host may run this call although none of its
    /// own rules allows it.
    fn approves_by_itself(&self, payload: &Payload, call: &Call, decision: &Decision) -> bool;

    /// False where an allow would do more than let this call run.
    fn may_allow(&self, event: Event, call: &Call, decision: &Decision) -> bool;

    fn reply(&self, event: Event, verdict: Verdict, message: &str) -> Value;

    /// The reply that leaves the call to the host. `None` is silence.
    fn no_opinion(&self) -> Option<Value>;

    /// The reply that shows `text` to the person, and keeps their prompt from the model.
    fn in_place_of_a_turn(&self, text: &str) -> Value;

    /// True when this host has found a hook in another's settings, and is running it.
    fn is_running_the_hook_of(&self, _other: &str, _: &Payload) -> bool {
        false
    }

    fn unnamed_event(&self, _: &Payload) -> Event {
        Event::BeforeTool
    }

    /// Other calls that the payload may stand for, where it does not say all.
    fn other_readings(&self, _: &Payload, _: &Call, _: &Gate) -> Vec<Call> {
        Vec::new()
    }

    fn approval_command(&self, payload: &Payload, _: Event) -> Option<ApprovalCommand> {
        Some(ApprovalCommand {
            words: payload.approval_words()?.to_owned(),
            by: SetBy::Anyone,
        })
    }

    /// True when a later event can wait for the inbox while the host shows its own prompt.
    fn waits_beside_its_prompt(&self, _: Event) -> bool {
        false
    }

    /// True when an ask at this event goes on to `callgate mcp`, in a job that has one.
    fn hands_asks_to_the_approver(&self, _: Event) -> bool {
        false
    }

    /// `hooks` is the file in which the hook is registered.
    fn obstacles(&self, _hooks: &Path, _project: Option<&Path>) -> Vec<Obstacle> {
        Vec::new()
    }

    fn trust_marks(&self, _hooks: &Path) -> Vec<TrustMark> {
        Vec::new()
    }

    /// The host's own rule files that are worth importing.
    fn rule_files(&self, _project: Option<&Path>) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What a row of a transcript holds. `None` for a row that is not this host's.
    fn rows(&self, _: &Value) -> Option<Vec<Row>> {
        None
    }

    /// How callgate learns what a person answered to the host's own prompt.
    fn answers(&self) -> Option<&dyn Answers> {
        None
    }

    /// The file in which the host keeps a "don't ask again" for a project.
    fn saved_answers(&self, _project: &Path) -> Option<PathBuf> {
        None
    }

    fn sandbox(&self) -> Option<&dyn Sandbox> {
        None
    }
}

/// The folder that a variable names.
pub fn folder_in(variable: &str) -> Option<PathBuf> {
    World::current().path_in(variable)
}

/// The folder that `variable` names, or else `name` in the home folder.
pub fn users_folder(variable: &str, name: &str) -> Option<PathBuf> {
    environment::users_path(variable).or_else(|| Some(world::home()?.join(name)))
}

/// In order of name.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = paths_in(folder);
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files
}
