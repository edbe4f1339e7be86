//! `callgate log`

use std::cmp::Reverse;
use std::collections::HashMap;
use std::thread;
use std::time::Duration;

use indexmap::IndexMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};

use super::flags::{Shared, one_of};
use super::output::in_colour;
use super::{history, output, render, time};
use crate::error::Result;
use crate::gate::describe;
use crate::rule::wildcard;
use crate::store::ledger::Record;
use crate::text::{clip, count};
use crate::verdict::Verdict;

/// Rows in each table of `--stats`.
const MOST_COUNTED: usize = 10;

const TABLES: [&str; 5] = ["verdicts", "reasons", "hosts", "tools", "rules"];

const HEADING: &str = "TIME                 ID          HOST     VERDICT  REASON      CALL";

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

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let store = shared.store()?;
    let catalog = store.policy().unwrap_or_default().catalog;
    let tool = options.tool.as_ref().map(|tool| catalog.tool_name(tool));
    let zone = TimeZone::system();
    let mut stats = Stats::default();
    let mut rows = 0;
    let mut show = |record: Record| {
        let name = catalog.tool_name(&record.call.tool);
        let is_wanted = options
            .verdict
            .is_none_or(|verdict| verdict == record.verdict)
            && tool
                .as_ref()
                .is_none_or(|tool| wildcard::matches(tool, &name))
            && options.since.is_none_or(|since| record.time >= since)
            && shared
                .audience
                .is_none_or(|audience| audience == record.audience);
        if !is_wanted {
            return Ok(());
        }
        if options.stats {
            // A call's second line only adds its answer.
            if !record.repeated {
                stats.add(&record, &name);
            }
            return Ok(());
        }
        if options.json {
            say!("{}", output::json(&record)?);
            return Ok(());
        }
        rows += 1;
        if rows == 1 {
            say!("{}", output::dim(HEADING));
        }
        say!("{}", row(&record, &zone));
        Ok(())
    };
    let mut follower = history::each_record(&store.ledger, &mut show)?;
    if options.follow {
        loop {
            thread::sleep(Duration::from_millis(200));
            follower.look(history::records_only(&mut show))?;
        }
    }
    match (options.stats, options.json) {
        (true, true) => say!("{}", output::json(&stats.to_json())?),
        (true, false) => stats.print()?,
        (false, false) if rows == 0 => {
            say!("no decisions to show in {}", render::path(&store.ledger))
        }
        (false, _) => {}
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
    let remark = match (&record.answered_in, &record.answered_by) {
        _ if record.observed => "  (observed)".to_owned(),
        (Some(place), Some(by)) => {
            format!("  (answered in {} by {})", clip(place, 16), clip(by, 40))
        }
        (Some(place), None) => format!("  (answered in {})", clip(place, 16)),
        (None, _) if record.left_to_host => "  (left to the host)".to_owned(),
        (None, _) => String::new(),
    };
    format!(
        "{time}  {:10}  {:7}  {verdict}  {reason:10}  {}{remark}",
        clip(&record.id, 16),
        clip(&record.host, 16),
        describe::in_short(&record.to_call())
    )
}

/// For `--stats`: how often each verdict, reason, host, tool and rule has come.
#[derive(Default)]
struct Stats {
    total: usize,
    counts: [HashMap<String, usize>; TABLES.len()],
}

impl Stats {
    fn add(&mut self, record: &Record, tool: &str) {
        self.total += 1;
        let keys = [
            Some(record.verdict.as_str()),
            Some(record.reason.as_str()),
            Some(&record.host),
            Some(tool),
            record.rule.as_deref(),
        ];
        for (counts, key) in self.counts.iter_mut().zip(keys) {
            if let Some(key) = key {
                *counts.entry(key.to_owned()).or_default() += 1;
            }
        }
    }

    /// Each table with its name, the most frequent first.
    fn tables(&self) -> Vec<(&'static str, IndexMap<&String, &usize>)> {
        let mut tables = Vec::new();
        for (name, counts) in TABLES.into_iter().zip(&self.counts) {
            let mut counts: IndexMap<_, _> = counts.iter().collect();
            counts.sort_by_cached_key(|key, count| (Reverse(**count), *key));
            tables.push((name, counts));
        }
        tables
    }

    fn to_json(&self) -> Map<String, Value> {
        let mut all = Map::new();
        all.insert("version".to_owned(), output::VERSION.into());
        all.insert("total".to_owned(), self.total.into());
        for (name, counts) in self.tables() {
            all.insert(name.to_owned(), json!(counts));
        }
        all
    }

    fn print(&self) -> Result<()> {
        say!("{}", count(self.total, "decision"));
        for (name, counts) in self.tables() {
            let mut rows = Vec::new();
            for (key, count) in counts.into_iter().take(MOST_COUNTED) {
                rows.push(vec![
                    format!("{count:6}"),
                    format!("{:3}%", 100 * count / self.total),
                    key.clone(),
                ]);
            }
            if !rows.is_empty() {
                say!("{name}\n{}", output::table("", &rows));
            }
        }
        Ok(())
    }
}
