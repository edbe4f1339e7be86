//! One thing that a call would do.

pub mod command;
pub mod found;
pub mod path;

pub mod url;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use command::Command;
use found::{Body, Found};
use path::{PathValue, Reach};
use url::UrlValue;

use super::place::Place;
use super::search::pattern::Shown;
use super::search::secrets;
use crate::analysis::doubt::Doubt;
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::world::Branch;
use crate::world::view::CallView;

/// What it takes for a part to pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An allow must match it.
    Needed,
    /// A file or URL that a command names. It needs an allow of its own only when the command has
    /// none that extends to its files.
    Operand,
    /// Only a deny or ask counts.
    Watched,
    /// Watched, and not worth showing unless a rule stops it.
    Background,
    /// A word that may name a file or hold a command. Where a deny or ask fits it, the call asks.
    Mention,
}

/// A field of a part, read as what it is.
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

/// One thing that a call would do: run a command, read or write a file, fetch a URL, or call a
/// tool.
///
/// `cat a > b` has three parts. Each meets the rules alone, and the strictest verdict is the
/// call's.
#[derive(Debug, Clone)]
pub struct Part {
    pub tool: ToolName,
    /// The fields that the gate has read or worked out. They hide the call's own fields of the same
    /// name.
    pub fields: Vec<(String, Value)>,
    /// True when the part belongs to the tool that was called, so that the call's other fields
    /// count for it.
    pub is_own: bool,
    pub role: Role,
    /// The number of the command that names this file or wraps this command.
    pub parent: Option<usize>,
    pub doubt: Option<Doubt>,
    /// The working directory, resolved. `None` when it is only known at run time.
    pub dir: Option<PathBuf>,
    pub place: Place,
    pub checkout: Checkout,
    /// For a part that the call does not name itself.
    pub found: Option<Found>,
    /// True when what its command prints goes into a variable or a word.
    pub is_captured: bool,
}

/// What the earlier commands of a line have done to the branch that is checked out.
#[derive(Debug, Clone, Default)]
pub enum Checkout {
    #[default]
    Untouched,
    Switched {
        work_tree: PathBuf,
        branch: String,
    },
    Unknown,
}

impl Checkout {
    /// The branch that is checked out at `path` by now.
    pub fn branch_at(&self, path: &Path, view: &CallView) -> Branch {
        match self {
            Self::Untouched => view.branch(path),
            Self::Switched { work_tree, branch } if view.work_tree(path) == Some(work_tree) => {
                Branch::Named(branch.clone())
            }
            _ => Branch::Unknown,
        }
    }
}

impl Role {
    /// True for a part that is only worth showing when a rule stops it.
    pub fn is_hidden(self) -> bool {
        matches!(self, Self::Background | Self::Mention)
    }
}

impl Part {
    pub fn new(tool: ToolName, field: &str, value: Value, role: Role, dir: Option<&Path>) -> Self {
        Self {
            tool,
            fields: vec![(field.to_owned(), value)],
            is_own: false,
            role,
            parent: None,
            doubt: None,
            dir: dir.map(Path::to_owned),
            place: Place::Local,
            checkout: Checkout::Untouched,
            found: None,
            is_captured: false,
        }
    }

    pub fn of_command(command: Command, dir: Option<&Path>) -> Self {
        Self::new(
            ToolName::Exec,
            "command",
            Value::Command(Rc::new(command)),
            Role::Needed,
            dir,
        )
    }

    /// A file that is opened. A path that is only known at run time is doubt.
    pub fn file(tool: ToolName, path: PathValue, role: Role, dir: Option<&Path>) -> Self {
        let is_known = path.is_known();
        let mut part = Self::possible_file(tool, path, role, dir);
        if !is_known {
            part.doubt = Some(Doubt::RunTime("the path"));
        }
        part
    }

    /// A file that may never be opened, so its path raises no doubt.
    pub fn possible_file(tool: ToolName, path: PathValue, role: Role, dir: Option<&Path>) -> Self {
        Self::new(tool, "path", Value::Path(path), role, dir)
    }

    /// A part for each secret file whose lines a search of `folder` would print.
    pub fn printed_secrets(
        folder: &PathValue,
        shown: &Shown,
        dir: Option<&Path>,
        view: &CallView,
    ) -> Vec<Self> {
        if folder.reach == Reach::Itself {
            return Vec::new();
        }
        let Some(top) = folder.known() else {
            return Vec::new();
        };
        let mut parts = Vec::new();
        for file in secrets::printed(top, &folder.filter.clone().unwrap_or_default(), shown, view) {
            let path = PathValue {
                filter: folder.filter.clone(),
                ..PathValue::new(&file.to_string_lossy(), dir, view)
            };
            parts.push(Self {
                found: Some(Found::BySearch),
                ..Self::possible_file(ToolName::Read, path, Role::Mention, dir)
            });
        }
        parts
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

    /// The script, task or inline code that holds this part.
    pub fn body(&self) -> Option<&Body> {
        match &self.found {
            Some(Found::InBody(body)) => Some(body),
            _ => None,
        }
    }

    pub fn command(&self) -> Option<&Command> {
        self.values().find_map(|value| match value {
            Value::Command(command) => Some(&**command),
            _ => None,
        })
    }

    pub fn path(&self) -> Option<&PathValue> {
        self.values().find_map(|value| match value {
            Value::Path(path) => Some(path),
            _ => None,
        })
    }

    pub fn url(&self) -> Option<&UrlValue> {
        self.values().find_map(|value| match value {
            Value::Url(url) => Some(url),
            _ => None,
        })
    }

    /// For the text of several commands, the numbers of the parts that came from it.
    pub fn members(&self) -> Option<Range<usize>> {
        self.values().find_map(|value| match value {
            Value::Line { members, .. } => Some(members.clone()),
            _ => None,
        })
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|(own, _)| own == name)
    }

    /// Its file, or else its working directory. `None` when that is only known at run time.
    pub fn acts_at(&self) -> Option<&Path> {
        match self.path() {
            Some(path) => path.known(),
            None => self.dir.as_deref(),
        }
    }

    /// The branch that is checked out where the part acts.
    pub fn branch(&self, view: &CallView) -> Branch {
        let is_redirected = self
            .command()
            .is_some_and(|command| command.typed.names_a_repository());
        match self.acts_at() {
            Some(path) if !self.place.is_remote() && !is_redirected => {
                self.checkout.branch_at(path, view)
            }
            _ => Branch::Unknown,
        }
    }

    /// What a scope is tested against: the files that the part is known to name, else its
    /// directory.
    pub fn scoped_paths(&self) -> Vec<Option<&Path>> {
        let mut scoped_paths = Vec::new();
        for value in self.values() {
            match value {
                Value::Path(path) => scoped_paths.push(path.known()),
                Value::Command(command) => {
                    scoped_paths.extend(command.files.iter().map(|(_, path)| path.known()))
                }
                _ => {}
            }
        }
        if scoped_paths.is_empty() {
            vec![self.dir.as_deref()]
        } else {
            scoped_paths
        }
    }
}

impl Value {
    pub fn shown(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Path(path) => path.shown(),
            Self::Url(url) => url.normalised().replace(HOLE, "…"),
            Self::Command(command) => command.typed.shown(),
            Self::Line { spellings, .. } => spellings.first().cloned().unwrap_or_default(),
        }
    }
}
