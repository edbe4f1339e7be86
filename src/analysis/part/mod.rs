//! One thing that a call would do.

pub mod command;
pub mod path;
pub mod search_filter;
pub mod url;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use command::Command;
use path::PathValue;
use url::UrlValue;

use crate::analysis::doubt::Doubt;
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::world::git::{
    Branch, {self},
};

/// What it takes for a part to pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An allow must cover it.
    Needed,
    /// A file or URL that a command names. It needs cover only when its command is transparent and has none.
    Operand,
    /// Only a deny or ask counts.
    Watched,
    /// Watched, and not worth showing unless a rule stops it.
    Background,
    /// A word that may name a file or hold a command. Where a deny or ask fits it, the call asks.
    Mention,
}

#[derive(Debug, Clone)]
pub enum Value {
    Text(String),
    Path(PathValue),
    Url(UrlValue),
    Command(Rc<Command>),
    /// Shell text of more than one command: its spellings, and the parts that came from it.
    Line {
        spellings: Vec<String>,
        members: Range<usize>,
    },
}

#[derive(Debug, Clone)]
pub struct Part {
    pub tool: ToolName,
    /// The fields that the gate has read or worked out. They hide the call's own fields of the same name.
    pub fields: Vec<(String, Value)>,
    /// True when the part belongs to the tool that was called, so that the call's other fields hold for it.
    pub is_own: bool,
    pub role: Role,
    /// The command that names this file or wraps this command.
    pub parent: Option<usize>,
    pub doubt: Option<Doubt>,
    /// Resolved; `None` when it is only known at run time.
    pub dir: Option<PathBuf>,
    /// The host, container or pod, as `@on` spells it. `None` is this machine.
    pub on: Option<Rc<str>>,
    /// The line's last change of branch before this part.
    pub switch: Option<Rc<Switch>>,
}

/// A work tree and the branch that is checked out in it, or nothing where that cannot be told.
pub type Switch = Option<(PathBuf, String)>;

impl Role {
    /// True for a part that is only worth showing when a rule stops it.
    pub fn is_hidden(self) -> bool {
        matches!(self, Self::Background | Self::Mention)
    }
}

impl Part {
    pub fn new(tool: ToolName, field: &str, value: Value, role: Role, dir: Option<&Path>) -> Self {
        let fields = vec![(field.to_owned(), value)];
        Self {
            tool,
            fields,
            is_own: false,
            role,
            parent: None,
            doubt: None,
            dir: dir.map(Path::to_owned),
            on: None,
            switch: None,
        }
    }

    pub fn file(tool: ToolName, path: PathValue, role: Role, dir: Option<&Path>) -> Self {
        let doubt = (!path.is_known()).then_some(Doubt::RunTime("the path"));
        Self {
            doubt,
            ..Self::new(tool, "path", Value::Path(path), role, dir)
        }
    }

    /// The same part, in a list that has `count` more in front.
    pub fn shifted(mut self, count: usize) -> Self {
        for (_, value) in &mut self.fields {
            if let Value::Line { members, .. } = value {
                *members = members.start + count..members.end + count;
            }
        }
        Self {
            parent: self.parent.map(|parent| parent + count),
            ..self
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.fields.iter().map(|(_, value)| value)
    }

    pub fn command(&self) -> Option<&Command> {
        self.values().find_map(|value| {
            if let Value::Command(command) = value {
                Some(&**command)
            } else {
                None
            }
        })
    }

    pub fn path(&self) -> Option<&PathValue> {
        self.values().find_map(|value| {
            if let Value::Path(path) = value {
                Some(path)
            } else {
                None
            }
        })
    }

    pub fn members(&self) -> Option<Range<usize>> {
        self.values().find_map(|value| {
            if let Value::Line { members, .. } = value {
                Some(members.clone())
            } else {
                None
            }
        })
    }

    /// The branch that is checked out where the part acts.
    pub fn branch(&self) -> Branch {
        let place = self.path().map_or(self.dir.as_deref(), PathValue::known);
        let is_redirected = self.command().is_some_and(Command::names_a_repository);
        match (
            place.filter(|_| self.on.is_none() && !is_redirected),
            self.switch.as_deref(),
        ) {
            (Some(place), None) => git::branch(place),
            (Some(place), Some(Some((tree, name)))) if git::work_tree(place) == Some(tree) => {
                Branch::Named(name.clone())
            }
            _ => Branch::Unknown,
        }
    }

    /// What a scope is tested against: the files that the part is known to name, else its directory.
    pub fn places(&self) -> Vec<Option<&Path>> {
        let mut places = Vec::new();
        for value in self.values() {
            match value {
                Value::Path(path) => places.push(path.known()),
                Value::Command(command) => {
                    places.extend(command.files.iter().map(|(_, path)| path.known()))
                }
                _ => {}
            }
        }
        if places.is_empty() {
            vec![self.dir.as_deref()]
        } else {
            places
        }
    }
}

impl Value {
    pub fn shown(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Path(path) => if path.is_known() {
                &path.resolved
            } else {
                &path.typed
            }
            .replace(HOLE, "…"),
            Self::Url(url) => url.normalised().replace(HOLE, "…"),
            Self::Command(command) => command.shown(),
            Self::Line { spellings, .. } => spellings.first().cloned().unwrap_or_default(),
        }
    }
}
