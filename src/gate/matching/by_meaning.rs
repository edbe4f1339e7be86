//! A deny or ask read as a command: its flags count as a set, and its operands in their order.
//!
//! So `git push --force *` stops `git -C app push origin -f`.

use std::collections::HashMap;

use super::file_names::NameCase;
use super::shell_glob::ShellGlob;
use super::{Matcher, url};
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::Operand;
use crate::analysis::command::arg::{Arg, with_program};
use crate::analysis::command::invocation::Invocation;
use crate::analysis::command::options::{Flag, Options};
use crate::analysis::part::Part;
use crate::analysis::part::path::PathValue;
use crate::analysis::part::url::UrlValue;
use crate::rule::pattern::{Fit, Pattern, Side};
use crate::rule::wildcard;
use crate::rule::wildcard::{Glob, HOLE};
use crate::rule::words::base_name;

/// A word that is no flag: a subcommand or an operand.
struct Item<'a> {
    text: &'a str,
    /// A subcommand, which stands here under its own name, has none.
    arg: Option<&'a Arg>,
    kind: Operand,
    /// An unknown flag just before it, whose value it may be.
    after: Option<&'a Flag>,
}

/// The command that a pattern is held against.
struct Subject<'a> {
    matcher: &'a Matcher<'a>,
    typed: &'a Invocation,
    options: &'a Options,
    part: &'a Part,
}

pub fn fit(matcher: &Matcher<'_>, pattern: &ShellGlob, typed: &Invocation, part: &Part) -> Fit {
    let catalog = matcher.catalog;
    let program = typed.plain_program();
    let Some(words) = as_command(pattern, &program, catalog) else {
        return Fit::No;
    };
    let wanted = Options::read(&words, catalog);
    // `RM` and `tool@2` are not the catalog's programs, but a deny reads them as if they were.
    let options = if program == typed.program() {
        &typed.options
    } else {
        &Options::read(&with_program(&program, &typed.args), catalog)
    };
    let subject = Subject {
        matcher,
        typed,
        options,
        part,
    };
    match subject.flags_fit(&wanted) {
        Fit::No => Fit::No,
        flags => flags.min(subject.operands_fit(items(&wanted, &words))),
    }
}

/// The pattern's words as a command of `program`. `None` if it is for another program.
fn as_command(pattern: &ShellGlob, program: &str, catalog: &Catalog) -> Option<Vec<Arg>> {
    let (first, rest) = pattern.words.split_first()?;
    let wanted = base_name(first).to_lowercase();
    let is_for_a_folder = wanted == "*" && first != "*";
    if is_for_a_folder
        || !wildcard::matches(catalog.command_name(&wanted), catalog.command_name(program))
    {
        return None;
    }
    let mut words = vec![Arg::literal(program)];
    words.extend(rest.iter().map(Arg::literal));
    if rest.is_empty() && wanted.ends_with('*') {
        words.push(Arg::literal("*"));
    }
    Some(words)
}

fn items<'a>(options: &'a Options, args: &'a [Arg]) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for text in options.name.split(' ').skip(1) {
        items.push(Item {
            text,
            arg: None,
            kind: Operand::Text,
            after: None,
        });
    }
    let mut operands = options.operands.clone();
    if let Some((at, _)) = options.rest() {
        operands.extend((at + 1..args.len()).map(|at| (at, Operand::Other)));
    }
    let unknown_flags = options.flags.iter().filter(|flag| flag.may_take_next());
    let by_end: HashMap<_, _> = unknown_flags.map(|flag| (flag.span.end, flag)).collect();
    for (at, kind) in operands {
        if let Some(arg) = args.get(at) {
            items.push(Item {
                text: &arg.text,
                arg: Some(arg),
                kind,
                after: by_end.get(&at).copied(),
            });
        }
    }
    items
}

impl Subject<'_> {
    fn flags_fit(&self, wanted: &Options) -> Fit {
        // A pattern that ends with its subcommand is for the command with no flags of its own.
        let is_bare = wanted.flags.is_empty() && wanted.operands.is_empty();
        let own_words = self.options.after_subcommands();
        if is_bare
            && self
                .options
                .flags
                .iter()
                .any(|flag| flag.span.start >= own_words)
        {
            return Fit::No;
        }
        let mut fit = Fit::Yes;
        // For `-D`, the flags that it stands for are wanted too, and they are enough.
        let stands_for_others = |flag: &&Flag| {
            wanted
                .entry()
                .is_some_and(|entry| entry.means.keys().any(|name| flag.is_named(name)))
        };
        for flag in wanted.flags.iter().filter(|flag| !stands_for_others(flag)) {
            let given = Fit::any(
                self.options
                    .flags
                    .iter()
                    .map(|given| self.flag_fit(flag, given)),
            );
            fit = fit.min(given.max(Fit::maybe(self.options.has_hidden_flags)));
        }
        fit
    }

    fn flag_fit(&self, wanted: &Flag, given: &Flag) -> Fit {
        if !is_same_flag(wanted, given) {
            return Fit::No;
        }
        let Some(value) = &wanted.value else {
            return Fit::Yes;
        };
        glob_fit(
            &value.text.to_lowercase(),
            &self.value_of(given).unwrap_or_default().to_lowercase(),
        )
    }

    /// For an unknown flag, the next word.
    fn value_of<'f>(&'f self, flag: &'f Flag) -> Option<&'f str> {
        let value = if flag.may_take_next() {
            self.typed.args.get(flag.span.end)
        } else {
            flag.value.as_ref()
        };
        Some(&value?.text)
    }

    fn operands_fit(&self, mut wanted: Vec<Item<'_>>) -> Fit {
        let given = items(self.options, &self.typed.args);
        let in_order = self.items_fit(&wanted, &given);
        if in_order == Fit::Yes {
            return in_order;
        }
        wanted.retain(|item| !self.is_given_as_a_value(item));
        in_order.max(self.items_fit(&wanted, &given))
    }

    /// True for the `prod` of `--env prod`, if the command has that unknown flag and value
    /// anywhere.
    fn is_given_as_a_value(&self, wanted: &Item<'_>) -> bool {
        let Some(flag) = wanted.after else {
            return false;
        };
        let has_the_value = |given: &Flag| {
            self.value_of(given)
                .is_some_and(|value| wildcard::matches(wanted.text, value))
        };
        wanted.text != "*"
            && self
                .options
                .flags
                .iter()
                .any(|given| is_same_flag(flag, given) && has_the_value(given))
    }

    /// Goes through the given items once. `reached[n]` says whether the first `n` wanted items
    /// match those so far.
    fn items_fit(&self, wanted: &[Item<'_>], given: &[Item<'_>]) -> Fit {
        let mut reached = vec![Fit::Yes];
        reached.resize(wanted.len() + 1, Fit::No);
        skip_wanted(&mut reached, wanted, Fit::No);
        for item in given {
            reached = self.after_item(&reached, wanted, item);
            // A word that splits may hold any number of the wanted ones.
            skip_wanted(
                &mut reached,
                wanted,
                Fit::maybe(item.arg.is_some_and(|arg| arg.splits)),
            );
        }
        reached.last().copied().unwrap_or(Fit::No)
    }

    /// The item either is passed over, or matches the next wanted one.
    fn after_item(&self, reached: &[Fit], wanted: &[Item<'_>], item: &Item<'_>) -> Vec<Fit> {
        let names_a_file = wanted
            .iter()
            .any(|want| want.kind.is_file() && want.text != "*");
        let is_open_ended = wanted.last().is_some_and(|last| last.text.ends_with('*'));
        let is_optional = item.after.is_some() || (names_a_file && item.kind.is_file());
        let may_be_a_flag = Fit::maybe(item.arg.is_some_and(Arg::may_be_flag));
        let mut next = Vec::with_capacity(reached.len());
        let mut by_matching = Fit::No;
        for (count, &so_far) in reached.iter().enumerate() {
            let want = wanted.get(count);
            let is_under_a_star = want.map_or(is_open_ended, |want| want.text == "*");
            let by_passing =
                so_far.min(Fit::from(is_under_a_star || is_optional).max(may_be_a_flag));
            next.push(by_passing.max(by_matching));
            by_matching = match want {
                Some(want) if so_far != Fit::No => so_far.min(self.item_fit(want, item)),
                _ => Fit::No,
            };
        }
        next
    }

    fn item_fit(&self, want: &Item<'_>, item: &Item<'_>) -> Fit {
        let text = item.arg.map_or(item.text.to_owned(), known_text);
        let as_text = glob_fit(want.text, &self.typed.case.fold(&text));
        let Some(arg) = item.arg else {
            return as_text;
        };
        if as_text == Fit::Yes || want.text == "*" {
            return as_text;
        }
        if item.kind == Operand::Url || want.text.contains("://") {
            let pattern = Pattern::from_glob(want.text);
            return as_text.max(url::fit(
                &pattern,
                &UrlValue::new(item.text),
                Side::DenyOrAsk,
                &self.matcher.budget,
            ));
        }
        let is_path = item.kind.is_file()
            || item.kind == Operand::Script
            || (want.text.contains('/') && item.kind != Operand::Text);
        let mut spellings = [&arg.text].into_iter().chain(&arg.glob);
        if is_path && spellings.any(|typed| self.is_that_path(want.text, typed)) {
            Fit::Yes
        } else {
            as_text
        }
    }

    /// Here `dir/*` is what lies in `dir`, and not `dir` itself.
    fn is_that_path(&self, glob: &str, typed: &str) -> bool {
        let path = PathValue::new(typed, self.part.dir.as_deref(), &self.matcher.split.view);
        let matches = |glob| self.matcher.stops_a_spelling(glob, &path, NameCase::USUAL);
        matches(glob) && !(glob.ends_with("/*") && matches(glob.trim_end_matches("/*")))
    }
}

/// Moves on past wanted items with no given one for them. That is certain for a `*`, and
/// `for_others` for the rest.
fn skip_wanted(reached: &mut [Fit], wanted: &[Item<'_>], for_others: Fit) {
    let mut by_skipping = Fit::No;
    for (count, so_far) in reached.iter_mut().enumerate() {
        *so_far = by_skipping.max(*so_far);
        let is_a_star = wanted.get(count).is_some_and(|want| want.text == "*");
        by_skipping = if is_a_star {
            *so_far
        } else {
            for_others.min(*so_far)
        };
    }
}

fn is_same_flag(wanted: &Flag, given: &Flag) -> bool {
    for name in &wanted.names {
        for own in &given.names {
            let may_abbreviate = !given.is_listed && own.len() > 2 && own.starts_with("--");
            if wildcard::matches(name, own) || (may_abbreviate && name.starts_with(own)) {
                return true;
            }
        }
    }
    false
}

pub fn glob_fit(glob: &str, text: &str) -> Fit {
    let glob = Glob::new(glob);
    if glob.matches(text) {
        Fit::Yes
    } else {
        Fit::maybe(text.contains(HOLE) && glob.could_match(text))
    }
}

/// A number or a listed file cannot turn into a flag or a subcommand, so its hole is narrowed.
pub fn known_text(arg: &Arg) -> String {
    match arg.under.first() {
        Some(folder) => format!("{}/{HOLE}", folder.display()),
        None if arg.is_number => arg.text.replace(HOLE, "0"),
        None => arg.text.clone(),
    }
}
