//! `callgate trust-project`

use std::io;
use std::io::IsTerminal;

use super::flags::Shared;
use super::{output, render};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::text::count;
use crate::verdict::Mode;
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
    service.set_mode(Some(Mode::Normal));
    let gate = service.gate_at(&shared.location())?;
    let Some((project, file)) = gate
        .project()
        .and_then(|project| Some((project, project.policy.source.path.as_ref()?)))
    else {
        return Err(Error::new("this project has no .callgate/approvals.yaml")
            .help("run this inside a project that has one at its root"));
    };
    let name = render::path(file);
    if options.revoke {
        service.store().set_trust(file, None)?;
        say!("the allows in {name} no longer count");
        return Ok(());
    }
    let rows = rows(&project.policy);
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
        return Ok(());
    }
    if !options.yes && !is_confirmed()? {
        return Err(Error::new("not trusted").help("answer y, or pass --yes"));
    }
    // The text that was shown is what gets trusted, whatever the file holds by now.
    service
        .store()
        .set_trust(file, Some(&project.policy.content()))?;
    say!("trusted: they count as grants while the content stays the same");
    Ok(())
}

fn rows(policy: &Policy) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for allow in policy.entries().filter(|entry| entry.allows()) {
        let place = if policy.used.is_empty() {
            format!("line {}", allow.line().unwrap_or_default())
        } else {
            allow.source()
        };
        let mut row = vec![
            place,
            allow.rule.to_string(),
            allow
                .scope
                .to_string()
                .replacen("anywhere", "in this project", 1),
        ];
        if let Some(complaint) = why_too_broad(allow, &policy.catalog) {
            row.push(format!("warning: it {}", complaint.message));
        }
        rows.push(row);
    }
    rows
}

fn is_confirmed() -> Result<bool> {
    if io::stdin().is_terminal() {
        output::write_to_stderr("Trust them? [y/N] ");
    }
    Ok(matches!(
        output::read_answer()?.as_deref(),
        Some("y" | "yes")
    ))
}
