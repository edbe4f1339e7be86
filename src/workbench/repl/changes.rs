//! Editing a file from the REPL, and the commands that remove, move, test and take a preset.

use std::path::PathBuf;
use std::sync::Arc;

use super::Bench;
use super::arguments::Target;
use super::report::{Report, named};
use crate::analysis::secret::holds_secret;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::compose;
use crate::policy::entry::{Entry, Origin};
use crate::policy::file::Section;
use crate::store::save;
use crate::text::home_as_tilde;
use crate::verdict::Audience;
use crate::workbench::edits;

impl Bench {
    pub(super) fn users_file(&self) -> PathBuf {
        self.service.store().rules.clone()
    }

    pub fn file_for(&mut self, target: Option<Target>) -> Result<PathBuf> {
        if target != Some(Target::Project) {
            return Ok(self.users_file());
        }
        let view = self.service.base()?.view(&self.location);
        self.service.store().project_file_to_write(&view)
    }

    fn file_of(&mut self, entry: &Entry) -> Result<PathBuf> {
        match &entry.origin {
            Origin::File { source, .. } if source.path.as_ref() != Some(&self.users_file()) => {
                self.file_for(Some(Target::Project))
            }
            _ => Ok(self.users_file()),
        }
    }

    /// As `change`. The person's own edit of a project's file keeps the trust that it had.
    pub(super) fn edit(
        &mut self,
        file: PathBuf,
        edit: impl FnOnce(&mut Self, &std::path::Path) -> Result<Report>,
    ) -> Result<Report> {
        let is_the_projects = file != self.users_file();
        // A file that does not load is left as it is.
        self.gate()?;
        self.change(&file, |bench| {
            let may_trust = is_the_projects && bench.may_keep_the_trust();
            let mut report = edit(bench, &file)?;
            if may_trust {
                bench.trust_the_project()?;
            } else if is_the_projects {
                report.remarks.push(
                    "the project's allows do not count until you run `callgate trust-project`"
                        .to_owned(),
                );
            }
            Ok(report)
        })
    }

    pub fn remove(&mut self, number: &str) -> Result<Report> {
        let entry = self.rule_numbered(number)?;
        let file = self.file_of(&entry)?;
        self.edit(file, |bench, file| {
            if entry.slot().is_some() {
                edits::remove(&entry, file)?;
            } else {
                let others = bench
                    .service
                    .grants_in_memory()
                    .iter()
                    .filter(|grant| !Arc::ptr_eq(grant, &entry));
                bench
                    .service
                    .set_grants_in_memory(others.cloned().collect());
            }
            let mut report = Report::saying(format!("removed {}", named(&entry)));
            if entry.is_in(Section::Grants) {
                report.revoked.push(entry.clone());
            }
            Ok(report)
        })
    }

    pub fn shift(&mut self, from: &str, to: &str) -> Result<Report> {
        let entry = self.rule_numbered(from)?;
        let target = self.rule_numbered(to)?;
        let file = self.file_of(&entry)?;
        if !entry.is_in(Section::Rules)
            || !target.is_in(Section::Rules)
            || file != self.file_of(&target)?
        {
            return Err(
                Error::new("only the written rules of one file have an order")
                    .help("a saved approval comes after every rule, wherever it stands"),
            );
        }
        self.edit(file, |_, file| {
            let edit = edits::shift(&entry, &target, file)?;
            let mut report = Report::saying(format!("moved {} to place {to}", named(&entry)));
            let gate = Gate::new(edit.after.clone());
            for rule in &edit.after.rules.entries {
                if crate::workbench::lint::cover::may_overlap(rule, &entry)
                    && let Some(other) = edits::hidden_by(rule, &gate)
                    && (rule.says_the_same(&entry) || other.says_the_same(&entry))
                {
                    report.remarks.push(format!(
                        "warning: {} is hidden by {}",
                        named(rule),
                        other.cited()
                    ));
                }
            }
            Ok(report)
        })
    }

    /// The presets conflict with each other, so it replaces the one in use. `none` takes that away.
    pub fn use_preset(&mut self, name: &str) -> Result<Report> {
        let text = if name == "none" {
            None
        } else {
            Some(compose::preset(name)?)
        };
        self.edit(self.users_file(), |bench, file| {
            let before = bench.policy()?;
            let after =
                save::edit(file, |_, document| document.set_preset(text.map(|_| name)))?.after;
            let gone: Vec<_> = before
                .presets()
                .into_iter()
                .filter(|old| !after.presets().contains(old))
                .collect();
            let replaced = if gone.is_empty() {
                String::new()
            } else {
                format!(" in place of `{}`", gone.join("`, `"))
            };
            let mut report = Report::saying(if text.is_some() {
                format!("took the preset `{name}`{replaced}")
            } else {
                format!("took no preset{replaced}")
            });
            report.remarks.extend(
                text.unwrap_or_default()
                    .lines()
                    .map_while(|line| line.strip_prefix("# "))
                    .map(str::to_owned),
            );
            for other in after.presets().into_iter().filter(|other| *other != name) {
                report.remarks.push(format!(
                    "warning: the `{other}` preset stays, since a file under `use` names it"
                ));
            }
            Ok(report)
        })
    }

    /// Saves the last call under `tests`, with the verdict that it gets now.
    pub fn save_test(&mut self, target: Option<Target>) -> Result<Report> {
        let tried = self.last()?;
        refuse_a_secret(&tried.line)?;
        let call = tried
            .call
            .clone()
            .with_audience(tried.call.audience.max(self.service.settings().audience));
        let wanted = self.service.decide(&call).verdict;
        let saved_gate = self.as_saved().gate_at(&call.location)?;
        if saved_gate.decide(&call).verdict != wanted {
            let message = format!(
                "this call gets {wanted} only by a mode, a switch or a grant that ends when you quit"
            );
            return Err(Error::new(message).help("a test runs on the saved policy"));
        }
        let mut keys = Vec::new();
        if target != Some(Target::Project)
            && let Some(folder) = saved_gate.view(&call.location).cwd
        {
            keys.push(("in", home_as_tilde(&folder)));
        }
        if call.audience != Audience::Personal {
            keys.push(("audience", call.audience.to_string()));
        }
        let file = self.file_for(target)?;
        self.edit(file, |_, file| {
            let edit = save::edit(file, |policy, document| {
                let is_there = policy.tests.iter().any(|test| {
                    test.wanted == wanted
                        && test.call.input == call.input
                        && test.call.audience == call.audience
                        && test
                            .call
                            .location
                            .cwd
                            .as_deref()
                            .map(home_as_tilde)
                            .as_ref()
                            == keys.first().map(|(_, folder)| folder)
                });
                if is_there {
                    Ok(())
                } else {
                    document.add_test(wanted, &tried.line, &keys)
                }
            })?;
            let done = if edit.has_changed() {
                "saved the test"
            } else {
                "there is already a test"
            };
            let mut report = Report::saying(format!("{done} that `{}` gets {wanted}", tried.line));
            report.place = Some(format!(
                "it is in {}; /doctor runs it, and so does each edit",
                edit.after.source.name
            ));
            Ok(report)
        })
    }
}

pub(super) fn refuse_a_secret(text: &str) -> Result<()> {
    if holds_secret(text) {
        Err(
            Error::new("that seems to hold a secret, so it is not saved")
                .help("put a made-up word in its place"),
        )
    } else {
        Ok(())
    }
}
