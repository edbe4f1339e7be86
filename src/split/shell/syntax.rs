//! The shape of a shell line, reduced to what decides a verdict.

use std::rc::Rc;

pub type Script = Vec<Node>;
/// Why a line is not understood.
pub type Puzzle = String;

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
    pub is_negated: bool,
    /// True for the keyword `time` and what follows it.
    pub is_timed: bool,
    pub is_background: bool,
}

#[derive(Debug)]
pub enum Kind {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
        text: String,
    },
    /// `a && b || c`; the first link's operator is ignored.
    Chain(Vec<(Joint, Node)>),
    Pipeline {
        stages: Vec<Node>,
        text: String,
    },
    Group(Script),
    Subshell(Script),
    If {
        branches: Vec<(Script, Script)>,
        otherwise: Script,
    },
    /// Without `words`, the values are only known at run time.
    For {
        name: String,
        words: Option<Vec<Word>>,
        body: Script,
    },
    Loop {
        condition: Script,
        body: Script,
    },
    Case {
        words: Vec<Word>,
        bodies: Vec<Script>,
    },
    /// `[[ ... ]]`
    Test(Vec<Word>),
    Arithmetic(Vec<Piece>),
    Function {
        name: String,
        body: Rc<Node>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
    pub appends: bool,
    /// An array, or an element of one. Its value is not followed.
    pub is_array: bool,
    pub raw: String,
}

#[derive(Debug)]
pub struct Redirect {
    pub is_stdin: bool,
    pub action: Action,
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    ReadWrite,
    /// `>&` or `<&`: a copy of a descriptor, or a write if the word is a name.
    Copy,
    /// A heredoc or here-string. The target is its text.
    Feed,
}

#[derive(Debug, Default)]
pub struct Word {
    pub raw: String,
    pub pieces: Vec<Piece>,
}

#[derive(Debug)]
pub enum Piece {
    Bare(String),
    Quoted(String),
    Variable {
        name: String,
        is_quoted: bool,
        is_braced: bool,
    },
    /// `${name...}` with an operator. `inner` is expanded for what it runs.
    Operation {
        name: String,
        operator: Operator,
        inner: Vec<Piece>,
        is_quoted: bool,
    },
    Command {
        source: String,
        is_quoted: bool,
    },
    Process(String),
    Arithmetic(Vec<Piece>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Length,
    /// `:-` and `:?`, which leave a value that is not empty as it is.
    Default,
    Assign,
    /// An offset and a length, which are arithmetic.
    Slice,
    Other,
}

impl Node {
    pub fn new(kind: Kind) -> Self {
        Self { kind, redirects: Vec::new(), is_negated: false, is_timed: false, is_background: false }
    }
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self { raw: crate::text::shell_quoted(text).into_owned(), pieces: vec![Piece::Quoted(text.to_owned())] }
    }

    /// The word without its quotes, if it expands nothing.
    pub fn text(&self) -> Option<String> {
        let text =
            |piece: &Piece| if let Piece::Bare(text) | Piece::Quoted(text) = piece { Some(text.clone()) } else { None };
        self.pieces.iter().map(text).collect()
    }
}
