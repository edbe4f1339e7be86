//! The files that a command's redirects open, and the input that they give it.

use super::changes::GlobUse;
use super::{Context, Stdin, Walker};
use crate::analysis::part::path::is_free;
use crate::analysis::part::{Part, Role};
use crate::analysis::shell::dialect::Dialect;
use crate::analysis::shell::state::State;
use crate::analysis::shell::syntax::tree::{Action, Redirect, Word};
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;

impl Walker<'_> {
    /// Returns the command's input, and the parts for the files.
    pub(super) fn redirects(
        &mut self,
        redirects: &[Redirect],
        state: &mut State,
        context: &Context,
    ) -> (Stdin, Vec<Part>) {
        let before = state.clone();
        let mut stdin = context.stdin.clone();
        let mut files = Vec::new();
        for redirect in redirects {
            let text = match &redirect.action {
                Action::Read(target)
                | Action::Write(target)
                | Action::Append(target)
                | Action::ReadWrite(target) => {
                    files.extend(self.opened(target, &redirect.action, state, context));
                    if target.raw == "/dev/null" {
                        Some(String::new())
                    } else {
                        None
                    }
                }
                Action::Copy => None,
                Action::Heredoc(body) => {
                    body.get().map(|body| self.whole(body, state, context).text)
                }
                Action::HereString(word) => Some(self.whole(&word.pieces, state, context).text),
            };
            if redirect.is_stdin {
                stdin = followed_by(stdin, text);
            }
        }
        // What a redirect assigns is lost where the shell forks first.
        state.merge_variables(&before);
        (stdin, files)
    }

    fn opened(
        &mut self,
        target: &Word,
        action: &Action,
        state: &mut State,
        context: &Context,
    ) -> Vec<Part> {
        let dir = self.real_dir(state);
        let expanded = self.expand(target, GlobUse::Arguments, state, context);
        let mut names: Vec<_> = expanded.into_iter().map(|name| name.text).collect();
        // `sh` neither splits nor globs here.
        if state.dialect == Dialect::Sh {
            names.push(self.whole(&target.pieces, state, context).text);
            names.dedup();
        }
        let mut files = Vec::new();
        for name in names.iter().filter(|name| !is_free(name)) {
            let mut path = self.changes.path(name, dir.as_deref(), self.view);
            path.keeps_content = matches!(action, Action::Append(_));
            for tool in tools_of(action) {
                files.push(Part::file(
                    tool.clone(),
                    path.clone(),
                    Role::Needed,
                    dir.as_deref(),
                ));
            }
        }
        files
    }
}

fn tools_of(action: &Action) -> &'static [ToolName] {
    match action {
        Action::Read(_) => &[ToolName::Read],
        Action::Write(_) | Action::Append(_) => &[ToolName::Write],
        _ => &[ToolName::Read, ToolName::Write],
    }
}

/// zsh reads a pipe and each of several inputs in turn. `text` is `None` for a file.
fn followed_by(earlier: Stdin, text: Option<String>) -> Stdin {
    let Some(text) = text else {
        return Stdin::Unknown;
    };
    match earlier {
        Stdin::Host => Stdin::Text(text.into()),
        Stdin::Text(earlier) => Stdin::Text(format!("{earlier}\n{HOLE}\n{text}").into()),
        _ => Stdin::Text(format!("{HOLE}\n{text}").into()),
    }
}
