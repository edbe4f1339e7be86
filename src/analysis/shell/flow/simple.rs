//! A simple command as the shell handles it: its words, assignments and redirects, and functions.

use super::changes::GlobUse;
use super::{Context, Flow, Stdin, Walker};
use crate::analysis::catalog::program::Effect;
use crate::analysis::catalog::table::PROSE_FLAGS;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::builtins::DECLARERS;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::Part;
use crate::analysis::part::command::Command;
use crate::analysis::shell::state::{State, Variable, elements_of};
use crate::analysis::shell::syntax::tree::{Action, Assignment, Piece, Redirect, Simple, Word};
use crate::limits;
use crate::rule::wildcard::HOLE;
use crate::rule::words::assignment;
use crate::text::up_to;

impl Walker<'_> {
    pub(super) fn simple(
        &mut self,
        simple: &Simple,
        redirects: &[Redirect],
        mut state: State,
        context: &Context,
    ) -> Flow {
        if simple.assignments.len() + redirects.len() > limits::EXPANSION {
            self.doubt(Doubt::Limit(
                limits::EXPANSION,
                "assignments and redirects on a command",
            ));
            return Flow::either(state);
        }
        let args = self.arguments(&simple.words, &mut state, context);
        let before = state.clone();
        // A word that is only known at run time may leave no command, which is doubt anyway.
        if args.is_empty() {
            for assignment in &simple.assignments {
                let value = self.assigned_value(assignment, &mut state, context);
                self.assign(
                    &assignment.name,
                    value,
                    &assignment.raw,
                    &mut state,
                    context,
                );
                if let Some(elements) = plain_elements(assignment) {
                    state.set(
                        &elements_of(&assignment.name),
                        Variable::Text(elements.into()),
                    );
                }
            }
        }
        // Shells differ on whether redirects see those assignments.
        if !redirects.is_empty() {
            state.merge_variables(&before);
        }
        let (stdin, files) = self.redirects(redirects, &mut state, context);
        if simple.spelling.is_some() {
            self.doubt_wider_matches(&simple.words, &state);
        }
        self.spelling.clone_from(&simple.spelling);
        let mut flow = if args.is_empty() {
            Flow::either(state)
        } else {
            self.run_after(&simple.assignments, args, state, &context.reading(stdin))
        };
        for file in files {
            self.note_text(&file, &flow.prints);
            self.add(file);
        }
        if redirects.iter().any(may_add_to_the_output) {
            flow.prints = Stdin::Unknown;
        }
        flow
    }

    fn arguments(&mut self, words: &[Word], state: &mut State, context: &Context) -> Vec<Arg> {
        let declares = words
            .first()
            .is_some_and(|first| DECLARERS.contains(&first.raw.as_str()));
        let before = state.clone();
        let mut args = Vec::new();
        let mut last_word = "";
        for word in words {
            let first_part = self.found.parts.next_number();
            if self.is_exhausted() || args.len() > limits::WORDS {
                break;
            }
            if declares && let Some((name, _)) = assignment(&word.raw) {
                args.push(self.declared(name, word, state, context));
            } else {
                args.extend(self.expand(word, GlobUse::Arguments, state, context));
            }
            if is_prose_with_backticks(word, last_word) {
                self.doubt_unless_it_only_reads(first_part);
            }
            last_word = &word.raw;
            // Shells expand a command's words in different orders, and some in a child.
            if word
                .pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Operation { .. } | Piece::Arithmetic(_)))
            {
                state.merge_variables(&before);
            }
        }
        args
    }

    fn doubt_unless_it_only_reads(&mut self, first_part: usize) {
        let changes_things = |part: &Part| {
            part.command()
                .is_some_and(|command| command.effects.effect != Effect::ReadOnly)
        };
        if self.found.parts.since(first_part).any(changes_things) {
            self.doubt(Doubt::Unclear("the shell runs what stands between backticks, even in a message; put the message in single quotes"));
        }
    }

    /// The `NAME=value` of `export` and its kin, which is neither split nor globbed.
    fn declared(&mut self, name: &str, word: &Word, state: &mut State, context: &Context) -> Arg {
        let mut arg = self.whole(&word.pieces, state, context);
        arg.raw.clone_from(&word.raw);
        // A tilde, braces or a second `=` are not followed here.
        if word.bare().skip(name.len() + 1).any(|c| "~{=".contains(c)) {
            arg.text = format!("{name}={HOLE}");
        }
        arg
    }

    fn assigned_value(
        &mut self,
        assignment: &Assignment,
        state: &mut State,
        context: &Context,
    ) -> Variable {
        let value = self.whole(&assignment.value, state, context);
        match state.get(&assignment.name) {
            _ if assignment.is_array => Variable::Unknown,
            Some(Variable::Text(before)) if assignment.appends => {
                Variable::Text(format!("{before}{}", value.text).into())
            }
            _ if assignment.appends => Variable::Unknown,
            _ if value.is_own_job => Variable::Job,
            _ if value.is_number && value.text.len() == 1 => Variable::Number,
            _ => Variable::Text(value.text.into()),
        }
    }

    /// Runs a command or a function, after the assignments in front of it.
    fn run_after(
        &mut self,
        assignments: &[Assignment],
        args: Vec<Arg>,
        mut state: State,
        context: &Context,
    ) -> Flow {
        let program = args.first().map_or("", |program| &program.text);
        let before = state.clone();
        let mut prefix = self.inherited.clone();
        let mut assigned = Vec::new();
        for assignment in assignments {
            let value = self.assigned_value(assignment, &mut state, context);
            // `IFS= read` is the usual way to read a whole line, and changes nothing else.
            if program != "read" || assignment.name != "IFS" {
                prefix.push(Arg::assignment(
                    &assignment.name,
                    value.text(),
                    &assignment.raw,
                ));
                self.set_variable(&assignment.name, value, &mut state);
                assigned.push(&assignment.name);
            }
        }
        state.merge_variables(&before);
        if let Some(&is_certain) = state.functions.get(program) {
            self.call_function(program, &prefix, &mut state, context);
            let called = Flow::either(state.clone());
            return if is_certain {
                called
            } else {
                called.merge(&self.run(prefix, args, state, context))
            };
        }
        let mut flow = self.run(prefix, args, state, context);
        // Whether they outlive the command depends on the command and on the shell.
        for name in assigned {
            flow.ok.set(name, Variable::Unknown);
            flow.failed.set(name, Variable::Unknown);
        }
        flow
    }

    /// Its body is judged later, once for all calls.
    fn call_function(&mut self, name: &str, prefix: &[Arg], state: &mut State, context: &Context) {
        self.later.call(name, context);
        if !prefix.iter().all(Arg::is_harmless_assignment) {
            self.add_command(Command::assigning(prefix.to_vec()), state, context);
        }
        state.forget_variables();
        // The body may hold a `break`.
        self.jumps.push(state.clone());
    }
}

fn may_add_to_the_output(redirect: &Redirect) -> bool {
    let is_thrown_away = matches!(&redirect.action, Action::Write(file) | Action::Append(file) if file.raw == "/dev/null");
    !redirect.is_stdin && !is_thrown_away
}

/// The inside of `a=(x y)`, if its words stand for themselves.
fn plain_elements(assignment: &Assignment) -> Option<&str> {
    let inside = assignment
        .raw
        .strip_prefix(&assignment.name)?
        .strip_prefix("=(")?
        .strip_suffix(')')?;
    let is_plain = inside
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || " \n_-./:@+".contains(c));
    Some(inside).filter(|inside| is_plain && !inside.trim().is_empty())
}

/// In a message, a title or a body, backticks are usually meant as Markdown.
fn is_prose_with_backticks(word: &Word, word_before: &str) -> bool {
    let is_in_backticks = |piece: &Piece| matches!(piece, Piece::Command { line, .. } if !word.raw.contains(&format!("$({}", line.source)));
    word.raw.contains('`')
        && word.pieces.iter().any(is_in_backticks)
        && (PROSE_FLAGS.contains(word_before)
            || PROSE_FLAGS.contains(up_to(&word.raw, &['=', '"'])))
}
