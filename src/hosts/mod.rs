//! The agents that call the gate through a hook: their payloads, their replies and their settings.

pub mod payload;
pub mod reply;
pub mod settings;

use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// GitHub Copilot CLI (not tried against the real client)
    Copilot,
    /// Cursor (not tried against the real client)
    Cursor,
}

impl Host {
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
        }
    }

    /// Where the host keeps the user's settings.
    pub fn user_folder(self) -> Option<PathBuf> {
        let moved = match self {
            Self::Claude => std::env::var_os("CLAUDE_CONFIG_DIR"),
            Self::Codex => std::env::var_os("CODEX_HOME"),
            _ => None,
        };
        moved
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(format!(".{}", self.name()))))
    }

    /// What the user must still do, and what the host cannot do.
    pub fn notes(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[
                "Start a new Claude Code session. Its own deny and ask rules still beat an allow from callgate.",
                "`claude --bare`, and `disableAllHooks` in a project's settings, switch the hook off.",
            ],
            Self::Codex => &[
                "Start `codex` once and trust the new hook. Until you do, `codex exec` skips it without a word.",
                "A Codex hook cannot raise a prompt, so an ask rule, a guard's ask or doubt becomes a deny there.",
                "Text sent to a shell that is already running, and hosted web search, fire no hook.",
            ],
            Self::Gemini => &[
                "Trust your project folders in Gemini CLI: in an untrusted one, no hook runs.",
                "A Gemini hook cannot skip a prompt, so an allow still leaves Gemini's own.",
                "An ask ends a headless run. Start those with `callgate run -- gemini ...`.",
            ],
            Self::Copilot => &[
                "This follows Copilot CLI's documentation, and has not been tried against the real client.",
                "Use 1.0.70 or later. A hook that times out lets the call through.",
            ],
            Self::Cursor => &[
                "This follows Cursor's documentation, and has not been tried against the real client.",
                "This hook can neither raise nor skip a prompt, so an ask rule, a guard's ask or doubt becomes a deny.",
            ],
        }
    }
}
