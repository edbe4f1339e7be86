//! `callgate trust-project`

use std::io::{IsTerminal, Write};

use super::{Shared, output};
use crate::error::{Error, Result};
use crate::text::{count, home_as_tilde, visible};
use crate::verdict::{Mode, Verdict};
use crate::workbench::lint::breadth::why_too_broad;

#[derive(clap::Args)]
pub struct Options {
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Withdraw the trust
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut service = shared.service()?;
    service.settings.mode = Some(Mode::Normal);
    let project = service.for_call(&shared.here())?.project;
    let (project, file) = project
        .and_then(|project| {
            project
                .policy
                .source
                .path
                .clone()
                .map(|file| (project, file))
        })
        .ok_or_else(|| {
            Error::new("this project has no .callgate/approvals.yaml")
                .help("run this inside a project that has one at its root")
        })?;
    let name = visible(&home_as_tilde(&file)).into_owned();
    if options.revoke {
        service.store.set_trust(&file, None)?;
        say!("the allows in {name} no longer count");
        return Ok(());
    }
    let allows = project
        .policy
        .entries()
        .filter(|entry| entry.verdict == Verdict::Allow);
    let row = |entry: &std::sync::Arc<crate::policy::entry::Entry>| {
        let warning = why_too_broad(entry, &project.policy.catalog)
            .map(|(reach, _)| format!("warning: it {reach}"));
        [
            if project.policy.used.is_empty() {
                format!("line {}", entry.line().unwrap_or_default())
            } else {
                entry.source()
            },
            entry.rule.to_string(),
            entry.scope.to_string(),
        ]
        .into_iter()
        .chain(warning)
        .collect()
    };
    let rows: Vec<_> = allows.map(row).collect();
    if rows.is_empty() {
        say!(
            "{name} has no allows, so there is nothing to trust; its denies and asks hold already"
        );
        return Ok(());
    }
    say!(
        "{name} has {}:\n{}",
        count(rows.len(), "allow"),
        output::table("  ", &rows)
    );
    if project.is_trusted {
        say!("this content is trusted already");
    } else if options.yes || is_confirmed()? {
        // The text that was shown is what gets trusted, whatever the file holds by now.
        service
            .store
            .set_trust(&file, Some(&project.policy.content()))?;
        say!("trusted: they count as grants while the content stays the same");
    } else {
        return Err(Error::new("not trusted").help("answer y, or pass --yes"));
    }
    Ok(())
}

fn is_confirmed() -> Result<bool> {
    if std::io::stdin().is_terminal() {
        write!(std::io::stderr(), "Trust them? [y/N] ")?;
    }
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
