//! The builtins that change the shell itself: its directory, variables, options and flow.

use std::path::{Path, PathBuf};

use super::arithmetic::{NOT_A_NAME, NOT_A_NUMBER};
use super::{Context, Flow, Walker};
use crate::analysis::catalog::table::{INFLUENTIAL_VARIABLES, NUMERIC_VARIABLES, SHELL_VARIABLES};
use crate::analysis::command::arg::{Arg, texts};
use crate::analysis::command::builtins;
use crate::analysis::command::builtins::DECLARERS;
use crate::analysis::command::inner::command_in_setting;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::Command;
use crate::analysis::shell::state::{Change, State, Variable};
use crate::rule::words::is_name;
use crate::text::cut_at;
use crate::world::tidy;

impl Walker<'_> {
    /// Sets a variable, with a part of its own if that could change a later command.
    pub(super) fn assign(
        &mut self,
        name: &str,
        value: Variable,
        raw: &str,
        state: &mut State,
        context: &Context,
    ) {
        let word = Arg::assignment(name, value.text(), raw);
        let is_exported =
            state.has(&Change::Exported(name.to_owned())) || self.view.world.is_exported(name);
        // `_` is the usual name for a value that is thrown away, and the next command resets it.
        let reaches_commands = name != "_" && (is_exported || INFLUENTIAL_VARIABLES.contains(name));
        if reaches_commands && !word.is_harmless_assignment() {
            self.add_command(Command::assigning(vec![word]), state, context);
        }
        self.set_variable(name, value, state);
    }

    pub fn set_variable(&mut self, name: &str, value: Variable, state: &mut State) {
        if !is_name(name) {
            return self.doubt(NOT_A_NAME);
        }
        let is_numeric = NUMERIC_VARIABLES.contains(name);
        if is_numeric && !value.is_number() {
            self.doubt(NOT_A_NUMBER);
        } else if SHELL_VARIABLES.contains(name) {
            self.doubt(Doubt::Unsupported(
                "an assignment to one of the shell's own variables",
            ));
        }
        if let Some(line) = value.text().and_then(|text| command_in_setting(name, text)) {
            self.watch(line, state);
        }
        if name == "GLOBIGNORE" {
            state.change(Change::GlobOptions);
        }
        if is_numeric {
            state.set(name, Variable::Number);
        } else if name == "HOME" || !INFLUENTIAL_VARIABLES.contains(name) {
            state.set(name, value);
        } else {
            state.set(name, Variable::Unknown);
        }
    }

    /// `None` for a command that does not change the shell.
    pub(super) fn builtin(
        &mut self,
        args: &[Arg],
        before: &State,
        context: &Context,
    ) -> Option<Builtin> {
        let (name, words) = args.split_first()?;
        let name = name.text.as_str();
        if let Some(doubt) = builtins::doubt_about(name, words) {
            self.doubt(doubt);
        }
        let (flags, operands) = builtins::flags_and_operands(words);
        let mut state = before.clone();
        let mut is_harmless = true;
        match name {
            "cd" | "chdir" | "pushd" | "popd" => {
                let flow = self.change_directory(name, words, before);
                return Some(Builtin { flow, is_harmless });
            }
            "exit" => {
                state.is_over =
                    words.len() < 2 && words.iter().all(|code| code.text.parse::<u8>().is_ok())
            }
            "break" | "continue" | "return" => self.jumps.push(before.clone()),
            "shift" => state.forget_positional(),
            "set" => {
                state.forget_positional();
                if flags.contains('f') || texts(words).contains(&"noglob") {
                    state.change(Change::GlobOptions);
                }
                if words.iter().any(|word| {
                    word.text == "xtrace" || (word.text.starts_with('-') && word.text.contains('x'))
                }) {
                    state.change(Change::Tracing);
                }
                is_harmless = !words.is_empty();
            }
            "shopt" => state.change(Change::GlobOptions),
            "source" | "." => state.forget_variables(),
            "exec" if words.is_empty() => state.change(Change::Stdin),
            "trap" => match operands {
                [code, signals @ ..] if !signals.is_empty() => {
                    if code.glob.is_some() {
                        self.doubt(Doubt::Evaluates("the names of files"));
                    }
                    self.later.trap(&code.text, signals, before)
                }
                _ => return None,
            },
            "let" => {
                for word in words {
                    self.arithmetic_text(&word.text, &mut state, context);
                }
            }
            "test" | "[" => is_harmless = builtins::is_plain_test(words),
            _ if DECLARERS.contains(&name) => {
                is_harmless = self.declare(name, &flags, operands, &mut state, context)
            }
            _ => {
                for variable in builtins::assigned_names(name, words)? {
                    if name == "unset" && state.functions.contains_key(variable) {
                        self.doubt(Doubt::Unsupported("the removal of a function"));
                    }
                    let raw = format!("{variable}=…");
                    self.assign(variable, Variable::Unknown, &raw, &mut state, context);
                }
            }
        }
        Some(Builtin {
            flow: Flow::either(state),
            is_harmless,
        })
    }

    fn change_directory(&mut self, builtin: &str, words: &[Arg], before: &State) -> Flow {
        let (flags, operands) = builtins::flags_and_operands(words);
        let is_plain_move = builtin != "popd"
            && flags.chars().all(|c| "-LP".contains(c))
            && (builtin == "cd" || !words.is_empty());
        let mut moved = before.clone();
        moved.dirs = if is_plain_move {
            self.destinations(operands, before)
        } else {
            vec![None]
        };
        moved.forget(|name| name == "PWD");
        moved.set("OLDPWD", Variable::Unknown);
        // Only zsh and dash have `chdir`.
        if builtin == "chdir" {
            moved = moved.merge(before);
        }
        Flow::new(moved, before.clone())
    }

    /// Where `cd` may land. `..` is removed before links are followed, or after with `-P`; both
    /// count.
    fn destinations(&mut self, operands: &[Arg], state: &State) -> Vec<Option<PathBuf>> {
        let searches = state.get("CDPATH").or(state.get("cdpath")).is_some();
        let target = match (operands, self.variable("HOME", state)) {
            ([], Variable::Text(home)) => home.to_string(),
            ([only], _)
                if !only.text.starts_with(['-', '+'])
                    && (!searches || only.text.starts_with('/')) =>
            {
                only.text.clone()
            }
            _ => return vec![None],
        };
        let path = self
            .changes
            .path(&target, self.real_dir(state).as_deref(), self.view);
        let Some(physical) = path.known().map(Path::to_owned) else {
            return vec![None];
        };
        let logical = tidy(&state.dir().unwrap_or(Path::new("/")).join(target));
        if self.view.real(&logical).as_ref() == Some(&physical) {
            vec![Some(logical)]
        } else {
            vec![Some(logical), Some(physical)]
        }
    }

    /// True when the declaration only sets variables of the line's own, or exports harmless ones.
    fn declare(
        &mut self,
        builtin: &str,
        flags: &str,
        operands: &[Arg],
        state: &mut State,
        context: &Context,
    ) -> bool {
        let exports = builtin == "export" || flags.contains('x');
        let mut is_harmless = !operands.is_empty() && !flags.contains(['p', 'f', 'F']);
        for operand in operands {
            let (name, text) = cut_at(&operand.text, '=');
            if operand.splits || text.is_some_and(|text| text.starts_with('(')) {
                self.doubt(NOT_A_NAME);
            }
            let value = text.map_or(Variable::Unknown, |text| Variable::Text(text.into()));
            if exports {
                state.change(Change::Exported(name.to_owned()));
                self.set_variable(name, value, state);
                is_harmless &= operand.is_harmless_assignment();
            } else {
                self.assign(name, value, &operand.raw, state, context);
                // Given a name alone, zsh prints its value.
                is_harmless &= text.is_some();
            }
            // Whether the others set it depends on the shell and on the scope.
            if builtin != "export" || !flags.is_empty() {
                state.set(name, Variable::Unknown);
            }
        }
        is_harmless
    }
}

/// What a builtin that changes the shell has done.
pub struct Builtin {
    pub flow: Flow,
    /// False when it does more than the catalog says, as `set` with no words prints every variable.
    pub is_harmless: bool,
}
