//! A tool under its own name. Tools are an open set, so only the built-in ones get variants.

use std::fmt;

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
        let built_in = [
            Self::Exec,
            Self::Read,
            Self::Write,
            Self::Search,
            Self::Http,
        ];
        built_in
            .into_iter()
            .find(|tool| tool.as_str() == name)
            .unwrap_or_else(|| Self::Other(name.to_owned()))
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
        self.contains('*')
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
