//! An allow against a command. It sees past harmless decoration and nothing else.

use super::Matcher;
use super::path::Anchored;
use super::shell_glob::{
    ShellGlob, {self},
};
use crate::analysis::catalog::program::{FlagRole, Operand};
use crate::analysis::command::arg::{Arg, shown};
use crate::analysis::part::Part;
use crate::analysis::part::command::{Command, is_harmless, is_system_program};
use crate::analysis::part::path::{PathValue, Reach};
use crate::analysis::part::url::UrlValue;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::wildcard::{
    HOLE, {self},
};

/// A file or URL that a wildcard in the pattern may stand for.
struct Subject<'a> {
    at: usize,
    text: &'a str,
    /// The pattern's word that holds for it, resolved.
    held_by: Option<&'a str>,
}

impl Matcher<'_> {
    pub(super) fn allows_command(&self, pattern: &Pattern, command: &Command, part: &Part) -> Fit {
        let is_spelt = |name: &String| pattern.as_str().split([' ', '=']).any(|word| word == name);
        if command
            .options
            .flags
            .iter()
            .any(|flag| flag.is(FlagRole::Spelled) && !flag.names.iter().any(is_spelt))
        {
            return Fit::No;
        }
        match pattern.glob() {
            Some(glob) => self
                .glob_allows(&command.case.fold(glob), command, part)
                .into(),
            None => self.regex_allows(pattern, command),
        }
    }

    /// A regex never sees the words as written: `rm "-rf"` must not pass for `^rm [^-]`.
    fn regex_allows(&self, pattern: &Pattern, command: &Command) -> Fit {
        let needed: Vec<_> = command
            .assignments
            .iter()
            .filter(|assignment| !is_harmless(assignment))
            .collect();
        let is_spelt = |assignment: &&Arg| {
            assignment
                .text
                .split_inclusive('=')
                .next()
                .is_some_and(|name| pattern.as_str().contains(name))
        };
        if !needed.iter().all(is_spelt)
            || !command
                .args
                .iter()
                .chain(needed.iter().copied())
                .all(Arg::is_known)
            || command.label.is_some()
        {
            return Fit::No;
        }
        let texts = forms(command, &texts_of(command))
            .into_iter()
            .flat_map(|words| {
                let words: Vec<_> = words.into_iter().map(Arg::literal).collect();
                [
                    shown(needed.iter().copied().chain(&words)),
                    shown(command.assignments.iter().chain(&words)),
                ]
            });
        Fit::any(texts.map(|text| self.text_fit(pattern, &text, true)))
    }

    fn glob_allows(&self, glob: &str, command: &Command, part: &Part) -> bool {
        let pattern = ShellGlob::new(glob, self.split.view.home());
        let spells = |word: &String, assignment: &Arg| wildcard::matches(word, &assignment.text);
        let assignments_agree = pattern
            .assignments
            .iter()
            .all(|word| command.assignments.iter().any(|given| spells(word, given)))
            && command.assignments.iter().all(|given| {
                is_harmless(given) || pattern.assignments.iter().any(|word| spells(word, given))
            });
        if !assignments_agree
            || (command.label.is_some() && glob != "*")
            || (command.args.is_empty() && glob.is_empty())
        {
            return false;
        }
        let mut texts = texts_of(command);
        let subjects = self.subjects(&pattern, command, part);
        let has_wild_operand = subjects
            .iter()
            .any(|subject| subject.held_by.is_some() || looks_held(&pattern, subject));
        if has_wild_operand {
            if !every_operand_holds(&pattern, &subjects, command) {
                return false;
            }
            // `./build/x` is `build/*` too, so it is respelt the pattern's way.
            for subject in subjects
                .iter()
                .filter(|subject| !looks_held(&pattern, subject))
            {
                if let (Some(text), Some(word)) = (texts.get_mut(subject.at), subject.held_by) {
                    *text = word.replace('*', "x");
                }
            }
        }
        let is_parsed = !pattern.words.is_empty() || !pattern.assignments.is_empty();
        if is_parsed
            && forms(command, &texts)
                .iter()
                .any(|words| pattern.matches(words.iter().map(String::as_str)))
        {
            return true;
        }
        // As written, which keeps globs, `~` and odd quoting, but only where that tells what will run.
        if !command
            .args
            .iter()
            .all(|arg| arg.is_known() || (arg.glob.is_some() && !arg.splits))
            || glob.contains("[!")
        {
            return false;
        }
        let written = || {
            command
                .args
                .iter()
                .map(|arg| arg.raw.as_str())
                .filter(|raw| !raw.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let undecorated = command
            .args
            .iter()
            .enumerate()
            .filter(|(at, _)| !command.is_decoration(*at))
            .map(|(_, arg)| arg);
        match pattern.assignments.is_empty() {
            true if command.args.iter().all(|arg| !arg.is_computed)
                && shell_glob::matches(glob, &written()) =>
            {
                true
            }
            true => {
                shell_glob::matches(glob, &command.bare())
                    || shell_glob::matches(glob, &shown(undecorated))
            }
            false => wildcard::literal(glob).is_some_and(|literal| literal == command.shown()),
        }
    }

    /// The command's files and URLs, each with the wildcard word that holds for it. Empty if the pattern has none.
    fn subjects<'s>(
        &self,
        pattern: &'s ShellGlob,
        command: &'s Command,
        part: &Part,
    ) -> Vec<Subject<'s>> {
        let wild: Vec<_> = wild_words(pattern).collect();
        if wild.is_empty() {
            return Vec::new();
        }
        let view = &self.split.view;
        let home = view.home().and_then(|home| view.real(home));
        let holds = |word: &str, anchored: &Anchored, path: &PathValue| {
            let resolved = if path.reach == Reach::Some {
                format!("{}/{HOLE}", path.resolved)
            } else {
                path.resolved.clone()
            };
            // Whoever allows `/tmp/*` does not mean the home folder, even where that lies under /tmp.
            let enters_home = home.as_deref().is_some_and(|home| {
                anchored.is_above(home) && std::path::Path::new(&resolved).starts_with(home)
            });
            path.is_known() && !enters_home && anchored.holds_inside(word, &resolved)
        };
        let mut subjects = Vec::new();
        for (at, path) in &command.files {
            let held_by = wild
                .iter()
                .copied()
                .find(|word| holds(word, &self.anchored(word), path));
            subjects.push(Subject {
                at: *at,
                text: &path.typed,
                held_by,
            });
        }
        let unvouched = command.options.operands.iter().filter(|(_, kind)| {
            !kind.is_file() && !matches!(kind, Operand::Text | Operand::Inline)
        });
        let inner_words = command
            .options
            .rest()
            .map_or(0..0, |(at, _)| at + 1..command.args.len());
        for at in [0]
            .into_iter()
            .chain(unvouched.map(|(at, _)| *at))
            .chain(inner_words)
        {
            let Some(text) = command.args.get(at).map(|arg| arg.text.as_str()) else {
                continue;
            };
            let is_url = text.contains("://") || command.urls.iter().any(|(own, _)| *own == at);
            let held_by = if is_url {
                let url = UrlValue::new(text);
                let fits = |word: &&str| {
                    super::url::fit(
                        &Pattern::Glob(wildcard::Glob::new(*word)),
                        &url,
                        true,
                        &self.budget,
                    ) == Fit::Yes
                };
                wild.iter().copied().find(fits)
            } else if (text.contains(['/', HOLE]) || text.starts_with('.'))
                && wild.iter().any(|word| word.contains('/'))
            {
                // It may be no file at all, as `feature/x` is not, so the command's own folder is a start too.
                let path = PathValue::new(text, part.dir.as_deref(), view);
                let from_dir = |word: &str| {
                    holds(word, &Anchored::new(word, part.dir.as_deref(), view), &path)
                };
                wild.iter().copied().find(|word| {
                    word.contains('/')
                        && (from_dir(word) || holds(word, &self.anchored(word), &path))
                })
            } else {
                continue;
            };
            subjects.push(Subject { at, text, held_by });
        }
        subjects
    }
}

fn wild_words(pattern: &ShellGlob) -> impl Iterator<Item = &str> {
    pattern
        .words
        .iter()
        .map(String::as_str)
        .filter(|word| *word != "*" && !word.starts_with('-') && wildcard::literal(word).is_none())
}

fn looks_held(pattern: &ShellGlob, subject: &Subject<'_>) -> bool {
    wild_words(pattern).any(|word| wildcard::matches(word, subject.text))
}

/// `rm -rf /tmp/*` must not stretch over `/tmp/x ~/work`. Only a bare `*` stands for other operands.
fn every_operand_holds(pattern: &ShellGlob, subjects: &[Subject<'_>], command: &Command) -> bool {
    let last_wild = wild_words(pattern)
        .last()
        .and_then(|last| pattern.words.iter().rposition(|word| word == last));
    let stars: Vec<_> = pattern
        .words
        .iter()
        .enumerate()
        .filter(|(_, word)| *word == "*")
        .map(|(at, _)| at)
        .collect();
    let first_held = subjects
        .iter()
        .filter(|subject| subject.held_by.is_some())
        .map(|subject| subject.at)
        .min();
    let script = command
        .options
        .rest()
        .filter(|(_, kind)| *kind == Operand::Script)
        .map(|(at, _)| at);
    // What follows a program or a script is its own business.
    let is_code = first_held == Some(0) || (first_held.is_some() && first_held == script);
    subjects.iter().all(|subject| {
        let is_free = is_code
            || stars.last().copied() > last_wild
            || (!stars.is_empty() && Some(subject.at) < first_held);
        subject.held_by.is_some()
            || pattern
                .words
                .iter()
                .any(|word| wildcard::literal(word).is_some_and(|literal| literal == subject.text))
            || (!looks_held(pattern, subject)
                && (is_free || (subject.at == 0 && is_system_program(subject.text))))
    })
}

fn texts_of(command: &Command) -> Vec<String> {
    command
        .args
        .iter()
        .map(|arg| command.case.fold(&arg.text).into_owned())
        .collect()
}

/// The command's words, with and without each kind of decoration.
fn forms(command: &Command, texts: &[String]) -> Vec<Vec<String>> {
    let undecorated = texts
        .iter()
        .enumerate()
        .filter(|(at, _)| !command.is_decoration(*at))
        .map(|(_, text)| text.clone());
    let mut forms = vec![texts.to_vec(), undecorated.collect()];
    forms.dedup();
    // A word that has been respelt as a path is not followed into the other names.
    if texts.iter().eq(command.args.iter().map(|arg| &arg.text)) {
        for same in &command.same {
            let words = same.iter().map(|word| word.text.clone());
            let skipped = |at: usize| same.len() == texts.len() && command.is_decoration(at);
            forms.push(
                words
                    .enumerate()
                    .filter(|(at, _)| !skipped(*at))
                    .map(|(_, word)| word)
                    .collect(),
            );
        }
    }
    if texts
        .first()
        .is_some_and(|program| program.contains('/') && is_system_program(program))
    {
        let bare = |words: &Vec<String>| {
            [command.program().to_owned()]
                .into_iter()
                .chain(words.iter().skip(1).cloned())
                .collect()
        };
        forms.extend(forms.iter().map(bare).collect::<Vec<_>>());
    }
    forms
}

/// True when a pattern for `wrapper` names `inner`, so that nothing else can ride on it.
pub fn names(pattern: &Pattern, wrapper: &Command, inner: &Command) -> bool {
    if pattern
        .glob()
        .is_some_and(|glob| wildcard::literal(glob).is_some())
    {
        return true;
    }
    let Some(program) = inner.args.first() else {
        return false;
    };
    let text = pattern
        .as_str()
        .strip_prefix("re:")
        .unwrap_or(pattern.as_str());
    let words = text
        .split([' ', '\'', '"', '^', '$', '(', ')', '|', '\\'])
        .filter(|word| !word.is_empty());
    let is_named = |word: &str| {
        word == program.text || (word.contains('/') && wildcard::matches(word, &program.text))
    };
    wrapper.inner.len() == 1 && words.skip(1).any(is_named)
}
