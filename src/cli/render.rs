//! Decisions, offers and calls, laid out for a person.

use std::mem;
use std::path::{Path, PathBuf};

use super::output;
use super::output::table;
use crate::agents::install::change::Change;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::policy::entry::Entry;
use crate::text::{clip, home_as_tilde, visible};
use crate::verdict::Reason;

pub fn decision(decision: &Decision) -> String {
    let mut lines = vec![output::verdict(decision.verdict)];
    let parts = decision.parts.iter().filter(|part| !part.is_quiet);
    let rows: Vec<_> = parts
        .map(|part| {
            let does = part
                .does
                .map(|does| format!(" ({does})"))
                .unwrap_or_default();
            vec![
                part.verdict.to_string(),
                format!("{}{does}", part.label),
                part.why(),
            ]
        })
        .collect();
    if !rows.is_empty() {
        lines.push(table("  ", &rows));
    }
    if rows.is_empty() || decision.reason == Reason::Unattended {
        lines.push(format!("  {}", visible(&decision.message)));
    } else {
        lines.extend(
            decision
                .advice
                .iter()
                .map(|line| format!("  {}", visible(line))),
        );
    }
    lines.join("\n")
}

pub fn offers(offers: &[Offer]) -> String {
    let mut rows = Vec::new();
    for (offer, number) in offers.iter().zip(1..) {
        let mut number = format!("{number}");
        let mut label = format!("{} ", offer.label);
        // Only an offer's first rule has these beside it.
        for rule in &offer.rules {
            rows.push(vec![
                mem::take(&mut number),
                mem::take(&mut label),
                rule.to_string(),
            ]);
        }
    }
    table("  ", &rows)
}

pub fn with_offers(decision: &Decision, offered: &[Offer]) -> String {
    if offered.is_empty() {
        self::decision(decision)
    } else {
        format!("{}\n{}", self::decision(decision), offers(offered))
    }
}

pub fn path(path: &Path) -> String {
    visible(&home_as_tilde(path)).into_owned()
}

/// Where an entry holds, and what it leaves out.
pub fn limits_of(entry: &Entry) -> String {
    let exceptions: Vec<_> = entry
        .except
        .iter()
        .map(|exception| exception.rule.to_string())
        .collect();
    if exceptions.is_empty() {
        entry.scope.to_string()
    } else {
        format!(
            "{} except {}",
            entry.scope,
            clip(&exceptions.join(", "), 400)
        )
    }
}

/// For `--dry-run`.
pub fn rehearsal(change: &Change) -> String {
    match &change.after {
        Some(text) => format!("{} would become:\n{}", path(&change.path), text.trim_end()),
        None => format!("{} would be removed", path(&change.path)),
    }
}

/// The words that tell of a backup, if one was made.
pub fn backup(copy: Option<PathBuf>) -> String {
    copy.map(|copy| format!(" (the old file is {})", path(&copy)))
        .unwrap_or_default()
}
