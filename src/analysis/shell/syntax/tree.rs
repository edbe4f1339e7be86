//! The shape of a shell line, reduced to what decides a verdict.

use std::cell::OnceCell;
use std::rc::Rc;

pub type Script = Vec<Node>;

/// A whole line, or the inside of a substitution.
#[derive(Debug, Default)]
pub struct Line {
    pub source: String,
    pub script: Script,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
    pub is_negated: bool,
    pub is_background: bool,
}

#[derive(Debug)]
pub enum Kind {
    Simple(Simple),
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
    /// `[[ ... ]]`, with its operators as words.
    Test(Vec<Word>),
    Arithmetic(Vec<Piece>),
    Function {
        name: String,
        body: Rc<Node>,
    },
}

#[derive(Debug, Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    pub text: String,
    /// Only in PowerShell.
    pub spelling: Option<Spelling>,
}

#[derive(Debug, Clone)]
pub enum Spelling {
    Program,
    Cmdlet {
        typed: Vec<String>,
        /// The start of the POSIX command that does the same.
        like: Vec<String>,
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
    pub value: Vec<Piece>,
    pub appends: bool,
    /// An array, or an element of one. Its value is not followed.
    pub is_array: bool,
    pub raw: String,
}

#[derive(Debug)]
pub struct Redirect {
    pub is_stdin: bool,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    Read(Word),
    Write(Word),
    ReadWrite(Word),
    /// Copies or closes a descriptor.
    Copy,
    /// A heredoc's body comes after the rest of its line, so it is filled in later.
    Heredoc(Rc<OnceCell<Vec<Piece>>>),
    HereString(Word),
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
        line: Line,
        is_quoted: bool,
    },
    Process(Line),
    Arithmetic(Vec<Piece>),
    /// Text that was not understood, with what may run inside it.
    Opaque(Vec<Piece>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Length,
    /// `:-` and `:?`, which leave a value that is not empty as it is.
    Default,
    Assign,
    Other,
}

impl Node {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            redirects: Vec::new(),
            is_negated: false,
            is_background: false,
        }
    }
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self {
            raw: crate::text::shell_quoted(text).into_owned(),
            pieces: vec![Piece::Quoted(text.to_owned())],
        }
    }

    /// Its unquoted characters.
    pub fn bare(&self) -> impl Iterator<Item = char> {
        self.pieces.iter().flat_map(|piece| {
            if let Piece::Bare(text) = piece {
                text.chars()
            } else {
                "".chars()
            }
        })
    }
}

/// The pieces without their quotes, if they expand nothing.
pub fn plain_text(pieces: &[Piece]) -> Option<String> {
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Bare(text) | Piece::Quoted(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
