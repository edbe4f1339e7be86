//! The files that a command's redirects open, and the input that they give it.

use super::{Context, Stdin, Walker};
use crate::analysis::part::path::is_free;
use crate::analysis::part::{Part, Role};
use crate::analysis::shell::state::{Dialect, State};
use crate::analysis::shell::syntax::tree::{Action, Redirect, Word};
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;

impl Walker<'_> {
    pub(super) fn redirects(
        &mut self,
        redirects: &[Redirect],
        state: &mut State,
        context: &Context,
    ) -> (Stdin, Vec<Part>) {
        let (mut stdin, mut files, before) = (context.stdin.clone(), Vec::new(), state.clone());
        for redirect in redirects {
            let mut open = |target: &Word, tools: &[ToolName]| {
                files.extend(self.opened(target, tools, state, context));
                (target.raw == "/dev/null").then(String::new)
            };
            let text = match &redirect.action {
                Action::Read(target) => open(target, &[ToolName::Read]),
                Action::Write(target) => open(target, &[ToolName::Write]),
                Action::ReadWrite(target) => open(target, &[ToolName::Read, ToolName::Write]),
                Action::Copy => None,
                Action::Heredoc(body) => {
                    body.get().map(|body| self.whole(body, state, context).text)
                }
                Action::HereString(word) => Some(self.whole(&word.pieces, state, context).text),
            };
            // zsh reads a pipe and each of several inputs in turn.
            stdin = match (text, stdin) {
                (_, stdin) if !redirect.is_stdin => stdin,
                (None, _) => Stdin::Unknown,
                (Some(text), Stdin::Host) => Stdin::Text(text.into()),
                (Some(text), Stdin::Text(earlier)) => {
                    Stdin::Text(format!("{earlier}\n{HOLE}\n{text}").into())
                }
                (Some(text), _) => Stdin::Text(format!("{HOLE}\n{text}").into()),
            };
        }
        // What a redirect assigns is lost where the shell forks first.
        state.merge_variables(&before);
        (stdin, files)
    }

    fn opened(
        &mut self,
        target: &Word,
        tools: &[ToolName],
        state: &mut State,
        context: &Context,
    ) -> Vec<Part> {
        let (dir, mut files) = (self.real_dir(state), Vec::new());
        let mut names: Vec<_> = self
            .expand(target, false, state, context)
            .into_iter()
            .map(|name| name.text)
            .collect();
        // `sh` neither splits nor globs here.
        if state.dialect == Dialect::Sh {
            names.push(self.whole(&target.pieces, state, context).text);
            names.dedup();
        }
        for name in names.iter().filter(|name| !is_free(name)) {
            let path = self.changes.path(name, dir.as_deref(), self.view);
            files.extend(
                tools.iter().map(|tool| {
                    Part::file(tool.clone(), path.clone(), Role::Needed, dir.as_deref())
                }),
            );
        }
        files
    }
}
