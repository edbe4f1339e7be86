//! A pattern against what the gate has worked out about a part.

use super::Matcher;
use crate::analysis::catalog::program::Effect;
use crate::analysis::command::arg::texts;
use crate::analysis::command::verbs;
use crate::analysis::part::Part;
use crate::analysis::part::command::Effects;
use crate::analysis::part::path::Opens;
use crate::policy::entry::Entry;
use crate::rule::condition::Condition;
use crate::rule::does::Does;
use crate::rule::pattern::{Fit, Pattern, Side};
use crate::rule::words::base_name;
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
            // The text of several commands has no facts of its own.
            _ if part.members().is_some() => Fit::No,
            (Condition::Effect, Some(command)) => self.effect_fit(pattern, &command.effects, side),
            (Condition::Does, Some(command)) => self.does_fit(pattern, &command.effects, entry),
            (Condition::Does, None) if part.is_own && part.tool.is_mcp() => {
                self.classes_fit(pattern, classes_of_tool(&self.split.call.tool), side)
            }
            (Condition::Branch, _) => self.branch_fit(pattern, part, side),
            (Condition::In, _) => match self.zone(part) {
                Some(zone) => is(zone.as_str()),
                None => side.unknown(),
            },
            (Condition::Opens, _) => match part.path() {
                Some(path) if path.opens == Opens::Content => is("content"),
                Some(_) => is("names"),
                None => Fit::No,
            },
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
                | Condition::Fetched
                | Condition::ForkBomb
                | Condition::Word,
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

/// A tool's name can only add to what is unknown.
fn classes_of_tool(name: &str) -> Does {
    let verb = base_name(name).rsplit("__").next().unwrap_or(name);
    Does::UNKNOWN | (verbs::of_verb(verb) & Does::DESTROYS)
}
