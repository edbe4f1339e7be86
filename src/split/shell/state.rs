//! What is known about the shell at one point of a line.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::syntax::Node;

/// Beyond these, the directory and further variables count as unknown.
const MOST_DIRS: usize = 8;
const MOST_VARIABLES: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Variable {
    /// It may have holes.
    Text(Rc<str>),
    Number,
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Function {
    /// More than one when it depends on the path taken.
    pub bodies: Vec<Rc<Node>>,
    /// False when the name may still be a program's.
    pub is_certain: bool,
}

#[derive(Debug, Clone)]
pub struct State {
    /// Every directory that the shell may be in. `None` is one that is only known at run time.
    pub dirs: Vec<Option<PathBuf>>,
    /// A name that is missing is unknown.
    variables: Rc<BTreeMap<String, Variable>>,
    pub functions: Rc<BTreeMap<String, Function>>,
    /// True after `exit`.
    pub is_over: bool,
    /// True where the shell is `sh`, which need not know bash's syntax.
    pub is_plain_sh: bool,
}

/// The state after a command that succeeded, and after one that failed.
pub struct Flow {
    pub ok: State,
    pub failed: State,
}

impl Variable {
    pub fn is_number(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty() || text.parse::<i64>().is_ok(),
            Self::Number => true,
            Self::Unknown => false,
        }
    }
}

impl State {
    pub fn new(dir: Option<PathBuf>) -> Self {
        Self { dirs: vec![dir], variables: Rc::default(), functions: Rc::default(), is_over: false, is_plain_sh: false }
    }

    /// What a new shell started from here knows.
    pub fn for_child(&self) -> Self {
        let mut child = Self { functions: Rc::default(), ..self.clone() };
        child.forget_variables();
        child
    }

    pub fn forget_variables(&mut self) {
        self.forget(|name| name != "HOME" && !steers_the_shell(name));
    }

    pub fn in_dir(&self, dir: Option<PathBuf>) -> Self {
        Self { dirs: vec![dir], ..self.clone() }
    }

    pub fn dir(&self) -> Option<&std::path::Path> {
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
        if variables.len() < MOST_VARIABLES || variables.contains_key(name) || steers_the_shell(name) {
            variables.insert(name.to_owned(), value);
        }
    }

    pub fn forget(&mut self, is_it: impl Fn(&str) -> bool) {
        if self.variables.keys().any(|name| is_it(name)) {
            Rc::make_mut(&mut self.variables).retain(|name, _| !is_it(name));
        }
    }

    /// Takes the variables of `other` into account, and nothing else of it.
    pub fn merge_variables(&mut self, other: &Self) {
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        let either = |name: &String| match (self.get(name), other.get(name)) {
            (Some(left), Some(right)) if left == right => left.clone(),
            (Some(left), Some(right)) if left.is_number() && right.is_number() => Variable::Number,
            _ => Variable::Unknown,
        };
        let names = self.variables.keys().chain(other.variables.keys());
        self.variables = Rc::new(names.map(|name| (name.clone(), either(name))).collect());
    }

    /// What holds whichever of the two paths was taken.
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
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            self.merge_functions(other);
        }
        self
    }

    fn merge_functions(&mut self, other: &Self) {
        let functions = Rc::make_mut(&mut self.functions);
        for (name, function) in functions.iter_mut() {
            function.is_certain &= other.functions.get(name).is_some_and(|theirs| theirs.is_certain);
        }
        for (name, theirs) in other.functions.iter() {
            let ours = functions.entry(name.clone()).or_insert(Function { bodies: Vec::new(), is_certain: false });
            let new: Vec<_> = theirs
                .bodies
                .iter()
                .filter(|body| !ours.bodies.iter().any(|own| Rc::ptr_eq(own, body)))
                .cloned()
                .collect();
            ours.bodies.extend(new);
        }
    }

    /// True when nothing has been assigned or defined since, not even to the value that it had. `cd` assigns `OLDPWD`.
    pub fn is_untouched_copy_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.variables, &other.variables) && Rc::ptr_eq(&self.functions, &other.functions)
    }

    /// True when a command would be read the same in both.
    pub fn knows_the_same(&self, other: &Self) -> bool {
        let known = |state: &Self| -> Vec<_> {
            let tells = |(name, value): &(&String, &Variable)| **value != Variable::Unknown || steers_the_shell(name);
            state.variables.iter().filter(tells).map(|(name, value)| (name.clone(), value.clone())).collect()
        };
        let functions =
            |state: &Self| -> Vec<_> { state.functions.values().map(|it| (it.bodies.len(), it.is_certain)).collect() };
        self.dirs == other.dirs && known(self) == known(other) && functions(self) == functions(other)
    }
}

/// For these, being set to something unknown says more than not being set.
fn steers_the_shell(name: &str) -> bool {
    matches!(name, "PWD" | "IFS" | "CDPATH" | "TMPDIR")
}

impl Flow {
    pub fn either(state: State) -> Self {
        Self { ok: state.clone(), failed: state }
    }

    pub fn merge(self, other: &Self) -> Self {
        Self { ok: self.ok.merge(&other.ok), failed: self.failed.merge(&other.failed) }
    }

    pub fn merged(self) -> State {
        self.ok.merge(&self.failed)
    }
}
