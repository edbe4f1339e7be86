//! `callgate diff`

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::flags::Shared;
use super::{history, impact, output};
use crate::agents::history::History;
use crate::error::Result;
use crate::text::{count, visible};
use crate::verdict::Verdict;
use crate::workbench::diff::{Difference, Direction, Proof};
use crate::workbench::impact::{Diff, Shift};
use crate::workbench::lint::{circumstances, in_one_line};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum FailOn {
    Looser,
    Stricter,
    Any,
}

#[derive(clap::Args)]
pub struct Options {
    /// The policy as it was
    old: PathBuf,
    /// The policy as it would be
    new: PathBuf,
    /// Past calls to count too: the ledger, Claude Code transcripts, or calls in `check --batch`
    /// form [default: the ledger]
    #[arg(long, value_name = "PATH")]
    history: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Exit 1 if some verdict changes this way, or may
    #[arg(long, value_name = "CHANGE")]
    fail_on: Option<FailOn>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    let mut diff = Diff::new(
        &mut shared.service()?,
        &options.old,
        &options.new,
        &shared.location(),
    )?;
    let differences = diff.differences();
    let calls = replay(&mut diff, options, shared)?;
    let changes = diff.impact.sorted();
    let looser = changes.total(Shift::is_looser);
    let stricter = changes.total(|shift| !shift.is_looser());
    if options.json {
        let report = json!({
            "version": output::VERSION,
            "differences": differences.iter().map(to_json).collect::<Vec<_>>(),
            "calls": calls,
            "looser": looser,
            "stricter": stricter,
            "changes": impact::to_json(&changes),
        });
        say!("{}", output::pretty_json(&report)?);
    } else {
        say!("{}", listing(&differences));
        if calls > 0 {
            say!(
                "\n{} (of {})",
                impact::listing(&changes),
                count(calls, "call")
            );
        }
    }
    let has = |direction| {
        differences
            .iter()
            .any(|difference| difference.direction == direction)
    };
    let is_looser = looser > 0 || has(Direction::Looser);
    let is_stricter = stricter > 0 || has(Direction::Stricter);
    let fails = match options.fail_on {
        Some(FailOn::Looser) => is_looser,
        Some(FailOn::Stricter) => is_stricter,
        Some(FailOn::Any) => is_looser || is_stricter,
        None => false,
    };
    Ok(if fails {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

/// Judges the past calls, if there are any, and returns their number.
fn replay(diff: &mut Diff, options: &Options, shared: &Shared) -> Result<usize> {
    let past = match &options.history {
        Some(path) => history::find(Some(path), shared)?,
        None => History::find(None, &shared.store()?)?,
    };
    let mut failure = None;
    let tally = history::each_call(&past, shared, |call| {
        if let Err(error) = diff.add(&call) {
            failure = Some(error);
        }
    })?;
    history::warn_of_skipped_lines(&tally);
    failure.map_or(Ok(tally.calls), Err)
}

pub fn listing(differences: &[Difference]) -> String {
    if differences.is_empty() {
        return "both policies give every call the same verdict".to_owned();
    }
    let mut lines = Vec::new();
    for Difference {
        direction,
        change,
        proof,
    } in differences
    {
        let Some(Proof { call, from, to }) = proof else {
            lines.push(format!(
                "may be {}: {}\n  no example was found, but it cannot be ruled out",
                direction.as_str(),
                visible(change)
            ));
            continue;
        };
        lines.push(format!("{}: {}", direction.as_str(), visible(change)));
        lines.push(format!(
            "  {} → {}  {}{}",
            output::verdict(*from),
            output::verdict(*to),
            in_one_line(call),
            circumstances(call)
        ));
        if (*from, *to) == (Verdict::Deny, Verdict::Ask) && change.starts_with("added the ask") {
            lines.push("  with `keep_denies: true`, an ask overrides no deny".to_owned());
        }
    }
    lines.join("\n")
}

fn to_json(difference: &Difference) -> Value {
    let example = difference
        .proof
        .as_ref()
        .map(|Proof { call, from, to }| json!({"call": call, "from": from, "to": to}));
    json!({"direction": difference.direction.as_str(), "change": difference.change, "example": example})
}
