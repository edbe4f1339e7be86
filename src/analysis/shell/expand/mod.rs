//! From words to arguments: resolved where the shell's result is certain, and with holes where it
//! is not.
//!
//! Variables and substitutions have their values by now, so nothing here runs or assigns anything.

mod braces;
mod fields;
pub mod globs;

use fields::Fields;

use super::dialect::Dialect;
use super::state::{State, Variable};
use crate::analysis::command::arg::Arg;
use crate::rule::words::{assignment, is_name};
use crate::text::up_to;

/// The smallest part of a word.
#[derive(Clone)]
pub enum Atom<'a> {
    Bare(char),
    Quoted(&'a str),
    Value(Expansion),
}

impl Atom<'_> {
    fn bare(&self) -> Option<char> {
        match self {
            Self::Bare(c) => Some(*c),
            _ => None,
        }
    }

    /// True for an unquoted character that is one of `marks`.
    fn is_among(&self, marks: &str) -> bool {
        self.bare().is_some_and(|c| marks.contains(c))
    }

    fn may_be_empty(&self) -> bool {
        match self {
            Self::Bare(_) => false,
            Self::Quoted(text) => text.is_empty(),
            Self::Value(expansion) => expansion.value.text().is_none_or(str::is_empty),
        }
    }
}

/// What a variable or a substitution yields.
#[derive(Clone)]
pub struct Expansion {
    pub value: Variable,
    pub is_quoted: bool,
    /// False for the user's own `$HOME`, which hides nothing.
    pub is_computed: bool,
    pub is_variable: bool,
}

/// An argument before globbing, and its text as a glob.
pub type Field = (Arg, String);

/// Turns the words of one command into arguments.
pub struct Expander<'a> {
    state: &'a State,
    home: Expansion,
    /// True once zsh would have given other arguments than bash.
    pub differs: bool,
}

impl<'a> Expander<'a> {
    pub fn new(state: &'a State, home: Expansion) -> Self {
        Self {
            state,
            home,
            differs: false,
        }
    }

    /// A word of a command: braces, `~` and splitting. `None` when its braces are not certain.
    pub fn word(&mut self, atoms: Vec<Atom<'_>>, raw: &str) -> Option<Vec<Field>> {
        let words = braces::expand(atoms)?;
        let is_assignment = words.len() == 1 && assignment(raw).is_some();
        let mut fields = Fields::default();
        for word in &words {
            match value_with_a_tilde(word) {
                Some(start) => self.push_setting(word, is_assignment.then_some(start), &mut fields),
                None => self.push_path(word, &mut fields),
            }
            fields.end();
        }
        Some(fields.finish())
    }

    /// Text that is neither split nor globbed: an assignment's value, a heredoc, a `case` word.
    pub fn whole(&mut self, atoms: &[Atom<'_>]) -> Arg {
        let mut fields = Fields::whole();
        for (index, path) in atoms.split(|atom| atom.is_among(":")).enumerate() {
            fields.push_quoted(if index == 0 { "" } else { ":" });
            self.push_path(path, &mut fields);
        }
        fields.end();
        let (arg, _) = fields.finish().pop().unwrap_or_default();
        arg
    }

    /// Only bash expands `~` in an argument that looks like an assignment, as `of=~/x` does.
    /// `value_start` is `None` where it is not certain to look like one.
    fn push_setting(
        &mut self,
        atoms: &[Atom<'_>],
        value_start: Option<usize>,
        fields: &mut Fields,
    ) {
        self.differs = true;
        let halves = value_start.and_then(|start| atoms.split_at_checked(start));
        match (self.state.dialect, halves) {
            (Dialect::Zsh, _) => self.push_path(atoms, fields),
            (Dialect::Bash, Some((name, value)))
                if !value.iter().any(|atom| atom.is_among(":=")) =>
            {
                self.push_path(name, fields);
                self.push_path(value, fields);
            }
            _ => fields.push_unknown_words(),
        }
    }

    /// Text whose start may stand for a folder or, in zsh, for a program.
    fn push_path(&mut self, atoms: &[Atom<'_>], fields: &mut Fields) {
        // A lone `$` in a word can keep bash from splitting it.
        let splits_oddly =
            self.state.get("IFS").is_some() || atoms.iter().any(|atom| atom.is_among("$"));
        for atom in self.push_start(atoms, fields) {
            match atom {
                Atom::Bare(c) => fields.push_bare(c.encode_utf8(&mut [0; 4])),
                Atom::Quoted(text) => fields.push_quoted(text),
                Atom::Value(value) if value.is_quoted || fields.is_whole() => {
                    fields.push_quoted_value(value)
                }
                Atom::Value(_) if splits_oddly => fields.push_unknown_words(),
                Atom::Value(value) => self.push_unquoted(value, fields),
            }
        }
    }

    /// Expands a leading `~` or `=`, and returns the rest.
    fn push_start<'w, 'p>(&self, atoms: &'w [Atom<'p>], fields: &mut Fields) -> &'w [Atom<'p>] {
        if let [Atom::Bare('~'), rest @ ..] = atoms
            && matches!(rest, [] | [Atom::Bare('/'), ..])
        {
            fields.push_quoted_value(&self.home);
            return rest;
        }
        // No program's name starts with `=`, so zsh can only fail here.
        if matches!(
            atoms,
            [Atom::Bare('=')] | [Atom::Bare('='), Atom::Bare('='), ..]
        ) {
            return atoms;
        }
        // zsh looks at the start of a word after it has expanded what may be empty.
        let first = atoms.iter().find(|atom| !atom.may_be_empty());
        if !first.is_some_and(|first| first.is_among("~=")) {
            return atoms;
        }
        let (start, rest) =
            atoms.split_at(atoms.iter().take_while(|atom| !atom.is_among("/")).count());
        fields.push_hole();
        if start
            .iter()
            .any(|atom| atom.bare().is_none() || atom.is_among("*?["))
        {
            fields.push_unknown_words();
        }
        rest
    }

    fn push_unquoted(&mut self, expansion: &Expansion, fields: &mut Fields) {
        let text = expansion.value.text().unwrap_or_default();
        let splits = text.contains([' ', '\t', '\n']);
        let globs = text.contains(['*', '?', '[', ']']) || fields.is_in_class();
        let shells_differ = expansion.is_variable && (splits || globs);
        self.differs |= shells_differ;
        if shells_differ && self.state.dialect == Dialect::Zsh {
            fields.push_quoted_value(expansion);
        } else if globs && !shells_differ {
            fields.push_unknown_words();
        } else {
            fields.push_split_value(expansion);
        }
    }
}

/// Where the value starts in a word such as `name=~/x` or `name=a:~/x`.
fn value_with_a_tilde(atoms: &[Atom<'_>]) -> Option<usize> {
    let has_inner_tilde = atoms
        .windows(2)
        .any(|pair| matches!(pair, [before, Atom::Bare('~')] if before.is_among("=:")));
    if !has_inner_tilde {
        return None;
    }
    let start: String = atoms.iter().map_while(Atom::bare).collect();
    let equals = start.find('=')?;
    if is_name(up_to(&start, &['=', '+', '['])) {
        Some(equals + 1)
    } else {
        None
    }
}
