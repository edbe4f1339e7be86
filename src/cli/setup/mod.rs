//! `callgate setup`

mod agents;
mod policy;

use std::io::Write;

use policy::Draft;

use super::hook::Behaviour;
use super::time::Wait;
use super::{Shared, init, install};
use crate::agents::hosts::Host;
use crate::agents::install::examine::is_on_path;
use crate::error::{Error, Result};
use crate::policy::compose;
use crate::policy::source::read_text;
use crate::store::save;
use crate::text::home_as_tilde;

#[derive(clap::Args)]
pub struct Options {
    /// Ask nothing. No preset is taken unless --preset names one
    #[arg(long, short)]
    yes: bool,
    /// The preset to use: coding, read-only or none
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also turn on the OS sandboxes of Claude Code and Codex, set to follow the policy
    #[arg(long)]
    sandbox: bool,
    #[command(flatten)]
    wait: Wait,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut preset = options.preset.as_deref().filter(|name| *name != "none");
    preset.map(compose::preset).transpose()?;
    let mut service = shared.service()?;
    service.settings.needs_file = false;
    service.base()?;
    let store = service.store.clone();
    let hosts: Vec<_> = Host::ALL
        .into_iter()
        .filter(|host| host.is_in_use() || is_on_path(host.name()))
        .collect();
    if hosts.is_empty() {
        say!(
            "found no agent. Install or start one and run this again, or name it with `callgate install`"
        );
        return Ok(());
    }
    say!(
        "found {}",
        hosts
            .iter()
            .map(|host| host.name())
            .collect::<Vec<_>>()
            .join(", ")
    );

    let draft = Draft::new(&hosts, &store)?;
    let text = read_text(&store.rules)?.unwrap_or_default();
    let rehearse = |preset| {
        save::rehearse(&store.rules, &text, |policy, document| {
            draft.write(preset, policy, document)
        })
    };
    let plain = rehearse(None)?.after;
    let has_preset = policy::presets(&plain).next().is_some();
    policy::replay(
        &hosts,
        &service,
        plain,
        (!has_preset)
            .then(|| rehearse(Some("coding")))
            .transpose()?
            .map(|edit| edit.after),
    )?;
    let asks = !options.yes && !options.dry_run;
    if asks && options.preset.is_none() && !has_preset {
        say!("{}", init::CODING);
        preset = confirm("use the `coding` preset?")?.then_some("coding");
    }

    // Everything is worked out before anything is written.
    let edit = rehearse(preset)?;
    let gate = service.with_policy(edit.after).base()?;
    let behaviour = Behaviour {
        wait: options.wait,
        ..Behaviour::default()
    };
    let plans = hosts
        .iter()
        .map(|host| agents::plan(*host, &behaviour, options.sandbox.then_some(&gate), shared))
        .collect::<Result<Vec<_>>>()?;
    let policy_file = (edit.texts.0 != edit.texts.1).then_some(&store.rules);
    let files: Vec<_> = policy_file
        .into_iter()
        .chain(
            plans
                .iter()
                .flat_map(|plan| &plan.changes)
                .map(|change| &change.path),
        )
        .map(|path| format!("  {}", home_as_tilde(path)))
        .collect();
    match files.as_slice() {
        [] => say!("all is set up already; nothing changes"),
        files => say!(
            "{} change:\n{}",
            if options.dry_run {
                "these files would"
            } else {
                "these files will"
            },
            files.join("\n")
        ),
    }
    if options.dry_run || (asks && !files.is_empty() && !confirm("go ahead?")?) {
        return Ok(());
    }

    save::edit(&store.rules, |policy, document| {
        draft.write(preset, policy, document)
    })?;
    for plan in &plans {
        plan.changes.iter().try_for_each(|change| install::apply(plan.host, change, &store)).map_err(|error| {
            error.help("mend that and run `callgate setup` again, or undo the rest with `callgate uninstall --all`")
        })?;
        agents::prove(plan, shared)?;
    }
    say!(
        "done. `callgate` tries calls against the policy, and `callgate uninstall --all` undoes this"
    );
    Ok(())
}

/// Enter means yes.
fn confirm(question: &str) -> Result<bool> {
    loop {
        write!(std::io::stdout(), "{question} [Y/n] ").and_then(|()| std::io::stdout().flush())?;
        let mut answer = String::new();
        if std::io::stdin().read_line(&mut answer)? == 0 {
            return Err(
                Error::new("there is nobody to answer, so nothing was changed")
                    .help("pass --yes, and --preset coding if you want it"),
            );
        }
        match answer.trim().to_lowercase().as_str() {
            "" | "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => {}
        }
    }
}
