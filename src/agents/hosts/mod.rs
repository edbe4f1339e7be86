//! The agents that call the gate through a hook: their payloads, their replies and their settings.
//!
//! All that is particular to one host stands in its own file or folder.

pub mod claude;
mod claude_form;
pub mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod jsonc;
mod opencode;
pub mod payload;
pub mod protocol;
pub mod reply;
pub mod sandbox;
pub mod settings;
pub mod toml;
pub mod transcript;

use std::path::PathBuf;

use payload::Payload;
use protocol::Protocol;

use crate::agents::hosts::protocol::Event;
use crate::call::{Call, Location};
use crate::error::{Error, Result};

/// An agent that callgate has a hook for. It dereferences to that agent's [`Protocol`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// GitHub Copilot CLI
    Copilot,
    /// Cursor (not tried against the real client)
    Cursor,
    /// opencode
    Opencode,
}

/// What a host has sent to the hook.
#[derive(Clone)]
pub struct HookEvent {
    pub host: Host,
    pub event: Event,
    pub location: Location,
    /// `None` for an event that gates nothing.
    pub call: Option<Call>,
    /// All but the call's input.
    pub payload: Payload,
}

impl Host {
    pub const ALL: [Self; 6] = [
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Copilot,
        Self::Cursor,
        Self::Opencode,
    ];

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn is_in_use(self) -> bool {
        self.user_folder().is_some_and(|folder| folder.is_dir())
    }

    /// The host that has really sent the payload. Claude Code's form is the one that others copy.
    fn sender_of(payload: &Payload, named: Option<Self>) -> Self {
        let recognised = || Self::ALL.into_iter().find(|host| host.recognises(payload));
        let host = named.or_else(recognised).unwrap_or(Self::Claude);
        Self::ALL
            .into_iter()
            .rfind(|other| other.is_running_the_hook_of(host.name(), payload))
            .unwrap_or(host)
    }
}

impl std::ops::Deref for Host {
    type Target = dyn Protocol;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
            Self::Copilot => &copilot::Copilot,
            Self::Cursor => &cursor::Cursor,
            Self::Opencode => &opencode::Opencode,
        }
    }
}

impl HookEvent {
    pub fn read(text: &str, named: Option<Host>) -> Result<Self> {
        let mut payload = Payload::parse(text)?;
        let host = Host::sender_of(&payload, named);
        let event = event_of(host, &payload)?;
        let root = host.root(&payload);
        let location = Location {
            cwd: payload.text(&["cwd"]).map(PathBuf::from).or(root.clone()),
            root,
            session: payload.text(host.facts().session_keys).map(str::to_owned),
        };
        let call = if event.gates() {
            Some(host.call(&mut payload)?.standing_in(&location))
        } else {
            None
        };
        Ok(Self {
            host,
            event,
            location,
            call,
            payload,
        })
    }
}

fn event_of(host: Host, payload: &Payload) -> Result<Event> {
    let Some(name) = payload.event_name() else {
        return Ok(host.unnamed_event(payload));
    };
    let mut known = host.facts().events.iter().chain(claude_form::EVENTS);
    if let Some((_, event)) = known.find(|(own, _)| *own == name) {
        return Ok(*event);
    }
    // A call that is still to run must not pass because its event has a name that is unknown here.
    let lower_case = name.to_lowercase();
    let holds_a_call = payload.tool().is_some() || payload.has("command");
    if holds_a_call && (lower_case.starts_with("pre") || lower_case.starts_with("before")) {
        return Err(Error::new(format!(
            "callgate does not know the event `{name}`"
        )));
    }
    Ok(Event::After)
}
