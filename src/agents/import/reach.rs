//! Roughly which calls a deny or ask was for, when it could not be carried over.

use std::collections::HashMap;

use crate::policy::entry::Entry;
use crate::rule::ToolName;
use crate::rule::pattern::Pattern;
use crate::text::{Cursor, up_to};

/// A kind of tool, and one program or server of that kind if there is just one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StopReach {
    kind: String,
    name: Option<String>,
}

const ANY_KIND: &str = "*";

impl StopReach {
    /// `command` is the start of a pattern for the shell line.
    pub fn of(tool: &ToolName, command: Option<&str>) -> Self {
        let (kind, name) = match tool.split_once('/') {
            Some((server, _)) => (
                "mcp",
                Some(server.to_owned()).filter(|server| !server.contains('*')),
            ),
            None if tool.is_glob() => (ANY_KIND, None),
            None if *tool == ToolName::Exec => (tool.as_str(), command.and_then(program_in)),
            None => (tool.as_str(), None),
        };
        Self {
            kind: kind.to_owned(),
            name,
        }
    }

    pub fn everything() -> Self {
        Self {
            kind: ANY_KIND.to_owned(),
            name: None,
        }
    }
}

/// Its first letters alone, which `python3` and `docker-compose` share with their other names.
fn program_in(command: &str) -> Option<String> {
    let word = up_to(command.strip_suffix(":*").unwrap_or(command), &[' ']);
    if !word
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    {
        return None;
    }
    let mut rest = Cursor::new(word);
    Some(rest.take_while(|c| c.is_ascii_alphabetic()).to_lowercase())
        .filter(|name| !name.is_empty())
}

/// The highest rank of a stop that was left out, for each reach.
#[derive(Default)]
pub struct LostStops {
    by_reach: HashMap<StopReach, i64>,
    by_kind: HashMap<String, i64>,
}

impl LostStops {
    pub fn add(&mut self, reach: StopReach, rank: i64) {
        let raise = |highest: &mut i64| *highest = rank.max(*highest);
        raise(self.by_kind.entry(reach.kind.clone()).or_insert(rank));
        raise(self.by_kind.entry(ANY_KIND.to_owned()).or_insert(rank));
        raise(self.by_reach.entry(reach).or_insert(rank));
    }

    /// True when some call that `allow` matches may have been stopped in the source.
    pub fn may_narrow(&self, allow: &Entry, rank: i64) -> bool {
        let own = StopReach::of(&allow.tool, allow.command().and_then(Pattern::glob));
        let mut ranks = vec![self.by_reach.get(&StopReach::everything())];
        if own.name.is_some() {
            ranks.push(self.by_reach.get(&own));
            ranks.push(self.by_reach.get(&StopReach { name: None, ..own }));
        } else {
            ranks.push(self.by_kind.get(&own.kind));
        }
        ranks.into_iter().flatten().any(|lost| *lost >= rank)
    }
}
