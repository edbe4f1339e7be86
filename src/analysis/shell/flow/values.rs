//! What words, variables and substitutions yield.

use std::path::Path;

use super::changes::GlobUse;
use super::{Context, Stdin, Walker};
use crate::analysis::command::arg::Arg;
use crate::analysis::secret::is_sensitive_variable;
use crate::analysis::shell::expand::{Atom, Expander, Expansion};
use crate::analysis::shell::state::{Change, State, Variable, elements_of};
use crate::analysis::shell::syntax::tree::{
    Action, Line, Operator, Piece, Redirect, Word, plain_text,
};
use crate::rule::wildcard;
use crate::rule::wildcard::HOLE;
use crate::text::up_to;

impl Walker<'_> {
    /// Expands a word of a command: braces, variables, splitting and globs.
    pub(super) fn expand(
        &mut self,
        word: &Word,
        purpose: GlobUse,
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
        if let Some(elements) = all_elements(word, state) {
            return elements;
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
            args.extend(self.match_glob(arg, glob, purpose, state));
        }
        if let Some(first) = args.first_mut() {
            first.raw.clone_from(&word.raw);
        }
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

    fn match_glob(&mut self, arg: Arg, glob: String, purpose: GlobUse, state: &State) -> Vec<Arg> {
        // A class of one is literal text, but not the text that was typed.
        if wildcard::literal(&glob).is_some_and(|literal| literal == arg.text) {
            return vec![arg];
        }
        let is_certain = !glob.contains(HOLE) && !state.has(&Change::GlobOptions);
        if is_certain
            && let Some(mut matches) = self.changes.matches(&glob, state.dir(), self.view, purpose)
        {
            if matches.is_empty() {
                matches.push(arg.text.clone());
            }
            let matched = |text| Arg {
                text,
                glob: Some(glob.clone()),
                ..arg.clone()
            };
            return matches.into_iter().map(matched).collect();
        }
        let start = up_to(&arg.text, &['*', '?', '[', HOLE]);
        vec![Arg {
            text: format!("{start}{HOLE}"),
            glob: Some(glob),
            ..Arg::unknown("")
        }]
    }

    fn home(&self, state: &State) -> Expansion {
        let value = state.get("HOME").cloned().unwrap_or(Variable::Unknown);
        let users = self.view.world.shell_home.as_deref().and_then(Path::to_str);
        let is_users = users.is_some() && value.text() == users;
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
                _ => atoms.push(Atom::Value(self.expansion(piece, state, context))),
            }
        }
        self.budget.spend_bytes(atoms.len());
        atoms
    }

    fn expansion(&mut self, piece: &Piece, state: &mut State, context: &Context) -> Expansion {
        if let Piece::Variable {
            name, is_quoted, ..
        } = piece
            && name == "HOME"
        {
            return Expansion {
                is_quoted: *is_quoted,
                ..self.home(state)
            };
        }
        let (mut value, is_quoted) = self.value_of(piece, state, context);
        self.budget.spend_bytes(value.text().map_or(0, str::len));
        if self.is_exhausted() {
            value = Variable::Unknown;
        }
        Expansion {
            value,
            is_quoted,
            is_computed: true,
            is_variable: !matches!(piece, Piece::Command { .. }),
        }
    }

    /// What a piece yields, and whether that stays one argument.
    pub(super) fn value_of(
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
                ..
            } => (
                self.operation(name, *operator, inner, state, context),
                !may_be_many(piece),
            ),
            Piece::Command { line, is_quoted } => {
                (self.substitute(line, state, context), *is_quoted)
            }
            Piece::Process(line) => {
                let first = self.found.parts.next_number();
                self.parsed_line(
                    line,
                    state.clone(),
                    &context.reading(Stdin::Unknown).forked(),
                );
                self.changes
                    .run_beside_the_rest(self.found.parts.numbers_from(first));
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

    /// The value of `${name:-inner}` and its kin.
    fn operation(
        &mut self,
        name: &str,
        operator: Operator,
        inner: &[Piece],
        state: &mut State,
        context: &Context,
    ) -> Variable {
        let had_read_secret = self.found.has_read_secret;
        let value = self.variable(name, state);
        if operator == Operator::Alternative {
            self.found.has_read_secret = had_read_secret;
        }
        self.perhaps(inner, state, context);
        let is_set = value
            .text()
            .is_some_and(|text| text.contains(|c| c != HOLE));
        match operator {
            Operator::Length => Variable::Number,
            Operator::Default | Operator::Required | Operator::Assign if is_set => value,
            Operator::Default if value.text() == Some("") => Variable::from_text(
                plain_text(inner)
                    .filter(|text| is_a_plain_path(text))
                    .as_deref(),
            ),
            Operator::WithoutLastSlash
                if let Some(text) = value.text()
                    && !text.ends_with(HOLE) =>
            {
                Variable::Text(text.strip_suffix('/').unwrap_or(text).into())
            }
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
        }
    }

    pub(super) fn variable(&mut self, name: &str, state: &State) -> Variable {
        match (state.get(name), name) {
            (Some(known @ (Variable::Text(_) | Variable::Number | Variable::Job)), _) => {
                known.clone()
            }
            (None, "?" | "#" | "$" | "!" | "RANDOM" | "SECONDS" | "LINENO") => Variable::Number,
            (None, "TMPDIR") if !self.view.is_remote => {
                self.found.guesses_tmpdir |= !self.view.world.is_exported("TMPDIR");
                Variable::from_text(self.view.world.shell_temp.to_str())
            }
            (None, "PWD") => Variable::from_text(state.dir().and_then(Path::to_str)),
            _ => {
                self.found.has_read_secret |= is_sensitive_variable(name);
                Variable::Unknown
            }
        }
    }

    /// Walks a substitution, and returns what it yields.
    fn substitute(&mut self, line: &Line, state: &State, context: &Context) -> Variable {
        let certain = self.certain_output(line, state);
        let context = Context {
            is_captured: true,
            ..context.shared()
        };
        let flow = self.parsed_line(line, state.clone(), &context);
        match flow.prints {
            Stdin::Value(value) if certain.is_none() && line.only_command().is_some() => value,
            _ => Variable::from_text(certain.as_deref()),
        }
    }

    /// The output of `cat <<'EOF'`, `pwd`, `mktemp` and `git rev-parse --show-toplevel`.
    fn certain_output(&self, line: &Line, state: &State) -> Option<String> {
        let (simple, redirects) = line.only_command()?;
        let words: Vec<_> = simple.words.iter().map(|word| word.raw.as_str()).collect();
        if !simple.assignments.is_empty() || state.functions.contains_key(*words.first()?) {
            return None;
        }
        let is_plain_flag = |flag: &&str| ["-d", "-q", "--directory"].contains(flag);
        let path = match (words.as_slice(), redirects) {
            (
                ["cat"],
                [
                    Redirect {
                        is_stdin: true,
                        action: Action::Heredoc(body),
                    },
                ],
            ) => {
                return Some(plain_text(body.get()?)?.trim_end_matches('\n').to_owned());
            }
            (["git", "rev-parse", "--show-toplevel"], []) => {
                self.view.work_tree(&self.real_dir(state)?)?.to_owned()
            }
            (["pwd"], []) => state.dir()?.to_owned(),
            (["mktemp", flags @ ..], [])
                if flags.iter().all(is_plain_flag) && state.get("TMPDIR").is_none() =>
            {
                let name = format!("tmp.{:X>10}", self.found.parts.next_number());
                self.view.world.shell_temp.join(name)
            }
            _ => return None,
        };
        path.to_str().map(str::to_owned)
    }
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

fn is_a_plain_path(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
}

/// For the word `"${a[@]}"`, if the line has given that array plain elements.
fn all_elements(word: &Word, state: &State) -> Option<Vec<Arg>> {
    let array = word.raw.strip_prefix("\"${")?.strip_suffix("[@]}\"")?;
    let elements = state.get(&elements_of(array))?.text()?;
    Some(
        elements
            .split_whitespace()
            .map(|text| Arg {
                is_computed: true,
                ..Arg::literal(text)
            })
            .collect(),
    )
}
