//! What a command prints, for the next command of a pipeline or for a substitution.

use std::path::Path;

use super::{Listed, Stdin, Walker};
use crate::analysis::catalog::program::{Effect, FlagRole, Output, Trait};
use crate::analysis::catalog::table::{
    ID_FILTERS, LINE_KEEPING_FLAGS, NUMBER_FLAGS, NUMBER_FORMATS,
};
use crate::analysis::command::arg::{Arg, texts};
use crate::analysis::command::invocation::Invocation;
use crate::analysis::part::command::Command;
use crate::analysis::shell::state::Variable;
use crate::rule::does::Does;
use crate::rule::words::base_name;

impl Walker<'_> {
    /// `listed` is what it lists, if it is a listing program.
    pub(super) fn output_of(
        &self,
        command: &Command,
        listed: Option<Listed>,
        dir: Option<&Path>,
        stdin: &Stdin,
    ) -> Stdin {
        let typed = &command.typed;
        let only_looks =
            command.effects.effect == Effect::ReadOnly && command.runs.inner.is_empty();
        let has_only_input = !typed.options.has_a_file_operand();
        match (listed, stdin) {
            (Some(listed), _) if only_looks => Stdin::Listing(listed),
            _ if typed.options.has(Trait::Prints) => Stdin::Printed(printed_by(typed).into()),
            (_, Stdin::Listing(_)) if only_looks && has_only_input && keeps_lines(typed) => {
                stdin.clone()
            }
            (_, Stdin::Text(text) | Stdin::Printed(text))
                if typed.options.has(Trait::CopiesInput) =>
            {
                Stdin::Printed(text.clone())
            }
            _ => self
                .value_of_output(command, dir)
                .map_or(Stdin::Unknown, Stdin::Value),
        }
    }

    fn value_of_output(&self, command: &Command, dir: Option<&Path>) -> Option<Variable> {
        let typed = &command.typed;
        let kind = typed.options.entry()?.prints?;
        let is_understood = command.effects.does.is_only(Does::LOOKS | Does::EDITS)
            && !command.effects.has_unknowns;
        if !is_understood
            || !typed.args.iter().all(Arg::is_known)
            || !typed.notable_assignments().is_empty()
        {
            return None;
        }
        let operands: Vec<_> = typed
            .operands()
            .into_iter()
            .map(|(arg, _)| arg.text.as_str())
            .collect();
        let has_no_flags = typed.args.len() == operands.len() + 1
            && !operands.iter().any(|word| word.starts_with('-'));
        let prints_a_number = typed
            .options
            .flags
            .iter()
            .all(|flag| flag.is_among(NUMBER_FLAGS));
        let text = match (kind, operands.as_slice()) {
            (Output::Number, _) if prints_a_number => return Some(Variable::Number),
            (Output::Time, [format]) if prints_a_number && NUMBER_FORMATS.contains(format) => {
                return Some(Variable::Number);
            }
            (Output::Id, _) if picks_an_id(typed) => return Some(Variable::Number),
            (Output::Revision, [revision])
                if prints_a_number && self.is_a_revision(revision, dir) =>
            {
                return Some(Variable::Number);
            }
            (Output::Revision, []) => self.git_path(typed, dir?)?,
            (Output::BaseName, [path]) if has_no_flags && is_plain(path) => {
                base_name(path).to_owned()
            }
            (Output::BaseName, [path, end])
                if has_no_flags && is_plain(path) && base_name(path) != *end =>
            {
                base_name(path)
                    .strip_suffix(end)
                    .unwrap_or(base_name(path))
                    .to_owned()
            }
            (Output::DirName, [path]) if has_no_flags && is_plain(path) => {
                folder_of(path).to_owned()
            }
            (Output::TempFile, [template]) if template.ends_with("XXX") => {
                format!("{template}{}", self.found.parts.next_number())
            }
            _ => return None,
        };
        Some(Variable::Text(text.into()))
    }

    /// `git rev-parse` prints back a word that is no revision, and `REV:PATH` is a file's content.
    fn is_a_revision(&self, word: &str, dir: Option<&Path>) -> bool {
        word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '@')
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-./~^@{}".contains(c))
            && dir.is_some()
            && !self.view.exists_in(dir, word)
    }

    /// Only where `.git` is a plain folder, and for a file that no setting moves.
    fn git_path(&self, typed: &Invocation, dir: &Path) -> Option<String> {
        let folder = self.view.work_tree(dir)?.join(".git");
        if !self.view.is_dir(&folder) || self.view.world.is_exported("GIT_DIR") {
            return None;
        }
        let path = match texts(&typed.args).as_slice() {
            [
                _,
                _,
                "--git-dir" | "--git-common-dir" | "--absolute-git-dir",
            ] => folder,
            [_, _, "--git-path", name] if !name.starts_with('/') && !name.starts_with("hooks") => {
                folder.join(name)
            }
            _ => return None,
        };
        path.to_str().map(str::to_owned)
    }
}

/// Close to what `echo` or `printf` prints: a format's values each get a line.
fn printed_by(typed: &Invocation) -> String {
    let words: Vec<_> = texts(&typed.args)
        .into_iter()
        .skip(1)
        .skip_while(|word| word.starts_with('-'))
        .collect();
    let has_a_format = words.first().is_some_and(|first| first.contains('%'));
    words
        .join(if has_a_format { "\n" } else { " " })
        .replace("\\n", "\n")
}

fn keeps_lines(typed: &Invocation) -> bool {
    typed.options.has(Trait::KeepsLines)
        && typed
            .options
            .flags
            .iter()
            .all(|flag| flag.is_among(LINE_KEEPING_FLAGS))
}

fn picks_an_id(typed: &Invocation) -> bool {
    let filters: Vec<_> = typed.options.values(FlagRole::Script).collect();
    matches!(filters.as_slice(), [only] if ID_FILTERS.contains(&only.text))
        && !typed.options.has_flag("--template")
}

fn is_plain(path: &str) -> bool {
    !path.is_empty()
        && !path.ends_with(['/', '\n'])
        && !path.contains("//")
        && !path.contains("\n/")
}

fn folder_of(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => ".",
    }
}
