//! `callgate approvals list`

use std::collections::BTreeMap;

use serde_json::json;

use super::grant;
use crate::cli::{Shared, output, time};
use crate::error::Result;
use crate::policy::entry::Entry;
use crate::policy::scope::from_home;
use crate::text::visible;

#[derive(Default, clap::Args)]
pub struct Options {
    /// Only this tool, under any of its names
    #[arg(long)]
    tool: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// List the grants of the host session with this id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let policy = shared
        .store()?
        .of_session(options.session.as_deref())
        .policy()?;
    let mut audiences = BTreeMap::<_, BTreeMap<_, Vec<&Entry>>>::new();
    for entry in grant::select(&policy, shared.audience, options.tool.as_deref()) {
        let tool = options.tool.clone().unwrap_or(entry.tool.to_string());
        audiences
            .entry(grant::audience(entry))
            .or_default()
            .entry(tool)
            .or_default()
            .push(entry);
    }
    if options.json {
        let tools = |tools: BTreeMap<String, Vec<&Entry>>| {
            tools
                .into_iter()
                .map(|(tool, entries)| (tool, entries.into_iter().map(to_json).collect()))
                .collect::<serde_json::Map<_, _>>()
        };
        let audiences: BTreeMap<_, _> = audiences
            .into_iter()
            .map(|(audience, own)| (audience, tools(own)))
            .collect();
        say!(
            "{}",
            output::pretty_json(&json!({"version": output::VERSION, "audiences": audiences}))?
        );
        return Ok(());
    }
    if audiences.is_empty() {
        say!(
            "No saved approvals{}.",
            if policy.grants.entries.is_empty() {
                ""
            } else {
                " match"
            }
        );
    }
    for (audience, tools) in audiences {
        for (tool, entries) in tools {
            let row = |entry: &&Entry| {
                let age = entry.added.map_or("age unknown".to_owned(), |added| {
                    format!("added {}", time::relative(added))
                });
                [grant::label(entry), age]
                    .into_iter()
                    .chain(grant::expiry(entry))
                    .collect()
            };
            say!(
                "{audience} / {}\n{}",
                visible(&tool),
                output::table("  ", &entries.iter().map(row).collect::<Vec<_>>())
            );
        }
    }
    Ok(())
}

fn to_json(entry: &Entry) -> serde_json::Value {
    json!({
        "rule": entry.rule.to_string(),
        "label": grant::label(entry),
        "directory": entry.scope.folder.as_deref().map(from_home),
        "repository": entry.scope.repo.as_deref().map(from_home),
        "createdAt": entry.added,
        "expiresAt": entry.scope.expires,
    })
}
