//! The shape of a shell line, reduced to what decides a verdict.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::text::Cursor;

pub type Script = Vec<Node>;

/// A whole line, or the inside of a substitution.
#[derive(Debug, Default)]
pub struct Line {
    pub source: String,
    pub script: Script,
}

/// One command, simple or compound, with what stands around it.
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

/// Assignments and words, such as `A=1 make test`.
#[derive(Debug, Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    pub text: String,
    /// Only in PowerShell.
    pub spelling: Option<Spelling>,
}

/// What a command's name stands for in PowerShell.
#[derive(Debug, Clone)]
pub enum Spelling {
    Program,
    Cmdlet {
        typed: Vec<String>,
        /// The start of the POSIX command that does the same.
        like: Vec<String>,
    },
}

/// `&&` or `||`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
}

/// `NAME=value` in front of a command, or alone.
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

/// What a redirect does.
#[derive(Debug)]
pub enum Action {
    Read(Word),
    Write(Word),
    Append(Word),
    ReadWrite(Word),
    /// Copies or closes a descriptor.
    Copy,
    /// A heredoc's body comes after the rest of its line, so it is filled in later.
    Heredoc(Rc<OnceCell<Vec<Piece>>>),
    HereString(Word),
}

/// One word as it was written, and the pieces that it is made of.
#[derive(Debug, Default)]
pub struct Word {
    pub raw: String,
    pub pieces: Vec<Piece>,
}

/// A stretch of a word that expands in one way.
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

/// The operators of `${...}`, as far as they differ to the gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Length,
    /// `:-`
    Default,
    /// `:?`, which also leaves a value that is not empty as it is.
    Required,
    /// `:+` and `+`, which only tell whether there is a value.
    Alternative,
    /// `%/`
    WithoutLastSlash,
    Assign,
    Other,
}

impl Line {
    /// The command and its redirects, if the line is nothing more.
    pub fn only_command(&self) -> Option<(&Simple, &[Redirect])> {
        match self.script.as_slice() {
            [
                Node {
                    kind: Kind::Simple(simple),
                    redirects,
                    ..
                },
            ] => Some((simple, redirects)),
            _ => None,
        }
    }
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

    /// A pipeline of one stage is that stage.
    pub fn pipeline(stages: Vec<Self>, text: &str) -> Self {
        match <[Self; 1]>::try_from(stages) {
            Ok([only]) => only,
            Err(stages) => Self::new(Kind::Pipeline {
                stages,
                text: text.to_owned(),
            }),
        }
    }
}

impl Joint {
    /// Moves past `&&` or `||`, if the text goes on with one.
    pub fn eat(cursor: &mut Cursor<'_>) -> Option<Self> {
        if cursor.eat("&&") {
            Some(Self::And)
        } else if cursor.eat("||") {
            Some(Self::Or)
        } else {
            None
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
        self.pieces.iter().flat_map(|piece| match piece {
            Piece::Bare(text) => text.chars(),
            _ => "".chars(),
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
