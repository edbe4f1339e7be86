//! Driving `claude -p` so that every tool call goes to `callgate mcp`.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Map, Value, json};

use crate::agents::hosts::Host;
use crate::agents::hosts::transcript::text_at;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::read_existing;
use crate::text::{json_items, up_to};

/// The tool that `callgate mcp` serves.
pub const APPROVER_TOOL: &str = "approve";
const BYPASSES: [&str; 4] = [
    "--allowedTools",
    "--allowed-tools",
    "--dangerously-skip-permissions",
    "bypassPermissions",
];

/// After this many milliseconds Claude Code gives a call to an MCP server up.
const TIMEOUT_VARIABLES: [&str; 2] = ["CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT", "MCP_TOOL_TIMEOUT"];

/// Seconds. It is Claude Code's own default for the first of those.
const TIME_BEYOND_THE_WAIT: u64 = 30 * 60;

/// One run of `claude -p`.
pub struct Headless {
    /// The user's arguments that can let calls past the gate.
    pub bypasses: Vec<String>,
    /// True when the user wants only the result, as plain text.
    wants_text: bool,
    /// Its last `result` event.
    result: Option<Value>,
}

impl Headless {
    pub fn is_asked_for(host: Host, arguments: &[OsString]) -> bool {
        host == Host::Claude
            && arguments
                .iter()
                .any(|word| word == "-p" || word == "--print")
    }

    /// Gives `command` its arguments. The approver gets `variable` in its environment.
    pub fn wire(
        command: &mut Command,
        mut arguments: Vec<OsString>,
        (variable, value): (&str, &str),
        wait: u64,
    ) -> Result<Self> {
        if take_value(&mut arguments, "--permission-prompt-tool").is_some() {
            let error = Error::new("`callgate run` sets --permission-prompt-tool itself");
            return Err(error.help("leave that flag out"));
        }
        let words = arguments
            .iter()
            .filter_map(|word| word.to_str())
            .flat_map(|word| word.splitn(2, '='));
        let bypasses = words
            .filter(|word| BYPASSES.contains(word))
            .map(str::to_owned)
            .collect();
        let mut settings = asking_about_everything(take_value(&mut arguments, "--settings"))?;
        if wait > 0 {
            outlast(wait, &mut settings, command)?;
        }
        // Only JSON says whether there was a result.
        let format =
            take_value(&mut arguments, "--output-format").filter(|format| format != "text");
        let program = std::env::current_exe()?;
        let server = json!({
            "command": program.to_string_lossy(),
            "args": ["mcp"],
            "env": {variable: value},
        });
        command.args([
            "--mcp-config",
            &json!({"mcpServers": {"callgate": server}}).to_string(),
        ]);
        command.args([
            "--permission-prompt-tool",
            &format!("mcp__callgate__{APPROVER_TOOL}"),
        ]);
        command.args(["--settings", &Value::from(settings).to_string()]);
        match &format {
            Some(format) => command.args(["--output-format", format]),
            None => command.args(["--output-format", "stream-json", "--verbose"]),
        };
        // The approver is not told the shell's directory, so a `cd` must not outlast its own call.
        command.env("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR", "1");
        command.args(arguments).stdout(Stdio::piped());
        Ok(Self {
            bypasses,
            wants_text: format.is_none(),
            result: None,
        })
    }

    /// Passes Claude Code's output on, in the form that the user asked for.
    pub fn relay(&mut self, output: impl Read, screen: &mut impl Write) -> Result<()> {
        for line in BufReader::new(output).split(b'\n') {
            let line = line?;
            let event = serde_json::from_slice::<Value>(&line).ok();
            if !self.wants_text || event.is_none() {
                screen.write_all(&[line.as_slice(), b"\n"].concat())?;
            }
            // `--output-format json --verbose` prints all the events as one array.
            if let Some(event) = &event
                && let Some(last) = json_items(event).last()
                && text_at(last, "/type") == Some("result")
            {
                self.result = Some(last.clone());
            }
        }
        if self.wants_text
            && let Some(text) = self
                .result
                .as_ref()
                .and_then(|result| text_at(result, "/result"))
        {
            writeln!(screen, "{text}")?;
        }
        Ok(())
    }

    /// The calls that it lists as denied, by the gate or by itself.
    pub fn denied_calls(&self) -> Vec<Call> {
        let listed = self
            .result
            .as_ref()
            .and_then(|result| result.get("permission_denials")?.as_array());
        let mut calls = Vec::new();
        for denial in listed.into_iter().flatten() {
            let input = denial.get("tool_input").and_then(Value::as_object).cloned();
            calls.push(Call::new(
                text_at(denial, "/tool_name").unwrap_or_default(),
                input.unwrap_or_default(),
            ));
        }
        calls
    }

    pub fn check_result(&self) -> Result<()> {
        match &self.result {
            None => Err(Error::new("the run gave no result")),
            Some(result) if result.get("is_error") == Some(&Value::Bool(true)) => {
                Err(Error::new("the run ended with an error"))
            }
            Some(_) => Ok(()),
        }
    }
}

/// The user's `--settings`, which is JSON or a file's name. Without the added ask, Claude Code
/// approves reads and plain commands by itself.
fn asking_about_everything(own: Option<String>) -> Result<Map<String, Value>> {
    let text = match own {
        None => "{}".to_owned(),
        Some(json) if json.trim_start().starts_with('{') => json,
        Some(file) => read_existing(Path::new(&file))?,
    };
    let mut settings: Map<String, Value> = serde_json::from_str(&text)?;
    let Value::Object(permissions) = settings.entry("permissions").or_insert(json!({})) else {
        return Err(Error::new("`permissions` in --settings is not an object"));
    };
    permissions.insert("ask".to_owned(), json!(["*"]));
    Ok(settings)
}

/// Sets the time-outs past a wait of that many seconds. A file of settings could set them too, and
/// `--settings` outranks it.
fn outlast(wait: u64, settings: &mut Map<String, Value>, command: &mut Command) -> Result<()> {
    let Value::Object(variables) = settings.entry("env").or_insert(json!({})) else {
        return Err(Error::new("`env` in --settings is not an object"));
    };
    let milliseconds = ((wait + TIME_BEYOND_THE_WAIT) * 1000).to_string();
    for name in TIMEOUT_VARIABLES {
        command.env(name, &milliseconds);
        variables.insert(name.to_owned(), milliseconds.as_str().into());
    }
    Ok(())
}

/// Removes `--flag value` or `--flag=value`, and returns the value.
fn take_value(arguments: &mut Vec<OsString>, flag: &str) -> Option<String> {
    let mut own = arguments.iter().take_while(|word| *word != "--");
    let at = own.position(|word| up_to(&word.to_string_lossy(), &['=']) == flag)?;
    if let Some((_, value)) = arguments.remove(at).to_string_lossy().split_once('=') {
        return Some(value.to_owned());
    }
    if at < arguments.len() {
        Some(arguments.remove(at).to_string_lossy().into_owned())
    } else {
        None
    }
}
