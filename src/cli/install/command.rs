//! The command that a host is told to run.

use std::path::{Path, PathBuf};

use crate::agents::hosts::Host;
use crate::agents::hosts::protocol::Hook;
use crate::cli::Shared;
use crate::cli::hook::{Behaviour, Unmatched};
use crate::cli::time::seconds;
use crate::error::{Error, Result};
use crate::text::shell_quoted;

/// Also returns the flags that it keeps from the hook that is there. Only `--observe` does not stay.
pub fn hook(
    host: Host,
    project: Option<&Path>,
    behaviour: &Behaviour,
    shared: &Shared,
) -> Result<(Hook, String)> {
    let text = |path: PathBuf| {
        path.into_os_string().into_string().map_err(|path| {
            Error::new(format!(
                "{} is not UTF-8, so JSON cannot hold it",
                path.display()
            ))
        })
    };
    let earlier = host
        .installed_in(&super::hooks_file(host, project)?)?
        .into_iter()
        .next();
    let had = |flag: &str| {
        earlier
            .as_ref()
            .is_some_and(|hook| hook.arguments.iter().any(|word| word == flag))
    };
    let given = [
        (
            "--rules",
            shared
                .rules
                .as_ref()
                .map(|_| shared.store().and_then(|store| text(store.rules)))
                .transpose()?,
        ),
        ("--approval", shared.mode().map(|mode| mode.to_string())),
        (
            "--audience",
            shared.audience.map(|audience| audience.to_string()),
        ),
        (
            "--unmatched",
            behaviour.unmatched.map(|unmatched| {
                if unmatched == Unmatched::Ask {
                    "ask"
                } else {
                    "host"
                }
                .to_owned()
            }),
        ),
        (
            "--wait",
            behaviour.wait.seconds.map(|seconds| format!("{seconds}s")),
        ),
        ("--deadline", None),
    ];
    // A project's settings are shared with people whose binary lies elsewhere.
    let program = if project.is_some() {
        "callgate".to_owned()
    } else {
        text(std::env::current_exe()?)?
    };
    let (mut words, mut kept, mut wait) = (
        vec![program, "hook".to_owned(), host.name().to_owned()],
        Vec::new(),
        0,
    );
    for (flag, new) in given {
        let old = earlier
            .as_ref()
            .and_then(|hook| hook.value_of(flag))
            .filter(|_| new.is_none());
        kept.extend(old.map(|old| format!("{flag} {}", shell_quoted(old))));
        let Some(value) = new
            .or(old.map(str::to_owned))
            .filter(|value| !["host", "0s"].contains(&value.as_str()))
        else {
            continue;
        };
        wait = if flag == "--wait" {
            seconds(&value)?
        } else {
            wait
        };
        words.extend([flag.to_owned(), value]);
    }
    kept.extend((had("--unattended") && !shared.unattended).then(|| "--unattended".to_owned()));
    words.extend((had("--unattended") || shared.unattended).then(|| "--unattended".to_owned()));
    words.extend(behaviour.observe.then(|| "--observe".to_owned()));
    let command = words
        .iter()
        .map(|word| shell_quoted(word))
        .collect::<Vec<_>>()
        .join(" ");
    Ok((
        Hook {
            command,
            blocks: !behaviour.observe,
            wait,
        },
        kept.join(" "),
    ))
}
