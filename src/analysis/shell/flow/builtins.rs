//! The builtins that change the shell itself: its directory, variables, options and flow.

use std::path::{Path, PathBuf};

use super::values::{NOT_A_NAME, NOT_A_NUMBER};
use super::{Context, Flow, Walker};
use crate::analysis::catalog::program::Effect;
use crate::analysis::catalog::table::{INFLUENTIAL_VARIABLES, NUMERIC_VARIABLES, SHELL_VARIABLES};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::builtins::{
    DECLARERS, {self},
};
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::{Command, is_harmless};
use crate::analysis::shell::state::{Change, State, Variable};
use crate::rule::words::is_name;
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
        let is_exported = state.has(&Change::Exported(name.to_owned()))
            || self.view.world.exported.contains(name);
        // `_` is the usual name for a value that is thrown away, and the next command resets it.
        if name != "_"
            && (is_exported || INFLUENTIAL_VARIABLES.contains(name))
            && !is_harmless(&word)
        {
            self.add_command(
                Command::new(vec![word], Vec::new(), Effect::Ordinary),
                state,
                context,
            );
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
        if let Some(line) = value
            .text()
            .and_then(|text| crate::analysis::command::inner::command_in_setting(name, text))
        {
            self.watch(line, state);
        }
        if name == "GLOBIGNORE" {
            state.change(Change::GlobOptions);
        }
        let is_followed = name == "HOME" || !INFLUENTIAL_VARIABLES.contains(name);
        state.set(
            name,
            if is_numeric {
                Variable::Number
            } else if is_followed {
                value
            } else {
                Variable::Unknown
            },
        );
    }

    /// The flow after a builtin that changes the shell, and whether it is as harmless as the catalog says.
    pub(super) fn builtin(
        &mut self,
        args: &[Arg],
        before: &State,
        context: &Context,
    ) -> Option<(Flow, bool)> {
        let (name, words) = args.split_first()?;
        let (name, mut state, mut is_plain) = (name.text.as_str(), before.clone(), true);
        builtins::doubt_about(name, words)
            .into_iter()
            .for_each(|doubt| self.doubt(doubt));
        let (flags, operands) = builtins::flags_and_operands(words);
        match name {
            "cd" | "chdir" | "pushd" | "popd" => {
                let is_plain_move = name != "popd"
                    && flags.chars().all(|c| "-LP".contains(c))
                    && (name == "cd" || !words.is_empty());
                state.dirs = if is_plain_move {
                    self.destinations(operands, before)
                } else {
                    vec![None]
                };
                state.forget(|name| name == "PWD");
                state.set("OLDPWD", Variable::Unknown);
                // Only zsh and dash have `chdir`.
                let ok = if name == "chdir" {
                    state.merge(before)
                } else {
                    state
                };
                return Some((Flow::new(ok, before.clone()), true));
            }
            "exit" => {
                state.is_over =
                    words.len() < 2 && words.iter().all(|code| code.text.parse::<u8>().is_ok())
            }
            "break" | "continue" | "return" => self.jumps.push(before.clone()),
            "shift" => state.forget_positional(),
            "set" => {
                state.forget_positional();
                if flags.contains('f') || words.iter().any(|word| word.text == "noglob") {
                    state.change(Change::GlobOptions);
                }
                is_plain = !words.is_empty();
            }
            "shopt" => state.change(Change::GlobOptions),
            "source" | "." => state.forget_variables(),
            "exec" if words.is_empty() => state.change(Change::Stdin),
            "trap" => {
                if let [code, signals @ ..] =
                    operands.get(..).filter(|operands| operands.len() > 1)?
                {
                    let is_last = signals
                        .iter()
                        .all(|signal| matches!(signal.text.as_str(), "EXIT" | "0"));
                    self.later.trap(&code.text, is_last, before);
                }
            }
            "let" => words
                .iter()
                .for_each(|word| self.arithmetic_text(&word.text, &mut state, context)),
            "test" | "[" => is_plain = builtins::is_plain_test(words),
            _ if DECLARERS.contains(&name) => {
                is_plain = self.declare(name, &flags, operands, &mut state, context)
            }
            _ => {
                for variable in builtins::assigned_names(name, words)? {
                    if name == "unset" && state.functions.contains_key(variable) {
                        self.doubt(Doubt::Unsupported("the removal of a function"));
                    }
                    self.assign(
                        variable,
                        Variable::Unknown,
                        &format!("{variable}=…"),
                        &mut state,
                        context,
                    );
                }
            }
        }
        Some((Flow::either(state), is_plain))
    }

    /// Where `cd` may land. `..` is removed before links are followed, or after with `-P`; both count.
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
        for operand in operands {
            let (name, value) = operand.text.split_once('=').unzip();
            let name = name.unwrap_or(&operand.text);
            if operand.splits || value.is_some_and(|value| value.starts_with('(')) {
                self.doubt(NOT_A_NAME);
            }
            let value = value.map_or(Variable::Unknown, |value| Variable::Text(value.into()));
            if exports {
                state.change(Change::Exported(name.to_owned()));
                self.set_variable(name, value, state);
            } else {
                self.assign(name, value, &operand.raw, state, context);
            }
            // Whether the others set it depends on the shell and on the scope.
            if builtin != "export" || !flags.is_empty() {
                state.set(name, Variable::Unknown);
            }
        }
        // Given a name alone, zsh prints its value.
        let is_plain = |operand: &Arg| {
            if exports {
                is_harmless(operand)
            } else {
                operand.text.contains('=')
            }
        };
        !operands.is_empty() && !flags.contains(['p', 'f', 'F']) && operands.iter().all(is_plain)
    }
}
