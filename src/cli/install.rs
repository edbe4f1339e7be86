//! `callgate install`

use std::path::Path;

use super::flags::{HookBehaviour, Shared, Target};
use super::render;
use crate::agents::hosts::Host;
use crate::agents::install::plan::Plan;
use crate::agents::install::{examine, hooks_file};
use crate::error::Result;
use crate::text::{shell_quoted, visible};

#[derive(clap::Args)]
pub struct Options {
    /// The agent
    host: Host,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    behaviour: HookBehaviour,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    // With a policy that does not load, the new hook would block every call.
    shared.service()?.base()?;
    let store = shared.store()?;
    let project = options.target.project(shared)?;
    let plan = Plan::new(
        options.host,
        project.as_deref(),
        &shared.hook_flags(&options.behaviour)?,
    )?;
    for (index, change) in plan.changes.iter().enumerate() {
        let name = render::path(&change.path);
        let holds_the_hook = index == 0;
        if change.before == change.after {
            if holds_the_hook {
                say!("the hook is already installed in {name}");
            }
        } else if options.target.dry_run {
            say!("{}", render::rehearsal(change));
        } else {
            let backup = render::backup(change.back_up()?);
            plan.apply(change, &store)?;
            let done = if holds_the_hook {
                "installed the hook in"
            } else {
                "wrote"
            };
            say!("{done} {name}{backup}");
        }
    }
    if !plan.kept.is_empty() {
        say!(
            "- Kept from the earlier hook: {}. To drop these, uninstall first.",
            plan.kept.join(" ")
        );
    }
    if !options.target.dry_run {
        print_next_steps(options, shared)?;
        for line in obstacles(
            options.host,
            &hooks_file(options.host, project.as_deref())?,
            shared,
        )? {
            say!("{line}");
        }
    }
    Ok(())
}

fn print_next_steps(options: &Options, shared: &Shared) -> Result<()> {
    for note in options.host.facts().notes {
        say!("- {note}");
    }
    if options.target.project {
        say!("- Whoever uses these settings needs `callgate` on their PATH.");
    }
    for file in options
        .host
        .rule_files(shared.project_root().ok().as_deref())
    {
        let file = file.to_string_lossy();
        say!(
            "- To bring your existing rules along: callgate import {}",
            visible(&shell_quoted(&file))
        );
    }
    Ok(())
}

/// A line for each thing that keeps the hook in `file` from running.
pub fn obstacles(host: Host, file: &Path, shared: &Shared) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for obstacle in examine::all_obstacles(
        host,
        file,
        shared.project_root().ok().as_deref(),
        &shared.store()?,
    ) {
        lines.push(format!(
            "{} is not gated yet: {} ({}); {}",
            host.name(),
            visible(&obstacle.message),
            render::path(&obstacle.file),
            obstacle.help
        ));
    }
    Ok(lines)
}
