//! `callgate approvals list`

use std::collections::BTreeMap;

use serde_json::{Map, json};

use crate::cli::flags::Shared;
use crate::cli::{output, time};
use crate::error::Result;
use crate::policy::entry::Entry;
use crate::store::grants;
use crate::store::service::revoking::Selection;
use crate::text::visible;
use crate::verdict::Audience;
use crate::world::from_home;

/// The grants, by audience and then by tool.
type Listing<'a> = BTreeMap<Audience, BTreeMap<String, Vec<&'a Entry>>>;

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
    let selection = Selection {
        session: options.session.as_deref(),
        audience: shared.audience,
        tool: options.tool.as_deref(),
    };
    let policy = shared.service()?.saved_grants(selection.session)?;
    let selected = selection.among(&policy);
    let mut listing = Listing::new();
    for grant in &selected {
        let tool = options.tool.clone().unwrap_or(grant.tool.to_string());
        listing
            .entry(grants::audience(grant))
            .or_default()
            .entry(tool)
            .or_default()
            .push(grant);
    }
    if options.json {
        return print_json(listing);
    }
    if listing.is_empty() {
        say!(
            "No saved approvals{}.",
            if policy.grants.entries.is_empty() {
                ""
            } else {
                " match"
            }
        );
    }
    for (audience, tools) in listing {
        for (tool, grants) in tools {
            let rows: Vec<_> = grants.into_iter().map(row).collect();
            say!(
                "{audience} / {}\n{}",
                visible(&tool),
                output::table("  ", &rows)
            );
        }
    }
    Ok(())
}

fn row(grant: &Entry) -> Vec<String> {
    let age = match grant.added {
        Some(added) => format!("added {}", time::relative(added)),
        None => "age unknown".to_owned(),
    };
    let mut row = vec![grants::label(grant), age];
    row.extend(time::expiry(grant));
    row
}

fn print_json(listing: Listing<'_>) -> Result<()> {
    let mut audiences = Map::new();
    for (audience, tools) in listing {
        let mut by_tool = Map::new();
        for (tool, grants) in tools {
            by_tool.insert(tool, grants.into_iter().map(to_json).collect());
        }
        audiences.insert(audience.to_string(), by_tool.into());
    }
    let all = json!({"version": output::VERSION, "audiences": audiences});
    say!("{}", output::pretty_json(&all)?);
    Ok(())
}

fn to_json(entry: &Entry) -> serde_json::Value {
    json!({
        "rule": entry.rule.to_string(),
        "label": grants::label(entry),
        "directory": entry.scope.folder.as_deref().map(from_home),
        "repository": entry.scope.repo.as_deref().map(from_home),
        "createdAt": entry.added,
        "expiresAt": entry.scope.expires,
    })
}
