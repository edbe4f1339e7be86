//! A wildcard inside a word of an allow, such as `/tmp/*`, stands only for files and URLs that
//! really lie there.

/// A word of the command that is, or may be, a file or a URL.
struct Target<'a> {
    at: usize,
    text: &'a str,
    /// The pattern's word that matches where it really leads.
    matched_by: Option<&'a str>,
}

impl Matcher<'_> {
    /// The command's `words`, with each file spelt the pattern's way: `./build/x` is `build/*` too.
    /// `None` when a wildcard would stretch over some other operand.
    pub(super) fn with_operands_checked(
        &self,
        pattern: &ShellGlob,
        command: &Command,
        part: &Part,
        mut words: Vec<String>,
    ) -> Option<Vec<String>> {
        let wild = wild_words(pattern);
        if wild.is_empty() {
            return Some(words);
        }
        let targets = self.targets(&wild, command, part);
        if !targets
            .iter()
            .any(|target| target.matched_by.is_some() || target.matches_as_text(&wild))
        {
            return Some(words);
        }
        if !every_target_is_allowed(pattern, &targets, &command.typed.options) {
            return None;
        }
        for target in &targets {
            if !target.matches_as_text(&wild)
                && let (Some(word), Some(glob)) = (words.get_mut(target.at), target.matched_by)
            {
                *word = glob.replace('*', "x");
            }
        }
        Some(words)
    }

    fn targets<'s>(&self, wild: &[&'s str], command: &'s Command, part: &Part) -> Vec<Target<'s>> {
        let mut targets = Vec::new();
        for (at, path) in &command.files {
            let matched_by = wild
                .iter()
                .copied()
                .find(|word| self.lies_in(path, word, &self.anchored(word)));
            targets.push(Target {
                at: *at,
                text: &path.typed,
                matched_by,
            });
        }
        let has_a_path = wild.iter().any(|word| word.contains('/'));
        for (at, text) in other_words(&command.typed) {
            let is_url = text.contains("://") || command.urls.iter().any(|(own, _)| *own == at);
            let may_be_a_path = has_a_path && (text.contains(['/', HOLE]) || text.starts_with('.'));
            if is_url {
                targets.push(Target {
                    at,
                    text,
                    matched_by: self.word_for_url(text, wild),
                });
            } else if may_be_a_path {
                targets.push(Target {
                    at,
                    text,
                    matched_by: self.word_for_path(text, wild, part),
                });
            }
        }
        targets
    }

    fn word_for_url<'s>(&self, text: &str, wild: &[&'s str]) -> Option<&'s str> {
        let url = UrlValue::new(text);
        wild.iter().copied().find(|word| {
            url::fit(&Pattern::from_glob(*word), &url, Side::Allow, &self.budget) == Fit::Yes
        })
    }

    /// It may be no file at all, as `feature/x` is not, so the pattern may also start at the
    /// command's own folder.
    fn word_for_path<'s>(&self, text: &str, wild: &[&'s str], part: &Part) -> Option<&'s str> {
        let view = &self.split.view;
        let path = PathValue::new(text, part.dir.as_deref(), view);
        for word in wild.iter().filter(|word| word.contains('/')) {
            let from_here = Anchored::new(word, part.dir.as_deref(), view);
            if self.lies_in(&path, word, &from_here)
                || self.lies_in(&path, word, &self.anchored(word))
            {
                return Some(word);
            }
        }
        None
    }

    fn lies_in(&self, path: &PathValue, word: &str, anchored: &Anchored) -> bool {
        let mut resolved = path.resolved.clone();
        if path.reach == Reach::Some {
            resolved.extend(['/', HOLE]);
        }
        // Whoever allows `/tmp/*` does not mean the home folder, even where that lies under /tmp.
        let home = self.split.view.real_home();
        let enters_home = home
            .is_some_and(|home| anchored.is_above(&home) && Path::new(&resolved).starts_with(home));
        path.is_known() && !enters_home && anchored.allows(word, &resolved)
    }
}

impl Target<'_> {
    fn matches_as_text(&self, wild: &[&str]) -> bool {
        wild.iter().any(|word| wildcard::matches(word, self.text))
    }
}

/// The pattern's operands that have a wildcard and are more than a bare `*`.
fn wild_words(pattern: &ShellGlob) -> Vec<&str> {
    pattern
        .words
        .iter()
        .map(String::as_str)
        .filter(|word| is_wild(word))
        .collect()
}

fn is_wild(word: &str) -> bool {
    word != "*" && !word.starts_with('-') && !wildcard::is_literal(word)
}

/// The program, and the operands that the catalog calls neither files nor plain text, each with its
/// place.
fn other_words(typed: &Invocation) -> Vec<(usize, &str)> {
    let mut places = vec![0];
    for (at, kind) in &typed.options.operands {
        if !kind.is_file() && !matches!(kind, Operand::Text | Operand::Inline) {
            places.push(*at);
        }
    }
    if let Some((at, _)) = typed.options.rest() {
        places.extend(at + 1..typed.args.len());
    }
    places
        .into_iter()
        .filter_map(|at| Some((at, typed.args.get(at)?.text.as_str())))
        .collect()
}

/// `rm -rf /tmp/*` must not stretch over `/tmp/x ~/work`. Only a bare `*` stands for other
/// operands.
fn every_target_is_allowed(pattern: &ShellGlob, targets: &[Target<'_>], options: &Options) -> bool {
    let wild = wild_words(pattern);
    let last_wild = pattern.words.iter().rposition(|word| is_wild(word));
    let last_star = pattern.words.iter().rposition(|word| word == "*");
    let matched = targets.iter().filter(|target| target.matched_by.is_some());
    let first_matched = matched.map(|target| target.at).min();
    // What follows a program or a script is its own business.
    let names_code = first_matched.is_some_and(|at| at == 0 || Some(at) == options.script());
    for target in targets {
        let is_spelt_out =
            |word: &String| wildcard::literal(word).is_some_and(|literal| literal == target.text);
        if target.matched_by.is_some() || pattern.words.iter().any(is_spelt_out) {
            continue;
        }
        let is_under_a_star =
            last_star > last_wild || (last_star.is_some() && Some(target.at) < first_matched);
        let is_a_system_program = target.at == 0 && is_system_program(target.text);
        if target.matches_as_text(&wild) || !(names_code || is_under_a_star || is_a_system_program)
        {
            return false;
        }
    }
    true
}

use std::path::Path;

use super::anchored::Anchored;
use super::shell_glob::ShellGlob;
use super::{Matcher, url};
use crate::analysis::catalog::program::Operand;
use crate::analysis::command::invocation::{Invocation, is_system_program};
use crate::analysis::command::options::Options;
use crate::analysis::part::Part;
use crate::analysis::part::command::Command;
use crate::analysis::part::path::{PathValue, Reach};
use crate::analysis::part::url::UrlValue;
use crate::rule::pattern::{Fit, Pattern, Side};
use crate::rule::wildcard;
use crate::rule::wildcard::HOLE;
