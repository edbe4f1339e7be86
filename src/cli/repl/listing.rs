//! The tables that `/rules` and `/approval` print.

use std::sync::Arc;

use crate::cli::output::table;
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::verdict::Mode;

/// The user's own entries, in the order of their numbers.
pub fn numbered(gate: &Gate) -> Vec<Arc<Entry>> {
    gate.policy
        .entries()
        .chain(&gate.session.entries)
        .cloned()
        .collect()
}

/// Without a filter, the packaged rules that share an id share a line.
pub fn rules(gate: &Gate, filter: &str) -> String {
    let own = numbered(gate);
    let (mut numbers, filter) = (own.iter().zip(1..).peekable(), filter.to_lowercase());
    let entries: Vec<_> = gate.entries().collect();
    let mut rows = Vec::new();
    let mut seen = Vec::new();
    for entry in &entries {
        let number = numbers
            .next_if(|(own, _)| Arc::ptr_eq(own, entry))
            .map(|(_, number): (_, usize)| number.to_string());
        let shares_line = filter.is_empty() && entry.id().is_some();
        if shares_line && seen.contains(&entry.id()) {
            continue;
        }
        seen.push(entry.id());
        let others = if shares_line {
            entries
                .iter()
                .filter(|other| other.id() == entry.id())
                .count()
                - 1
        } else {
            0
        };
        let more = if others == 0 {
            String::new()
        } else {
            format!(" +{others}")
        };
        let scope = if entry.scope == Scope::default() {
            String::new()
        } else {
            format!(" {}", entry.scope.to_string().replace("anywhere ", ""))
        };
        let row = vec![
            number.unwrap_or_default(),
            entry.verdict.to_string(),
            format!("{}{more}", entry.rule),
            entry.source() + &scope,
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
    let row = |row: [&str; 5]| {
        [if row.first() == Some(&current.as_str()) {
            "›"
        } else {
            ""
        }]
        .into_iter()
        .chain(row)
        .map(str::to_owned)
        .collect()
    };
    table("", &rows.map(row))
}
