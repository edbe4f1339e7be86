//! What each kind of policy file may hold.

use std::path::Path;

use super::file::File;
use super::packaged;
use super::source::Source;
use crate::analysis::catalog::raw_program::RawProgram;
use crate::error::{Error, Result};
use crate::limits;
use crate::verdict::Mode;

/// Whose file it is, which decides the keys that it may have.
#[derive(Clone, Copy)]
pub enum FileRole<'a> {
    User,
    Used,
    /// A project's file, or one that it uses, with the project's root.
    Project(&'a Path),
    System,
}

impl<'a> FileRole<'a> {
    pub fn project(self) -> Option<&'a Path> {
        match self {
            Self::Project(root) => Some(root),
            _ => None,
        }
    }

    pub fn for_used_file(self) -> Self {
        self.project().map_or(Self::Used, Self::Project)
    }

    pub fn keys(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::User => (
                "the user's file",
                &[
                    "mode",
                    "learn",
                    "use",
                    "rules",
                    "grants",
                    "tests",
                    "tools",
                    "commands",
                    "disable_guards",
                ],
            ),
            Self::Used => (
                "a used file",
                &["use", "rules", "tests", "tools", "commands"],
            ),
            Self::Project(_) => ("a project's file", &["use", "rules", "tests"]),
            Self::System => ("the system file", &["modes", "rules", "tests"]),
        }
    }

    pub fn check(self, file: &File, source: &Source) -> Result<()> {
        self.check_keys(file, source)?;
        check_modes(file, source)?;
        let first_allow = file
            .rules
            .iter()
            .flatten()
            .position(|entry| entry.allow.is_some());
        if let (Self::System, Some(index)) = (self, first_allow) {
            let error = Error::new("the system file can only deny and ask")
                .help("put allows in a file that people `use`");
            return Err(source.blame(error, "rules", index, ""));
        }
        if file.count_entries() > limits::RULES {
            let limit = limits::RULES;
            let message = format!("the file has more than the limit of {limit} rules and grants");
            return Err(Error::new(message));
        }
        check_guard_ids(file, source)?;
        check_commands(file, source)
    }

    fn check_keys(self, file: &File, source: &Source) -> Result<()> {
        let given = [
            ("mode", file.mode.is_some()),
            ("modes", file.modes.is_some()),
            ("learn", file.learn.is_some()),
            ("use", file.uses.is_some()),
            ("grants", file.grants.is_some()),
            ("tools", file.tools.is_some()),
            ("commands", file.commands.is_some()),
            ("disable_guards", file.disable_guards.is_some()),
        ];
        let (noun, keys) = self.keys();
        for (key, is_set) in given {
            if is_set && !keys.contains(&key) {
                let error = Error::new(format!("{noun} may not set `{key}`"));
                let help = format!("it may hold: {}", keys.join(", "));
                return Err(source.blame_key(error.help(help), key));
            }
        }
        Ok(())
    }
}

fn check_modes(file: &File, source: &Source) -> Result<()> {
    if file.mode == Some(Mode::Yolo) {
        let error = Error::new("yolo cannot be saved in a file")
            .help("pass --yolo, with ALLOW_AUTONOMOUS=true");
        return Err(source.blame_key(error, "mode"));
    }
    if file.modes.as_ref().is_some_and(Vec::is_empty) {
        let error = Error::new("`modes` names no mode")
            .help("list those that may be used, or remove the key");
        return Err(source.blame_key(error, "modes"));
    }
    Ok(())
}

fn check_guard_ids(file: &File, source: &Source) -> Result<()> {
    for (index, id) in file.disable_guards.iter().flatten().enumerate() {
        let ids = packaged::guard_ids();
        if !ids.contains(&id.as_str()) {
            let error = Error::new(format!("there is no guard `{id}`")).suggesting(id, &ids);
            return Err(source.blame(error, "disable_guards", index, ""));
        }
    }
    Ok(())
}

fn check_commands(file: &File, source: &Source) -> Result<()> {
    for (index, (name, RawProgram(program))) in file.commands.iter().flatten().enumerate() {
        if let Some(fault) = program.fault() {
            let error = Error::new(format!("in the entry for `{name}`: {fault}"));
            // The keys and values of a mapping count as items in turn.
            return Err(source.blame(error, "commands", 2 * index, ""));
        }
    }
    Ok(())
}
