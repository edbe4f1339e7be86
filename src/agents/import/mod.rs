//! Bringing rules over from other tools.

mod claude;
mod codex;
mod collected;
mod cursor;
mod gemini;
mod gemini_regex;
mod merge;
mod netclaw;
mod opencode;
mod origin;
mod paths;
mod precedence;
mod reach;
mod widen;

use std::path::Path;

pub use collected::Import;
use serde_json::{Value, json};

use crate::agents::hosts::jsonc;
use crate::agents::hosts::jsonc::Syntax;
use crate::error::{Error, Result};
use crate::input::read_existing;
use crate::policy::Policy;
use crate::policy::entry::Entry;

const KNOWN_FORMATS: &str = "it reads the rules of Claude Code and Cursor (`permissions`), \
    Codex (.rules), Gemini CLI (.toml), opencode (`permission`) and netclaw";

impl Import {
    pub fn from_file(path: &Path, policy: &Policy) -> Result<Self> {
        Self::read(&read_existing(path)?, path, policy)
    }

    /// `path` is absolute. It tells a project's settings from the user's.
    pub fn read(text: &str, path: &Path, policy: &Policy) -> Result<Self> {
        let mut import = Self::new(policy);
        match read_any(text, path, &mut import) {
            Ok(()) => Ok(import.finished()),
            Err(error) => Err(error.in_file(Some(path))),
        }
    }

    /// The allows that some of Claude Code's rules, such as `Bash(make *)`, stand for.
    pub fn allows_of(rules: &[String], policy: &Policy) -> Vec<Entry> {
        let mut import = Self::new(policy);
        claude::read(&json!({"allow": rules}), Path::new("/"), &mut import).ok();
        import.finished().entries
    }
}

/// Tells the format from the file's name and content.
fn read_any(text: &str, path: &Path, import: &mut Import) -> Result<()> {
    let unknown = || Error::new("this is not a format that callgate imports").help(KNOWN_FORMATS);
    let extension = path.extension().unwrap_or_default();
    let has_line = |start: &str| {
        text.split(['\n', '\r'])
            .any(|line| line.trim_start().starts_with(start))
    };
    if extension == "rules" || has_line("prefix_rule") {
        return codex::read(text, path, import);
    }
    if has_line("[[rule]]") {
        return gemini::read(text, path, import);
    }
    if extension != "json" && !has_line("{") {
        return Err(unknown());
    }
    let json = Value::Object(jsonc::parse(text, Syntax::WithComments)?);
    match (json.get("permissions"), json.get("permission")) {
        (Some(permissions), _) if cursor::owns(permissions, path)? => {
            cursor::read(permissions, path, import)
        }
        (Some(permissions), _) => claude::read(permissions, path, import),
        (None, Some(permission)) => opencode::read(permission, path, import),
        _ if json.get("audiences").is_some() => netclaw::read_grants(&json, import),
        _ => netclaw::read_policy(netclaw::get(&json, "Tools").ok_or_else(unknown)?, import),
    }
}
