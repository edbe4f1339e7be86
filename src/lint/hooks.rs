//! Whether the hosts on this machine really call the gate.

use std::path::{Path, PathBuf};

use super::{Finding, Severity};
use crate::hosts::Host;
use crate::hosts::settings::Settings;
use crate::policy::source::read_text;
use crate::world::with_home;

fn settings_files(host: Host, project: Option<&Path>) -> Vec<PathBuf> {
    let shared = project.and_then(|root| host.settings_file(Some(root)));
    let others = project.into_iter().flat_map(|root| host.other_project_files().iter().map(|file| root.join(file)));
    let mut files: Vec<_> = [host.settings_file(None), shared].into_iter().flatten().chain(others).collect();
    files.dedup();
    files
}

pub fn is_installed(host: Host, project: Option<&Path>) -> bool {
    settings_files(host, project).iter().any(|file| {
        let settings = read_text(file).and_then(|text| Settings::parse(host, text.as_deref(), file));
        settings.is_ok_and(|settings| !settings.installed().is_empty())
    })
}

pub fn check(project: Option<&Path>, findings: &mut Vec<Finding>) {
    for host in Host::ALL {
        let name = host.name();
        let files = settings_files(host, project);
        let mut switched_off = Vec::new();
        for file in &files {
            let text = read_text(file).ok().flatten();
            let at = |needle: &str, severity, code, message| {
                let line = text
                    .as_ref()
                    .and_then(|text| text.lines().position(|line| line.contains(needle)))
                    .map(|line| line + 1);
                Finding { line, ..Finding::new(Some(file), severity, code, message) }
            };
            match Settings::parse(host, text.as_deref(), file) {
                Ok(settings) => {
                    for program in settings.installed().iter().filter(|program| !can_run(program)) {
                        let finding = at(
                            program,
                            Severity::Error,
                            "hook-binary-gone",
                            format!("the {name} hook runs {program}, which is gone"),
                        );
                        findings.push(finding.help(format!("run `callgate install {name}` again")));
                    }
                    let off = |key: &str| {
                        at(
                            key.split('.').next().unwrap_or(key),
                            Severity::Warning,
                            "hook-off",
                            format!("`{key}` switches {name}'s hooks off"),
                        )
                    };
                    switched_off.extend(settings.switch_off().map(|key| off(key).help("remove that setting")));
                }
                Err(error) => {
                    let message = format!("cannot tell whether {name} has the hook: {}", error.message());
                    findings.push(Finding {
                        line: error.line(),
                        ..Finding::new(Some(file), Severity::Warning, "hook-unknown", message)
                    });
                }
            }
        }
        findings.append(&mut switched_off);
        if !is_installed(host, project) && host.user_folder().is_some_and(|folder| folder.is_dir()) {
            let finding = Finding::new(
                files.first().map(PathBuf::as_path),
                Severity::Warning,
                "hook-missing",
                format!("{name} is in use, but its callgate hook is missing"),
            );
            findings.push(finding.help(format!("run `callgate install {name}`")));
        }
    }
}

fn can_run(program: &str) -> bool {
    let program = with_home(Path::new(program), std::env::home_dir().as_deref());
    if program.components().count() > 1 {
        // A path with a variable in it is the host's to expand.
        return program.is_file() || program.to_string_lossy().contains('$');
    }
    std::env::var_os("PATH")
        .is_some_and(|folders| std::env::split_paths(&folders).any(|folder| folder.join(&program).is_file()))
}
