//! A deny or ask against a command, in every spelling.

use super::Matcher;
use super::path::IGNORES_CASE;
use super::shell_glob::{
    ShellGlob, {self},
};
use crate::analysis::catalog::program::Operand;
use crate::analysis::command::arg::{Arg, shown};
use crate::analysis::command::options::{Flag, Options};
use crate::analysis::part::Part;
use crate::analysis::part::command::{Command, LetterCase};
use crate::analysis::part::path::PathValue;
use crate::analysis::part::url::UrlValue;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::wildcard::{
    Glob, HOLE, {self},
};
use crate::rule::words::base_name;

/// A word that is no flag: a subcommand or an operand.
struct Item<'a> {
    text: &'a str,
    /// Its place among the arguments. A subcommand under its own name has none.
    at: Option<usize>,
    kind: Operand,
    /// An unknown flag just before it, whose value it may be.
    after: Option<&'a Flag>,
}

impl Matcher<'_> {
    pub(super) fn stops_line(&self, pattern: &Pattern, spellings: &[String]) -> Fit {
        Fit::any(spellings.iter().map(|line| match pattern.glob() {
            Some(glob) => shell_glob::matches(glob, line).into(),
            None => self.text_fit(pattern, &line.replace(HOLE, " "), false),
        }))
    }

    pub(super) fn stops_command(&self, pattern: &Pattern, command: &Command, part: &Part) -> Fit {
        let Some(glob) = pattern.glob() else {
            return Fit::any(
                spellings(command, true)
                    .iter()
                    .map(|text| self.text_fit(pattern, text, false)),
            );
        };
        if rules_out(glob, command, self) {
            return Fit::No;
        }
        let glob = command.case.fold(glob);
        let pattern = ShellGlob::new(&glob, self.split.view.home());
        let exported = command.args.iter().skip(1).filter(|_| {
            pattern.words.is_empty() && matches!(command.program(), "export" | "declare")
        });
        let given: Vec<_> = command.assignments.iter().chain(exported).collect();
        let is_given = |word: &String| Fit::any(given.iter().map(|arg| glob_fit(word, &arg.text)));
        let assigned = pattern
            .assignments
            .iter()
            .map(is_given)
            .min()
            .unwrap_or(Fit::Yes);
        if !pattern.assignments.is_empty()
            && (pattern.words.is_empty() || pattern.words == ["*"] || assigned == Fit::No)
        {
            return assigned;
        }
        let texts = spellings(command, glob.starts_with('*'));
        let normalised = || {
            [command.program()]
                .into_iter()
                .chain(command.args.iter().skip(1).map(|arg| arg.text.as_str()))
        };
        if texts.iter().any(|text| shell_glob::matches(&glob, text))
            || (!pattern.words.is_empty() && pattern.matches(normalised()))
        {
            return assigned;
        }
        let has_plain_program = pattern
            .words
            .first()
            .is_some_and(|program| !program.starts_with('*'));
        let as_text = Fit::maybe(
            !has_plain_program && texts.iter().any(|text| Glob::new(&*glob).could_match(text)),
        );
        self.by_meaning(&pattern, command, part)
            .max(as_text)
            .min(assigned)
    }

    /// Reads the pattern as a command, and compares flags as a set and operands in order.
    fn by_meaning(&self, pattern: &ShellGlob, command: &Command, part: &Part) -> Fit {
        let mut words: Vec<_> = pattern
            .words
            .iter()
            .map(|word| Arg {
                text: word.clone(),
                ..Arg::default()
            })
            .collect();
        let Some(program) = words.first_mut() else {
            return Fit::No;
        };
        let own = command.plain_program();
        let wanted = base_name(&program.text).to_lowercase();
        if wanted == "*" && program.text != "*"
            || !wildcard::matches(
                self.catalog.command_name(&wanted),
                self.catalog.command_name(&own),
            )
        {
            return Fit::No;
        }
        let ends_open = words.len() == 1 && wanted.ends_with('*');
        words
            .iter_mut()
            .take(1)
            .for_each(|program| program.text.clone_from(&own));
        words.extend(ends_open.then(|| Arg::literal("*")));
        let wanted = Options::read(&words, self.catalog);
        // `RM` and `tool@2` are not the catalog's programs, but a deny reads them as if they were.
        let respelt = (own != command.program()).then(|| {
            [
                vec![Arg::literal(own)],
                command.args.iter().skip(1).cloned().collect(),
            ]
            .concat()
        });
        let reread = respelt.map(|args| Options::read(&args, self.catalog));
        let given = reread.as_ref().unwrap_or(&command.options);

        let missing = Fit::maybe(given.has_hidden_flags);
        let flag_fit = |flag: &Flag| {
            Fit::any(given.flags.iter().map(|own| flag_fit(flag, own, command))).max(missing)
        };
        let flags = wanted.flags.iter().map(flag_fit).min().unwrap_or(Fit::Yes);
        let is_bare = wanted.flags.is_empty() && wanted.operands.is_empty();
        let last_subcommand = given.subcommands.last().copied().unwrap_or(0);
        if flags == Fit::No
            || (is_bare
                && given
                    .flags
                    .iter()
                    .any(|flag| flag.span.start > last_subcommand))
        {
            return Fit::No;
        }
        let mut wanted_items = items(&wanted, &words);
        let is_a_value = |item: &Item<'_>| {
            let holds = |own: &Flag| {
                value_of(own, command).is_some_and(|value| wildcard::matches(item.text, value))
            };
            item.text != "*"
                && item.after.is_some_and(|flag| {
                    given
                        .flags
                        .iter()
                        .any(|own| is_same_flag(flag, own) && holds(own))
                })
        };
        let given_items = items(given, &command.args);
        let in_order = self.items_fit(&wanted_items, &given_items, command, part);
        wanted_items.retain(|item| !is_a_value(item));
        flags.min(if in_order == Fit::Yes {
            in_order
        } else {
            in_order.max(self.items_fit(&wanted_items, &given_items, command, part))
        })
    }

    fn items_fit(
        &self,
        wanted: &[Item<'_>],
        given: &[Item<'_>],
        command: &Command,
        part: &Part,
    ) -> Fit {
        let names_a_file = wanted
            .iter()
            .any(|item| item.kind.is_file() && item.text != "*");
        let is_open = wanted.last().is_some_and(|last| last.text.ends_with('*'));
        // `reached[n]` says whether the first `n` wanted items fit the given ones so far.
        let mut reached = vec![Fit::No; wanted.len() + 1];
        reached
            .iter_mut()
            .take(1)
            .for_each(|start| *start = Fit::Yes);
        let close = |reached: &mut Vec<Fit>, over_all: Fit| {
            let mut carried = Fit::No;
            for (slot, item) in reached
                .iter_mut()
                .zip(wanted.iter().map(Some).chain([None]))
            {
                *slot = (*slot).max(carried);
                carried = (*slot).min(if item.is_some_and(|item| item.text == "*") {
                    Fit::Yes
                } else {
                    over_all
                });
            }
        };
        close(&mut reached, Fit::No);
        for item in given {
            let arg = item.at.and_then(|at| command.args.get(at));
            let may_vanish = Fit::maybe(arg.is_some_and(Arg::may_be_flag));
            let is_optional = item.after.is_some() || (names_a_file && item.kind.is_file());
            let mut carried = Fit::No;
            for (slot, want) in reached
                .iter_mut()
                .zip(wanted.iter().map(Some).chain([None]))
            {
                let absorbs = want.map_or(is_open, |want| want.text == "*");
                let advance = want.filter(|_| *slot != Fit::No).map_or(Fit::No, |want| {
                    self.item_fit(want, item, command, part).min(*slot)
                });
                *slot = (*slot)
                    .min(Fit::from(absorbs || is_optional).max(may_vanish))
                    .max(std::mem::replace(&mut carried, advance));
            }
            close(&mut reached, Fit::maybe(arg.is_some_and(|arg| arg.splits)));
        }
        reached.last().copied().unwrap_or(Fit::No)
    }

    fn item_fit(&self, want: &Item<'_>, item: &Item<'_>, command: &Command, part: &Part) -> Fit {
        let arg = item.at.and_then(|at| command.args.get(at));
        let text = arg.map_or_else(|| item.text.to_owned(), known_text);
        let as_text = glob_fit(want.text, &command.case.fold(&text));
        let Some(arg) = arg.filter(|_| as_text != Fit::Yes && want.text != "*") else {
            return as_text;
        };
        let dir = part.dir.as_deref();
        let sees_url = || {
            super::url::fit(
                &Pattern::Glob(Glob::new(want.text)),
                &UrlValue::new(item.text),
                false,
                &self.budget,
            )
        };
        let sees_path = |text: &str| {
            let path = PathValue::new(text, dir, &self.split.view);
            // Here `dir/*` is what lies in `dir`, and not `dir` itself.
            self.sees_path(want.text, &path, IGNORES_CASE)
                && !(want.text.ends_with("/*")
                    && self.sees_path(want.text.trim_end_matches("/*"), &path, IGNORES_CASE))
        };
        if item.kind == Operand::Url || want.text.contains("://") {
            return as_text.max(sees_url());
        }
        let is_path = item.kind.is_file()
            || (want.text.contains('/') && item.kind != Operand::Text)
            || item.kind == Operand::Script;
        let spellings = [Some(item.text), arg.glob.as_deref()].into_iter().flatten();
        as_text.max((is_path && spellings.into_iter().any(sees_path)).into())
    }
}

/// A cheap test that spares most patterns the full reading.
fn rules_out(glob: &str, command: &Command, matcher: &Matcher<'_>) -> bool {
    let first = glob.split(' ').next().unwrap_or_default();
    let stem = first.trim_end_matches('*');
    if stem.is_empty()
        || !stem
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    {
        return false;
    }
    let (own, name) = (command.plain_program(), |program| {
        matcher.catalog.command_name(program)
    });
    let is_written_so = command
        .args
        .first()
        .is_some_and(|program| program.text.starts_with(stem));
    !is_written_so && !own.starts_with(stem) && name(&own) != name(stem)
}

fn glob_fit(glob: &str, text: &str) -> Fit {
    let glob = Glob::new(glob);
    if glob.matches(text) {
        Fit::Yes
    } else {
        Fit::maybe(text.contains(HOLE) && glob.could_match(text))
    }
}

/// A number or a listed file cannot turn into a flag or a subcommand, so its hole is narrowed.
fn known_text(arg: &Arg) -> String {
    match arg.under.first() {
        Some(folder) => format!("{}/{HOLE}", folder.display()),
        None if arg.is_number => arg.text.replace(HOLE, "0"),
        None => arg.text.clone(),
    }
}

/// As written, resolved, by the program's bare name, and without its global options.
fn spellings(command: &Command, with_assignments: bool) -> Vec<String> {
    let quoted = |arg: &Arg| {
        if arg.is_known() {
            Arg::literal(arg.text.clone())
        } else {
            Arg {
                raw: known_text(arg),
                ..arg.clone()
            }
        }
    };
    let rest: Vec<_> = command.args.iter().skip(1).map(quoted).collect();
    let written: Vec<_> = command
        .args
        .iter()
        .map(|arg| arg.raw.as_str())
        .filter(|raw| !raw.is_empty())
        .collect();
    let named = |name: &str, rest: &[Arg]| format!("{name} {}", shown(rest)).trim_end().to_owned();
    let after_subcommands = rest
        .get(command.options.subcommands.last().copied().unwrap_or(0)..)
        .unwrap_or_default();
    let mut texts = vec![
        command.bare(),
        written.join(" "),
        named(command.program(), &rest),
        named(&command.options.name, after_subcommands),
    ];
    if with_assignments && !command.assignments.is_empty() {
        texts.push(command.shown());
    }
    if command.case != LetterCase::Counts {
        texts.extend(
            texts
                .iter()
                .map(|text| command.case.fold(text).into_owned())
                .collect::<Vec<_>>(),
        );
    }
    texts.dedup();
    texts.retain(|text| !text.is_empty());
    texts
}

fn items<'a>(options: &'a Options, args: &'a [Arg]) -> Vec<Item<'a>> {
    let subcommands = options.name.split(' ').skip(1).map(|text| Item {
        text,
        at: None,
        kind: Operand::Text,
        after: None,
    });
    let owned = options
        .rest()
        .map_or(0..0, |(at, _)| at + 1..args.len())
        .map(|at| (at, Operand::Other));
    let unknown: std::collections::HashMap<_, _> = options
        .flags
        .iter()
        .filter(|flag| flag.may_take_next())
        .map(|flag| (flag.span.end, flag))
        .collect();
    let operands = options.operands.iter().copied().chain(owned);
    let operands = operands.filter_map(|(at, kind)| {
        Some(Item {
            text: &args.get(at)?.text,
            at: Some(at),
            kind,
            after: unknown.get(&at).copied(),
        })
    });
    subcommands.chain(operands).collect()
}

fn is_same_flag(wanted: &Flag, given: &Flag) -> bool {
    let abbreviates = |name: &str, own: &str| {
        !given.is_listed && own.len() > 2 && own.starts_with("--") && name.starts_with(own)
    };
    wanted.names.iter().any(|name| {
        given
            .names
            .iter()
            .any(|own| wildcard::matches(name, own) || abbreviates(name, own))
    })
}

fn value_of<'a>(flag: &'a Flag, command: &'a Command) -> Option<&'a str> {
    flag.value
        .as_ref()
        .or(command
            .args
            .get(flag.span.end)
            .filter(|_| flag.may_take_next()))
        .map(|value| value.text.as_str())
}

fn flag_fit(wanted: &Flag, given: &Flag, command: &Command) -> Fit {
    match (&wanted.value, value_of(given, command)) {
        _ if !is_same_flag(wanted, given) => Fit::No,
        (None, _) => Fit::Yes,
        (Some(want), value) => glob_fit(
            &want.text.to_lowercase(),
            &value.unwrap_or_default().to_lowercase(),
        ),
    }
}
