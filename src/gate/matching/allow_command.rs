//! An allow against a command. It sees past harmless decoration and nothing else.

use super::shell_glob::ShellGlob;
use super::{Matcher, shell_glob};
use crate::analysis::catalog::program::FlagRole;
use crate::analysis::command::arg::{Arg, shown, texts};
use crate::analysis::command::invocation::{Invocation, is_system_program};
use crate::analysis::part::Part;
use crate::analysis::part::command::Command;
use crate::rule::pattern::{Fit, Pattern, Side};
use crate::rule::wildcard;

impl Matcher<'_> {
    pub(super) fn allows_command(&self, pattern: &Pattern, command: &Command, part: &Part) -> Fit {
        if !spells_out_its_settings(pattern, &command.typed) {
            return Fit::No;
        }
        match pattern.glob() {
            Some(glob) => self
                .glob_allows(&command.typed.case.fold(glob), command, part)
                .into(),
            None => self.regex_allows(pattern, command),
        }
    }

    /// A regex never sees the words as written: `rm "-rf"` must not pass for `^rm [^-]`.
    fn regex_allows(&self, pattern: &Pattern, command: &Command) -> Fit {
        let typed = &command.typed;
        let notable = typed.notable_assignments();
        for assignment in &notable {
            let name = assignment
                .text
                .split_inclusive('=')
                .next()
                .unwrap_or_default();
            if !assignment.is_known() || !pattern.as_str().contains(name) {
                return Fit::No;
            }
        }
        if typed.label.is_some() || !typed.args.iter().all(Arg::is_known) {
            return Fit::No;
        }
        let mut texts = Vec::new();
        for form in forms(command, &folded_words(typed)) {
            let words: Vec<_> = form.into_iter().map(Arg::literal).collect();
            texts.push(shown(notable.iter().copied().chain(&words)));
            texts.push(shown(typed.assignments.iter().chain(&words)));
        }
        self.any_text_fit(pattern, &texts, Side::Allow)
    }

    fn glob_allows(&self, glob: &str, command: &Command, part: &Part) -> bool {
        let typed = &command.typed;
        let pattern = ShellGlob::new(glob, self.split.view.home());
        let has_no_words =
            (typed.label.is_some() && glob != "*") || (typed.args.is_empty() && glob.is_empty());
        if has_no_words || !assignments_agree(&pattern, typed) {
            return false;
        }
        let Some(words) = self.with_operands_checked(&pattern, command, part, folded_words(typed))
        else {
            return false;
        };
        let is_parsed = !pattern.words.is_empty() || !pattern.assignments.is_empty();
        let matches = |form: &Vec<String>| pattern.matches(form.iter().map(String::as_str));
        (is_parsed && forms(command, &words).iter().any(matches))
            || matches_as_written(glob, &pattern, typed)
    }
}

/// A flag such as Git's `-c` can change all that the command does, so a wildcard never stands for
/// it.
fn spells_out_its_settings(pattern: &Pattern, typed: &Invocation) -> bool {
    let mut settings = typed
        .options
        .flags
        .iter()
        .filter(|flag| flag.is(FlagRole::Spelled));
    settings.all(|flag| {
        pattern
            .as_str()
            .split([' ', '='])
            .any(|word| flag.is_named(word))
    })
}

/// The command has each assignment of the pattern, and no other but harmless ones.
fn assignments_agree(pattern: &ShellGlob, typed: &Invocation) -> bool {
    let is_given = |glob: &String| {
        typed
            .assignments
            .iter()
            .any(|given| wildcard::matches(glob, &given.text))
    };
    let is_spelt = |given: &Arg| {
        pattern
            .assignments
            .iter()
            .any(|glob| wildcard::matches(glob, &given.text))
    };
    pattern.assignments.iter().all(is_given)
        && typed.notable_assignments().into_iter().all(is_spelt)
}

/// With globs, `~` and odd quoting kept, but only where that tells what will run.
fn matches_as_written(glob: &str, pattern: &ShellGlob, typed: &Invocation) -> bool {
    let is_readable = |arg: &Arg| arg.is_known() || (arg.glob.is_some() && !arg.splits);
    if !typed.args.iter().all(is_readable) || glob.contains("[!") {
        return false;
    }
    if !pattern.assignments.is_empty() {
        return wildcard::literal(glob).is_some_and(|literal| literal == typed.shown());
    }
    let hides_nothing = typed.args.iter().all(|arg| !arg.is_computed);
    (hides_nothing && shell_glob::matches(glob, &typed.as_written()))
        || shell_glob::matches(glob, &typed.bare())
        || shell_glob::matches(glob, &shown(typed.undecorated(&typed.args)))
}

fn folded_words(typed: &Invocation) -> Vec<String> {
    typed
        .args
        .iter()
        .map(|arg| typed.case.fold(&arg.text).into_owned())
        .collect()
}

/// The command's words, with and without each kind of decoration.
fn forms(command: &Command, words: &[String]) -> Vec<Vec<String>> {
    let typed = &command.typed;
    let mut forms = vec![
        words.to_vec(),
        typed.undecorated(words).into_iter().cloned().collect(),
    ];
    forms.dedup();
    // A word that has been respelt as a path is not followed into the other names.
    if words == texts(&typed.args) {
        for equivalent in &command.names.equivalent {
            forms.push(
                typed
                    .undecorated(equivalent)
                    .iter()
                    .map(|word| word.text.clone())
                    .collect(),
            );
        }
    }
    if words
        .first()
        .is_some_and(|program| program.contains('/') && is_system_program(program))
    {
        for mut form in forms.clone() {
            if let Some(program) = form.first_mut() {
                *program = typed.program().to_owned();
            }
            forms.push(form);
        }
    }
    forms
}

/// True when a pattern for `wrapper` names `inner`, so that no other command can pass with it.
pub fn names(pattern: &Pattern, wrapper: &Command, inner: &Command) -> bool {
    if pattern.glob().is_some_and(wildcard::is_literal) {
        return true;
    }
    let (Some(program), [_]) = (inner.typed.args.first(), wrapper.runs.inner.as_slice()) else {
        return false;
    };
    let text = pattern
        .as_str()
        .strip_prefix("re:")
        .unwrap_or(pattern.as_str());
    let words = text
        .split([' ', '\'', '"', '^', '$', '(', ')', '|', '\\'])
        .filter(|word| !word.is_empty());
    words.skip(1).any(|word| {
        word == program.text || (word.contains('/') && wildcard::matches(word, &program.text))
    })
}
