//! Where the walk over PowerShell differs.

use std::path::Path;

use super::{Context, Flow, Walker};
use crate::analysis::command::arg::Arg;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::command::Command;
use crate::analysis::shell::powershell;
use crate::analysis::shell::state::State;
use crate::analysis::shell::syntax::tree::{Spelling, Word};
use crate::rule::wildcard;
use crate::world::with_home;

impl Walker<'_> {
    pub fn powershell_line(&mut self, source: &str, state: State, context: &Context) -> Flow {
        self.budget.spend_bytes(source.len());
        let (line, doubts) = powershell::parse(source);
        doubts.into_iter().for_each(|doubt| self.doubt(doubt));
        self.parsed_line(&line, state, context)
    }

    /// PowerShell's wildcards ignore case, and with `-Force` they match hidden files too.
    pub(super) fn doubt_wider_matches(&mut self, words: &[Word], state: &State) {
        let forces = words.iter().any(|word| word.raw == "-force");
        let only_lists = words
            .first()
            .is_some_and(|name| name.raw == "get-childitem");
        for word in words
            .iter()
            .filter(|word| !only_lists && word.bare().any(|c| c == '*' || c == '?'))
        {
            let (folder, glob) = word
                .raw
                .rsplit_once('/')
                .map_or((String::new(), word.raw.as_str()), |(folder, glob)| {
                    (format!("{folder}/"), glob)
                });
            let entries = self.real_dir(state).and_then(|dir| {
                self.view
                    .list(&dir.join(with_home(Path::new(&folder), self.view.home())))
            });
            let is_missed = |name: &str| {
                let is_hidden = name.starts_with('.') && !glob.starts_with('.');
                wildcard::matches(&glob.to_lowercase(), &name.to_lowercase())
                    && if is_hidden {
                        forces
                    } else {
                        !wildcard::matches(glob, name)
                    }
            };
            if entries.is_none_or(|entries| {
                entries
                    .iter()
                    .any(|entry| is_missed(&entry.name.to_string_lossy()))
            }) {
                self.doubt(Doubt::Unclear(
                    "a PowerShell wildcard matches a hidden file, or one in another case",
                ));
            }
        }
    }

    /// The flow after a cmdlet that changes the folder.
    pub(super) fn relocation(
        &mut self,
        spelling: &Spelling,
        args: &[Arg],
        state: &State,
        context: &Context,
    ) -> Option<(Flow, bool)> {
        let Spelling::Cmdlet { like, .. } = spelling else {
            return None;
        };
        let builtin = like
            .first()
            .filter(|name| ["cd", "pushd", "popd"].contains(&name.as_str()))?;
        // `-` and `+` go through the history of folders.
        let words = args.iter().skip(1).map(|arg| {
            if arg.text == "./-" {
                Arg::literal("-")
            } else {
                arg.clone()
            }
        });
        self.builtin(
            &[Arg::literal(builtin)]
                .into_iter()
                .chain(words)
                .collect::<Vec<_>>(),
            state,
            context,
        )
    }
}

/// The POSIX command under whose name a deny or ask also sees a cmdlet.
pub fn posix_equivalent(spelling: Option<&Spelling>, command: &Command) -> Option<Vec<Arg>> {
    let Spelling::Cmdlet { like, .. } = spelling? else {
        return None;
    };
    let operands = command
        .options
        .given(&command.args)
        .map(|(arg, _)| arg.clone());
    (!like.is_empty()).then(|| like.iter().map(Arg::literal).chain(operands).collect())
}
