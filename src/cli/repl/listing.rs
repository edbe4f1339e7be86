//! The tables that `/rules` and `/approval` print.

use std::collections::HashSet;
use std::sync::Arc;

use crate::cli::output::table;
use crate::cli::render;
use crate::gate::Gate;
use crate::policy::entry::{Entry, Origin};
use crate::verdict::Mode;

/// The user's own entries, in the order of their numbers.
pub fn numbered(gate: &Gate) -> Vec<Arc<Entry>> {
    gate.policy()
        .entries()
        .chain(gate.session_grants())
        .cloned()
        .collect()
}

/// Without a filter, the packaged rules that share an id and a verdict share a line.
pub fn rules(gate: &Gate, filter: &str) -> String {
    let own = numbered(gate);
    let mut numbers = own.iter().zip(1_usize..).peekable();
    let filter = filter.to_lowercase();
    let entries = gate.entries();
    let mut seen = HashSet::new();
    let mut rows = Vec::new();
    for entry in &entries {
        let number = numbers
            .next_if(|(own, _)| Arc::ptr_eq(own, entry))
            .map(|(_, number)| number.to_string());
        let mut rule = entry.rule.to_string();
        if filter.is_empty() && entry.is_packaged() {
            let is_an_exception = entry.allows() && !matches!(entry.origin, Origin::Default(_));
            if is_an_exception || !seen.insert((entry.id(), entry.verdict)) {
                continue;
            }
            let others = entries
                .iter()
                .filter(|other| other.id() == entry.id() && other.verdict == entry.verdict)
                .count()
                - 1;
            if others > 0 {
                rule += &format!(" +{others}");
            }
        }
        let row = vec![
            number.unwrap_or_default(),
            entry.verdict.to_string(),
            rule,
            source_and_scope(entry),
        ];
        if row
            .iter()
            .skip(1)
            .any(|cell| cell.to_lowercase().contains(&filter))
        {
            rows.push(row);
        }
    }
    if rows.is_empty() {
        "no rule holds that text".to_owned()
    } else {
        table("  ", &rows)
    }
}

fn source_and_scope(entry: &Entry) -> String {
    let limits = render::limits_of(entry);
    format!(
        "{} {}",
        entry.source(),
        limits.trim_start_matches("anywhere").trim_start()
    )
}

pub fn modes(current: Mode) -> String {
    let rows = [
        [
            "mode",
            "allow match",
            "ask match",
            "deny match",
            "unmatched",
        ],
        ["strict", "ask", "ask", "deny", "ask"],
        ["normal", "allow", "ask", "deny", "ask"],
        ["permissive", "allow", "ask", "deny", "allow"],
        ["yolo", "allow", "allow", "allow", "allow"],
    ];
    let marked = rows.map(|cells @ [mode, ..]| {
        let mark = if mode == current.as_str() { "›" } else { "" };
        let mut row = vec![mark.to_owned()];
        row.extend(cells.map(str::to_owned));
        row
    });
    table("", &marked)
}
