//! `callgate diff`

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::flags::Shared;
use super::{history, impact, output};
use crate::error::Result;
use crate::text::count;
use crate::workbench::impact::{Diff, Shift};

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
    /// The ledger, Claude Code transcripts, or calls in `check --batch` form [default: the ledger]
    #[arg(long, value_name = "PATH")]
    history: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Exit 1 if some verdict changes this way
    #[arg(long, value_name = "CHANGE")]
    fail_on: Option<FailOn>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    let mut diff = Diff::new(&shared.service()?, &options.old, &options.new)?;
    let past = history::find(options.history.as_deref(), shared)?;
    let mut failure = None;
    let tally = history::each_call(&past, shared, |call| {
        if let Err(error) = diff.add(&call) {
            failure = Some(error);
        }
    })?;
    history::warn_of_skipped_lines(&tally);
    if let Some(error) = failure {
        return Err(error);
    }
    let changes = diff.impact.sorted();
    let looser = changes.total(Shift::is_looser);
    let stricter = changes.total(|shift| !shift.is_looser());
    if options.json {
        let report = json!({
            "version": output::VERSION,
            "calls": tally.calls,
            "looser": looser,
            "stricter": stricter,
            "changes": impact::to_json(&changes),
        });
        say!("{}", output::pretty_json(&report)?);
    } else {
        say!(
            "{} (of {})",
            impact::listing(&changes),
            count(tally.calls, "call")
        );
    }
    let failing = match options.fail_on {
        Some(FailOn::Looser) => looser,
        Some(FailOn::Stricter) => stricter,
        Some(FailOn::Any) => looser + stricter,
        None => 0,
    };
    Ok(if failing > 0 {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
