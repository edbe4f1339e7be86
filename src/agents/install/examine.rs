//! Whether the hosts on this machine really call the gate.

use std::path::Path;

use crate::agents::hosts::protocol::Obstacle;
use crate::agents::hosts::settings::{Installed, switch_off};
use crate::agents::hosts::{Host, jsonc};
use crate::policy::scope::{from_home, parse_length};
use crate::policy::source::read_text;
use crate::workbench::lint::{Problem, Severity};

pub fn check(project: Option<&Path>, findings: &mut Vec<Problem>) {
    for host in Host::ALL {
        let (name, files) = (host.name(), host.settings_files(project));
        for file in &files {
            check_file(host, file, project, findings);
        }
        if host.is_in_use() && host.installed(None, project).is_none() {
            let message = format!("{name} is in use, but its callgate hook is missing");
            let finding = Problem::new(
                files.first().map(|file| file.as_path()),
                Severity::Warning,
                "hook-missing",
                message,
            );
            findings.push(finding.help(format!("run `callgate install {name}`")));
        }
    }
}

fn at(
    file: &Path,
    needle: &str,
    severity: Severity,
    code: &'static str,
    message: String,
) -> Problem {
    let line = read_text(file)
        .ok()
        .flatten()
        .and_then(|text| text.lines().position(|line| line.contains(needle)));
    Problem {
        line: line.map(|line| line + 1),
        ..Problem::new(Some(file), severity, code, message)
    }
}

fn check_file(host: Host, file: &Path, project: Option<&Path>, findings: &mut Vec<Problem>) {
    let name = host.name();
    let hooks = match host.installed_in(file) {
        Ok(hooks) => hooks,
        Err(error) => {
            let message = format!(
                "cannot tell whether {name} has the hook: {}",
                error.message()
            );
            return findings.push(Problem {
                line: error.line(),
                ..Problem::new(Some(file), Severity::Warning, "hook-unknown", message)
            });
        }
    };
    let mut faults: Vec<_> = hooks
        .iter()
        .flat_map(|hook| faults_of(hook, name))
        .collect();
    faults.dedup();
    for (severity, code, message, needle) in faults {
        findings.push(
            at(file, &needle, severity, code, message)
                .help(format!("run `callgate install {name}` again")),
        );
    }
    if let Some(key) = switch_off(&jsonc::peek(file)) {
        let message = format!("`{key}` switches {name}'s hooks off");
        findings.push(
            at(
                file,
                key.split('.').next().unwrap_or(key),
                Severity::Warning,
                "hook-off",
                message,
            )
            .help("remove that setting"),
        );
    }
    for Obstacle {
        file,
        message,
        help,
    } in hooks
        .first()
        .map(|_| host.obstacles(file, project))
        .unwrap_or_default()
    {
        findings.push(Problem::new(Some(&file), Severity::Warning, "hook-off", message).help(help));
    }
}

/// Each with the text of the line at fault.
fn faults_of(hook: &Installed, name: &str) -> Vec<(Severity, &'static str, String, String)> {
    let mut faults = Vec::new();
    if !can_run(&hook.program) {
        faults.push((
            Severity::Error,
            "hook-binary-gone",
            format!("the {name} hook runs {}, which is gone", hook.program),
            hook.program.clone(),
        ));
    }
    if let Some(matcher) = hook
        .matcher
        .as_ref()
        .filter(|matcher| !["", "*", ".*"].contains(&matcher.as_str()))
    {
        faults.push((
            Severity::Warning,
            "hook-narrow",
            format!("the {name} hook only matches `{matcher}`, so other tools are not gated"),
            matcher.clone(),
        ));
    }
    let wait = hook.value_of("--wait").and_then(|wait| {
        wait.parse()
            .ok()
            .or_else(|| Some(parse_length(wait).ok()?.as_secs().unsigned_abs()))
    });
    // Without a time-out of its own, the shortest of the hosts' holds.
    if let Some(wait) = wait
        .filter(|wait: &u64| hook.seconds.unwrap_or(30) < wait + 5 && name != Host::Opencode.name())
    {
        let message = format!(
            "the {name} hook may wait {wait} seconds, past its time-out, and the call then goes through"
        );
        faults.push((
            Severity::Error,
            "hook-timeout",
            message,
            "--wait".to_owned(),
        ));
    }
    faults
}

fn can_run(program: &str) -> bool {
    let program = from_home(Path::new(program));
    // A path with a variable in it is the host's to expand.
    if program.components().count() > 1 {
        program.is_file() || program.to_string_lossy().contains('$')
    } else {
        is_on_path(&program)
    }
}

pub fn is_on_path(program: impl AsRef<Path>) -> bool {
    std::env::var_os("PATH").is_some_and(|folders| {
        std::env::split_paths(&folders).any(|folder| folder.join(&program).is_file())
    })
}
