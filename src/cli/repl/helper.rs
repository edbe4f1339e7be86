//! What rustyline asks of the REPL while a line is typed: completions, a hint and colours.

use std::borrow::Cow;
use std::cell::RefCell;

use rustyline::highlight::CmdKind;
use rustyline::{Context, completion, highlight, hint};

use super::commands::is_command;
use super::help::COMMANDS;
use super::hint::Judge;
use crate::call::{Call, Location};
use crate::cli::output;
use crate::gate::Gate;
use crate::policy::{Policy, compose};
use crate::rule::notation::looks_like_notation;
use crate::text::cut_at;
use crate::verdict::{Audience, Mode, Verdict};
use crate::workbench::completion::{Completions, in_rule, paths};
use crate::workbench::repl::arguments::TARGETS;
use crate::workbench::repl::{Bench, numbered};

/// A longer line was pasted, and gets no hint.
const LONGEST_HINTED: usize = 4096;

pub struct Helper {
    /// `None` while the policy does not load.
    gate: Option<Gate>,
    location: Location,
    choices: usize,
    judge: RefCell<Judge>,
}

/// It is only shown, and no key makes it part of the line.
pub struct VerdictHint(String);

impl Helper {
    pub fn new() -> Self {
        Self {
            gate: None,
            location: Location::default(),
            choices: 0,
            judge: RefCell::new(Judge::new()),
        }
    }

    /// Takes on the bench as it is before a line is read.
    pub fn follow(&mut self, bench: &mut Bench) {
        self.gate = bench.gate().ok();
        self.location = bench.location.clone();
        self.choices = bench.choices.len();
    }

    fn completions<'l>(&self, line: &'l str) -> Completions<'l> {
        let gate = self
            .gate
            .clone()
            .unwrap_or_else(|| Gate::new(Policy::default()));
        let view = gate.view(&self.location);
        let last = line.rsplit(' ').next().unwrap_or_default();
        let among = |words: &[&str]| Completions::among(last, words.iter().copied());
        let numbers =
            |count: usize| Completions::among(last, (1..=count).map(|number| number.to_string()));
        let scopes = [&TARGETS[..], &["because"]].concat();
        match cut_at(line, ' ') {
            (_, None) if line.starts_with('/') && is_command(line) => {
                Completions::among(line, COMMANDS.iter().map(|command| command.name))
            }
            ("/help", _) => Completions::among(
                last,
                COMMANDS
                    .iter()
                    .map(|command| command.name.trim_start_matches('/')),
            ),
            ("/approval", _) => among(Mode::WORDS),
            ("/audience", _) => among(Audience::WORDS),
            ("/use", _) => among(&compose::PRESETS.map(|(name, _)| name)),
            ("/test", _) => among(&["project"]),
            ("/cd", _) => paths(last, &view),
            ("/remove" | "/move" | "/edit", _) => numbers(numbered(&gate).len()),
            ("/save", Some(rest)) if !rest.contains(' ') => numbers(self.choices),
            (first, Some(_)) if first == "/save" || first.parse::<usize>().is_ok() => {
                among(&[&scopes[..], &["edit"]].concat())
            }
            ("/allow" | "/ask" | "/deny", Some(rule)) => {
                let is_closed = rule
                    .rsplit_once(' ')
                    .is_some_and(|(start, _)| start.contains(')'));
                let found = if is_closed {
                    Completions::none()
                } else {
                    in_rule(rule, gate.catalog(), &view)
                };
                if found.choices.is_empty() && rule.contains(' ') {
                    among(&scopes)
                } else {
                    found
                }
            }
            _ => in_rule(line, gate.catalog(), &view),
        }
    }
}

impl completion::Completer for Helper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let found = self.completions(line.get(..cursor).unwrap_or_default());
        Ok((cursor - found.word.len(), found.choices))
    }
}

impl hint::Hint for VerdictHint {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl hint::Hinter for Helper {
    type Hint = VerdictHint;

    fn hint(&self, line: &str, _: usize, _: &Context<'_>) -> Option<VerdictHint> {
        if line.len() > LONGEST_HINTED || is_command(line) {
            return None;
        }
        let call = line.parse::<Call>().ok()?.standing_in(&self.location);
        // Another folder may have a project's file that this gate lacks.
        if call.location != Location::default().or(&self.location) {
            return None;
        }
        let verdict = self.judge.borrow_mut().verdict(self.gate.as_ref()?, call)?;
        Some(VerdictHint(format!("  → {verdict}")))
    }
}

impl highlight::Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if !line.starts_with('/') || !is_command(line) {
            return if looks_like_notation(line) {
                with_its_tool_marked(line).into()
            } else {
                line.into()
            };
        }
        let (name, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
        match name.trim_start_matches('/').parse::<Verdict>() {
            Ok(verdict) => output::in_colour(verdict, name) + &with_its_tool_marked(rest),
            Err(_) => output::bold(name) + rest,
        }
        .into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        output::dim(hint).into()
    }

    fn highlight_char(&self, line: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
            && line.len() <= LONGEST_HINTED
            && (line.starts_with('/') || line.contains('('))
    }
}

/// The tool before a bracket, or else the program.
fn with_its_tool_marked(rule: &str) -> String {
    let text = rule.trim_start();
    let (tool, rest) = text.split_at(text.find(['(', ' ']).unwrap_or(text.len()));
    format!(
        "{}{}{rest}",
        rule.strip_suffix(text).unwrap_or_default(),
        output::as_a_name(tool)
    )
}

impl rustyline::validate::Validator for Helper {}
impl rustyline::Helper for Helper {}
