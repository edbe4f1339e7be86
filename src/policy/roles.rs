//! What each kind of policy file may hold.

use std::path::Path;

use super::file::File;
use super::packaged;
use super::source::Source;
use crate::error::{Error, Result};
use crate::limits;
use crate::text::suggestion;
use crate::verdict::Mode;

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
        if let Self::Project(root) = self {
            Some(root)
        } else {
            None
        }
    }

    pub fn for_used_file(self) -> Self {
        self.project().map_or(Self::Used, Self::Project)
    }

    fn keys(self) -> (&'static str, &'static [&'static str]) {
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
        let fail = |key: &str, index, error| Err(source.blame(error, key, index, ""));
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
        if let Some((key, _)) = given
            .iter()
            .find(|(key, is_set)| *is_set && !keys.contains(key))
        {
            return fail(
                key,
                usize::MAX,
                Error::new(format!("{noun} may not set `{key}`"))
                    .help(format!("it may hold: {}", keys.join(", "))),
            );
        }
        if file.mode == Some(Mode::Yolo) {
            return fail(
                "mode",
                0,
                Error::new("yolo cannot be saved in a file")
                    .help("pass --yolo, with ALLOW_AUTONOMOUS=true"),
            );
        }
        if file.modes.as_ref().is_some_and(Vec::is_empty) {
            return fail(
                "modes",
                0,
                Error::new("`modes` names no mode")
                    .help("list those that may be used, or remove the key"),
            );
        }
        let allow = file
            .rules
            .iter()
            .flatten()
            .position(|written| written.allow.is_some());
        if let (Self::System, Some(index)) = (self, allow) {
            return fail(
                "rules",
                index,
                Error::new("the system file can only deny and ask")
                    .help("put allows in a file that people `use`"),
            );
        }
        if file
            .rules
            .iter()
            .chain(&file.grants)
            .map(Vec::len)
            .sum::<usize>()
            > limits::RULES
        {
            return Err(Error::new(format!(
                "the file has more than the limit of {} rules and grants",
                limits::RULES
            )));
        }
        for (index, id) in file.disable_guards.iter().flatten().enumerate() {
            let ids = packaged::guard_ids();
            if !ids.contains(&id.as_str()) {
                return fail(
                    "disable_guards",
                    index,
                    Error::new(format!("there is no guard `{id}`")).help(suggestion(id, &ids)),
                );
            }
        }
        for (index, (name, program)) in file.commands.iter().flatten().enumerate() {
            if let Some(fault) = program.0.fault() {
                // The keys and values of a mapping count as items in turn.
                return fail(
                    "commands",
                    2 * index,
                    Error::new(format!("in the entry for `{name}`: {fault}")),
                );
            }
        }
        Ok(())
    }
}
