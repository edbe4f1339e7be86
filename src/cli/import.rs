//! `callgate import`

use std::path::PathBuf;

use super::{Shared, output, saving};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::import::Import;
use crate::lint::breadth::no_gate;
use crate::policy::source::read_text;
use crate::store::save;
use crate::text::{clip, count, home_as_tilde, visible};

#[derive(clap::Args)]
pub struct Options {
    /// Claude Code's settings.json, or netclaw's tool-approvals.json or netclaw.json
    file: PathBuf,
    /// Show what would be added, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let (store, file) = (shared.store()?, std::path::absolute(&options.file)?);
    let text = read_text(&file)?.ok_or_else(|| Error::io("read", &file, "there is no such file"))?;
    let import = Import::read(&text, &file, &store.policy()?)?;
    let edit = if options.dry_run {
        save::rehearse(&store.rules, &read_text(&store.rules)?.unwrap_or_default(), |policy, document| {
            import.merge(policy, document)
        })?
    } else {
        save::edit(&store.rules, |policy, document| import.merge(policy, document))?
    };
    let (added, gate) = (&edit.outcome, Gate::new(edit.after.clone()));
    let rows: Vec<_> = added
        .iter()
        .map(|entry| vec![entry.verdict.to_string(), clip(&entry.rule.to_string(), 200), entry.scope.to_string()])
        .collect();
    if !rows.is_empty() {
        say!("{}", output::table("  ", &rows));
    }
    for (entry, reason) in &import.left_out {
        say!("left out: {}: {}", clip(entry, 200), visible(reason));
    }
    for entry in added {
        let wide = no_gate(entry, &gate.policy.profiles).map(|(reach, _)| reach);
        for warning in
            wide.into_iter().chain(saving::hidden_by(entry, &gate).map(|other| format!("is outranked by {other}")))
        {
            say!("warning: {} {}", clip(&entry.rule.to_string(), 200), visible(&warning));
        }
    }
    for note in &import.notes {
        say!("note: {}", visible(note));
    }
    let (total, verb) = (import.carried + import.left_out.len(), if options.dry_run { "would add" } else { "added" });
    let target = visible(&home_as_tilde(&store.rules)).into_owned();
    say!(
        "{}: carried over {} of {total}; {verb} {} to {target}",
        import.format,
        import.carried,
        count(added.len(), "new rule")
    );
    Ok(())
}
