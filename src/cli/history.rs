//! Going through past calls, with progress and warnings for the person.

use std::path::Path;

use super::flags::Shared;
use super::output::Progress;
use crate::agents::history::{History, Tally};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::store::ledger;
use crate::store::ledger::{Follower, Line, Record};
use crate::text::count;

/// Finds the history, and refuses one with nothing in it: an empty check would pass whatever
/// changed.
pub fn find(named: Option<&Path>, shared: &Shared) -> Result<History> {
    let history = History::find(named, &shared.store()?)?;
    if history.files.is_empty() {
        return Err(Error::new("there is no history yet")
            .help("gate an agent with `callgate install`, or name past calls with --history"));
    }
    Ok(history)
}

/// One pass over the history, with progress on a terminal.
pub fn each_call(history: &History, shared: &Shared, mut visit: impl FnMut(Call)) -> Result<Tally> {
    const FORMS: &str =
        r#"each line is a ledger record, a transcript row, or {"tool": ..., "input": ...}"#;
    let location = shared.location();
    let mut progress = Progress::new(history.bytes());
    let tally = history.each(|call, done| {
        progress.reach(done);
        visit(call.standing_in(&location));
    })?;
    if tally.skipped_lines > 0 && tally.calls == 0 {
        return Err(Error::new("no line of the history is a call").help(FORMS));
    }
    Ok(tally)
}

pub fn warn_of_skipped_lines(tally: &Tally) {
    if tally.cut_calls > 0 {
        warn!(
            "warning: skipped {} that the ledger could not keep whole",
            count(tally.cut_calls, "call")
        );
    }
    if tally.skipped_lines > 0 {
        warn!(
            "warning: skipped {} that could not be read",
            count(tally.skipped_lines, "history line")
        );
    }
}

/// Reads the ledger's records, oldest first.
pub fn each_record(ledger: &Path, visit: impl FnMut(Record) -> Result<()>) -> Result<Follower> {
    ledger::each_line(ledger, records_only(visit))
}

/// Warns about each line that is no record.
pub fn records_only(mut visit: impl FnMut(Record) -> Result<()>) -> impl FnMut(Line) -> Result<()> {
    move |line| match line {
        Line::Record(record) => visit(*record),
        Line::Skipped(why) => {
            warn!("warning: {why}");
            Ok(())
        }
    }
}
