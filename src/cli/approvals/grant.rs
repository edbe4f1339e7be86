//! How a grant is named, picked and removed.

use std::sync::Arc;

use crate::cli::time;
use crate::error::Result;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::{Policy, phrase};
use crate::rule::wildcard;
use crate::store::{Store, save};
use crate::text::visible;
use crate::verdict::Audience;

pub fn audience(grant: &Entry) -> Audience {
    grant.scope.audience.unwrap_or_default()
}

/// What it allows, in short: `git push *`, `notion/search` or `write path=/tmp/*`.
pub fn subject(grant: &Entry) -> String {
    let command = grant.command().map(|pattern| {
        if pattern.glob().is_some() {
            None
        } else {
            phrase::of(pattern)
        }
        .unwrap_or(pattern.as_str().to_owned())
    });
    let others = grant
        .rule
        .fields
        .iter()
        .filter(|(name, _)| command.is_none() || name != "command");
    let others = others.map(|(name, pattern)| {
        if command.is_some() {
            format!("({})", pattern.as_str())
        } else {
            format!("{name}={}", pattern.as_str())
        }
    });
    visible(
        &[command.clone().unwrap_or(grant.tool.to_string())]
            .into_iter()
            .chain(others)
            .collect::<Vec<_>>()
            .join(" "),
    )
    .into_owned()
}

/// What `revoke` takes.
pub fn label(grant: &Entry) -> String {
    format!("{} {}", subject(grant), visible(&grant.scope.place()))
}

pub fn expiry(grant: &Entry) -> Option<String> {
    grant.scope.expires.map(|time| {
        format!(
            "{} {}",
            if grant.scope.has_expired() {
                "expired"
            } else {
                "expires"
            },
            time::relative(time)
        )
    })
}

/// The grants for an audience and a tool, where those are given.
pub fn select<'p>(
    policy: &'p Policy,
    audience: Option<Audience>,
    tool: Option<&str>,
) -> Vec<&'p Arc<Entry>> {
    let tool = tool.map(|tool| policy.catalog.tool_name(tool));
    let is_wanted = |grant: &&Arc<Entry>| {
        audience.is_none_or(|audience| audience == self::audience(grant))
            && tool
                .as_ref()
                .is_none_or(|tool| wildcard::matches(tool, &grant.tool))
    };
    policy.grants.entries.iter().filter(is_wanted).collect()
}

/// Removes the grants that `pick` chooses from the file as it is under the lock, and returns them.
pub fn remove(
    store: &Store,
    pick: impl FnOnce(&Policy) -> Result<Vec<Arc<Entry>>>,
) -> Result<Vec<Arc<Entry>>> {
    let edit = save::edit(&store.rules, |policy, document| {
        let picked = pick(policy)?;
        document.remove(
            Section::Grants,
            &picked
                .iter()
                .filter_map(|grant| Some(grant.slot()?.1))
                .collect::<Vec<_>>(),
        )?;
        Ok(picked)
    })?;
    Ok(edit.outcome)
}
