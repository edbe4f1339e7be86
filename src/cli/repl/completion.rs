//! Tab completion of commands, modes, scopes, tools and fields.

use std::sync::Arc;

use rustyline::completion::Completer;

use super::commands::COMMANDS;
use crate::analysis::catalog::Catalog;
use crate::verdict::{Audience, Keep, Mode};

/// rustyline's helper. It knows the tools of the policy that was last loaded.
pub struct Completion(pub Arc<Catalog>);

impl Completion {
    /// The word that is being typed at the end of `line`, and what it could be.
    fn choices<'l>(&self, line: &'l str) -> (&'l str, Vec<String>) {
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        let last = line.rsplit(' ').next().unwrap_or_default();
        match line.split_once(' ') {
            None if line.starts_with('/') => (
                line,
                COMMANDS
                    .iter()
                    .map(|(name, ..)| (*name).to_owned())
                    .collect(),
            ),
            Some(("/approval", _)) => (last, owned(Mode::WORDS)),
            Some(("/audience", _)) => (last, owned(Audience::WORDS)),
            Some(("/save", rest)) if rest.contains(' ') => (last, owned(Keep::WORDS)),
            Some(("/allow" | "/ask" | "/deny", rule)) => self.in_call(rule),
            _ => self.in_call(line),
        }
    }

    fn in_call<'l>(&self, call: &'l str) -> (&'l str, Vec<String>) {
        let catalog = &self.0;
        let Some((tool, inside)) = call.split_once('(') else {
            let own_names = catalog
                .tool_spellings()
                .filter(|name| catalog.tool_name(name).as_str() == *name);
            return (call, own_names.map(|name| format!("{name}({{'")).collect());
        };
        let (before, word) = inside.rsplit_once(['\'', '"']).unwrap_or_default();
        let is_at_a_fields_name = before.trim_end().ends_with(['{', ',', '<']);
        if !is_at_a_fields_name {
            return (word, Vec::new());
        }
        let tool = catalog.tool_or_default(tool);
        let mut names: Vec<_> = tool
            .fields
            .keys()
            .chain(&tool.breadth)
            .map(String::as_str)
            .collect();
        if tool.fields.contains_key("command") {
            names.push("@effect");
        }
        let quote = inside.get(before.len()..=before.len()).unwrap_or_default();
        (
            word,
            names
                .iter()
                .map(|name| format!("{name}{quote}: {quote}"))
                .collect(),
        )
    }
}

impl Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let (word, mut choices) = self.choices(line.get(..cursor).unwrap_or_default());
        choices.retain(|choice| choice.starts_with(word));
        Ok((cursor - word.len(), choices))
    }
}

impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completion {}

impl rustyline::validate::Validator for Completion {}

impl rustyline::Helper for Completion {}
