//! `callgate diff`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::Shared;
use super::impact::Impact;
use super::output::{
    Progress, {self},
};
use crate::agents::history::History;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::text::count;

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

/// Finds the history, and refuses one with nothing in it: an empty check would pass whatever changed.
pub fn history(named: Option<&Path>, shared: &Shared) -> Result<History> {
    let history = History::find(named, &shared.store()?)?;
    if history.files.is_empty() {
        return Err(Error::new("there is no history yet")
            .help("gate an agent with `callgate install`, or name past calls with --history"));
    }
    Ok(history)
}

/// One pass over the history, with progress on a terminal. Returns the number of calls.
pub fn each_call(
    history: &History,
    shared: &Shared,
    warns: bool,
    mut visit: impl FnMut(Call),
) -> Result<usize> {
    let mut progress = Progress::new(history.bytes());
    let tally = history.each(|call, done| {
        progress.reach(done);
        visit(call.standing_in(shared.cwd.as_deref()));
    })?;
    drop(progress);
    if tally.skipped_lines > 0 && tally.calls == 0 {
        return Err(Error::new("no line of the history is a call").help(
            r#"each line is a ledger record, a transcript row, or {"tool": ..., "input": ...}"#,
        ));
    } else if tally.skipped_lines > 0 && warns {
        warn!(
            "warning: skipped {} that could not be read",
            count(tally.skipped_lines, "history line")
        );
    }
    Ok(tally.calls)
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    let service = shared.service()?;
    let load = |path: &Path| Policy::load(std::path::absolute(path)?);
    let (old, new) = (load(&options.old)?, load(&options.new)?);
    // A project's own file must not count twice when it is the file that is being compared.
    let compared = [&options.old, &options.new].map(|path| path.canonicalize().ok());
    let (mut old, mut new) = (service.with_policy(old), service.with_policy(new));
    let (mut impact, mut failure) = (Impact::default(), None);
    let total = each_call(
        &history(options.history.as_deref(), shared)?,
        shared,
        true,
        |call| {
            let gate = |service: &mut crate::store::service::Service| {
                let mut gate = service.for_call(&call)?;
                gate.project.take_if(|project| {
                    project.policy.source.path.is_some()
                        && compared.contains(&project.policy.source.path)
                });
                Ok(gate)
            };
            match (gate(&mut old), gate(&mut new)) {
                (Ok(old), Ok(new)) => impact.add(&call, &old, &new),
                (Err(error), _) | (_, Err(error)) => failure = Some(error),
            }
        },
    )?;
    failure.map_or(Ok(()), Err::<(), Error>)?;
    let impact = impact.sorted();
    let (looser, stricter) = (impact.looser(), impact.stricter());
    if options.json {
        say!(
            "{}",
            output::pretty_json(
                &serde_json::json!({"version": output::VERSION, "calls": total, "looser": looser, "stricter": stricter, "changes": impact.to_json()})
            )?
        );
    } else {
        say!("{} (of {})", impact.listing(), count(total, "call"));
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
