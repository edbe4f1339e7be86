//! Reading one call or command, from a terminal or a pipe.

use std::io::IsTerminal;
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor};

use super::commands::is_command;
use super::helper::Helper;
use crate::analysis::secret::holds_secret;
use crate::analysis::shell::syntax::is_unfinished;
use crate::error::{Error, Result};
use crate::input::next_line;
use crate::rule::notation::looks_like_notation;
use crate::store::{Store, atomic};

/// A line editor on a terminal, and plain lines elsewhere.
pub struct Input {
    editor: Option<Editor<Helper, FileHistory>>,
    history: PathBuf,
}

enum Line {
    Text(Result<String>),
    Cancelled,
    End,
}

fn failure(cause: ReadlineError) -> Error {
    Error::new(format!("cannot read from the terminal: {cause}"))
}

impl Input {
    pub fn new(store: &Store) -> Result<Self> {
        let has_colours =
            anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .color_mode(if has_colours {
                ColorMode::Enabled
            } else {
                ColorMode::Disabled
            })
            .max_history_size(1_000)
            .map_err(failure)?
            .build();
        let history = store.folder.join("history");
        if !std::io::stdin().is_terminal() {
            return Ok(Self {
                editor: None,
                history,
            });
        }
        let mut editor = Editor::with_config(config).map_err(failure)?;
        editor.load_history(&history).ok();
        editor.set_helper(Some(Helper::new()));
        Ok(Self {
            editor: Some(editor),
            history,
        })
    }

    pub fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    /// `None` at the end of input. The inner error is about this entry alone. The line starts as
    /// `draft`.
    pub fn read(
        &mut self,
        prompt: &str,
        draft: &str,
        update: impl FnOnce(&mut Helper),
    ) -> Result<Option<Result<String>>> {
        if let Some(helper) = self.editor.as_mut().and_then(Editor::helper_mut) {
            update(helper);
        }
        let mut entry = match self.line(prompt, draft)? {
            Line::Text(Ok(line)) => line,
            Line::Text(Err(error)) => return Ok(Some(Err(error))),
            Line::Cancelled => String::new(),
            Line::End => return Ok(None),
        };
        let is_shell = !is_command(&entry)
            && !looks_like_notation(entry.trim_start())
            && !entry.trim_start().starts_with("{\"");
        while is_shell && is_unfinished(&entry) {
            match self.line(
                &format!("{:>width$}", "… ", width = prompt.chars().count()),
                "",
            )? {
                Line::Text(Ok(line)) => entry = entry + "\n" + &line,
                Line::Text(Err(error)) => return Ok(Some(Err(error))),
                Line::Cancelled => entry.clear(),
                Line::End => break,
            }
        }
        self.remember(&entry);
        Ok(Some(Ok(entry)))
    }

    fn line(&mut self, prompt: &str, draft: &str) -> Result<Line> {
        let Some(editor) = &mut self.editor else {
            return Ok(next_line(&mut std::io::stdin().lock())?.map_or(Line::End, Line::Text));
        };
        match editor.readline_with_initial(prompt, (draft, "")) {
            Ok(line) => Ok(Line::Text(Ok(line))),
            Err(ReadlineError::Interrupted) => Ok(Line::Cancelled),
            Err(ReadlineError::Eof) => Ok(Line::End),
            Err(cause) => Err(failure(cause)),
        }
    }

    /// A history that cannot be saved is no reason to stop.
    fn remember(&mut self, entry: &str) {
        let Some(editor) = &mut self.editor else {
            return;
        };
        if entry.trim().is_empty() || holds_secret(entry) {
            return;
        }
        editor.add_history_entry(entry).ok();
        if let Some(folder) = self.history.parent() {
            atomic::create_private_folder(folder).ok();
        }
        editor.append_history(&self.history).ok();
    }
}
