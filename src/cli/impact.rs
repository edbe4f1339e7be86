//! Changed verdicts, laid out for `diff` and the REPL.

use serde_json::{Value, json};

use super::output;
use crate::text::{count, visible};
use crate::verdict::Verdict;
use crate::verdict::Verdict::{Allow, Ask, Deny};
use crate::workbench::impact::{Calls, Cause, Impact, Shift};

const MOST_PRINTED: usize = 10;

/// One line on all the changes, loosenings first.
pub fn summary(impact: &Impact) -> String {
    let shifts = [
        (Ask, Allow),
        (Deny, Allow),
        (Deny, Ask),
        (Allow, Ask),
        (Allow, Deny),
        (Ask, Deny),
    ];
    let mut clauses = Vec::new();
    for (from, to) in shifts {
        let number = impact.total(|shift| shift.from == from && shift.to == to);
        if number > 0 {
            clauses.push(clause(number, from, to));
        }
    }
    if clauses.is_empty() {
        "no past call changes its verdict".to_owned()
    } else {
        clauses.join("; ")
    }
}

fn clause(number: usize, from: Verdict, to: Verdict) -> String {
    if from == Ask {
        let then = if to == Allow { "pass" } else { "be denied" };
        return format!("{} would now {then}", count(number, "past prompt"));
    }
    let before = if from == Allow { "allowed" } else { "denied" };
    let after = if to == Allow { "allowed" } else { "denied" };
    match (number, to) {
        (1, Ask) => format!("1 call that was {before} now asks"),
        (1, _) => format!("1 call that was {before} is now {after}"),
        (_, Ask) => format!("{number} calls that were {before} now ask"),
        _ => format!("{number} calls that were {before} are now {after}"),
    }
}

fn direction(shift: &Shift) -> &'static str {
    if shift.is_looser() {
        "looser"
    } else {
        "stricter"
    }
}

pub fn listing(impact: &Impact) -> String {
    let mut lines = Vec::new();
    for (shift, calls) in &impact.groups {
        lines.push(heading(shift, calls));
        let printed: Vec<_> = calls.shown.iter().take(MOST_PRINTED).collect();
        let rows: Vec<_> = printed
            .iter()
            .map(|(call, times)| vec![format!("{times:5}"), call.to_string()])
            .collect();
        lines.push(output::table("  ", &rows));
        let rest = calls.count - printed.iter().map(|(_, times)| **times).sum::<usize>();
        if rest > 0 {
            lines.push(format!("{rest:7}  more"));
        }
    }
    lines.push(summary(impact));
    lines.join("\n")
}

fn heading(shift: &Shift, calls: &Calls) -> String {
    let cause = match &shift.cause {
        Some(Cause {
            change,
            rule,
            source,
        }) => format!("{change} {rule} ({source})"),
        None => "a changed mode or setting".to_owned(),
    };
    format!(
        "{}: {} → {}, {}, by {}",
        direction(shift),
        output::verdict(shift.from),
        output::verdict(shift.to),
        count(calls.count, "call"),
        visible(&cause)
    )
}

pub fn to_json(impact: &Impact) -> Vec<Value> {
    let mut groups = Vec::new();
    for (shift, calls) in &impact.groups {
        let cause = shift.cause.as_ref();
        let shown: Vec<_> = calls
            .shown
            .iter()
            .map(|(call, count)| json!({"call": call, "count": count}))
            .collect();
        groups.push(json!({
            "direction": direction(shift),
            "from": shift.from,
            "to": shift.to,
            "count": calls.count,
            "change": cause.map_or("setting", |cause| cause.change),
            "rule": cause.map(|cause| &cause.rule),
            "source": cause.map(|cause| &cause.source),
            "calls": shown,
        }));
    }
    groups
}
