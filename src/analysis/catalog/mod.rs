//! Knowledge of tools and programs: the packaged data under `rules/`, and what a user's file adds.

#[cfg(test)]
#[allow(clippy::disallowed_methods, reason = "it runs real programs")]
mod against_real_programs;
pub mod cmdlet;
pub mod flags;
mod keys;
mod operand;
pub mod program;
pub mod raw_program;
pub mod table;
pub mod tool;
mod traits;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use program::Program;
use raw_program::RawProgram;
use serde::de::DeserializeOwned;
use table::{COMMANDS, TOOLS, Table};
use tool::Tool;

use crate::rule::{ToolName, tool_name};

#[derive(Debug, Default)]
pub struct Catalog {
    tools: Overlay<Tool>,
    programs: Overlay<Program>,
}

/// The user's entries, in front of the packaged ones that have been decoded so far.
#[derive(Debug, Default)]
struct Overlay<T> {
    added: BTreeMap<String, (String, Arc<T>)>,
    decoded: Mutex<HashMap<usize, Arc<T>>>,
}

impl<T: DeserializeOwned> Overlay<T> {
    fn name<'a>(&'a self, table: &Table, spelling: &str) -> Option<&'a str> {
        self.added
            .get(spelling)
            .map(|(name, _)| name.as_str())
            .or_else(|| table.find(spelling).map(|(name, _)| name))
    }

    fn get(&self, table: &Table, name: &str) -> Option<Arc<T>> {
        if let Some((_, entry)) = self.added.get(name) {
            return Some(entry.clone());
        }
        let (_, index) = table.find(name)?;
        let mut decoded = self
            .decoded
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(entry) = decoded.get(&index) {
            return Some(entry.clone());
        }
        let entry = Arc::new(table.decode::<T>(index).ok()?);
        decoded.insert(index, entry.clone());
        Some(entry)
    }
}

impl Catalog {
    /// Adds a file's entries in front of all that is known so far.
    pub fn add(&mut self, tools: IndexMap<String, Tool>, commands: IndexMap<String, RawProgram>) {
        for (spelling, more) in tools {
            let name = self.tool_name(&spelling);
            let mut tool = self
                .tool(&name)
                .map(|known| (*known).clone())
                .unwrap_or_default();
            tool.extend(more);
            let tool = Arc::new(tool);
            for alias in tool
                .aliases
                .iter()
                .chain(tool.implies.keys())
                .chain([&name.to_string()])
            {
                self.tools
                    .added
                    .insert(tool_name(alias), (name.to_string(), tool.clone()));
            }
        }
        for (key, RawProgram(program)) in commands {
            let program = Arc::new(program);
            let names = keys::expand(&key).into_iter();
            self.programs
                .added
                .extend(names.map(|(spelling, name)| (spelling, (name, program.clone()))));
        }
    }

    /// The tool that `spelling` stands for: `Bash` is `exec`, and `mcp__a__b` is `a/b`.
    pub fn tool_name(&self, spelling: &str) -> ToolName {
        // Most rules of a large policy are for `exec`.
        if spelling == ToolName::Exec.as_str() && !self.tools.added.contains_key(spelling) {
            return ToolName::Exec;
        }
        let name = tool_name(spelling);
        ToolName::new(self.tools.name(&TOOLS, &name).unwrap_or(&name))
    }

    pub fn tool(&self, name: &str) -> Option<Arc<Tool>> {
        self.tools.get(&TOOLS, name)
    }

    pub fn tool_spellings(&self) -> impl Iterator<Item = &str> {
        self.tools
            .added
            .keys()
            .map(String::as_str)
            .chain(TOOLS.spellings().map(|name| name as &str))
    }

    /// The command that `spelling` stands for: `npm i` is `npm install`.
    pub fn command_name<'a>(&'a self, spelling: &'a str) -> &'a str {
        self.programs.name(&COMMANDS, spelling).unwrap_or(spelling)
    }

    /// A command that only has subcommands gets an entry that vouches for nothing.
    pub fn program(&self, name: &str) -> Option<Arc<Program>> {
        self.programs
            .get(&COMMANDS, name)
            .or_else(|| self.has_subcommands(name).then(Arc::default))
    }

    /// The one subcommand whose name starts with `spelling`.
    pub fn completed(&self, spelling: &str) -> Option<&'static str> {
        let depth = spelling.matches(' ').count();
        let mut names = COMMANDS
            .names_from(spelling)
            .filter(|name| name.matches(' ').count() == depth);
        names
            .next()
            .filter(|first| names.all(|name| name == *first))
    }

    pub fn knows(&self, spelling: &str) -> bool {
        self.programs.name(&COMMANDS, spelling).is_some() || self.has_subcommands(spelling)
    }

    pub fn has_subcommands(&self, name: &str) -> bool {
        let prefix = format!("{name} ");
        COMMANDS.has_prefix(&prefix)
            || self
                .programs
                .added
                .range(prefix.clone()..)
                .next()
                .is_some_and(|(key, _)| key.starts_with(&prefix))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_packaged_tool_decodes() {
        for spelling in TOOLS.spellings() {
            TOOLS
                .decode::<Tool>(TOOLS.find(spelling).unwrap().1)
                .expect(spelling);
        }
    }

    #[test]
    fn the_catalog_is_valid() {
        let mut faults = Vec::new();
        for spelling in COMMANDS.spellings() {
            match COMMANDS.decode::<Program>(COMMANDS.find(spelling).unwrap().1) {
                Ok(program) => {
                    faults.extend(program.fault().map(|fault| format!("{spelling}: {fault}")))
                }
                Err(cause) => faults.push(format!("{spelling}: {cause}")),
            }
        }
        assert_eq!(faults, Vec::<String>::new());
        assert!(
            COMMANDS
                .spellings()
                .filter(|name| !name.contains(' '))
                .count()
                >= 500
        );
    }
}
