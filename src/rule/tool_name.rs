//! A tool under its own name. Tools are an open set, so only the built-in ones get variants.

use std::fmt;

/// A tool under the one name that rules are matched by: `Bash` and `shell` are both `Exec`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ToolName {
    Exec,
    Read,
    Write,
    Search,
    Http,
    /// In lower case, with an MCP tool as `server/tool`. In a rule it may hold `*`.
    Other(String),
}

impl ToolName {
    pub fn new(name: &str) -> Self {
        match name {
            "exec" => Self::Exec,
            "read" => Self::Read,
            "write" => Self::Write,
            "search" => Self::Search,
            "http" => Self::Http,
            other => Self::Other(other.to_owned()),
        }
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Exec => "exec",
            Self::Read => "read",
            Self::Write => "write",
            Self::Search => "search",
            Self::Http => "http",
            Self::Other(name) => name,
        }
    }

    pub fn is_mcp(&self) -> bool {
        self.contains('/')
    }

    pub fn is_glob(&self) -> bool {
        matches!(self, Self::Other(name) if name.contains('*'))
    }
}

impl std::ops::Deref for ToolName {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for ToolName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self)
    }
}
