//! The builtins that change the shell itself: its directory, variables, options and flow.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::arg::Arg;
use super::command::{Command, is_harmless};
use super::functions::forget_positional;
use super::run::assignment_word;
use super::state::{Flow, State, Variable};
use super::syntax::Assignment;
use super::walk::{Stdin, Trap, Walker};
use super::wrappers::is_stream;
use crate::profile::program::Effect;
use crate::profile::table::{EVALUATED_VARIABLES, INFLUENTIAL_VARIABLES};
use crate::rule::wildcard::HOLE;
use crate::rule::words::is_name;
use crate::split::site::tidy;

/// Their `NAME=value` arguments are neither split nor globbed.
pub const DECLARERS: &[&str] = &["export", "declare", "typeset", "local", "readonly"];
const SUBSCRIPT: &str = "a variable's name may hold a subscript, which is evaluated as code";

impl Walker<'_> {
    pub fn assigned_value(&mut self, assignment: &Assignment, state: &mut State, stdin: &Stdin) -> Variable {
        let value = self.expand_whole(&assignment.value.pieces, state, stdin);
        match state.get(&assignment.name) {
            _ if assignment.is_array => Variable::Unknown,
            Some(Variable::Text(before)) if assignment.appends => {
                Variable::Text(format!("{before}{}", value.text).into())
            }
            _ if assignment.appends => Variable::Unknown,
            _ if value.is_number && value.text.len() == 1 => Variable::Number,
            _ => Variable::Text(value.text.into()),
        }
    }

    /// Sets a variable, with a part of its own if that could change a later command.
    pub fn assign(&mut self, name: &str, value: Variable, raw: &str, state: &mut State) {
        let word = assignment_word(name, &value, raw);
        let is_exported = self.exported_variables.iter().any(|exported| exported == name)
            || (is_name(name) && std::env::var_os(name).is_some());
        // `_` is the usual name for a value that is thrown away, and the next command resets it.
        if name != "_" && (is_exported || INFLUENTIAL_VARIABLES.contains(name)) && !is_harmless(&word) {
            self.add_command(Command::new(vec![word], Vec::new(), Effect::Ordinary), state);
        }
        self.set_variable(name, value, state);
    }

    pub fn set_variable(&mut self, name: &str, value: Variable, state: &mut State) {
        if !is_name(name) {
            return self.doubt(SUBSCRIPT);
        }
        let is_evaluated = EVALUATED_VARIABLES.contains(name);
        if is_evaluated && !value.is_number() {
            self.doubt(&format!("the shell evaluates what is assigned to {name}"));
        }
        if let Variable::Text(text) = &value {
            self.watch_setting(name, text, state);
        }
        self.glob_options_changed |= name == "GLOBIGNORE";
        let is_followed = (name == "HOME" || !INFLUENTIAL_VARIABLES.contains(name))
            && !self.read_only_variables.iter().any(|fixed| fixed == name);
        let value = if is_evaluated { Variable::Number } else { value };
        state.set(name, if is_followed { value } else { Variable::Unknown });
    }

    /// The flow after a builtin that changes the shell, and whether it is as harmless as the catalog says.
    pub fn builtin(&mut self, args: &[Arg], before: &State) -> Option<(Flow, bool)> {
        let (name, words) = args.split_first().filter(|_| !self.folds_case)?;
        let (name, mut state, mut is_plain) = (name.text.as_str(), before.clone(), true);
        let is_flag = |word: &&Arg| word.text.len() > 1 && word.text.starts_with(['-', '+']);
        let operands: Vec<_> = words.iter().skip_while(is_flag).collect();
        let has_flag = |letter| words.iter().take_while(is_flag).any(|flag| flag.text.contains([letter, HOLE]));
        match name {
            "cd" | "pushd" | "popd" => {
                let stays = name == "pushd" && (operands.len() != words.len() || words.is_empty());
                state.dirs = if name == "popd" || stays { vec![None] } else { self.destinations(&operands, before) };
                state.forget(|name| name == "PWD");
                state.set("OLDPWD", Variable::Unknown);
                return Some((Flow { ok: state, failed: before.clone() }, true));
            }
            "exit" => state.is_over = words.len() < 2 && words.iter().all(|code| code.text.parse::<i32>().is_ok()),
            "break" | "continue" | "return" => self.jumps.push(before.clone()),
            "shift" => forget_positional(&mut state),
            "set" => {
                forget_positional(&mut state);
                let unusual = ["keyword", "posix", "histexpand", "braceexpand"];
                if has_flag('k')
                    || has_flag('H')
                    || has_flag('B')
                    || words.iter().any(|word| word.may_be_flag() || unusual.contains(&word.text.as_str()))
                {
                    self.doubt("`set` changes how later commands are read");
                }
                self.glob_options_changed |= has_flag('f') || words.iter().any(|word| word.text == "noglob");
                is_plain = !words.is_empty();
            }
            "shopt" | "setopt" | "unsetopt" => {
                self.glob_options_changed = true;
                if !operands.iter().all(|option| option.text.contains("glob") && option.is_known()) {
                    self.doubt("a shell option changes how later commands are read");
                }
            }
            "source" | "." => {
                if operands.first().is_some_and(|script| !script.is_known() || is_stream(&script.text)) {
                    self.doubt("`source` runs code that is only known at run time");
                }
                state.forget_variables();
            }
            "exec" => self.has_moved_stdin |= words.is_empty(),
            "trap" => self.trap(&operands, before),
            "let" => words.iter().for_each(|word| self.arithmetic_text(&word.text, &mut state)),
            "test" | "[" => is_plain = self.is_plain_test(words),
            "read" | "mapfile" | "readarray" | "getopts" | "unset" | "printf" | "wait" => {
                self.assign_named(name, words, &mut state)
            }
            _ if DECLARERS.contains(&name) => is_plain = self.declare(name, words, &operands, &mut state),
            _ => return None,
        }
        Some((Flow::either(state), is_plain))
    }

    /// Where `cd` may land. `..` is removed before links are followed, or after with `-P`; both count.
    fn destinations(&mut self, operands: &[&Arg], state: &State) -> Vec<Option<PathBuf>> {
        let target = match (operands, self.variable("HOME", state)) {
            ([], Variable::Text(home)) => home.to_string(),
            ([only], _) if only.text != "-" && (state.get("CDPATH").is_none() || only.text.starts_with(['/', '.'])) => {
                only.text.clone()
            }
            _ => return vec![None],
        };
        let Some(physical) = self.path(&target, self.real_dir(state).as_deref()).known().map(Path::to_owned) else {
            return vec![None];
        };
        let logical = tidy(&state.dir().unwrap_or(Path::new("/")).join(target));
        if self.site.real(&logical).as_ref() == Some(&physical) {
            vec![Some(logical)]
        } else {
            vec![Some(logical), Some(physical)]
        }
    }

    fn trap(&mut self, operands: &[&Arg], state: &State) {
        let [code, signals @ ..] = operands else { return };
        if !code.is_known() {
            self.doubt("a trap's code is only known at run time");
        } else if !signals.is_empty() && code.text != "-" {
            let is_last = signals.iter().all(|signal| matches!(signal.text.as_str(), "EXIT" | "0"));
            self.traps.push(Trap { source: code.text.clone(), seen: state.clone(), is_last });
        }
    }

    /// `test -v 'a[$(cmd)]'` runs `cmd`, and a run-time word may be that `-v`.
    fn is_plain_test(&mut self, words: &[Arg]) -> bool {
        let mut is_plain = !words.iter().any(|word| word.splits);
        for (operator, name) in words.iter().zip(words.iter().skip(1)) {
            let may_hold_subscript = name.text.contains('[') || !(name.is_known() || name.is_number);
            if may_hold_subscript && matches!(operator.text.as_str(), "-v" | "-R") {
                self.doubt(SUBSCRIPT);
            }
            is_plain &= !(may_hold_subscript && operator.may_be_flag());
        }
        is_plain
    }

    /// For the builtins that are given the names of variables to set.
    fn assign_named(&mut self, builtin: &str, words: &[Arg], state: &mut State) {
        let (with_value, with_name) = match builtin {
            "read" => ("dinNptu", "a"),
            "mapfile" | "readarray" => ("dnOsuc", "C"),
            "printf" => ("", "v"),
            "wait" => ("", "p"),
            _ => ("", ""),
        };
        let (mut names, mut rest) = (Vec::new(), words.iter().peekable());
        while let Some(flags) = rest.next_if(|word| word.text.starts_with('-') && word.text != "--") {
            let Some(at) = flags.text.find(|c| with_value.contains(c) || with_name.contains(c) || c == HOLE) else {
                continue;
            };
            let (flag, attached) = flags.text.get(at..).and_then(|rest| rest.split_at_checked(1)).unwrap_or_default();
            let value =
                if attached.is_empty() { rest.next().map_or("", |value| value.text.as_str()) } else { attached };
            if !with_value.contains(flag) {
                // What mapfile's -C names is code, and no name.
                names.push(if flag == "C" || flag == "\0" { "" } else { value });
            }
        }
        let has_dashes = rest.next_if(|word| word.text == "--").is_some();
        let operands: Vec<_> = rest.collect();
        match (builtin, operands.first()) {
            ("printf", Some(format)) if (format.may_be_flag() && !has_dashes) || format.text.contains("%n") => {
                names.push("")
            }
            ("printf" | "wait", _) => {}
            ("getopts", _) => {
                names.extend(operands.get(1).map(|name| name.text.as_str()).into_iter().chain(["OPTARG"]))
            }
            _ if words.iter().any(|word| word.splits) => names.push(""),
            ("read", None) => names.push("REPLY"),
            (_, None) => names.push("MAPFILE"),
            _ => names.extend(operands.iter().map(|name| name.text.as_str())),
        }
        for name in names {
            if let Some(function) = Rc::make_mut(&mut state.functions).get_mut(name).filter(|_| builtin == "unset") {
                function.is_certain = false;
            }
            if is_name(name) {
                self.assign(name, Variable::Unknown, &format!("{name}=…"), state)
            } else {
                self.doubt(SUBSCRIPT)
            }
        }
    }

    /// True when the declaration only sets variables of the line's own, or exports harmless ones.
    fn declare(&mut self, builtin: &str, words: &[Arg], operands: &[&Arg], state: &mut State) -> bool {
        let flags: String = words.iter().take(words.len() - operands.len()).map(|flag| flag.text.as_str()).collect();
        if flags.contains(|c| !"-xrgpfF".contains(c)) {
            self.doubt("a declared attribute changes what later assignments do");
        }
        let exports = builtin == "export" || flags.contains('x');
        let sets = !flags.contains(['p', 'f', 'F', 'g']) && (builtin != "local" || !self.calling.is_empty());
        for operand in operands {
            let (name, value) =
                operand.text.split_once('=').map_or((operand.text.as_str(), None), |(name, value)| (name, Some(value)));
            if operand.splits || value.is_some_and(|value| value.starts_with('(')) {
                self.doubt(SUBSCRIPT);
            }
            let value = value.filter(|_| sets).map_or(Variable::Unknown, |value| Variable::Text(value.into()));
            if exports {
                self.exported_variables.push(name.to_owned());
                self.set_variable(name, value, state);
            } else {
                self.assign(name, value, &operand.raw, state);
            }
            if !self.calling.is_empty() {
                self.local_variables.push(name.to_owned());
            }
            if builtin == "readonly" || flags.contains('r') {
                self.read_only_variables.push(name.to_owned());
            }
        }
        !operands.is_empty()
            && !flags.contains(['p', 'f', 'F'])
            && (!exports || operands.iter().all(|operand| is_harmless(operand)))
    }
}
