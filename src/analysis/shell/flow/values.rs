//! What variables and substitutions yield, and the places where a shell evaluates a value as code.
//!
//! With `x='a[$(cmd)]'`, `$((x))` runs `cmd`.

use super::{Context, Stdin, Walker};
use crate::analysis::command::arg::Arg;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::path::{Opens, PathValue};
use crate::analysis::part::{Part, Role};
use crate::analysis::secret::is_secret_name;
use crate::analysis::shell::expand::{Atom, Expander, Expansion};
use crate::analysis::shell::state::{Change, State, Variable};
use crate::analysis::shell::syntax::tree::{Action, Kind, Line, Operator, Piece, Word, plain_text};
use crate::rule::ToolName;
use crate::rule::wildcard::{
    HOLE, {self},
};
use crate::rule::words::is_name;
use crate::world::git;

pub const NOT_A_NUMBER: Doubt = Doubt::Evaluates("a value that stands for a number");
pub const NOT_A_NAME: Doubt = Doubt::Evaluates("a subscript in a variable's name");

impl Walker<'_> {
    /// Expands a word of a command: braces, variables, splitting and globs.
    pub(super) fn expand(
        &mut self,
        word: &Word,
        feeds_forked_loop: bool,
        state: &mut State,
        context: &Context,
    ) -> Vec<Arg> {
        if let [Piece::Bare(text)] = word.pieces.as_slice()
            && !text.contains(['{', '~', '=', '*', '?', '['])
        {
            return vec![Arg {
                text: text.clone(),
                raw: word.raw.clone(),
                ..Arg::default()
            }];
        }
        let atoms = self.atoms(&word.pieces, state, context);
        let mut expander = Expander::new(state, self.home(state));
        let Some(fields) = expander.word(atoms, &word.raw) else {
            return vec![Arg::unknown(&word.raw)];
        };
        self.found.differs_in_zsh |= expander.differs;
        let mut args = Vec::new();
        for (arg, glob) in fields {
            self.budget.spend_bytes(arg.text.len());
            args.extend(self.match_glob(arg, glob, feeds_forked_loop, state));
        }
        args.iter_mut()
            .take(1)
            .for_each(|first| first.raw.clone_from(&word.raw));
        args
    }

    /// Expands text that is neither split nor globbed.
    pub(super) fn whole(&mut self, pieces: &[Piece], state: &mut State, context: &Context) -> Arg {
        let atoms = self.atoms(pieces, state, context);
        Expander::new(state, self.home(state)).whole(&atoms)
    }

    /// For text that the shell expands only sometimes, so that what it assigns is not certain.
    pub(super) fn perhaps(
        &mut self,
        pieces: &[Piece],
        state: &mut State,
        context: &Context,
    ) -> Arg {
        let before = state.clone();
        let value = self.whole(pieces, state, context);
        state.merge_variables(&before);
        value
    }

    fn match_glob(
        &mut self,
        arg: Arg,
        glob: String,
        feeds_forked_loop: bool,
        state: &State,
    ) -> Vec<Arg> {
        // A class of one is literal text, but not the text that was typed.
        if wildcard::literal(&glob).is_some_and(|literal| literal == arg.text) {
            return vec![arg];
        }
        let is_certain = !glob.contains(HOLE) && !state.has(&Change::GlobOptions);
        match is_certain
            .then(|| {
                self.changes
                    .matches(&glob, state.dir(), self.view, feeds_forked_loop)
            })
            .flatten()
        {
            Some(matches) if matches.is_empty() => vec![Arg {
                glob: Some(glob),
                ..arg
            }],
            Some(matches) => matches
                .into_iter()
                .map(|text| Arg {
                    text,
                    glob: Some(glob.clone()),
                    ..arg.clone()
                })
                .collect(),
            None => {
                let start = arg
                    .text
                    .split(['*', '?', '[', HOLE])
                    .next()
                    .unwrap_or_default();
                vec![Arg {
                    text: format!("{start}{HOLE}"),
                    glob: Some(glob),
                    ..Arg::unknown("")
                }]
            }
        }
    }

    fn home(&self, state: &State) -> Expansion {
        let value = state.get("HOME").cloned().unwrap_or(Variable::Unknown);
        let is_users = matches!((&value, self.view.home()), (Variable::Text(text), Some(home)) if home.as_os_str() == &**text);
        Expansion {
            value,
            is_quoted: true,
            is_computed: !is_users,
            is_variable: true,
        }
    }

    fn atoms<'p>(
        &mut self,
        pieces: &'p [Piece],
        state: &mut State,
        context: &Context,
    ) -> Vec<Atom<'p>> {
        let mut atoms = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Bare(text) => atoms.extend(text.chars().map(Atom::Bare)),
                Piece::Quoted(text) => atoms.push(Atom::Quoted(text)),
                Piece::Variable {
                    name, is_quoted, ..
                } if name == "HOME" => {
                    atoms.push(Atom::Value(Expansion {
                        is_quoted: *is_quoted,
                        ..self.home(state)
                    }));
                }
                _ => {
                    let (value, is_quoted) = self.value_of(piece, state, context);
                    self.budget
                        .spend_bytes(if let Variable::Text(text) = &value {
                            text.len()
                        } else {
                            0
                        });
                    let value = if self.is_exhausted() {
                        Variable::Unknown
                    } else {
                        value
                    };
                    let is_variable = !matches!(piece, Piece::Command { .. });
                    atoms.push(Atom::Value(Expansion {
                        value,
                        is_quoted,
                        is_computed: true,
                        is_variable,
                    }));
                }
            }
        }
        self.budget.spend_bytes(atoms.len());
        atoms
    }

    /// What a piece yields, and whether that stays one argument.
    fn value_of(
        &mut self,
        piece: &Piece,
        state: &mut State,
        context: &Context,
    ) -> (Variable, bool) {
        match piece {
            Piece::Bare(text) | Piece::Quoted(text) => (Variable::Text(text.as_str().into()), true),
            Piece::Variable {
                name, is_quoted, ..
            } => (self.variable(name, state), *is_quoted && name != "@"),
            Piece::Operation {
                name,
                operator,
                inner,
                is_quoted,
            } => {
                let value = self.variable(name, state);
                self.perhaps(inner, state, context);
                let is_set = matches!(&value, Variable::Text(text) if text.contains(|c| c != HOLE));
                let value = match operator {
                    Operator::Length => Variable::Number,
                    Operator::Default | Operator::Assign if is_set => value,
                    Operator::Assign => {
                        self.assign(
                            name,
                            Variable::Unknown,
                            &format!("${{{name}:=…}}"),
                            state,
                            context,
                        );
                        Variable::Unknown
                    }
                    _ => Variable::Unknown,
                };
                (value, *is_quoted && !may_be_many(piece))
            }
            Piece::Command { line, is_quoted } => {
                let output = self.certain_output(line, state);
                self.parsed_line(line, state.clone(), &context.shared());
                (
                    output.map_or(Variable::Unknown, |text| Variable::Text(text.into())),
                    *is_quoted,
                )
            }
            Piece::Process(line) => {
                let first = self.found.parts.len();
                self.parsed_line(
                    line,
                    state.clone(),
                    &context.reading(Stdin::Unknown).forked(),
                );
                self.changes
                    .run_beside_the_rest(first..self.found.parts.len());
                (Variable::Text("/dev/fd/63".into()), true)
            }
            Piece::Arithmetic(pieces) => {
                self.arithmetic(pieces, state, context);
                (Variable::Number, true)
            }
            Piece::Opaque(inside) => {
                self.perhaps(inside, state, context);
                (Variable::Unknown, false)
            }
        }
    }

    pub(super) fn variable(&mut self, name: &str, state: &State) -> Variable {
        match (state.get(name), name) {
            (Some(known @ (Variable::Text(_) | Variable::Number)), _) => known.clone(),
            (None, "?" | "#" | "$" | "RANDOM" | "SECONDS" | "LINENO") => Variable::Number,
            (None, "PWD") => state
                .dir()
                .and_then(|dir| dir.to_str())
                .map_or(Variable::Unknown, |dir| Variable::Text(dir.into())),
            _ => {
                self.found.has_read_secret |= is_secret_name(name);
                if name == "!" {
                    Variable::Number
                } else {
                    Variable::Unknown
                }
            }
        }
    }

    /// The output of `cat <<'EOF'`, `pwd`, `mktemp` and `git rev-parse --show-toplevel`.
    fn certain_output(&self, line: &Line, state: &State) -> Option<String> {
        let [node] = line.script.as_slice() else {
            return None;
        };
        let Kind::Simple(simple) = &node.kind else {
            return None;
        };
        let words: Vec<_> = simple.words.iter().map(|word| word.raw.as_str()).collect();
        if !simple.assignments.is_empty() || state.functions.contains_key(*words.first()?) {
            return None;
        }
        match (words.as_slice(), node.redirects.as_slice()) {
            (["cat"], [feed]) if feed.is_stdin => {
                let Action::Heredoc(body) = &feed.action else {
                    return None;
                };
                Some(plain_text(body.get()?)?.trim_end_matches('\n').to_owned())
            }
            (["git", "rev-parse", "--show-toplevel"], []) => {
                let dir = self.real_dir(state).filter(|_| !self.view.is_remote)?;
                git::work_tree(&dir)?.to_str().map(str::to_owned)
            }
            (["pwd"], []) => state.dir()?.to_str().map(str::to_owned),
            (["mktemp", flags @ ..], [])
                if flags
                    .iter()
                    .all(|flag| ["-d", "-q", "--directory"].contains(flag)) =>
            {
                let name = format!("tmp.{:X>10}", self.found.parts.len());
                self.view
                    .world
                    .temp
                    .join(name)
                    .to_str()
                    .filter(|_| state.get("TMPDIR").is_none())
                    .map(str::to_owned)
            }
            _ => None,
        }
    }

    pub(super) fn arithmetic(&mut self, pieces: &[Piece], state: &mut State, context: &Context) {
        let mut text = String::new();
        for piece in pieces {
            match self.value_of(piece, state, context).0 {
                Variable::Text(value) => text.push_str(&value),
                // A number right after a name is part of the name.
                Variable::Number if !text.ends_with(is_word_char) => text.push('0'),
                _ => text.push(HOLE),
            }
        }
        self.arithmetic_text(&text, state, context);
    }

    pub(super) fn arithmetic_text(&mut self, text: &str, state: &mut State, context: &Context) {
        if !text
            .chars()
            .all(|c| is_word_char(c) || " \t\n+-*/%<>=!~&|^?:,()#".contains(c))
        {
            return self.doubt(NOT_A_NUMBER);
        }
        let assigns =
            text.contains("++") || text.contains("--") || text.replace("==", "").contains('=');
        let set_first = text
            .split_once('=')
            .filter(|(_, value)| !value.starts_with('='))
            .map(|(name, _)| name.trim());
        let names = text
            .split(|c| !is_word_char(c))
            .filter(|word| is_name(word));
        for (index, name) in names.clone().enumerate() {
            if !(index == 0 && set_first == Some(name) || self.variable(name, state).is_number()) {
                return self.doubt(NOT_A_NUMBER);
            }
        }
        for name in names.filter(|name| assigns && *name != "RANDOM" && *name != "SECONDS") {
            self.assign(name, Variable::Number, text.trim(), state, context);
        }
    }

    /// `[[ ... ]]`, where `-eq` and its kin are arithmetic and `-v` takes a subscript.
    pub(super) fn test(&mut self, words: &[Word], state: &mut State, context: &Context) {
        let values: Vec<_> = words
            .iter()
            .map(|word| self.perhaps(&word.pieces, state, context))
            .collect();
        let dir = self.real_dir(state);
        for name in values
            .iter()
            .filter(|value| value.is_known() && value.text.contains('/'))
        {
            let path = PathValue {
                opens: Opens::Existence,
                ..PathValue::new(&name.text, dir.as_deref(), self.view)
            };
            self.add(Part {
                doubt: None,
                ..Part::file(ToolName::Read, path, Role::Background, dir.as_deref())
            });
        }
        let is_number = |at: Option<usize>| {
            at.and_then(|at| values.get(at))
                .is_some_and(Arg::is_plain_number)
        };
        for (at, word) in words.iter().enumerate() {
            match word.raw.as_str() {
                "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge"
                    if !is_number(at.checked_sub(1)) || !is_number(Some(at + 1)) =>
                {
                    self.doubt(NOT_A_NUMBER);
                }
                "-t" if !is_number(Some(at + 1)) => self.doubt(NOT_A_NUMBER),
                "-v" | "-R" if !values.get(at + 1).is_some_and(|name| is_name(&name.text)) => {
                    self.doubt(NOT_A_NAME)
                }
                // zsh leaves the match in variables of its own.
                "=~" => state.forget(|name| {
                    ["MATCH", "MBEGIN", "MEND", "match", "mbegin", "mend"].contains(&name)
                }),
                _ => {}
            }
        }
    }
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// `"$@"` and `"${a[@]}"` give several words, even inside another expansion.
fn may_be_many(piece: &Piece) -> bool {
    match piece {
        Piece::Variable { name, .. } => name == "@",
        Piece::Operation {
            name,
            inner,
            is_quoted,
            ..
        } => name == "@" || !is_quoted || inner.iter().any(may_be_many),
        _ => false,
    }
}
