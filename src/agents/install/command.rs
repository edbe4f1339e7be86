//! The command that a host is told to run.

use std::path::{Path, PathBuf};

use super::files::hooks_file;
use super::variables;
use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::Hook;
use crate::agents::hosts::reply::Unmatched;
use crate::agents::hosts::settings::Installed;
use crate::error::{Error, Result};
use crate::gate::require_autonomy;
use crate::policy::time::parse_wait;
use crate::text::{shell_line, shell_quoted};
use crate::verdict::{Audience, Mode};

/// The flags that the hook is to get. One that is not given stays as the earlier hook had it.
#[derive(Default)]
pub struct HookFlags {
    pub rules: Option<PathBuf>,
    pub mode: Option<Mode>,
    pub audience: Option<Audience>,
    pub unmatched: Option<Unmatched>,
    pub wait: Option<u64>,
    pub is_unattended: bool,
    /// The one flag that never stays.
    pub observes: bool,
}

/// A hook that is ready to be registered.
pub struct HookCommand {
    pub hook: Hook,
    /// The flags that it has kept from the earlier hook.
    pub kept: Vec<String>,
}

impl HookFlags {
    /// The flags that take a value, each with the value that is given.
    fn with_values(&self) -> Result<[(&'static str, Option<String>); 6]> {
        let unmatched = self.unmatched.map(|unmatched| match unmatched {
            Unmatched::Auto => "auto".to_owned(),
            Unmatched::Ask => "ask".to_owned(),
            Unmatched::Host => "host".to_owned(),
        });
        Ok([
            ("--rules", self.rules.as_deref().map(as_text).transpose()?),
            ("--approval", self.mode.map(|mode| mode.to_string())),
            (
                "--audience",
                self.audience.map(|audience| audience.to_string()),
            ),
            ("--unmatched", unmatched),
            ("--wait", self.wait.map(|seconds| format!("{seconds}s"))),
            ("--deadline", None),
        ])
    }
}

impl HookCommand {
    pub fn new(host: Host, project: Option<&Path>, flags: &HookFlags) -> Result<Self> {
        let earlier = host
            .installed_in(&hooks_file(host, project)?)?
            .into_iter()
            .next();
        // A project's settings are shared with people whose binary lies elsewhere.
        let program = if project.is_some() {
            "callgate".to_owned()
        } else {
            as_text(&std::env::current_exe()?)?
        };
        let mut words = vec![program, "hook".to_owned(), host.name().to_owned()];
        let mut kept = Vec::new();
        let mut wait = 0;
        for (flag, given) in flags.with_values()? {
            let value = match (given, earlier.as_ref().and_then(|hook| hook.value_of(flag))) {
                (Some(given), _) => given,
                (None, Some(old)) => {
                    kept.push(format!("{flag} {}", shell_quoted(old)));
                    old.to_owned()
                }
                (None, None) => continue,
            };
            if flag == "--wait" {
                wait = parse_wait(&value)?;
            }
            let is_the_default = value == "auto" || value == "0s";
            if !is_the_default {
                words.extend([flag.to_owned(), value]);
            }
        }
        let was_unattended = earlier
            .as_ref()
            .is_some_and(|hook| hook.has_flag("--unattended"));
        if was_unattended && !flags.is_unattended {
            kept.push("--unattended".to_owned());
        }
        if was_unattended || flags.is_unattended {
            words.push("--unattended".to_owned());
        }
        if flags.observes {
            words.push("--observe".to_owned());
        }
        let mut line = if project.is_some() {
            Vec::new()
        } else {
            assignments(host, earlier.as_ref(), &words)?
        };
        line.push(shell_line(&words));
        Ok(Self {
            hook: Hook {
                command: line.join(" "),
                blocks: !flags.observes,
                wait,
            },
            kept,
        })
    }
}

fn as_text(path: &Path) -> Result<String> {
    match path.to_str() {
        Some(text) => Ok(text.to_owned()),
        None => Err(Error::new(format!(
            "{} is not UTF-8, so JSON cannot hold it",
            path.display()
        ))),
    }
}

/// What stands before the `words` of the user's hook.
fn assignments(host: Host, earlier: Option<&Installed>, words: &[String]) -> Result<Vec<String>> {
    let mut assignments = Vec::new();
    for (name, path) in variables::for_a_hook(host, earlier)? {
        assignments.push(variables::assigning(&name, &as_text(&path)?));
    }
    if words.iter().any(|word| word == Mode::Yolo.as_str()) {
        require_autonomy("yolo")?;
        assignments.push(variables::assigning("ALLOW_AUTONOMOUS", "true"));
    }
    Ok(assignments)
}
