//! Whether the hosts on this machine really call the gate.

use std::path::{Path, PathBuf};

use super::owned::OwnedEntry;
use super::receipts::Receipts;
use super::variables;
use crate::agents::hosts::protocol::{HooksFormat, Obstacle, TIMEOUT_SECONDS, TrustMark};
use crate::agents::hosts::settings::Installed;
use crate::agents::hosts::{Host, jsonc};
use crate::diagnostic::{Diagnostic, Severity, Spot};
use crate::environment::{is_a_program, is_on_path};
use crate::input::read_existing;
use crate::policy::time::parse_wait;
use crate::store::{Store, may_exist};
use crate::text::{home_as_tilde, json_items, up_to};
use crate::world::from_home;

/// Seconds that a hook's wait must leave before the host's time-out.
const MARGIN: u64 = 5;

pub fn check_host(host: Host, project: Option<&Path>, store: &Store) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let files = host.settings_files(project);
    for file in &files {
        problems.extend(check_file(host, file, project, store));
    }
    if host.is_in_use() && !host.has_main_hook(project) {
        let name = host.name();
        let message = format!("{name} is in use, but its callgate hook is missing");
        let problem = Diagnostic::new(
            files.first().map(PathBuf::as_path),
            Severity::Warning,
            "hook-missing",
            message,
        );
        problems.push(problem.help(format!("run `callgate install {name}`")));
    }
    problems
}

fn check_file(host: Host, file: &Path, project: Option<&Path>, store: &Store) -> Vec<Diagnostic> {
    let name = host.name();
    let hooks = match host.installed_in(file) {
        Ok(hooks) => hooks,
        Err(error) => {
            let message = format!(
                "cannot tell whether {name} has the hook: {}",
                error.message()
            );
            return vec![Diagnostic {
                spot: error.diagnostics().find_map(|cause| cause.spot.clone()),
                ..Diagnostic::new(Some(file), Severity::Warning, "hook-unknown", message)
            }];
        }
    };
    let mut problems = Vec::<Diagnostic>::new();
    for problem in hooks.iter().flat_map(|hook| faults_of(hook, host, file)) {
        if problems
            .iter()
            .all(|known| known.message != problem.message)
        {
            problems.push(problem.help(how_to_renew(host, file, project)));
        }
    }
    if let Some(key) = host.off_switch_in(file) {
        problems.push(at_the_line_with(
            up_to(key, &['.']),
            file,
            as_problem(Obstacle::switch(file, key, name)),
        ));
    }
    if let Some(hook) = hooks.first() {
        let missing = host.missing_events(file);
        if !missing.is_empty() {
            let message = format!(
                "the {name} hook lacks the events {}, so a session's mode may not survive /clear",
                missing.join(", ")
            );
            problems.push(
                Diagnostic::new(Some(file), Severity::Warning, "hook-lacks-events", message)
                    .help(how_to_renew(host, file, project)),
            );
        }
        problems.extend(
            obstacles_to(host, file, project, store)
                .into_iter()
                .map(as_problem),
        );
        if host.settings_file(None).as_deref() == Some(file) {
            problems.extend(other_files(hook, host, file, store));
        }
    }
    problems
}

/// The step that replaces the hook in `file` with a current one.
fn how_to_renew(host: Host, file: &Path, project: Option<&Path>) -> String {
    let name = host.name();
    if host.settings_file(None).as_deref() == Some(file) {
        return format!("run `callgate install {name}` again");
    }
    if host.settings_file(project).as_deref() == Some(file) {
        return format!("run `callgate install {name} --project` again");
    }
    format!("remove the hook from this file, and run `callgate install {name} --project`")
}

fn as_problem(obstacle: Obstacle) -> Diagnostic {
    Diagnostic::new(
        Some(&obstacle.file),
        Severity::Warning,
        "hook-off",
        obstacle.message,
    )
    .help(obstacle.help)
}

/// All that keeps the host from running the hook which `file` holds.
pub fn all_obstacles(
    host: Host,
    file: &Path,
    project: Option<&Path>,
    store: &Store,
) -> Vec<Obstacle> {
    let mut obstacles = obstacles_to(host, file, project, store);
    for settings in host.settings_files(project) {
        if let Some(key) = host.off_switch_in(&settings) {
            obstacles.push(Obstacle::switch(&settings, key, host.name()));
        }
    }
    obstacles
}

/// As `all_obstacles`, less the switches for all hooks.
fn obstacles_to(host: Host, file: &Path, project: Option<&Path>, store: &Store) -> Vec<Obstacle> {
    let mut obstacles = host.obstacles(file, project);
    let receipts = Receipts::read(store).unwrap_or_default();
    for mark in host
        .trust_marks(file)
        .into_iter()
        .filter(|mark| mark.is_ours)
    {
        if receipts.has_outdated(&mark) || is_edited_since(&mark, file, &receipts) {
            obstacles.push(Obstacle {
                file: mark.file,
                message: format!(
                    "the hook has changed since {} was told to trust it, so it is skipped",
                    host.name()
                ),
                help: "start the agent once, and trust the hook again",
            });
        }
    }
    obstacles
}

/// True when a person has changed callgate's hook by hand, and the host has stored nothing since.
fn is_edited_since(mark: &TrustMark, file: &Path, receipts: &Receipts) -> bool {
    let Some(receipt) = receipts.files.get(file) else {
        return false;
    };
    let settings = jsonc::peek(file);
    let is_there = |entry: &OwnedEntry| match entry {
        OwnedEntry::Item { keys, item } => settings
            .pointer(&format!("/{}", keys.join("/")))
            .is_some_and(|list| json_items(list).contains(item)),
        OwnedEntry::Key { .. } => true,
    };
    let written = |file: &Path| file.metadata().and_then(|file| file.modified()).ok();
    !receipt.entries.iter().all(is_there) && written(file) > written(&mark.file)
}

/// For a hook of the user's that does not go by the files which this command sees.
fn other_files(hook: &Installed, host: Host, file: &Path, store: &Store) -> Option<Diagnostic> {
    let name = host.name();
    let problem = |code, message| {
        let help = format!(
            "run `callgate setup` or `callgate install {name}` again, with your variables set"
        );
        Some(Diagnostic::new(Some(file), Severity::Warning, code, message).help(help))
    };
    let Some(named) = variables::named_by(hook) else {
        return problem(
            "hook-outdated",
            format!(
                "the {name} hook is from an older install, so a project's variables can choose its policy"
            ),
        );
    };
    for missing in named
        .rules
        .iter()
        .chain(&named.system)
        .filter(|file| !may_exist(file))
    {
        if *missing != store.rules && !store.system.contains(missing) {
            return problem(
                "file-missing",
                format!(
                    "the {name} hook names {}, which does not exist",
                    home_as_tilde(missing)
                ),
            );
        }
    }
    let its = Store::at(named, None).ok()?;
    let here = Store::locate(None).ok()?;
    let lacks_a_system_file = here.system.iter().find(|file| !its.system.contains(file));
    let differences = [
        (&its.rules, &here.rules),
        (&its.folder, &here.folder),
        (&its.ledger, &here.ledger),
    ];
    let other = differences
        .into_iter()
        .find(|(its, here)| its != here)
        .map(|(_, here)| here)
        .or(lacks_a_system_file)?;
    problem(
        "hook-other-files",
        format!(
            "the {name} hook was installed with other variables, and does not use {}",
            home_as_tilde(other)
        ),
    )
}

fn at_the_line_with(needle: &str, file: &Path, problem: Diagnostic) -> Diagnostic {
    let text = read_existing(file).unwrap_or_default();
    let index = text.lines().position(|line| line.contains(needle));
    Diagnostic {
        spot: index.map(|index| Spot::of_word(&text, index + 1, 0)),
        ..problem
    }
}

fn faults_of(hook: &Installed, host: Host, file: &Path) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let mut add = |severity, code, needle: &str, what: String| {
        let problem = Diagnostic::new(
            Some(file),
            severity,
            code,
            format!("the {} hook {what}", host.name()),
        );
        problems.push(at_the_line_with(needle, file, problem));
    };
    if !can_run(&hook.program) {
        add(
            Severity::Error,
            "hook-binary-gone",
            &hook.program,
            format!("runs {}, which is gone or cannot be run", hook.program),
        );
    }
    if let Some(key) = hook.narrowing_key {
        add(
            Severity::Warning,
            "hook-narrow",
            key,
            format!("has `{key}` set, so it does not stop every call that it should"),
        );
    }
    if let Some(matcher) = &hook.matcher
        && !["", "*", ".*"].contains(&matcher.as_str())
    {
        add(
            Severity::Warning,
            "hook-narrow",
            matcher,
            format!("only matches `{matcher}`, so other tools are not gated"),
        );
    }
    // A plugin keeps its own time. Without a time-out of its own, a hook has the shortest of the
    // hosts'.
    if let HooksFormat::Json { .. } = host.facts().format
        && let Some(Ok(wait)) = hook.value_of("--wait").map(parse_wait)
        && hook.seconds.unwrap_or(TIMEOUT_SECONDS) < wait + MARGIN
    {
        let what =
            format!("may wait {wait} seconds, past its time-out, and the call then goes through");
        add(Severity::Error, "hook-timeout", "--wait", what);
    }
    problems
}

fn can_run(program: &str) -> bool {
    let program = from_home(Path::new(program));
    if program.components().count() <= 1 {
        return is_on_path(&program);
    }
    // A path with a variable in it is the host's to expand.
    is_a_program(&program) || program.to_string_lossy().contains('$')
}
