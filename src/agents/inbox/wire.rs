//! The JSON lines between a waiting call and the inbox. A client sends one `Ask`, and then only
//! `Progress`.

use std::io::Write;

use serde::{Deserialize, Serialize};

use crate::verdict::{Keep, Verdict};

pub const VERSION: u32 = 1;

/// A waiting call. Its secrets are masked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ask {
    pub version: u32,
    pub host: String,
    pub cwd: String,
    pub session: Option<String>,
    pub call: String,
    pub message: String,
    pub parts: Vec<ShownPart>,
    pub offers: Vec<ShownOffer>,
}

/// One thing that the call would do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShownPart {
    pub call: String,
    pub verdict: Verdict,
    pub does: Vec<String>,
    pub why: String,
}

/// Something that the person may save.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShownOffer {
    pub label: String,
    pub rules: Vec<String>,
    /// Those that would allow the call. The first is the default.
    pub scopes: Vec<Keep>,
}

/// What a person has chosen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "answer", rename_all = "lowercase")]
pub enum Choice {
    Allow,
    Deny {
        message: Option<String>,
    },
    Save {
        /// From 1.
        offer: usize,
        scope: Option<Keep>,
    },
}

/// A choice, with where it was made and by whom.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reply {
    pub choice: Choice,
    /// `inbox`, `bot` or `ntfy`.
    pub place: String,
    pub by: Option<String>,
}

/// What a waiting call tells the inbox.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    /// The reply has been acted on.
    Taken,
    /// The reply could not be acted on, and the call waits on.
    Failed(String),
    /// The policy has changed, and now decides the call.
    Decided(Verdict),
}

pub fn send(mut stream: impl Write, message: &impl Serialize) -> std::io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}
