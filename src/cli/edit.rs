//! `callgate edit`: the person edits a copy, which replaces the file only if it loads.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::flags::Shared;
use super::{diff, editor, output, problems, render};
use crate::call::Location;
use crate::diagnostic::Severity;
use crate::error::{Error, Result};
use crate::input::read_verbatim;
use crate::policy::Policy;
use crate::store::service::Service;
use crate::store::{atomic, starter};
use crate::workbench::diff::loosenings;
use crate::workbench::draft::{Draft, Owner};

#[derive(clap::Args)]
pub struct Options {
    /// Edit this project's file
    #[arg(long)]
    project: bool,
}

/// One file that is being edited.
pub struct Editing<'a> {
    pub file: &'a Path,
    pub owner: Owner,
    pub service: &'a Service,
    pub here: &'a Location,
}

enum Next {
    Save(Box<Policy>),
    /// At this line.
    EditAgain(Option<usize>),
    Stop(&'static str),
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let file = shared.policy_file(options.project)?;
    let owner = if options.project {
        Owner::Project
    } else {
        Owner::User
    };
    let editing = Editing {
        file: &file,
        owner,
        service: &shared.service_for_editing()?,
        here: &shared.location(),
    };
    match editing.run(None)? {
        Some(_) => say!("saved {}", render::path(&file)),
        None => say!("nothing changed"),
    }
    Ok(())
}

impl Editing<'_> {
    /// `None` when the person changed nothing.
    pub fn run(&self, line: Option<usize>) -> Result<Option<Policy>> {
        let old = read_verbatim(self.file)?;
        let start = old.clone().unwrap_or_else(|| {
            if self.owner == Owner::Project {
                starter::FOR_A_PROJECT.to_owned()
            } else {
                starter::for_the_user()
            }
        });
        let copy = self.make_copy(&start)?;
        let outcome = self.edit_and_save(&copy, old.as_deref(), &start, line);
        let is_untouched =
            read_verbatim(&copy).is_ok_and(|text| text.is_none_or(|text| text == start));
        if outcome.is_ok() || is_untouched {
            std::fs::remove_file(&copy).ok();
            return outcome;
        }
        outcome.map_err(|error| {
            error.help(format!(
                "{} is as it was, and your text is in {}",
                render::path(self.file),
                copy.display()
            ))
        })
    }

    /// Beside the file, so that the same guard covers it and its relative paths hold.
    fn make_copy(&self, text: &str) -> Result<PathBuf> {
        let folder = self.file.parent().unwrap_or(Path::new("."));
        let fail = |cause: std::io::Error| Error::io("make a copy in", folder, cause);
        atomic::create_private_folder(folder).map_err(fail)?;
        let mut copy = tempfile::Builder::new()
            .prefix("edit-")
            .suffix(".approvals.yaml")
            .tempfile_in(folder)
            .map_err(fail)?;
        copy.write_all(text.as_bytes()).map_err(fail)?;
        copy.into_temp_path()
            .keep()
            .map_err(|cause| fail(cause.error))
    }

    fn edit_and_save(
        &self,
        copy: &Path,
        old: Option<&str>,
        start: &str,
        mut line: Option<usize>,
    ) -> Result<Option<Policy>> {
        loop {
            editor::open(copy, line)?;
            let Some(text) = read_verbatim(copy)?.filter(|text| text != start) else {
                return Ok(None);
            };
            match self.review(old.unwrap_or_default(), &text)? {
                Next::EditAgain(at) => line = at,
                Next::Stop(cause) => return Err(Error::new(cause)),
                Next::Save(policy) => {
                    atomic::update(self.file, |now| {
                        if now == old {
                            Ok((Some(text.clone()), ()))
                        } else {
                            Err(Error::new("the file has changed while you were editing"))
                        }
                    })?;
                    starter::write_schema(self.file, &text).ok();
                    if self.owner == Owner::Project && policy.entries().any(|entry| entry.allows())
                    {
                        say!("its allows count once you have run `callgate trust-project`");
                    }
                    return Ok(Some(*policy));
                }
            }
        }
    }

    /// Shows what is wrong with the new text, and what it loosens.
    fn review(&self, old: &str, new: &str) -> Result<Next> {
        let load = |text| Draft::load(text, self.file, self.owner, self.service, self.here);
        let draft = match load(new) {
            Ok(draft) => draft,
            Err(error) => {
                warn!("error: {error}");
                let again = output::is_on_a_terminal()
                    && choose("[e]dit again, or [q]uit and keep the copy?", "eq")? == 'e';
                return Ok(if again {
                    Next::EditAgain(error.line())
                } else {
                    Next::Stop("the copy does not load")
                });
            }
        };
        let found = draft.problems();
        for problem in &found {
            say!("{}", problems::problem(problem));
        }
        let looser = load(old)
            .map(|before| loosenings(&before.gate, &draft.gate, &draft.here))
            .unwrap_or_default();
        if !looser.is_empty() {
            say!("{}", diff::listing(&looser));
        }
        let first_error = found
            .iter()
            .find(|problem| problem.severity == Severity::Error);
        if !output::is_on_a_terminal() || (first_error.is_none() && looser.is_empty()) {
            return Ok(Next::Save(Box::new(draft.policy)));
        }
        Ok(
            match choose("[s]ave, [e]dit again, or [q]uit and keep the copy?", "seq")? {
                's' => Next::Save(Box::new(draft.policy)),
                'e' => Next::EditAgain(first_error.and_then(|error| error.line())),
                _ => Next::Stop("not saved"),
            },
        )
    }
}

/// The end of input is `q`.
fn choose(question: &str, keys: &str) -> Result<char> {
    loop {
        output::write_to_stdout(&format!("{question} "))?;
        let Some(answer) = output::read_answer()? else {
            return Ok('q');
        };
        if let Some(key) = answer.chars().next().filter(|key| keys.contains(*key)) {
            return Ok(key);
        }
    }
}
