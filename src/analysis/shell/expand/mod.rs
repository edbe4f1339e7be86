//! From words to arguments: resolved where the shell's result is certain, and with holes where it is not.
//!
//! Variables and substitutions have their values by now, so nothing here runs or assigns anything.

mod braces;
mod fields;
pub mod globs;

use fields::Fields;

use super::state::{Dialect, State, Variable};
use crate::analysis::command::arg::Arg;
use crate::rule::words::{assignment, is_name};

/// The smallest part of a word.
#[derive(Clone)]
pub enum Atom<'a> {
    Bare(char),
    Quoted(&'a str),
    Value(Expansion),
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
        let (words, mut fields) = (braces::expand(atoms)?, Fields::default());
        let is_assignment = words.len() == 1 && assignment(raw).is_some();
        for word in &words {
            self.push_word(word, is_assignment, &mut fields);
            fields.end();
        }
        Some(fields.finish())
    }

    /// Text that is neither split nor globbed: an assignment's value, a heredoc, a `case` word.
    pub fn whole(&mut self, atoms: &[Atom<'_>]) -> Arg {
        let mut fields = Fields::whole();
        for (index, path) in atoms
            .split(|atom| matches!(atom, Atom::Bare(':')))
            .enumerate()
        {
            fields.push(if index == 0 { "" } else { ":" }, true);
            self.push_path(path, &mut fields);
        }
        fields.end();
        fields.finish().pop().unwrap_or_default().0
    }

    /// Only bash expands `~` in an argument that looks like an assignment, as `of=~/x` does.
    fn push_word(&mut self, atoms: &[Atom<'_>], is_assignment: bool, fields: &mut Fields) {
        let is = |atom: &Atom<'_>, marks: &str| matches!(atom, Atom::Bare(c) if marks.contains(*c));
        let name: String = atoms
            .iter()
            .map_while(|atom| {
                if let Atom::Bare(c) = atom {
                    Some(*c)
                } else {
                    None
                }
            })
            .collect();
        let has_inner_tilde = atoms
            .windows(2)
            .any(|pair| matches!(pair, [before, Atom::Bare('~')] if is(before, "=:")));
        if !has_inner_tilde
            || !name.contains('=')
            || !name.split(['=', '+', '[']).next().is_some_and(is_name)
        {
            return self.push_path(atoms, fields);
        }
        self.differs = true;
        match (
            self.state.dialect,
            atoms.split_at_checked(name.find('=').unwrap_or(0) + 1),
        ) {
            (Dialect::Zsh, _) => self.push_path(atoms, fields),
            (Dialect::Bash, Some((name, value)))
                if is_assignment && !value.iter().any(|atom| is(atom, ":=")) =>
            {
                self.push_path(name, fields);
                self.push_path(value, fields);
            }
            _ => fields.push_unknown(true),
        }
    }

    /// Text whose start may stand for a folder or, in zsh, for a program.
    fn push_path(&mut self, atoms: &[Atom<'_>], fields: &mut Fields) {
        let is_empty = |atom: &&Atom<'_>| match atom {
            Atom::Bare(_) => false,
            Atom::Quoted(text) => text.is_empty(),
            Atom::Value(Expansion { value, .. }) => {
                !matches!(value, Variable::Text(text) if !text.is_empty())
            }
        };
        let rest = match atoms {
            [Atom::Bare('~'), rest @ ..] if matches!(rest, [] | [Atom::Bare('/'), ..]) => {
                fields.push_value(&self.home, true);
                rest
            }
            // No program's name starts with `=`, so zsh can only fail here.
            [Atom::Bare('=')] | [Atom::Bare('='), Atom::Bare('='), ..] => atoms,
            // zsh looks at the start of a word after it has expanded what may be empty.
            _ if matches!(
                atoms.iter().find(|atom| !is_empty(atom)),
                Some(Atom::Bare('~' | '='))
            ) =>
            {
                fields.push_unknown(false);
                let (lead, slash) = (
                    atoms.iter().take_while(is_empty).count(),
                    |atom: &Atom<'_>| matches!(atom, Atom::Bare('/')),
                );
                let (start, rest) =
                    atoms.split_at(atoms.iter().position(slash).unwrap_or(atoms.len()));
                if lead > 0
                    || start
                        .iter()
                        .any(|atom| !matches!(atom, Atom::Bare(c) if !"*?[".contains(*c)))
                {
                    fields.push_unknown(true);
                }
                rest
            }
            _ => atoms,
        };
        // A lone `$` in a word can keep bash from splitting it.
        let splits_oddly = self.state.get("IFS").is_some()
            || atoms.iter().any(|atom| matches!(atom, Atom::Bare('$')));
        for atom in rest {
            match atom {
                Atom::Bare(c) => fields.push(c.encode_utf8(&mut [0; 4]), false),
                Atom::Quoted(text) => fields.push(text, true),
                Atom::Value(it) if it.is_quoted || fields.is_whole() => fields.push_value(it, true),
                Atom::Value(_) if splits_oddly => fields.push_unknown(true),
                Atom::Value(it) => self.push_unquoted(it, fields),
            }
        }
    }

    fn push_unquoted(&mut self, expansion: &Expansion, fields: &mut Fields) {
        let holds = |marks: &[char]| matches!(&expansion.value, Variable::Text(text) if text.contains(marks));
        let (splits, globs) = (
            holds(&[' ', '\t', '\n']),
            holds(&['*', '?', '[', ']']) || fields.is_in_class(),
        );
        if expansion.is_variable && (splits || globs) {
            self.differs = true;
            fields.push_value(expansion, self.state.dialect == Dialect::Zsh);
        } else if globs {
            fields.push_unknown(true);
        } else {
            fields.push_value(expansion, false);
        }
    }
}
