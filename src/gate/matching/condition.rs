//! A pattern against what the gate has worked out about a part.

use super::Matcher;
use crate::analysis::command::verbs;
use crate::analysis::part::Part;
use crate::analysis::part::path::Opens;
use crate::policy::entry::Entry;
use crate::rule::condition::{BRANCH, DOES, EFFECT, FETCHED, FORK_BOMB, IN, ON, OPENS};
use crate::rule::does::Does;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::words::base_name;
use crate::verdict::Verdict;
use crate::world::git::Branch;
use crate::world::zone::Zone;

impl Matcher<'_> {
    /// As with every list, an allow must match all of the values, and a deny or ask any one.
    pub(super) fn condition_fit(
        &self,
        entry: &Entry,
        part: &Part,
        name: &str,
        pattern: &Pattern,
    ) -> Fit {
        let allows = entry.verdict == Verdict::Allow;
        let command = part.command();
        let is = |value: &str| self.text_fit(pattern, value, allows);
        let combine = |fits: &mut dyn Iterator<Item = Fit>| {
            if allows {
                Fit::every(fits)
            } else {
                Fit::any(fits)
            }
        };
        let unknown = Fit::maybe(!allows);
        match (name, command) {
            _ if part.members().is_some() && name != ON => Fit::No,
            (ON, _) => is(part.on.as_deref().unwrap_or("local")),
            (EFFECT, Some(command)) if command.is_effect_a_guess => is("risky")
                .min(is("ordinary"))
                .max(is("risky").max(is("ordinary")).min(unknown)),
            (EFFECT, Some(command)) => is(command.effect.as_str()),
            // A caution names the very command, and not each wrapper around it.
            (DOES, Some(command)) if entry.id().is_some() => {
                combine(&mut command.own_does.names().map(is))
            }
            (DOES, Some(command)) if allows => {
                combine(&mut (command.does | command.may_do).names().map(is))
            }
            (DOES, Some(command)) => combine(&mut command.does.names().map(is))
                .max(combine(&mut command.may_do.names().map(is)).min(Fit::Maybe)),
            (DOES, None) if part.is_own && part.tool.is_mcp() => {
                combine(&mut of_tool(&self.split.call.tool).names().map(is))
            }
            (BRANCH, _) => {
                let branches = command
                    .and_then(|command| command.pushes.clone())
                    .unwrap_or_else(|| vec![part.branch()]);
                combine(&mut branches.iter().map(|branch| match branch {
                    Branch::Named(name) => is(name),
                    Branch::None => Fit::No,
                    Branch::Unknown => unknown,
                }))
            }
            (IN, _) => {
                let inside_dir = part.dir.as_ref().map(|dir| dir.join("_"));
                let place = part
                    .path()
                    .map_or(inside_dir.as_deref(), |path| path.known());
                place.map_or(unknown, |place| {
                    is(if part.on.is_some() {
                        Zone::Other
                    } else {
                        self.split.view.zone(place)
                    }
                    .as_str())
                })
            }
            (OPENS, _) => part.path().map_or(Fit::No, |path| {
                is(if path.opens == Opens::Content {
                    "content"
                } else {
                    "names"
                })
            }),
            (FETCHED, Some(command)) => is(if command.is_fetched { "true" } else { "false" }),
            (FORK_BOMB, Some(command)) => is(if command.is_fork_bomb {
                "true"
            } else {
                "false"
            }),
            _ => Fit::No,
        }
    }
}

/// A tool's name can only add to what is unknown.
fn of_tool(name: &str) -> Does {
    Does::UNKNOWN
        | Does::DESTROYS.when(
            verbs::of_verb(base_name(name).rsplit("__").next().unwrap_or(name)).has(Does::DESTROYS),
        )
}
