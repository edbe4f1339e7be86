//! `callgate log`

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use super::output::{
    in_colour, {self},
};
use super::{Shared, one_of, render, time};
use crate::error::{Error, Result};
use crate::store::ledger::{
    Record, {self},
};
use crate::store::lines::next_line;
use crate::text::{clip, home_as_tilde};
use crate::verdict::Verdict;

/// Rows in each table of `--stats`.
const MOST_COUNTED: usize = 10;

#[derive(clap::Args)]
pub struct Options {
    /// Only this verdict
    #[arg(long, value_parser = one_of::<Verdict>(Verdict::WORDS))]
    verdict: Option<Verdict>,
    /// Only this tool, under any of its names
    #[arg(long)]
    tool: Option<String>,
    /// Only since a time, or a length of time ago: 2h, 7d, 2027-01-31
    #[arg(long, value_name = "WHEN", value_parser = time::past)]
    since: Option<Timestamp>,
    /// Keep printing new decisions
    #[arg(long, short, conflicts_with = "stats")]
    follow: bool,
    /// Print JSON lines
    #[arg(long)]
    json: bool,
    /// Print counts in place of decisions
    #[arg(long)]
    stats: bool,
}

/// Reads the ledger's records, oldest first, and warns about each line that is not one.
pub fn each_record(
    ledger: &Path,
    mut visit: impl FnMut(Record) -> Result<()>,
) -> Result<Option<BufReader<File>>> {
    let mut last = None;
    for path in ledger::files(ledger) {
        let mut input =
            BufReader::new(File::open(&path).map_err(|cause| Error::io("read", &path, cause))?);
        read_on(&mut input, &path, &mut visit)?;
        last = Some(input).filter(|_| path == ledger);
    }
    Ok(last)
}

fn read_on(
    input: &mut BufReader<File>,
    path: &Path,
    visit: &mut impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    for number in 1.. {
        let Some(line) = next_line(input)? else { break };
        let line = line.unwrap_or_else(|error| error.to_string());
        let record = Record::parse(&line);
        if serde_json::from_str::<serde::de::IgnoredAny>(&line).is_err() && !line.is_empty() {
            warn!(
                "warning: {}:{number}: skipped a torn line",
                home_as_tilde(path)
            );
        } else if !line.is_empty() && record.is_none() {
            warn!(
                "warning: {}:{number}: skipped a line that is not a version {} record",
                home_as_tilde(path),
                ledger::VERSION
            );
        }
        record.map(&mut *visit).transpose()?;
    }
    Ok(())
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let store = shared.store()?;
    let catalog = store.policy().unwrap_or_default().catalog;
    let tool = options.tool.as_ref().map(|tool| catalog.tool_name(tool));
    let (zone, mut stats) = (TimeZone::system(), Stats::default());
    let mut show = |record: Record| {
        let name = catalog.tool_name(&record.call.tool);
        let is_wanted = options
            .verdict
            .is_none_or(|verdict| verdict == record.verdict)
            && tool
                .as_ref()
                .is_none_or(|tool| crate::rule::wildcard::matches(tool, &name))
            && options.since.is_none_or(|since| record.time >= since)
            && shared
                .audience
                .is_none_or(|audience| audience == record.audience);
        if !is_wanted {
            return Ok(());
        }
        stats.add(&record, name.to_string());
        if options.json && !options.stats {
            say!("{}", output::json(&record)?);
        } else if !options.stats {
            if stats.total == 1 {
                say!(
                    "{}",
                    output::dim(
                        "TIME                 ID          HOST     VERDICT  REASON      CALL"
                    )
                );
            }
            say!("{}", row(&record, &zone));
        }
        Ok(())
    };
    let open = each_record(&store.ledger, &mut show)?;
    if options.follow {
        return follow(open, &store.ledger, &mut show);
    } else if options.stats {
        stats.print(options.json)?;
    } else if stats.total == 0 && !options.json {
        say!("no decisions to show in {}", home_as_tilde(&store.ledger));
    }
    Ok(())
}

fn row(record: &Record, zone: &TimeZone) -> String {
    let time = zone.to_datetime(record.time).strftime("%Y-%m-%d %H:%M:%S");
    let verdict = in_colour(record.verdict, &format!("{:7}", record.verdict));
    let reason = record
        .reason
        .as_str()
        .trim_start_matches("approval_required_");
    let by = record
        .answered_by
        .as_ref()
        .map(|by| format!(" by {}", clip(by, 40)))
        .unwrap_or_default();
    let answered = record
        .answered_in
        .as_ref()
        .map(|place| format!("  (answered in {}{by})", clip(place, 16)));
    let observed = if record.observed {
        "  (observed)".to_owned()
    } else {
        answered.unwrap_or_default()
    };
    format!(
        "{time}  {:10}  {:7}  {verdict}  {reason:10}  {}{observed}",
        clip(&record.id, 16),
        clip(&record.host, 16),
        render::call(&record.to_call())
    )
}

fn follow(
    mut open: Option<BufReader<File>>,
    path: &Path,
    show: &mut impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    loop {
        std::thread::sleep(Duration::from_millis(200));
        // Looked at first, so that the old file is read to its end after a rotation.
        let now = std::fs::metadata(path).ok();
        let mut is_current = false;
        if let Some(input) = &mut open {
            read_on(input, path, show)?;
            let (inode, position) = (input.get_ref().metadata()?.ino(), input.stream_position()?);
            is_current = now.is_some_and(|now| now.ino() == inode)
                && input.get_ref().metadata()?.len() >= position;
        }
        if !is_current {
            open = File::open(path).ok().map(BufReader::new);
        }
    }
}

#[derive(Default)]
struct Stats {
    total: usize,
    counts: [HashMap<String, usize>; 5],
}

impl Stats {
    const NAMES: [&str; 5] = ["verdicts", "reasons", "hosts", "tools", "rules"];

    fn add(&mut self, record: &Record, tool: String) {
        self.total += 1;
        let keys = [
            Some(record.verdict.to_string()),
            Some(record.reason.to_string()),
            Some(record.host.clone()),
            Some(tool),
            record.rule.clone(),
        ];
        for (counts, key) in self.counts.iter_mut().zip(keys) {
            key.into_iter()
                .for_each(|key| *counts.entry(key).or_default() += 1);
        }
    }

    fn print(self, as_json: bool) -> Result<()> {
        let sorted = self.counts.map(|counts| {
            let mut counts: indexmap::IndexMap<_, _> = counts.into_iter().collect();
            counts.sort_by(|left_key, left, right_key, right| {
                (right, left_key).cmp(&(left, right_key))
            });
            counts
        });
        let tables = Self::NAMES.into_iter().zip(sorted);
        if as_json {
            let all = [
                ("version".to_owned(), json!(output::VERSION)),
                ("total".to_owned(), json!(self.total)),
            ]
            .into_iter()
            .chain(tables.map(|(name, counts)| (name.to_owned(), json!(counts))));
            say!("{}", output::json(&all.collect::<serde_json::Map<_, _>>())?);
            return Ok(());
        }
        say!("{}", crate::text::count(self.total, "decision"));
        for (name, counts) in tables.filter(|(_, counts)| !counts.is_empty()) {
            let rows = counts.into_iter().take(MOST_COUNTED).map(|(key, count)| {
                vec![
                    format!("{count:6}"),
                    format!("{:3}%", 100 * count / self.total),
                    key,
                ]
            });
            say!("{name}\n{}", output::table("", &rows.collect::<Vec<_>>()));
        }
        Ok(())
    }
}
