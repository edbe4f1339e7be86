//! The `@` fields, which the gate works out and a call cannot supply.

use super::does::Does;
use super::pattern::Pattern;
use super::wildcard;
use crate::error::{Error, Result};
use crate::text::suggestion;

pub const EFFECT: &str = "@effect";
pub const DOES: &str = "@does";
pub const BRANCH: &str = "@branch";
pub const ON: &str = "@on";
pub const IN: &str = "@in";
pub const OPENS: &str = "@opens";
pub const FETCHED: &str = "@fetched";
pub const FORK_BOMB: &str = "@fork-bomb";

const ALL: [&str; 8] = [EFFECT, DOES, BRANCH, ON, IN, OPENS, FETCHED, FORK_BOMB];

/// A slip in an `@` field would disarm the rule, since nothing could ever match it.
pub fn check(name: &str, pattern: &Pattern) -> Result<()> {
    let (noun, values): (_, &[&str]) = match name {
        EFFECT => ("an effect", &["read-only", "ordinary", "risky"]),
        DOES => ("a class", &Does::NAMES),
        ON => (
            "a place",
            &["local", "ssh:HOST", "docker:CONTAINER", "kube:POD"],
        ),
        IN => ("a zone", &["project", "temp", "other"]),
        OPENS => ("a way to open a path", &["content", "names"]),
        _ if ALL.contains(&name) || !name.starts_with('@') => return Ok(()),
        _ => return Err(Error::new(format!("unknown field '{name}'")).help(suggestion(name, &ALL))),
    };
    let could_match = |glob: &str, value: &str| match value.split_once(':') {
        Some((kind, _)) => {
            wildcard::matches(glob.split(':').next().unwrap_or(glob), kind)
                && glob.contains([':', '*'])
        }
        None => wildcard::matches(glob, value),
    };
    let mut globs = pattern.items().iter().filter_map(Pattern::glob);
    match globs.find(|glob| !values.iter().any(|value| could_match(glob, value))) {
        Some(glob) => {
            Err(Error::new(format!("'{glob}' is not {noun}")).help(suggestion(glob, values)))
        }
        None => Ok(()),
    }
}
