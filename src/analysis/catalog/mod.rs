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

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use program::Program;
use raw_program::RawProgram;
use serde::de::DeserializeOwned;
use table::{COMMANDS, TOOLS, Table};
use tool::Tool;

use crate::rule::{ToolName, tool_name};

/// All that is known about tools and programs. The default holds the packaged entries alone.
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
        if let Some((name, _)) = self.added.get(spelling) {
            return Some(name);
        }
        let (name, _) = table.find(spelling)?;
        Some(name)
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
            self.add_tool(&spelling, more);
        }
        for (key, RawProgram(program)) in commands {
            let program = Arc::new(program);
            for (spelling, name) in keys::expand(&key) {
                self.programs
                    .added
                    .insert(spelling, (name, program.clone()));
            }
        }
    }

    fn add_tool(&mut self, spelling: &str, more: Tool) {
        let name = self.tool_name(spelling).to_string();
        let mut tool = Tool::clone(&self.tool(&name).unwrap_or_default());
        tool.extend(more);
        let tool = Arc::new(tool);
        for alias in tool
            .aliases
            .iter()
            .chain(tool.implies.keys())
            .chain([&name])
        {
            self.tools
                .added
                .insert(tool_name(alias), (name.clone(), tool.clone()));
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

    /// A command that only has subcommands gets an empty entry, which calls nothing harmless.
    pub fn program(&self, name: &str) -> Option<Arc<Program>> {
        match self.programs.get(&COMMANDS, name) {
            None if self.has_subcommands(name) => Some(Arc::default()),
            found => found,
        }
    }

    /// The one subcommand whose name starts with `spelling`.
    pub fn completed(&self, spelling: &str) -> Option<&'static str> {
        let depth = spelling.matches(' ').count();
        let mut names = COMMANDS
            .names_from(spelling)
            .filter(|name| name.matches(' ').count() == depth);
        let first = names.next()?;
        if names.all(|name| name == first) {
            Some(first)
        } else {
            None
        }
    }

    pub fn knows(&self, spelling: &str) -> bool {
        self.programs.name(&COMMANDS, spelling).is_some() || self.has_subcommands(spelling)
    }

    pub fn has_subcommands(&self, name: &str) -> bool {
        let prefix = format!("{name} ");
        let next_added = self.programs.added.range(prefix.clone()..).next();
        COMMANDS.has_prefix(&prefix) || next_added.is_some_and(|(key, _)| key.starts_with(&prefix))
    }

    /// The words that may follow `start`, which is empty for the programs themselves.
    pub fn commands_under(&self, start: &str) -> BTreeSet<&str> {
        let prefix = if start.is_empty() {
            String::new()
        } else {
            format!("{start} ")
        };
        let added = self.programs.added.keys().map(String::as_str);
        let names = added.chain(COMMANDS.names_from(&prefix).map(|name| name as &str));
        names
            .filter_map(|name| name.strip_prefix(&prefix)?.split(' ').next())
            .collect()
    }

    /// The entry for a tool under any of its names. An unknown tool gets an empty one.
    pub fn tool_or_default(&self, spelling: &str) -> Arc<Tool> {
        self.tool(&self.tool_name(spelling)).unwrap_or_default()
    }

    /// True when a file has described some tool or program.
    pub fn has_additions(&self) -> bool {
        !self.tools.added.is_empty() || !self.programs.added.is_empty()
    }
}

/// True for a tool through which the host talks to the person.
#[cfg(feature = "cli")]
pub fn is_dialog(call: &crate::call::Call) -> bool {
    table::DIALOG_TOOLS.contains(&call.tool.to_lowercase())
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
