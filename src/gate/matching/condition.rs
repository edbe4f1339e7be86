//! A pattern against what the gate has worked out about a part.

use super::Matcher;
use crate::analysis::catalog::program::Effect;
use crate::analysis::command::arg::texts;
use crate::analysis::part::Part;
use crate::analysis::part::command::{Command, Effects};
use crate::analysis::part::path::Opens;
use crate::analysis::tool_classes;
use crate::policy::entry::Entry;
use crate::rule::condition::Condition;
use crate::rule::does::Does;
use crate::rule::pattern::{Fit, Pattern, Side};
use crate::rule::wildcard::HOLE;
use crate::text::with_tilde;
use crate::world::Branch;
use crate::world::zone::Zone;

impl Matcher<'_> {
    pub(super) fn condition_fit(
        &self,
        entry: &Entry,
        part: &Part,
        condition: Condition,
        pattern: &Pattern,
    ) -> Fit {
        let side = entry.side();
        let is = |value: &str| self.text_fit(pattern, value, side);
        match (condition, part.command()) {
            (Condition::On, _) => is(&part.place.to_string()),
            (Condition::Confined, _) => {
                is(&(self.is_confined && !part.place.is_remote()).to_string())
            }
            // The text of several commands has no facts of its own.
            _ if part.members().is_some() => Fit::No,
            (Condition::Effect, Some(command)) => self.effect_fit(pattern, &command.effects, side),
            (Condition::Does, Some(command)) => self.does_fit(pattern, &command.effects, entry),
            (Condition::Does, None) if part.is_own && part.tool.is_mcp() => {
                self.classes_fit(pattern, tool_classes::of_call(self.split.call), side)
            }
            (Condition::Branch, _) => self.branch_fit(pattern, part, side),
            (Condition::In, _) => match self.zone(part) {
                Some(zone) => is(zone.as_str()),
                None => side.unknown(),
            },
            (Condition::Opens, _) => match part.path() {
                Some(path) if path.opens == Opens::Content => is("content"),
                Some(path) if path.opens == Opens::Staged => is("staged"),
                Some(_) => is("names"),
                None => Fit::No,
            },
            (Condition::Inside, _) => part.body().map_or(Fit::No, |body| is(&body.name)),
            (Condition::Replaces, _) => match part.path() {
                Some(path) => is(&(!path.keeps_content
                    && self.split.view.is_file(path.resolved.as_ref()))
                .to_string()),
                None => Fit::No,
            },
            (Condition::To, Some(command)) => side.combine(command.targets.iter().map(|target| {
                if target.contains(HOLE) {
                    side.unknown()
                } else {
                    is(target)
                }
            })),
            (Condition::Writes, Some(command)) => side.combine(
                self.places_written(command, part)
                    .iter()
                    .map(|place| place.as_deref().map_or(side.unknown(), is)),
            ),
            (Condition::Code, Some(command)) => is(command.kind_of_code()),
            (Condition::Fetched, Some(command)) => is(&command.effects.is_fetched.to_string()),
            (Condition::ForkBomb, Some(command)) => is(&command.effects.is_fork_bomb.to_string()),
            (Condition::Word, Some(command)) => {
                let typed = &command.typed;
                let words = texts(&typed.args)
                    .into_iter()
                    .chain(typed.options.name.split(' '));
                side.combine(words.map(is))
            }
            (
                Condition::Effect
                | Condition::Does
                | Condition::Code
                | Condition::Fetched
                | Condition::ForkBomb
                | Condition::Word
                | Condition::To
                | Condition::Writes,
                None,
            ) => Fit::No,
        }
    }

    fn effect_fit(&self, pattern: &Pattern, effects: &Effects, side: Side) -> Fit {
        let is = |effect: Effect| self.text_fit(pattern, effect.as_str(), side);
        if !effects.is_effect_a_guess {
            return is(effects.effect);
        }
        let both = is(Effect::Risky).min(is(Effect::Ordinary));
        let either = is(Effect::Risky).max(is(Effect::Ordinary));
        both.max(either.min(side.unknown()))
    }

    fn does_fit(&self, pattern: &Pattern, effects: &Effects, entry: &Entry) -> Fit {
        let fit = |does| self.classes_fit(pattern, does, entry.side());
        if entry.is_packaged() {
            // A caution names the very command, and not each wrapper around it.
            fit(effects.own_does)
        } else if entry.allows() {
            fit(effects.does | effects.may_do)
        } else {
            fit(effects.does).max(fit(effects.may_do).min(Fit::Maybe))
        }
    }

    fn classes_fit(&self, pattern: &Pattern, does: Does, side: Side) -> Fit {
        side.combine(
            does.names()
                .into_iter()
                .map(|name| self.text_fit(pattern, name, side)),
        )
    }

    /// For a push, the branches that it updates. For all else, the one that is checked out.
    fn branch_fit(&self, pattern: &Pattern, part: &Part, side: Side) -> Fit {
        let branches = match part.command().and_then(|command| command.pushes.clone()) {
            Some(pushed) => pushed,
            None => vec![part.branch(&self.split.view)],
        };
        side.combine(branches.iter().map(|branch| match branch {
            Branch::Named(name) => self.text_fit(pattern, name, side),
            Branch::None => Fit::No,
            Branch::Unknown => side.unknown(),
        }))
    }

    /// Where a command writes, as `@writes` spells it: `project`, `temp`, another repository, or
    /// `other`. With no file named, that is its directory.
    pub fn places_written(&self, command: &Command, part: &Part) -> Vec<Option<String>> {
        let view = &self.split.view;
        let mut files = command.written.clone();
        if files.is_empty() {
            files.push(part.dir.as_ref().map(|dir| dir.join("_")));
        }
        let mut places = Vec::new();
        for file in files {
            places.push(
                file.map(|file| match (view.zone(&file), view.repository(&file)) {
                    _ if part.place.is_remote() => Zone::Other.as_str().to_owned(),
                    (Zone::Other, Some(repository))
                        if Some(&repository) != view.real_home().as_ref() =>
                    {
                        with_tilde(&repository, view.real_home().as_deref())
                    }
                    (zone, _) => zone.as_str().to_owned(),
                }),
            );
        }
        places
    }

    /// A command is in the zone of the files in its directory.
    fn zone(&self, part: &Part) -> Option<Zone> {
        let path = match part.path() {
            Some(path) => path.known()?.to_owned(),
            None => part.dir.as_ref()?.join("_"),
        };
        Some(if part.place.is_remote() {
            Zone::Other
        } else {
            self.split.view.zone(&path)
        })
    }
}
