//! Code that a command runs, and that the gate can read: tasks and shell scripts. What it finds
//! there only tightens a verdict.

use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Context, Stdin, Walker};
use crate::analysis::catalog::program::Trait;
use crate::analysis::catalog::table::{SHELLS, TOOL_FOLDERS};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::invocation::{Invocation, is_system_program};
use crate::analysis::doubt::Doubt;
use crate::analysis::part::found::{Body, Found};
use crate::analysis::part::{Part, Role};
use crate::analysis::shell::dialect::Dialect;
use crate::analysis::shell::state::{State, Variable};
use crate::analysis::shell::syntax::parse;
use crate::input::without_bom;
use crate::limits;
use crate::rule::ToolName;
use crate::rule::words::base_name;
use crate::text::with_tilde;

/// Enough for the line that names a script's interpreter.
const FIRST_BYTES: usize = 256;

/// What a call has read of bodies so far.
#[derive(Default)]
pub struct Bodies {
    /// The names of those that are being walked, the outermost first.
    open: Vec<String>,
    bytes: usize,
    /// A limit that was reached. What lies past it may hold a deny, so this doubt is never ignored.
    overrun: Option<Doubt>,
}

impl Walker<'_> {
    /// Adds the parts of the script that the command runs, if it runs one.
    pub(super) fn read_script(&mut self, typed: &Invocation, dir: Option<&Path>, state: &State) {
        let Some(at) = place_of_the_script(typed) else {
            return;
        };
        let Some([script, arguments @ ..]) = typed.args.get(at..) else {
            return;
        };
        let Some(file) = self
            .changes
            .path(&script.text, dir, self.view)
            .known()
            .map(Path::to_owned)
        else {
            return;
        };
        // What an installer put beside a project's tools is not the project's code.
        if script
            .text
            .rsplit_once('/')
            .is_some_and(|(folder, _)| TOOL_FOLDERS.contains(&format!("/{folder}")))
        {
            return;
        }
        let mut state = state.in_dir(dir.map(Path::to_owned));
        if !typed.options.has(Trait::Sources) {
            state = state.for_child(Dialect::Bash);
            state.set("0", Variable::Text(script.text.as_str().into()));
        }
        super::wrappers::bind(arguments, &mut state);
        for text in self.texts_of(&file, at == 0) {
            self.walk_text(
                Body {
                    name: self.name_of(&file),
                    text,
                },
                state.clone(),
            );
        }
    }

    /// Remembers what a command puts into a file.
    pub(super) fn note_text(&mut self, file: &Part, written: &Stdin) {
        if let (ToolName::Write, Stdin::Printed(text)) = (&file.tool, written)
            && let Some(path) = file.path().and_then(|path| path.known())
        {
            self.changes.texts.push((path.to_owned(), text.clone()));
        }
    }

    /// What the line has written to the file, and what it held before, since the write may not have
    /// happened.
    fn texts_of(&mut self, file: &Path, must_name_a_shell: bool) -> Vec<String> {
        let written: Vec<_> = self
            .changes
            .texts
            .iter()
            .filter(|(path, _)| path == file)
            .map(|(_, text)| text.as_ref())
            .collect();
        let mut texts = Vec::new();
        if !written.is_empty() {
            texts.push(written.join("\n"));
            texts.retain(|text| !must_name_a_shell || is_for_a_shell(text));
        }
        if self
            .view
            .read_start(file, FIRST_BYTES)
            .is_some_and(|start| !must_name_a_shell || is_for_a_shell(&start))
        {
            texts.extend(self.read_whole(file));
        }
        texts
    }

    /// `None` for a file that is missing, or past the limit.
    pub(super) fn read_whole(&mut self, file: &Path) -> Option<String> {
        let text = self.view.read_start(file, limits::BODY_BYTES + 1)?;
        self.bodies.bytes += text.len();
        if text.len() > limits::BODY_BYTES {
            self.overrun(Doubt::Limit(
                limits::BODY_BYTES >> 20,
                "MiB for a script or a file of tasks",
            ));
            return None;
        }
        if self.bodies.bytes > limits::ALL_BODIES_BYTES {
            self.overrun(Doubt::Limit(
                limits::ALL_BODIES_BYTES >> 20,
                "MiB for all scripts and files of tasks",
            ));
            return None;
        }
        Some(without_bom(&text).replace("\r\n", "\n"))
    }

    /// From the project's root on, if it lies there.
    pub(super) fn name_of(&self, file: &Path) -> String {
        let inside = self
            .view
            .root()
            .and_then(|root| file.strip_prefix(root).ok());
        with_tilde(
            &inside.map_or(file.to_owned(), PathBuf::from),
            self.view.home(),
        )
    }

    pub(super) fn walk_text(&mut self, body: Body, state: State) {
        let (line, _) = parse(&body.text, state.dialect);
        self.walk_body(body, |walker, context| {
            walker.script(&line.script, state, context);
        });
    }

    /// Runs `walk` on a walker of its own, so that nothing in the body changes how the line is
    /// read.
    pub(super) fn walk_body(&mut self, body: Body, walk: impl FnOnce(&mut Self, &Context)) {
        // Code that runs itself again holds nothing new, unless it is given other words.
        if self
            .bodies
            .open
            .iter()
            .filter(|name| **name == body.name)
            .count()
            > 1
        {
            return;
        }
        if self.bodies.open.len() == limits::BODY_DEPTH {
            return self.overrun(Doubt::Limit(
                limits::BODY_DEPTH,
                "scripts and tasks inside one another",
            ));
        }
        let first = self.found.parts.next_number();
        let mut inner = Self::new(self.view, self.catalog);
        inner.place = self.place.clone();
        inner.changes.texts.clone_from(&self.changes.texts);
        self.bodies.open.push(body.name.clone());
        self.swap_what_is_shared(&mut inner);
        walk(&mut inner, &Context::new(Stdin::Unknown));
        inner.finish();
        self.swap_what_is_shared(&mut inner);
        self.bodies.open.pop();

        let body = Rc::new(body);
        for part in self
            .found
            .parts
            .since_mut(first)
            .filter(|part| part.body().is_none())
        {
            part.found = Some(Found::InBody(body.clone()));
            part.doubt = None;
            if part.role != Role::Mention {
                part.role = Role::Background;
            }
        }
        let limit = inner
            .found
            .doubts
            .iter()
            .find(|doubt| matches!(doubt, Doubt::Limit(..)));
        if let Some(doubt) = self.bodies.overrun.clone().or(limit.cloned()) {
            self.overrun(doubt);
        }
        self.is_exhausted();
    }

    fn swap_what_is_shared(&mut self, other: &mut Self) {
        mem::swap(&mut self.found.parts, &mut other.found.parts);
        mem::swap(&mut self.budget, &mut other.budget);
        mem::swap(&mut self.bodies, &mut other.bodies);
    }

    fn overrun(&mut self, doubt: Doubt) {
        self.doubt(doubt.clone());
        self.bodies.overrun = Some(doubt);
    }
}

/// Where among its arguments a command names a file that may be a shell script.
fn place_of_the_script(typed: &Invocation) -> Option<usize> {
    let options = &typed.options;
    if options.has(Trait::Shell) || options.has(Trait::Sources) {
        // `-n` only checks the syntax.
        if options.has_flag("-n") {
            return None;
        }
        return options.script_file();
    }
    if typed.args.first().is_some_and(Arg::is_known) && !is_system_program(typed.program_path()) {
        Some(0)
    } else {
        None
    }
}

/// A text that names no interpreter is handed to a shell.
fn is_for_a_shell(start: &str) -> bool {
    let first_line = without_bom(start).lines().next().unwrap_or_default();
    match first_line.strip_prefix("#!") {
        Some(words) => words
            .split_whitespace()
            .any(|word| SHELLS.contains(base_name(word))),
        None => !start.contains(['\u{fffd}', '\u{7f}']),
    }
}
