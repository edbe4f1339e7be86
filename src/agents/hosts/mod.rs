//! The agents that call the gate through a hook: their payloads, their replies and their settings.

mod claude;
mod codex;
pub mod codex_rules;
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
pub mod transcript;

use protocol::Protocol;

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

impl Host {
    pub const ALL: [Self; 6] = [
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Copilot,
        Self::Cursor,
        Self::Opencode,
    ];

    pub fn is_in_use(self) -> bool {
        self.user_folder().is_some_and(|folder| folder.is_dir())
    }

    /// The host whose payload this is, where none is named. Claude Code's form is what others copy.
    fn of(payload: &protocol::Payload) -> Self {
        Self::ALL
            .into_iter()
            .find(|host| host.recognises(payload))
            .unwrap_or(Self::Claude)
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
