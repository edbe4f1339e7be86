//! `callgate import`

use std::path::PathBuf;

use super::flags::Shared;
use super::{output, render};
use crate::agents::import::Import;
use crate::agents::own_allows;
use crate::error::Result;
use crate::gate::Gate;
use crate::input::read_verbatim;
use crate::policy::Policy;
use crate::store::document::Document;
use crate::store::save;
use crate::text::{clip, count, visible};
use crate::workbench::edits;
use crate::workbench::lint::breadth::why_too_broad;

#[derive(clap::Args)]
pub struct Options {
    /// A rule file of Claude Code, Codex, Gemini CLI, Cursor, opencode or netclaw
    file: PathBuf,
    /// Show what would be added, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// Each is tried against the whole policy.
const MOST_EXAMINED: usize = 200;

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let store = shared.store()?;
    let import = own_allows::import(
        &std::path::absolute(&options.file)?,
        &store.policy()?,
        &store,
    )?;
    let merge = |policy: &Policy, document: &mut Document| import.merge(policy, document);
    let edit = if options.dry_run {
        save::rehearse(
            &store.rules,
            &read_verbatim(&store.rules)?.unwrap_or_default(),
            merge,
        )?
    } else {
        save::edit(&store.rules, merge)?
    };
    let mut rows = Vec::new();
    for entry in &edit.outcome {
        rows.push(vec![
            entry.verdict.to_string(),
            clip(&entry.rule.to_string(), 200),
            render::limits_of(entry),
        ]);
    }
    if !rows.is_empty() {
        say!("{}", output::table("  ", &rows));
    }
    for (entry, reason) in &import.left_out {
        say!("left out: {}: {}", clip(entry, 200), visible(reason));
    }
    print_warnings(&import, &Gate::new(edit.after))?;
    for note in &import.notes {
        say!("note: {}", visible(note));
    }
    let total = import.carried + import.left_out.len();
    let verb = if options.dry_run {
        "would add"
    } else {
        "added"
    };
    say!(
        "{}: carried over {} of {total}; {verb} {} to {}",
        import.format,
        import.carried,
        count(rows.len(), "new rule"),
        render::path(&store.rules)
    );
    Ok(())
}

/// A deny that the policy had already may stand below an allow, so every entry is looked at.
fn print_warnings(import: &Import, gate: &Gate) -> Result<()> {
    for entry in import.entries.iter().take(MOST_EXAMINED) {
        let rule = clip(&entry.rule.to_string(), 200);
        if let Some(complaint) = why_too_broad(entry, gate.catalog()) {
            say!("warning: {rule} {}", visible(&complaint.message));
        }
        if let Some(other) = edits::hidden_by(entry, gate) {
            say!(
                "warning: {rule} is outranked by {}",
                visible(&other.cited())
            );
        }
    }
    if import.entries.len() > MOST_EXAMINED {
        say!(
            "note: only the first {MOST_EXAMINED} rules were checked against the others; \
             `callgate doctor` checks them all"
        );
    }
    Ok(())
}
