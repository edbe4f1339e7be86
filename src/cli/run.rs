//! `callgate run`: an unattended job, with an exit code that tells how it went.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};

use serde_json::{Value, json};

use super::job::{
    Denial, Job, {self},
};
use super::signals::Forwarding;
use super::time::Wait;
use super::{Shared, mcp, output, render};
use crate::agents::hosts::Host;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::require_autonomy;
use crate::policy::source::read_text;
use crate::text::count;

const BYPASSES: [&str; 3] = [
    "--allowedTools",
    "--allowed-tools",
    "--dangerously-skip-permissions",
];

#[derive(clap::Args)]
pub struct Options {
    /// Allow everything, and record what the verdicts would have been; needs ALLOW_AUTONOMOUS=true
    #[arg(long)]
    observe: bool,
    #[command(flatten)]
    wait: Wait,
    /// The job, such as: claude -p "fix the tests"
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    if options.observe {
        require_autonomy("--observe")?;
    }
    let mut service = shared.service()?;
    service.for_call(&shared.here())?;
    let Some((program, arguments)) = options.command.split_first() else {
        return Err(Error::new("there is no command to run"));
    };
    let host = Host::ALL.into_iter().find(|host| {
        Path::new(program)
            .file_stem()
            .is_some_and(|name| name == host.name())
    });
    let is_claude = host == Some(Host::Claude)
        && arguments
            .iter()
            .any(|word| word == "-p" || word == "--print");
    let mut denials = tempfile::NamedTempFile::with_prefix("callgate-run-")
        .map_err(|cause| Error::io("write in", &std::env::temp_dir(), cause))?;
    let rules = shared.rules.as_ref().map(|_| service.store.rules.clone());
    let job = serde_json::to_string(&Job {
        denials: denials.path().to_owned(),
        rules,
        mode: shared.mode(),
        audience: shared.audience,
        observes: options.observe,
        wait: options.wait.seconds.unwrap_or(0),
        has_approver: is_claude,
        pid: std::process::id().try_into().ok(),
    })?;

    let mut command = Command::new(program);
    command.env(job::VARIABLE, &job);
    if let Some(cwd) = &shared.cwd {
        command.current_dir(cwd);
    }
    let prints_text = is_claude && wire_approver(&mut command, arguments.to_vec(), &job)?;
    if !is_claude {
        if let Some(name) = host
            .filter(|host| {
                host.installed(None, shared.project_root().ok().as_deref())
                    .is_none()
            })
            .map(|host| host.name())
        {
            warn!(
                "callgate: warning: {name} has no callgate hook, so nothing gates this run; run `callgate install {name}`"
            );
        }
        command.args(arguments);
    }

    let forwarding = Forwarding::prepare()?;
    let mut child = command
        .spawn()
        .map_err(|cause| Error::io("start", Path::new(program), cause))?;
    let forwarder = forwarding.to(&child);
    let result = relay(&mut child, prints_text);
    let status = child.wait()?;
    let seen = forwarder.finish();

    // Through the open file, since the job may have emptied the temporary folder.
    let mut written = Vec::new();
    denials.read_to_end(&mut written)?;
    let denied = denials_of(
        &String::from_utf8_lossy(&written),
        result.as_ref().ok().and_then(Option::as_ref),
    );
    if !denied.is_empty() {
        let rows: Vec<_> = denied
            .iter()
            .map(|denial| vec![denial.call.clone(), denial.cause.clone()])
            .collect();
        warn!(
            "callgate: {} denied:\n{}\n`callgate review` turns what lacked a rule into grants",
            count(denied.len(), "call"),
            output::table("  ", &rows)
        );
    }
    if seen.has_lost_a_denial {
        warn!(
            "callgate: a call was denied, and could not be noted in {}; `callgate log` may show it",
            denials.path().display()
        );
    }
    match result? {
        _ if seen.stopped_by.is_some() && status.success() => {
            Err(Error::new("the run was stopped by a signal"))
        }
        _ if !status.success() => Err(Error::new(format!("the run failed: {status}"))),
        None if is_claude => Err(Error::new("the run gave no result")),
        Some(result) if result.get("is_error").is_some_and(|failed| failed == true) => {
            Err(Error::new("the run ended with an error"))
        }
        _ => Ok(ExitCode::from(
            if denied.is_empty() && !seen.has_lost_a_denial {
                0
            } else {
                2
            },
        )),
    }
}

/// Removes `--flag value` or `--flag=value`, and returns the value.
fn take_value(arguments: &mut Vec<OsString>, flag: &str) -> Option<String> {
    let is_it = |word: &OsString| {
        word.to_str()
            .is_some_and(|word| word.split('=').next() == Some(flag))
    };
    let at = arguments
        .iter()
        .take_while(|word| *word != "--")
        .position(is_it)?;
    match arguments.remove(at).to_string_lossy().split_once('=') {
        Some((_, value)) => Some(value.to_owned()),
        None => (at < arguments.len()).then(|| arguments.remove(at).to_string_lossy().into_owned()),
    }
}

/// Sends every tool call to `callgate mcp`. True when the user wants the result as plain text.
fn wire_approver(command: &mut Command, mut arguments: Vec<OsString>, job: &str) -> Result<bool> {
    if take_value(&mut arguments, "--permission-prompt-tool").is_some() {
        return Err(
            Error::new("`callgate run` sets --permission-prompt-tool itself")
                .help("leave that flag out"),
        );
    }
    let words: Vec<_> = arguments
        .iter()
        .filter_map(|word| word.to_str())
        .flat_map(|word| word.splitn(2, '='))
        .collect();
    for word in words
        .iter()
        .filter(|word| BYPASSES.contains(word) || **word == "bypassPermissions")
    {
        warn!(
            "callgate: warning: {word} can let calls bypass the gate; leave it out, and allow them in the policy"
        );
    }
    let own = take_value(&mut arguments, "--settings");
    let text = own.map(|own| {
        if own.trim_start().starts_with('{') {
            Ok(own)
        } else {
            read_text(Path::new(&own))?
                .ok_or_else(|| Error::io("read", Path::new(&own), "there is no such file"))
        }
    });
    let mut settings: serde_json::Map<String, Value> =
        serde_json::from_str(text.transpose()?.as_deref().unwrap_or("{}"))?;
    // Without this, Claude Code approves reads and plain commands by itself.
    let permissions = settings
        .entry("permissions")
        .or_insert(json!({}))
        .as_object_mut()
        .ok_or_else(|| Error::new("`permissions` in --settings is not an object"))?;
    permissions.insert("ask".to_owned(), json!(["*"]));
    let server = json!({"command": std::env::current_exe()?.to_string_lossy(), "args": ["mcp"], "env": {job::VARIABLE: job}});
    command.args([
        "--mcp-config",
        &json!({"mcpServers": {"callgate": server}}).to_string(),
    ]);
    command.args([
        "--permission-prompt-tool",
        &format!("mcp__callgate__{}", mcp::TOOL),
        "--settings",
        &Value::from(settings).to_string(),
    ]);
    // Only JSON says whether there was a result.
    let format = take_value(&mut arguments, "--output-format").filter(|format| format != "text");
    command
        .args([
            "--output-format",
            format.as_deref().unwrap_or("stream-json"),
        ])
        .args(format.is_none().then_some("--verbose"));
    // The approver is not told the shell's directory, so a `cd` must not outlast its own call.
    command
        .args(arguments)
        .env("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR", "1")
        .stdout(Stdio::piped());
    Ok(format.is_none())
}

/// Passes Claude Code's output on, and returns its `result` event.
fn relay(child: &mut Child, prints_text: bool) -> Result<Option<Value>> {
    let mut result = None;
    for line in child
        .stdout
        .take()
        .map(BufReader::new)
        .into_iter()
        .flat_map(|output| output.split(b'\n'))
    {
        let line = line?;
        let event = serde_json::from_slice::<Value>(&line).ok();
        if !prints_text || event.is_none() {
            std::io::stdout().write_all(&[&line, &b"\n"[..]].concat())?;
        }
        // `--output-format json --verbose` prints all the events as one array.
        let last = event.map(|event| {
            event
                .as_array()
                .and_then(|events| events.last().cloned())
                .unwrap_or(event)
        });
        result = last
            .filter(|event| event.get("type").is_some_and(|kind| kind == "result"))
            .or(result);
    }
    if let Some(text) = result
        .as_ref()
        .filter(|_| prints_text)
        .and_then(|result| result.get("result")?.as_str())
    {
        say!("{text}");
    }
    Ok(result)
}

/// What the gate denied in this run, and then what only Claude Code did.
fn denials_of(written: &str, result: Option<&Value>) -> Vec<Denial> {
    let mut denied: Vec<Denial> = written
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    let own = denied.len();
    for listed in result
        .and_then(|result| result.get("permission_denials")?.as_array())
        .into_iter()
        .flatten()
    {
        let input = listed
            .get("tool_input")
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default();
        let call = render::call(&Call::new(
            listed
                .get("tool_name")
                .and_then(Value::as_str)
                .unwrap_or_default(),
            input,
        ));
        if !denied.iter().take(own).any(|known| known.call == call) {
            denied.push(Denial {
                call,
                cause: "denied by Claude Code".to_owned(),
            });
        }
    }
    denied
}
