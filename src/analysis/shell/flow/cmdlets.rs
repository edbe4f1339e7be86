//! Where the walk over PowerShell differs.

use std::path::Path;

use super::builtins::Builtin;
use super::{Context, Flow, Walker};
use crate::analysis::command::arg::{Arg, with_program};
use crate::analysis::command::invocation::Invocation;
use crate::analysis::doubt::Doubt;
use crate::analysis::shell::powershell;
use crate::analysis::shell::state::State;
use crate::analysis::shell::syntax::tree::{Spelling, Word};
use crate::rule::wildcard;
use crate::world::with_home;

impl Walker<'_> {
    pub fn powershell_line(&mut self, source: &str, state: State, context: &Context) -> Flow {
        self.budget.spend_bytes(source.len());
        let (line, doubts) = powershell::parse(source);
        for doubt in doubts {
            self.doubt(doubt);
        }
        self.parsed_line(&line, state, context)
    }

    /// PowerShell's wildcards ignore case, and with `-Force` they match hidden files too.
    pub(super) fn doubt_wider_matches(&mut self, words: &[Word], state: &State) {
        if words
            .first()
            .is_some_and(|name| name.raw == "get-childitem")
        {
            return;
        }
        let forces = words.iter().any(|word| word.raw == "-force");
        for word in words
            .iter()
            .filter(|word| word.bare().any(|c| c == '*' || c == '?'))
        {
            let missed = self.missed_matches(&word.raw, state);
            if missed.is_none_or(|missed| missed.in_another_case || (missed.hidden && forces)) {
                self.doubt(Doubt::Unclear(
                    "a PowerShell wildcard matches a hidden file, or one in another case",
                ));
            }
        }
    }

    /// `None` when the folder cannot be listed.
    fn missed_matches(&self, path: &str, state: &State) -> Option<Missed> {
        let (folder, glob) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let folder = self
            .real_dir(state)?
            .join(with_home(Path::new(folder), self.view.home()));
        let mut missed = Missed::default();
        for entry in self.view.list(&folder)? {
            let name = entry.name.to_string_lossy();
            if !wildcard::matches(&glob.to_lowercase(), &name.to_lowercase()) {
                continue;
            }
            if name.starts_with('.') && !glob.starts_with('.') {
                missed.hidden = true;
            } else if !wildcard::matches(glob, &name) {
                missed.in_another_case = true;
            }
        }
        Some(missed)
    }

    /// Follows a cmdlet that changes the folder.
    pub(super) fn relocation(
        &mut self,
        spelling: &Spelling,
        args: &[Arg],
        state: &State,
        context: &Context,
    ) -> Option<Builtin> {
        let Spelling::Cmdlet { like, .. } = spelling else {
            return None;
        };
        let builtin = like
            .first()
            .filter(|name| ["cd", "pushd", "popd"].contains(&name.as_str()))?;
        let mut words = with_program(builtin, args);
        // `-` and `+` go through the history of folders.
        for word in &mut words {
            if word.text == "./-" {
                *word = Arg::literal("-");
            }
        }
        self.builtin(&words, state, context)
    }
}

/// The kinds of file that PowerShell's wildcard matches, and a POSIX shell's does not.
#[derive(Default)]
struct Missed {
    hidden: bool,
    in_another_case: bool,
}

/// The POSIX command under whose name a deny or ask also sees a cmdlet. `like` is its start.
pub fn posix_equivalent(like: &[String], typed: &Invocation) -> Vec<Arg> {
    let mut words: Vec<_> = like.iter().map(Arg::literal).collect();
    for (operand, _) in typed.operands() {
        words.push(operand.clone());
    }
    words
}
