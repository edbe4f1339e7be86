//! From words to arguments: resolved where bash's result is certain, and with holes where it is not.

use super::arg::Arg;
use super::braces::{self, Atom};
use super::state::{State, Variable};
use super::syntax::{Action, Kind, Operator, Piece, Script, Word};
use super::walk::{Stdin, Walker};
use super::{globs, parse};
use crate::limits;
use crate::rule::wildcard::{self, HOLE};
use crate::rule::words::{assignment, is_name};
use crate::secret::is_secret_name;

/// The arguments that one word is becoming.
#[derive(Default)]
struct Fields {
    done: Vec<(Arg, String)>,
    text: String,
    /// `text` as a glob, with what was quoted escaped.
    glob: String,
    /// True after an unquoted `[` in this step of a path.
    is_in_class: bool,
    /// True once the field counts even if it is empty.
    is_started: bool,
    is_computed: bool,
    splits: bool,
    has_text_hole: bool,
    /// True when the word is `name=...` as typed. Only then is a `~` after its `=` certain to expand.
    is_plain_assignment: bool,
}

impl Fields {
    fn push(&mut self, text: &str, is_quoted: bool) {
        self.text.push_str(text);
        if !is_quoted {
            self.glob.push_str(text);
            self.is_in_class = text.rfind(['[', '/']).map_or(self.is_in_class, |at| text.get(at..=at) == Some("["));
        } else if self.is_in_class && text.contains(['!', '^', '[', ']', '*', '?', '-']) {
            // Escaping has no form for a quoted character inside a class.
            self.glob.push(HOLE);
        } else {
            self.glob.push_str(&wildcard::escape(text));
        }
        self.is_started = true;
    }

    fn push_value(&mut self, value: &Variable, is_quoted: bool) {
        match value {
            Variable::Text(text) if is_quoted => {
                self.has_text_hole |= text.contains(HOLE);
                self.push(text, true);
            }
            Variable::Text(text) if !text.contains([HOLE, '\\']) => {
                for (index, field) in text.split([' ', '\t', '\n']).enumerate() {
                    if index > 0 {
                        self.end_field();
                    }
                    if !field.is_empty() {
                        self.push(field, false);
                    }
                }
            }
            unknown => {
                let is_text = *unknown != Variable::Number;
                self.push("\0", true);
                self.has_text_hole |= is_text;
                self.splits |= is_text && !is_quoted;
            }
        }
    }

    fn end_field(&mut self) {
        self.is_in_class = false;
        if std::mem::take(&mut self.is_started) {
            let (text, has_text_hole) = (std::mem::take(&mut self.text), std::mem::take(&mut self.has_text_hole));
            let is_number = text.contains(HOLE) && !has_text_hole;
            let arg = Arg { text, is_number, splits: std::mem::take(&mut self.splits), ..Arg::default() };
            self.done.push((arg, std::mem::take(&mut self.glob)));
        }
    }
}

/// Whether `start`, which ends in `=`, is `name=`, `name+=` or `name[index]=`.
fn looks_like_assignment(start: &str) -> bool {
    start.split(['=', '+', '[']).next().is_some_and(is_name)
}

impl Walker<'_> {
    /// Expands a word of a command: braces, variables, splitting and globs.
    pub fn expand(&mut self, word: &Word, state: &mut State, stdin: &Stdin) -> Vec<Arg> {
        if let [Piece::Bare(text)] = word.pieces.as_slice()
            && !text.contains(['{', '~', '*', '?', '['])
        {
            return vec![Arg { text: text.clone(), raw: word.raw.clone(), ..Arg::default() }];
        }
        let Some(words) = braces::expand(braces::atoms(&word.pieces)) else {
            self.expand_whole(&word.pieces, state, stdin);
            if word.raw.contains('$') {
                self.doubt("braces may join a `$` to other text");
            }
            return vec![Arg::unknown(&word.raw)];
        };
        let is_plain_assignment = words.len() == 1 && assignment(&word.raw).is_some();
        let mut fields = Fields { is_plain_assignment, ..Fields::default() };
        for atoms in words {
            self.push_atoms(&atoms, false, &mut fields, state, stdin);
            fields.end_field();
        }
        let mut args = Vec::new();
        for (arg, glob) in fields.done {
            args.extend(self.match_glob(Arg { is_computed: fields.is_computed, ..arg }, glob, state));
        }
        if let Some(first) = args.first_mut() {
            first.raw.clone_from(&word.raw);
        }
        args
    }

    /// Expands text that is neither split nor globbed: an assignment's value, a heredoc, a `case` word.
    pub fn expand_whole(&mut self, pieces: &[Piece], state: &mut State, stdin: &Stdin) -> Arg {
        let mut fields = Fields { is_started: true, is_plain_assignment: true, ..Fields::default() };
        self.push_atoms(&braces::atoms(pieces), true, &mut fields, state, stdin);
        fields.end_field();
        let arg = fields.done.pop().unwrap_or_default().0;
        Arg { is_computed: fields.is_computed, splits: false, ..arg }
    }

    fn match_glob(&mut self, arg: Arg, glob: String, state: &State) -> Vec<Arg> {
        // A class of one is literal text, but not the text that was typed.
        if wildcard::literal(&glob).is_some_and(|literal| literal == arg.text) {
            return vec![arg];
        }
        let is_certain = !glob.contains(HOLE) && !self.glob_options_changed;
        let matches = is_certain.then(|| globs::expand(&glob, state.dir(), self.site, &self.created)).flatten();
        if matches.is_some() {
            let (dir, created) = (state.dir().map(Into::into), self.created.len());
            self.globs.push(globs::Expanded { glob: glob.clone(), dir, created, feeds_forked_loop: false });
        }
        match matches {
            Some(matches) if matches.is_empty() => vec![Arg { glob: Some(glob), ..arg }],
            Some(matches) => {
                matches.into_iter().map(|text| Arg { text, glob: Some(glob.clone()), ..arg.clone() }).collect()
            }
            None => {
                let start = wildcard::literal_start(&glob).0.into_owned();
                vec![Arg { text: format!("{start}{HOLE}"), glob: Some(glob), ..Arg::unknown("") }]
            }
        }
    }

    fn push_atoms(
        &mut self,
        atoms: &[Atom<'_>],
        is_whole: bool,
        fields: &mut Fields,
        state: &mut State,
        stdin: &Stdin,
    ) {
        let (mut rest, mut may_start_path, mut is_assignment) = (atoms, true, is_whole);
        let has_lone_dollar = atoms.iter().any(|atom| matches!(atom, Atom::Char('$')));
        while let Some((atom, after)) = rest.split_first() {
            rest = after;
            let starts_path = std::mem::take(&mut may_start_path);
            match atom {
                Atom::Char('~') if starts_path => {
                    let ends_name = |atom: &&Atom<'_>| {
                        matches!(atom, Atom::Char('/')) || (is_assignment && matches!(atom, Atom::Char(':')))
                    };
                    let name: Vec<_> = rest.iter().take_while(|atom| !ends_name(atom)).collect();
                    let mut user = name.iter().take_while(|atom| !matches!(atom, Atom::Char(':' | '=')));
                    if user.any(|atom| matches!(atom, Atom::Piece(_))) {
                        fields.push("~", true);
                    } else {
                        let is_home = name.is_empty() && (!is_assignment || fields.is_plain_assignment);
                        let home = if is_home { self.variable("HOME", state) } else { Variable::Unknown };
                        fields.is_computed |= self.is_home_changed(state);
                        fields.push_value(&home, true);
                        rest = rest.get(name.len()..).unwrap_or_default();
                    }
                }
                Atom::Char(c) => {
                    fields.push(c.encode_utf8(&mut [0; 4]), false);
                    // Bash also expands `~` in an argument that looks like an assignment, as `of=~/x` does.
                    let begins_value = *c == '=' && !is_assignment && looks_like_assignment(&fields.text);
                    is_assignment |= begins_value;
                    may_start_path = begins_value || (is_assignment && *c == ':');
                }
                Atom::Piece(Piece::Bare(text) | Piece::Quoted(text)) => fields.push(text, true),
                Atom::Piece(piece) => {
                    let (mut value, is_quoted) = self.value_of(piece, state, stdin);
                    let is_quoted = is_quoted || is_whole;
                    let size = if let Variable::Text(text) = &value { text.len() } else { 0 };
                    self.expanded_bytes += size;
                    // A lone `$` in a word can keep bash from splitting it.
                    let splits_oddly = state.get("IFS").is_some() || has_lone_dollar;
                    if (!is_quoted && splits_oddly) || self.expanded_bytes > limits::EXPANDED_BYTES {
                        value = Variable::Unknown;
                    }
                    let is_home =
                        matches!(piece, Piece::Variable { name, .. } if name == "HOME") && !self.is_home_changed(state);
                    fields.is_computed |= !is_home;
                    fields.push_value(&value, is_quoted);
                }
            }
        }
        self.expanded_bytes += atoms.len();
    }

    fn is_home_changed(&self, state: &State) -> bool {
        !matches!((state.get("HOME"), &self.site.home), (Some(Variable::Text(text)), Some(home)) if home.as_os_str() == &**text)
    }

    /// What an expansion yields, and whether that stays one argument.
    pub fn value_of(&mut self, piece: &Piece, state: &mut State, stdin: &Stdin) -> (Variable, bool) {
        match piece {
            Piece::Bare(text) | Piece::Quoted(text) => (Variable::Text(text.as_str().into()), true),
            Piece::Variable { name, is_quoted, .. } => (self.variable(name, state), *is_quoted && name != "@"),
            Piece::Operation { name, operator, inner, is_quoted } => {
                let value = self.variable(name, state);
                // The inner text is expanded only for some values, so what it assigns is not certain.
                let before = state.clone();
                if *operator == Operator::Slice {
                    self.arithmetic(inner, state, stdin)
                } else {
                    drop(self.expand_whole(inner, state, stdin))
                }
                state.merge_variables(&before);
                let is_set = matches!(&value, Variable::Text(text) if text.contains(|c| c != HOLE));
                let value = match operator {
                    Operator::Length => Variable::Number,
                    Operator::Default | Operator::Assign if is_set => value,
                    Operator::Assign => {
                        self.assign(name, Variable::Unknown, &format!("${{{name}:=…}}"), state);
                        Variable::Unknown
                    }
                    _ => Variable::Unknown,
                };
                let may_be_many = name == "@"
                    || inner.iter().any(|piece| matches!(piece, Piece::Variable { name, .. } if name == "@"));
                (value, *is_quoted && !may_be_many)
            }
            Piece::Command { source, is_quoted } => (self.substitute(source, state, stdin), *is_quoted),
            Piece::Process(source) => {
                let first = self.parts.len();
                let script = parse::parse(source).and_then(|script| {
                    // Bash drops the word, which moves the arguments after it.
                    if script.is_empty() { Err("a process substitution is empty".to_owned()) } else { Ok(script) }
                });
                self.forks += 1;
                self.parsed_line(source, script, state.clone(), &Stdin::Unknown);
                self.forks -= 1;
                self.concurrent.push(first..self.parts.len());
                (Variable::Text("/dev/fd/63".into()), true)
            }
            Piece::Arithmetic(pieces) => {
                self.arithmetic(pieces, state, stdin);
                (Variable::Number, true)
            }
        }
    }

    pub fn variable(&mut self, name: &str, state: &State) -> Variable {
        match (state.get(name), name) {
            (Some(Variable::Text(text)), _) => Variable::Text(text.clone()),
            (Some(Variable::Number), _) | (None, "?" | "#" | "$" | "!" | "RANDOM" | "SECONDS" | "LINENO") => {
                Variable::Number
            }
            (None, "PWD") => {
                state.dir().and_then(|dir| dir.to_str()).map_or(Variable::Unknown, |dir| Variable::Text(dir.into()))
            }
            _ => {
                self.has_read_secret |= is_secret_name(name);
                Variable::Unknown
            }
        }
    }

    fn substitute(&mut self, source: &str, state: &State, stdin: &Stdin) -> Variable {
        let script = parse::parse(source);
        let output = script.as_ref().ok().and_then(|script| self.certain_output(script, state));
        self.parsed_line(source, script, state.clone(), stdin);
        output.unwrap_or(Variable::Unknown)
    }

    /// The output of `cat <<'EOF'`, `pwd` and `mktemp`.
    fn certain_output(&mut self, script: &Script, state: &State) -> Option<Variable> {
        let [node] = script.as_slice() else { return None };
        let Kind::Simple { assignments, words, .. } = &node.kind else { return None };
        let words: Vec<_> = words.iter().map(|word| word.raw.as_str()).collect();
        if !assignments.is_empty() || state.functions.contains_key(*words.first()?) {
            return None;
        }
        let text = match (words.as_slice(), node.redirects.as_slice()) {
            (["cat"], [feed]) if feed.action == Action::Feed && feed.is_stdin && feed.target.raw.is_empty() => {
                feed.target.text()?.trim_end_matches('\n').to_owned()
            }
            (["pwd"], []) => state.dir()?.to_str()?.to_owned(),
            (["mktemp", flags @ ..], [])
                if flags.iter().all(|flag| ["-d", "-q", "--directory"].contains(flag))
                    && state.get("TMPDIR").is_none() =>
            {
                self.temporaries += 1;
                std::env::temp_dir().join(format!("tmp.XXXXXXXXX{}", self.temporaries)).to_str()?.to_owned()
            }
            _ => return None,
        };
        Some(Variable::Text(text.into()))
    }
}
