//! What is known about the shell at one point of a line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::dialect::Dialect;

/// Beyond these, the directory and further variables count as unknown.
const MOST_DIRS: usize = 8;
const MOST_VARIABLES: usize = 256;

/// How many changes of branch a state is sure to come after. No shell variable has this name.
pub const SWITCHES: &str = "@switches";

/// The value of a variable, as far as it is known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Variable {
    /// It may have holes.
    Text(Rc<str>),
    Number,
    /// The process id of a job that the line has started.
    Job,
    Unknown,
}

/// What a line has done to its shell that bears on how later commands are read.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    GlobOptions,
    Stdin,
    /// The shell prints each command, with its values filled in.
    Tracing,
    Exported(String),
}

/// The shell's directory, variables and functions at one point of a line. Where two paths meet,
/// only what is true of both is kept.
#[derive(Debug, Clone)]
pub struct State {
    /// Every directory that the shell may be in. `None` is one that is only known at run time.
    pub dirs: Vec<Option<PathBuf>>,
    /// A name that is missing is unknown.
    variables: Rc<BTreeMap<String, Variable>>,
    /// Each name, and whether it is certain to be a function and no longer a program's.
    pub functions: Rc<BTreeMap<String, bool>>,
    changes: Rc<BTreeSet<Change>>,
    /// True after `exit`.
    pub is_over: bool,
    pub dialect: Dialect,
}

impl Variable {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn from_text(text: Option<&str>) -> Self {
        match text {
            Some(text) => Self::Text(text.into()),
            None => Self::Unknown,
        }
    }

    pub fn is_number(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty() || text.parse::<i64>().is_ok(),
            Self::Number | Self::Job => true,
            Self::Unknown => false,
        }
    }
}

impl State {
    pub fn new(dir: Option<PathBuf>, dialect: Dialect) -> Self {
        Self {
            dirs: vec![dir],
            variables: Rc::default(),
            functions: Rc::default(),
            changes: Rc::default(),
            is_over: false,
            dialect,
        }
    }

    /// What a new shell started from here knows.
    pub fn for_child(&self, dialect: Dialect) -> Self {
        let mut child = Self {
            functions: Rc::default(),
            dialect,
            ..self.clone()
        };
        child.forget_variables();
        child
    }

    pub fn forget_variables(&mut self) {
        self.forget(|name| !steers_the_shell(name));
    }

    pub fn forget_positional(&mut self) {
        self.forget(|name| name.starts_with(|c: char| c.is_ascii_digit()));
    }

    pub fn in_dir(&self, dir: Option<PathBuf>) -> Self {
        Self {
            dirs: vec![dir],
            ..self.clone()
        }
    }

    pub fn dir(&self) -> Option<&Path> {
        match self.dirs.as_slice() {
            [only] => only.as_deref(),
            _ => None,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    pub fn set(&mut self, name: &str, value: Variable) {
        let variables = Rc::make_mut(&mut self.variables);
        variables.remove(&elements_of(name));
        if variables.len() < MOST_VARIABLES
            || variables.contains_key(name)
            || steers_the_shell(name)
        {
            variables.insert(name.to_owned(), value);
        }
    }

    pub fn forget(&mut self, is_it: impl Fn(&str) -> bool) {
        if self.variables.keys().any(|name| is_it(name)) {
            Rc::make_mut(&mut self.variables).retain(|name, _| !is_it(name));
        }
    }

    pub fn change(&mut self, change: Change) {
        Rc::make_mut(&mut self.changes).insert(change);
    }

    pub fn has(&self, change: &Change) -> bool {
        self.changes.contains(change)
    }

    /// The variables that the line has exported.
    pub fn exported(&self) -> Vec<String> {
        let mut names = Vec::new();
        for change in self.changes.iter() {
            if let Change::Exported(name) = change {
                names.push(name.clone());
            }
        }
        names
    }

    /// Takes the variables of `other` into account, and nothing else of it.
    pub fn merge_variables(&mut self, other: &Self) {
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        let mut merged = BTreeMap::new();
        for name in self.variables.keys().chain(other.variables.keys()) {
            let value = match (self.get(name), other.get(name)) {
                (Some(left), Some(right)) if left == right => left.clone(),
                (Some(left), Some(right)) if left.is_number() && right.is_number() => {
                    Variable::Number
                }
                _ => Variable::Unknown,
            };
            merged.insert(name.clone(), value);
        }
        self.variables = Rc::new(merged);
    }

    fn merge_functions(&mut self, other: &Self) {
        if Rc::ptr_eq(&self.functions, &other.functions) {
            return;
        }
        let mut merged = BTreeMap::new();
        for name in self.functions.keys().chain(other.functions.keys()) {
            let is_certain =
                self.functions.get(name) == Some(&true) && other.functions.get(name) == Some(&true);
            merged.insert(name.clone(), is_certain);
        }
        self.functions = Rc::new(merged);
    }

    /// What is true whichever of the two paths was taken.
    pub fn merge(mut self, other: &Self) -> Self {
        if self.is_over != other.is_over {
            return if self.is_over { other.clone() } else { self };
        }
        for dir in &other.dirs {
            if !self.dirs.contains(dir) {
                self.dirs.push(dir.clone());
            }
        }
        if self.dirs.len() > MOST_DIRS {
            self.dirs = vec![None];
        }
        self.merge_variables(other);
        self.merge_functions(other);
        if !Rc::ptr_eq(&self.changes, &other.changes) {
            self.changes = Rc::new(self.changes.union(&other.changes).cloned().collect());
        }
        self
    }

    /// True when nothing has been assigned since, not even the value that it had. `cd` assigns
    /// `OLDPWD`.
    pub fn is_untouched_copy_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.variables, &other.variables)
    }

    /// True when a command would be read the same in both, as far as the variables that `counts`
    /// go.
    pub fn knows_the_same(&self, other: &Self, counts: impl Fn(&str, &Variable) -> bool) -> bool {
        let matters =
            |(name, value): &(&String, &Variable)| steers_the_shell(name) || counts(name, value);
        self.dirs == other.dirs
            && self.functions == other.functions
            && self.changes == other.changes
            && self
                .variables
                .iter()
                .filter(matters)
                .eq(other.variables.iter().filter(matters))
    }
}

/// For these, being set to something unknown says more than not being set.
fn steers_the_shell(name: &str) -> bool {
    matches!(
        name,
        "HOME" | "PWD" | "IFS" | "CDPATH" | "cdpath" | "TMPDIR" | SWITCHES
    )
}

/// The name under which a state has the elements of an array, with a space between them.
pub fn elements_of(array: &str) -> String {
    format!("{array}[@]")
}
