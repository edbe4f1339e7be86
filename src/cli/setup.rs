//! `callgate setup`

use std::path::Path;

use super::flags::{HookBehaviour, Shared, Wait};
use super::output::Progress;
use super::{init, output, render};
use crate::agents::history::{History, Tally};
use crate::agents::hosts::Host;
use crate::agents::import::Import;
use crate::agents::install::examine::is_on_path;
use crate::agents::install::first_policy::{Draft, Trial};
use crate::agents::install::hooks_file;
use crate::agents::install::plan::Plan;
use crate::agents::install::proof::prove;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::compose;
use crate::store::Store;
use crate::store::service::Service;
use crate::text::{clip, count, visible};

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
    if let Some(name) = preset {
        compose::preset(name)?;
    }
    let mut service = shared.service_for_editing()?;
    service.base()?;
    let store = service.store().clone();
    let hosts: Vec<_> = Host::ALL
        .into_iter()
        .filter(|host| host.is_in_use() || is_on_path(host.name()))
        .collect();
    if hosts.is_empty() {
        say!(
            "found no agent. Install or start one and run this again, \
             or name it with `callgate install`"
        );
        return Ok(());
    }
    let names: Vec<_> = hosts.iter().map(|host| host.name()).collect();
    say!("found {}", names.join(", "));
    let draft = Draft::new(read_rules(&hosts, &store)?, &store)?;
    let has_preset = !draft.rehearse(None)?.after.presets().is_empty();
    replay(&hosts, &draft, &service)?;
    let asks = !options.yes && !options.dry_run;
    if asks && options.preset.is_none() && !has_preset {
        say!("{}", init::CODING);
        if confirm("use the `coding` preset?")? {
            preset = Some("coding");
        }
    }
    // Everything is worked out before anything is written.
    let edit = draft.rehearse(preset)?;
    let plans = plan(
        &hosts,
        &service.with_policy(edit.after.clone()).base()?,
        options,
        shared,
    )?;
    let mut files: Vec<_> = plans
        .iter()
        .flat_map(Plan::real_changes)
        .map(|change| change.path.as_path())
        .collect();
    if edit.has_changed() {
        files.insert(0, &store.rules);
    }
    announce(&files, options)?;
    if options.dry_run || (asks && !files.is_empty() && !confirm("go ahead?")?) {
        return Ok(());
    }
    draft.save(preset)?;
    for plan in &plans {
        install(plan, &store, shared)?;
    }
    say!(
        "done. `callgate` tries calls against the policy, \
         and `callgate uninstall --all` undoes this"
    );
    Ok(())
}

/// Reads the hosts' own rules, and says what comes of them.
fn read_rules(hosts: &[Host], store: &Store) -> Result<Vec<Import>> {
    let policy = store.policy()?;
    let mut imports = Vec::new();
    for file in hosts.iter().flat_map(|host| host.rule_files(None)) {
        let name = render::path(&file);
        let import = match Import::from_file(&file, &policy) {
            Ok(import) => import,
            Err(error) => {
                warn!("warning: no rules were taken from {name}: {error}");
                continue;
            }
        };
        say!(
            "{name}: {} of {} carry over",
            import.carried,
            count(import.carried + import.left_out.len(), "rule")
        );
        for (entry, reason) in &import.left_out {
            say!("  left out: {}: {}", clip(entry, 200), visible(reason));
        }
        imports.push(import);
    }
    Ok(imports)
}

/// Says how many of the agents' past calls the policy would have stopped.
fn replay(hosts: &[Host], draft: &Draft, service: &Service) -> Result<()> {
    let plain = draft.rehearse(None)?.after;
    let mut trials = if plain.presets().is_empty() {
        let coding = draft.rehearse(Some("coding"))?.after;
        vec![
            (Trial::new(service, plain), "without a preset"),
            (Trial::new(service, coding), "with the `coding` preset"),
        ]
    } else {
        vec![(Trial::new(service, plain), "with your policy")]
    };
    let history = History::of_hosts(hosts);
    let mut progress = Progress::new(history.bytes());
    let tally = history.each(|call, done| {
        progress.reach(done);
        for (trial, _) in &mut trials {
            trial.add(&call);
        }
    });
    drop(progress);
    match tally {
        Err(error) => warn!("warning: the past calls were not replayed: {error}"),
        Ok(Tally { calls: 0, .. }) => {}
        Ok(Tally { calls, .. }) => {
            say!(
                "of {}, callgate would have asked about or denied",
                count(calls, "past call")
            );
            for (Trial { stops, .. }, label) in trials {
                say!(
                    "  {stops:6} ({}%) {label}",
                    (100 * stops + calls / 2) / calls
                );
            }
        }
    }
    Ok(())
}

fn plan(hosts: &[Host], gate: &Gate, options: &Options, shared: &Shared) -> Result<Vec<Plan>> {
    let flags = shared.hook_flags(&HookBehaviour {
        wait: options.wait,
        ..HookBehaviour::default()
    })?;
    let mut plans = Vec::new();
    for host in hosts {
        let name = host.name();
        let mut plan = Plan::new(*host, None, &flags)?;
        match host.sandbox() {
            _ if !options.sandbox => {}
            None => say!("{name} has no sandbox that callgate can set up"),
            Some(sandbox) => {
                if let Some(program) = sandbox
                    .needed_programs()
                    .iter()
                    .find(|program| !is_on_path(program))
                {
                    warn!(
                        "warning: {name}'s sandbox needs `{program}`, \
                         and {name} will not start until that is installed"
                    );
                }
                plan.add_sandbox(sandbox, gate)?;
            }
        }
        plans.push(plan);
    }
    Ok(plans)
}

fn announce(files: &[&Path], options: &Options) -> Result<()> {
    if files.is_empty() {
        say!("all is set up already; nothing changes");
    } else {
        say!(
            "these files {} change:",
            if options.dry_run { "would" } else { "will" }
        );
    }
    for file in files {
        say!("  {}", render::path(file));
    }
    Ok(())
}

fn install(plan: &Plan, store: &Store, shared: &Shared) -> Result<()> {
    const HELP: &str = "mend that and run `callgate setup` again, \
        or undo the rest with `callgate uninstall --all`";
    let host = plan.host;
    for change in plan.real_changes() {
        plan.apply(change, store)
            .map_err(|error| error.help(HELP))?;
    }
    prove(host, store)?;
    say!(
        "{}: the hook is installed, and denied a test call",
        host.name()
    );
    if plan.real_changes().next().is_some() {
        for note in host.facts().notes {
            say!("  - {note}");
        }
    }
    for obstacle in host.obstacles(
        &hooks_file(host, None)?,
        shared.project_root().ok().as_deref(),
    ) {
        say!(
            "  not gated yet: {}; {}",
            visible(&obstacle.message),
            obstacle.help
        );
    }
    Ok(())
}

/// Enter means yes.
fn confirm(question: &str) -> Result<bool> {
    loop {
        output::write_to_stdout(&format!("{question} [Y/n] "))?;
        match output::read_answer()?.as_deref() {
            Some("" | "y" | "yes") => return Ok(true),
            Some("n" | "no") => return Ok(false),
            Some(_) => {}
            None => {
                return Err(
                    Error::new("there is nobody to answer, so nothing was changed")
                        .help("pass --yes, and --preset coding if you want it"),
                );
            }
        }
    }
}
