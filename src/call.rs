//! A tool call, as an agent makes it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::limits;
use crate::text::closest;
use crate::verdict::Audience;

/// A tool's name and input, and where the agent stands.
///
/// It parses from rule notation, from a JSON object, or from a bare shell line. It prints in rule notation, and
/// serializes as the JSON object.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Call {
    pub(crate) tool: String,
    pub(crate) input: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cwd: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) root: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) session: Option<String>,
    pub(crate) audience: Audience,
}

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
            cwd: None,
            root: None,
            session: None,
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
        self.cwd = Some(cwd.into());
        self
    }

    /// Sets the project root. The default is the Git root, else the working directory.
    pub fn with_root(mut self, root: impl Into<PathBuf>) -> Self {
        self.root = Some(root.into());
        self
    }

    /// Names the agent's session, so that its grants count.
    pub fn with_session(mut self, session: impl Into<String>) -> Self {
        self.session = Some(session.into());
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

    /// Places a call that names no directory, or a relative one, in `cwd`.
    pub(crate) fn standing_in(mut self, cwd: Option<&Path>) -> Self {
        if let Some(cwd) = cwd {
            self.cwd = Some(self.cwd.map_or_else(
                || cwd.to_owned(),
                |own| {
                    if own.starts_with("~") {
                        own
                    } else {
                        cwd.join(own)
                    }
                },
            ));
        }
        self
    }

    pub(crate) fn from_json(text: &str) -> Result<Self> {
        check_size(text.len())?;
        let JsonCall {
            tool,
            input,
            cwd,
            root,
            session,
            audience,
            other,
        } = serde_json::from_str(text).map_err(|cause| {
            Error::json(cause, text)
                .help(r#"a call is {"tool": "exec", "input": {"command": "ls"}}"#)
        })?;
        // Other keys are the caller's own, but a slip in one of ours would loosen the verdict.
        for key in other.keys() {
            if let Some(meant) =
                closest(key, ["input", "audience", "cwd", "root"]).filter(|_| key != "cmd")
            {
                return Err(Error::new(format!("unknown key `{key}`"))
                    .help(format!("did you mean `{meant}`?")));
            }
        }
        if tool.is_empty() || (input.is_none() && other.values().any(Value::is_object)) {
            return Err(Error::new(
                "a call needs a `tool`, and its arguments under `input`",
            ));
        }
        Ok(Self {
            cwd,
            root,
            session,
            audience: audience.unwrap_or_default(),
            ..Self::new(tool, input.unwrap_or_default())
        })
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    if bytes > limits::CALL_BYTES {
        return Err(Error::new(format!(
            "the call is larger than the limit of {} MiB",
            limits::CALL_BYTES >> 20
        )));
    }
    Ok(())
}
