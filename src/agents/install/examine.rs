//! Whether the hosts on this machine really call the gate.

use std::path::{Path, PathBuf};

use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::{HooksFormat, Obstacle, TIMEOUT_SECONDS};
use crate::agents::hosts::settings::Installed;
use crate::input::read_existing;
use crate::policy::time::parse_wait;
use crate::text::up_to;
use crate::workbench::lint::{Problem, Severity};
use crate::world::from_home;

/// Seconds that a hook's wait must leave before the host's time-out.
const MARGIN: u64 = 5;

pub fn check(project: Option<&Path>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for host in Host::ALL {
        let files = host.settings_files(project);
        for file in &files {
            problems.extend(check_file(host, file, project));
        }
        if host.is_in_use() && !host.has_main_hook(project) {
            let name = host.name();
            let message = format!("{name} is in use, but its callgate hook is missing");
            let problem = Problem::new(
                files.first().map(PathBuf::as_path),
                Severity::Warning,
                "hook-missing",
                message,
            );
            problems.push(problem.help(format!("run `callgate install {name}`")));
        }
    }
    problems
}

fn check_file(host: Host, file: &Path, project: Option<&Path>) -> Vec<Problem> {
    let name = host.name();
    let hooks = match host.installed_in(file) {
        Ok(hooks) => hooks,
        Err(error) => {
            let message = format!(
                "cannot tell whether {name} has the hook: {}",
                error.message()
            );
            return vec![Problem {
                line: error.line(),
                ..Problem::new(Some(file), Severity::Warning, "hook-unknown", message)
            }];
        }
    };
    let mut problems = Vec::<Problem>::new();
    for problem in hooks.iter().flat_map(|hook| faults_of(hook, host, file)) {
        if problems
            .iter()
            .all(|known| known.message != problem.message)
        {
            problems.push(problem.help(format!("run `callgate install {name}` again")));
        }
    }
    if let Some(key) = host.off_switch_in(file) {
        let problem = Problem::new(
            Some(file),
            Severity::Warning,
            "hook-off",
            format!("`{key}` switches {name}'s hooks off"),
        );
        problems
            .push(at_the_line_with(up_to(key, &['.']), file, problem).help("remove that setting"));
    }
    if !hooks.is_empty() {
        for Obstacle {
            file,
            message,
            help,
        } in host.obstacles(file, project)
        {
            problems
                .push(Problem::new(Some(&file), Severity::Warning, "hook-off", message).help(help));
        }
    }
    problems
}

fn at_the_line_with(needle: &str, file: &Path, problem: Problem) -> Problem {
    let text = read_existing(file).unwrap_or_default();
    let index = text.lines().position(|line| line.contains(needle));
    Problem {
        line: index.map(|index| index + 1),
        ..problem
    }
}

fn faults_of(hook: &Installed, host: Host, file: &Path) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut add = |severity, code, needle: &str, what: String| {
        let problem = Problem::new(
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
            format!("runs {}, which is gone", hook.program),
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
    program.is_file() || program.to_string_lossy().contains('$')
}

pub fn is_on_path(program: impl AsRef<Path>) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).any(|folder| folder.join(&program).is_file())
}
