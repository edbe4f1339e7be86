//! A deny or ask against a command, in every spelling.

impl Matcher<'_> {
    pub(super) fn stops_line(&self, pattern: &Pattern, spellings: &[String]) -> Fit {
        Fit::any(spellings.iter().map(|line| match pattern.glob() {
            Some(glob) => shell_glob::matches(glob, line).into(),
            None => self.text_fit(pattern, &line.replace(HOLE, " "), Side::DenyOrAsk),
        }))
    }

    pub(super) fn stops_command(&self, pattern: &Pattern, typed: &Invocation, part: &Part) -> Fit {
        let Some(glob) = pattern.glob() else {
            return self.any_text_fit(pattern, &spellings(typed, Start::Anywhere), Side::DenyOrAsk);
        };
        if self.is_for_another_program(glob, typed) {
            return Fit::No;
        }
        let glob = typed.case.fold(glob);
        let pattern = ShellGlob::new(&glob, self.split.view.home());
        let assignments = assignments_fit(&pattern, typed);
        let is_for_any_command =
            !pattern.assignments.is_empty() && (pattern.words.is_empty() || pattern.words == ["*"]);
        if assignments == Fit::No || is_for_any_command {
            return assignments;
        }
        assignments.min(self.words_fit(&glob, &pattern, typed, part))
    }

    /// First as text, and then by what the words mean.
    fn words_fit(&self, glob: &str, pattern: &ShellGlob, typed: &Invocation, part: &Part) -> Fit {
        let start = if glob.starts_with('*') {
            Start::Anywhere
        } else {
            Start::AtTheProgram
        };
        let spellings = spellings(typed, start);
        if spellings.iter().any(|text| shell_glob::matches(glob, text)) {
            return Fit::Yes;
        }
        let arguments = texts(&typed.args).into_iter().skip(1);
        if !pattern.words.is_empty()
            && pattern.matches([typed.program()].into_iter().chain(arguments))
        {
            return Fit::Yes;
        }
        let names_a_program = pattern
            .words
            .first()
            .is_some_and(|program| !program.starts_with('*'));
        let as_text = Fit::maybe(
            !names_a_program
                && spellings
                    .iter()
                    .any(|text| Glob::new(glob).could_match(text)),
        );
        as_text.max(by_meaning::fit(self, pattern, typed, part))
    }

    /// A cheap test that spares most patterns the full reading.
    fn is_for_another_program(&self, glob: &str, typed: &Invocation) -> bool {
        let stem = up_to(glob, &[' ']).trim_end_matches('*');
        if stem.is_empty()
            || !stem
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        {
            return false;
        }
        let own = typed.plain_program();
        !typed.program_path().starts_with(stem)
            && !own.starts_with(stem)
            && self.catalog.command_name(&own) != self.catalog.command_name(stem)
    }
}

/// Where in a command a pattern may start to match.
#[derive(PartialEq)]
enum Start {
    AtTheProgram,
    /// Also among the assignments in front of it.
    Anywhere,
}

/// A pattern of assignments alone also sees those of `export`.
fn assignments_fit(pattern: &ShellGlob, typed: &Invocation) -> Fit {
    let mut given = texts(&typed.assignments);
    if pattern.words.is_empty() && matches!(typed.program(), "export" | "declare") {
        given.extend(texts(&typed.args).into_iter().skip(1));
    }
    let mut fit = Fit::Yes;
    for wanted in &pattern.assignments {
        fit = fit.min(Fit::any(given.iter().map(|text| glob_fit(wanted, text))));
    }
    fit
}

/// As written, resolved, by the program's bare name, and without its global options.
fn spellings(typed: &Invocation, start: Start) -> Vec<String> {
    let words: Vec<_> = typed.args.iter().map(resolved).collect();
    let from = |name: &str, first: usize| {
        format!("{name} {}", shown(words.iter().skip(first)))
            .trim_end()
            .to_owned()
    };
    let mut texts = vec![
        typed.bare(),
        typed.as_written(),
        from(typed.program(), 1),
        from(&typed.options.name, typed.options.after_subcommands()),
    ];
    if start == Start::Anywhere && !typed.assignments.is_empty() {
        texts.push(typed.shown());
    }
    if typed.case != LetterCase::Counts {
        for text in texts.clone() {
            texts.push(typed.case.fold(&text).into_owned());
        }
    }
    texts.dedup();
    texts.retain(|text| !text.is_empty());
    texts
}

/// An argument that shows as its value, and not as it was written.
fn resolved(arg: &Arg) -> Arg {
    if arg.is_known() {
        Arg::literal(arg.text.clone())
    } else {
        Arg {
            raw: known_text(arg),
            ..arg.clone()
        }
    }
}

use super::by_meaning::{glob_fit, known_text};
use super::shell_glob::ShellGlob;
use super::{Matcher, by_meaning, shell_glob};
use crate::analysis::command::arg::{Arg, shown, texts};
use crate::analysis::command::invocation::{Invocation, LetterCase};
use crate::analysis::part::Part;
use crate::rule::pattern::{Fit, Pattern, Side};
use crate::rule::wildcard::{Glob, HOLE};
use crate::text::up_to;
