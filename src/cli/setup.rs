//! `callgate setup`

use std::mem;
use std::path::Path;

use super::flags::{HookBehaviour, Shared, Wait};
use super::output::Progress;
use super::{init, install, output, render, sandbox};
use crate::agents::confinement::Agreed;
use crate::agents::history::{History, Tally};
use crate::agents::hosts::Host;
use crate::agents::hosts::reply::Unmatched;
use crate::agents::import::Import;
use crate::agents::install::first_policy::{Draft, HeldBack, NO_PRESET, Trial, why_held_back};
use crate::agents::install::hooks_file;
use crate::agents::install::plan::Plan;
use crate::agents::install::proof::prove;
use crate::agents::own_allows;
use crate::environment::is_on_path;
use crate::error::{Error, Result};
use crate::policy::{Policy, compose};
use crate::store::Store;
use crate::store::service::Service;
use crate::text::{clip, count, visible};
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub struct Options {
    /// Ask nothing. No preset is taken unless --preset names one
    #[arg(long, short)]
    yes: bool,
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also turn on the OS sandboxes of Claude Code and Codex, set to follow the policy
    #[arg(long)]
    sandbox: bool,
    /// What the hooks do with a call that no rule matches [default: auto]
    #[arg(long, value_enum)]
    unmatched: Option<Unmatched>,
    #[command(flatten)]
    wait: Wait,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut preset = options.preset.as_deref();
    if let Some(name) = preset
        && name != NO_PRESET
    {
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
    let asks = !options.yes && !options.dry_run;
    let draft = Draft::new(read_rules(&hosts, &store, asks)?, &store)?;
    let has_preset = !draft.rehearse(None)?.after.presets().is_empty();
    replay(&hosts, &draft, &service)?;
    if asks && options.preset.is_none() && !has_preset {
        say!("{}", init::CODING);
        if confirm("use the `coding` preset?", Verdict::Allow)? {
            preset = Some("coding");
        }
    }
    let is_at_a_terminal = asks && output::is_on_a_terminal();
    let unmatched = choose_for_unmatched_calls(&hosts, options, is_at_a_terminal)?;
    let sandboxed = choose_sandboxes(&hosts, options, is_at_a_terminal, &store)?;

    // Everything is worked out before anything is written.
    let edit = draft.rehearse(preset)?;
    let flags = shared.hook_flags(&HookBehaviour {
        wait: options.wait,
        unmatched,
        ..HookBehaviour::default()
    })?;
    let mut plans = Vec::new();
    for host in &hosts {
        plans.push(Plan::new(*host, None, &flags)?);
    }
    let here = shared.location();
    let mut agreed = None;
    if !sandboxed.is_empty() {
        let mut after = service.with_policy(edit.after.clone());
        let accepts = |question: &str| {
            if is_at_a_terminal {
                confirm(question, Verdict::Allow)
            } else {
                Ok(true)
            }
        };
        let agreed = agreed.insert(sandbox::agree(&mut after, &here, accepts)?);
        sandbox::add_to(&mut plans, &sandboxed, agreed, &mut after, &here)?;
    }
    let mut files: Vec<_> = plans
        .iter()
        .flat_map(Plan::real_changes)
        .map(|change| change.path.as_path())
        .collect();
    if edit.has_changed() || !store.rules.exists() {
        files.insert(0, &store.rules);
    }
    tell_of_other_presets(preset, &edit.after);
    announce(&files, options)?;
    if options.dry_run || (asks && !files.is_empty() && !confirm("go ahead?", Verdict::Allow)?) {
        return Ok(());
    }
    draft.save(preset, &store)?;
    if let Some(agreed) = agreed {
        agreed.save(&store)?;
    }
    install_all(&plans, &store, shared)?;
    sandbox::prove(&sandboxed, &mut shared.service()?, &here)?;
    say!(
        "done. `callgate` tries calls against the policy, \
         and `callgate uninstall --all` undoes this"
    );
    Ok(())
}

/// Reads the hosts' own rules, and says what comes of them.
fn read_rules(hosts: &[Host], store: &Store, asks: bool) -> Result<Vec<Import>> {
    let policy = store.policy()?;
    let mut imports = Vec::new();
    for file in hosts.iter().flat_map(|host| host.rule_files(None)) {
        let name = render::path(&file);
        let mut import = match own_allows::import(&file, &policy, store) {
            Ok(import) => import,
            Err(error) => {
                warn!("warning: no rules were taken from {name}: {error}");
                continue;
            }
        };
        say!(
            "{name}: carrying over {} of {}",
            import.carried,
            count(import.carried + import.left_out.len(), "rule")
        );
        for (entry, reason) in &import.left_out {
            say!("  left out: {}: {}", clip(entry, 200), visible(reason));
        }
        hold_back(&mut import, &policy, store, asks)?;
        imports.push(import);
    }
    Ok(imports)
}

/// Takes out the allows that need the person's word, unless they give it for that one.
fn hold_back(import: &mut Import, policy: &Policy, store: &Store, asks: bool) -> Result<()> {
    let known = store.known_allows()?;
    for entry in mem::take(&mut import.entries) {
        let rule = clip(&entry.rule.to_string(), 200);
        match why_held_back(&entry, policy, &known, store) {
            None => import.entries.push(entry),
            Some(HeldBack::Removed) => {
                say!("  left out: {rule}: you have removed it from the policy")
            }
            Some(HeldBack::TooBroad(reach)) => {
                let reach = visible(&reach);
                if asks
                    && confirm(
                        &format!("  {rule} {reach}. Allow it in every agent?"),
                        Verdict::Deny,
                    )?
                {
                    import.entries.push(entry);
                } else {
                    say!("  left out: {rule}: it {reach}");
                }
            }
        }
    }
    Ok(())
}

fn tell_of_other_presets(named: Option<&str>, policy: &Policy) {
    for preset in policy
        .presets()
        .into_iter()
        .filter(|preset| named.is_some_and(|named| named != *preset))
    {
        warn!("warning: the `{preset}` preset stays, since a file under `use` names it");
    }
}

/// The choice is put to those who have not had a hook of this release yet.
fn choose_for_unmatched_calls(
    hosts: &[Host],
    options: &Options,
    is_at_a_terminal: bool,
) -> Result<Option<Unmatched>> {
    let has_chosen = |host: &Host| {
        host.has_main_hook(None)
            && host
                .settings_file(None)
                .is_some_and(|file| host.missing_events(&file).is_empty())
    };
    if options.unmatched.is_some() || hosts.iter().all(has_chosen) {
        return Ok(options.unmatched);
    }
    say!(
        "where an agent approves calls by itself, callgate asks you about those that no rule matches"
    );
    if !is_at_a_terminal {
        say!("to leave them to the agent's own reviewer, pass --unmatched host");
        return Ok(None);
    }
    let asks = confirm(
        "keep that? With no, the agent's own reviewer decides.",
        Verdict::Allow,
    )?;
    Ok(if asks { None } else { Some(Unmatched::Host) })
}

fn choose_sandboxes(
    hosts: &[Host],
    options: &Options,
    is_at_a_terminal: bool,
    store: &Store,
) -> Result<Vec<Host>> {
    if options.sandbox {
        return Ok(hosts.to_vec());
    }
    let is_set = |host: &Host| host.sandbox().is_some_and(|sandbox| sandbox.is_on(None));
    if Agreed::read(store)?.is_some() && hosts.iter().any(is_set) {
        say!("the sandboxes stay as they are; --sandbox brings them up to date");
        return Ok(Vec::new());
    }
    let possible = sandbox::possible_among(hosts)?;
    if possible.is_empty() {
        return Ok(possible);
    }
    say!("{}", output::wrapped(sandbox::OFFER));
    if !is_at_a_terminal {
        say!("`callgate setup --sandbox` turns it on");
    }
    let names: Vec<_> = possible.iter().map(|host| host.name()).collect();
    let is_wanted = is_at_a_terminal
        && confirm(
            &format!("turn it on for {}?", names.join(" and ")),
            Verdict::Deny,
        )?;
    Ok(if is_wanted { possible } else { Vec::new() })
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

/// One agent's file that cannot be written must not leave the others ungated.
fn install_all(plans: &[Plan], store: &Store, shared: &Shared) -> Result<()> {
    const HELP: &str = "mend that and run `callgate setup` again, or undo the rest with `callgate uninstall --all`";
    let mut failed = Vec::new();
    for plan in plans {
        if let Err(error) = install(plan, store, shared) {
            warn!("error: {error}");
            failed.push(plan.host.name());
        }
    }
    if failed.is_empty() {
        Ok(())
    } else {
        Err(Error::new(format!("not set up: {}", failed.join(", "))).help(HELP))
    }
}

fn install(plan: &Plan, store: &Store, shared: &Shared) -> Result<()> {
    let host = plan.host;
    for change in plan.real_changes() {
        plan.apply(change, store)?;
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
    for line in install::obstacles(host, &hooks_file(host, None)?, shared)? {
        say!("  {line}");
    }
    Ok(())
}

/// Enter means yes where `usual` is an allow.
fn confirm(question: &str, usual: Verdict) -> Result<bool> {
    let keys = if usual == Verdict::Allow {
        "[Y/n]"
    } else {
        "[y/N]"
    };
    loop {
        output::write_to_stdout(&format!("{question} {keys} "))?;
        match output::read_answer()?.as_deref() {
            Some("") => return Ok(usual == Verdict::Allow),
            Some("y" | "yes") => return Ok(true),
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
