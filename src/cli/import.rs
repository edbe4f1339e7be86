//! `callgate import`

use std::path::{Path, PathBuf};

use super::{Shared, output, saving};
use crate::agents::import::Import;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::Policy;
use crate::policy::source::read_text;
use crate::store::save;
use crate::text::{clip, count, home_as_tilde, visible};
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

pub fn read(file: &Path, policy: &Policy) -> Result<Import> {
    Import::read(
        &read_text(file)?.ok_or_else(|| Error::io("read", file, "there is no such file"))?,
        file,
        policy,
    )
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let (store, file) = (shared.store()?, std::path::absolute(&options.file)?);
    let import = read(&file, &store.policy()?)?;
    let edit = if options.dry_run {
        save::rehearse(
            &store.rules,
            &read_text(&store.rules)?.unwrap_or_default(),
            |policy, document| import.merge(policy, document),
        )?
    } else {
        save::edit(&store.rules, |policy, document| {
            import.merge(policy, document)
        })?
    };
    let (added, gate) = (&edit.outcome, Gate::new(edit.after.clone()));
    let rows: Vec<_> = added
        .iter()
        .map(|entry| {
            vec![
                entry.verdict.to_string(),
                clip(&entry.rule.to_string(), 200),
                entry.scope.to_string(),
            ]
        })
        .collect();
    if !rows.is_empty() {
        say!("{}", output::table("  ", &rows));
    }
    for (entry, reason) in &import.left_out {
        say!("left out: {}: {}", clip(entry, 200), visible(reason));
    }
    // A deny that the policy had already may stand below an allow, so every entry is looked at.
    for (_, entry) in import.entries.iter().take(MOST_EXAMINED) {
        let wide = why_too_broad(entry, &gate.policy.catalog).map(|(reach, _)| reach);
        for warning in wide
            .into_iter()
            .chain(saving::hidden_by(entry, &gate).map(|other| format!("is outranked by {other}")))
        {
            say!(
                "warning: {} {}",
                clip(&entry.rule.to_string(), 200),
                visible(&warning)
            );
        }
    }
    if import.entries.len() > MOST_EXAMINED {
        say!(
            "note: only the first {MOST_EXAMINED} rules were checked against the others; `callgate doctor` checks them all"
        );
    }
    for note in &import.notes {
        say!("note: {}", visible(note));
    }
    let (total, verb) = (
        import.carried + import.left_out.len(),
        if options.dry_run {
            "would add"
        } else {
            "added"
        },
    );
    let target = visible(&home_as_tilde(&store.rules)).into_owned();
    say!(
        "{}: carried over {} of {total}; {verb} {} to {target}",
        import.format,
        import.carried,
        count(added.len(), "new rule")
    );
    Ok(())
}
