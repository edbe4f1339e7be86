//! `callgate trust-project`

use std::collections::HashSet;
use std::io;
use std::io::IsTerminal;

use super::flags::Shared;
use super::{output, render};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::text::{count, visible};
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
            "{name} has no allows, so there is nothing to trust; its denies and asks apply already"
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
    let listed = listing(&project.policy);
    if let Some(before) = service.store().last_trusted(file) {
        say!("{}", changes(&before, &listed));
    }
    if !options.yes && !is_confirmed()? {
        return Err(Error::new("not trusted").help("answer y, or pass --yes"));
    }
    // The text that was shown is what gets trusted, whatever the file holds by now.
    service
        .store()
        .set_trust(file, Some(&project.policy.content()))?;
    service.store().keep_as_trusted(file, listed)?;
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

/// A line for each rule.
fn listing(policy: &Policy) -> String {
    let lines = policy.entries().map(|entry| {
        let limits = render::limits_of(entry);
        format!(
            "{}: {} {}",
            entry.verdict,
            entry.rule,
            visible(limits.trim_start_matches("anywhere"))
        )
        .trim_end()
        .to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn changes(before: &str, now: &str) -> String {
    let mut lines = vec!["since you last trusted it:".to_owned()];
    for (mark, own, other) in [('+', now, before), ('-', before, now)] {
        let others: HashSet<_> = other.lines().collect();
        lines.extend(
            own.lines()
                .filter(|line| !others.contains(line))
                .map(|line| format!("  {mark} {}", visible(line))),
        );
    }
    if lines.len() == 1 {
        lines.push(
            if before == now {
                "  no rule has changed"
            } else {
                "  the order of its rules has changed"
            }
            .to_owned(),
        );
    }
    lines.join("\n")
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
