//! A tool call, as an agent makes it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::input::check_call_size;
use crate::limits;
use crate::text::closest;
use crate::verdict::Audience;

/// A tool's name and input, and where the agent stands.
///
/// It parses from rule notation, from a JSON object, or from a bare shell line. It prints in rule
/// notation, and serializes as the JSON object.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Call {
    pub(crate) tool: String,
    pub(crate) input: Map<String, Value>,
    #[serde(flatten)]
    pub(crate) location: Location,
    pub(crate) audience: Audience,
}

/// Where an agent stands. It decides which project's file and which session's grants count.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Location {
    /// `None` is the working directory of this process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// The project's root, if the host names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

impl Location {
    pub fn in_folder(cwd: Option<&Path>) -> Self {
        Self {
            cwd: cwd.map(Path::to_owned),
            ..Self::default()
        }
    }

    /// Fills in what is missing from `usual`. A relative working directory starts at the usual one.
    pub fn or(mut self, usual: &Self) -> Self {
        self.cwd = match (self.cwd, &usual.cwd) {
            (Some(own), Some(start)) if !own.starts_with("~") => Some(start.join(own)),
            (Some(own), _) => Some(own),
            (None, start) => start.clone(),
        };
        self.root = self.root.or(usual.root.clone());
        self.session = self.session.or(usual.session.clone());
        self
    }
}

/// A call as `check --batch` reads it.
#[derive(Deserialize)]
#[serde(expecting = "an object with `tool` and `input`")]
struct JsonCall {
    #[serde(alias = "tool_name")]
    tool: String,
    #[serde(alias = "tool_input")]
    input: Option<Map<String, Value>>,
    cwd: Option<PathBuf>,
    root: Option<PathBuf>,
    session: Option<String>,
    audience: Option<Audience>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

impl Call {
    /// A call to `tool`.
    pub fn new(tool: impl Into<String>, input: Map<String, Value>) -> Self {
        Self {
            tool: tool.into(),
            input,
            location: Location::default(),
            audience: Audience::Personal,
        }
    }

    /// A call that runs a shell line.
    pub fn shell(line: impl Into<String>) -> Self {
        Self::new(
            "exec",
            Map::from_iter([("command".to_owned(), Value::String(line.into()))]),
        )
    }

    /// Sets the working directory. The default is that of this process.
    pub fn with_cwd(mut self, cwd: impl Into<PathBuf>) -> Self {
        self.location.cwd = Some(cwd.into());
        self
    }

    /// Sets the project root. The default is the Git root, else the working directory.
    pub fn with_root(mut self, root: impl Into<PathBuf>) -> Self {
        self.location.root = Some(root.into());
        self
    }

    /// Names the agent's session, so that its grants count.
    pub fn with_session(mut self, session: impl Into<String>) -> Self {
        self.location.session = Some(session.into());
        self
    }

    /// Says who triggered the call.
    pub fn with_audience(mut self, audience: Audience) -> Self {
        self.audience = audience;
        self
    }

    /// The tool's name, as the agent gave it.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The tool's input.
    pub fn input(&self) -> &Map<String, Value> {
        &self.input
    }

    /// Places the call at `usual`, as far as it names no location of its own.
    pub(crate) fn standing_in(mut self, usual: &Location) -> Self {
        self.location = self.location.or(usual);
        self
    }

    /// True when lists and objects in its input are nested past the limit.
    pub(crate) fn is_too_deep(&self) -> bool {
        self.input
            .values()
            .any(|value| is_deeper_than(limits::VALUE_DEPTH, value))
    }

    pub(crate) fn from_json(text: &str) -> Result<Self> {
        check_call_size(text.len())?;
        let json: JsonCall = serde_json::from_str(text).map_err(|cause| {
            Error::json(cause, text)
                .help(r#"a call is {"tool": "exec", "input": {"command": "ls"}}"#)
        })?;
        // Other keys are the caller's own, but a typo in one of ours would loosen the verdict.
        for key in json.other.keys() {
            if key != "cmd"
                && let Some(meant) = closest(key, ["input", "audience", "cwd", "root"])
            {
                let error = Error::new(format!("unknown key `{key}`"));
                return Err(error.help(format!("did you mean `{meant}`?")));
            }
        }
        let has_misplaced_input = json.input.is_none() && json.other.values().any(Value::is_object);
        if json.tool.is_empty() || has_misplaced_input {
            return Err(Error::new(
                "a call needs a `tool`, and its arguments under `input`",
            ));
        }
        Ok(Self {
            tool: json.tool,
            input: json.input.unwrap_or_default(),
            location: Location {
                cwd: json.cwd,
                root: json.root,
                session: json.session,
            },
            audience: json.audience.unwrap_or_default(),
        })
    }
}

fn is_deeper_than(depth: usize, value: &Value) -> bool {
    match (value, depth.checked_sub(1)) {
        (Value::Array(_) | Value::Object(_), None) => true,
        (Value::Array(items), Some(left)) => items.iter().any(|item| is_deeper_than(left, item)),
        (Value::Object(fields), Some(left)) => {
            fields.values().any(|item| is_deeper_than(left, item))
        }
        _ => false,
    }
}
