//! Making a change so that it can be undone, and finding out what it did.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Bench;
use super::report::{Replayed, Report};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::gate::Project;
use crate::input::read_verbatim;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::store::atomic;
use crate::store::service::Service;
use crate::verdict::{Audience, Mode};
use crate::workbench::lint;

/// One change, in words and as it can be taken back.
pub struct Step {
    what: String,
    file: PathBuf,
    before: State,
    after: State,
}

/// All that a change can touch.
#[derive(PartialEq)]
struct State {
    text: Option<String>,
    session: Vec<SameEntry>,
    /// For a project's file.
    is_trusted: bool,
}

#[derive(Clone)]
struct SameEntry(Arc<Entry>);

impl PartialEq for SameEntry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The policy as it was before a change. The service would read a project's file anew, so that is
/// kept too.
struct Snapshot {
    service: Service,
    project: Option<Project>,
    failed_tests: Vec<Diagnostic>,
}

impl Bench {
    /// Runs `change` on `file`, which is the user's or the project's.
    pub fn change(
        &mut self,
        file: &Path,
        change: impl FnOnce(&mut Self) -> Result<Report>,
    ) -> Result<Report> {
        let snapshot = self.snapshot().ok();
        let before = self.state(file)?;
        let mut report = change(self)?;
        let after = self.state(file)?;
        if before != after {
            self.undone.clear();
            self.done.push(Step {
                what: report.what.clone(),
                file: file.to_owned(),
                before,
                after,
            });
            self.find_effects(snapshot, file, &mut report)?;
        }
        Ok(report)
    }

    pub fn undo(&mut self) -> Result<Report> {
        let step = self
            .done
            .pop()
            .ok_or_else(|| Error::new("there is nothing to undo"))?;
        let outcome = self.go_back(
            &step.file,
            &step.after,
            &step.before,
            format!("undone: {}", step.what),
        );
        if outcome.is_ok() {
            &mut self.undone
        } else {
            &mut self.done
        }
        .push(step);
        outcome
    }

    pub fn redo(&mut self) -> Result<Report> {
        let step = self
            .undone
            .pop()
            .ok_or_else(|| Error::new("there is nothing to redo"))?;
        let outcome = self.go_back(
            &step.file,
            &step.before,
            &step.after,
            format!("redone: {}", step.what),
        );
        if outcome.is_ok() {
            &mut self.done
        } else {
            &mut self.undone
        }
        .push(step);
        outcome
    }

    fn go_back(&mut self, file: &Path, from: &State, to: &State, what: String) -> Result<Report> {
        let snapshot = self.snapshot().ok();
        if from.text != to.text {
            atomic::update(file, |now| {
                if now.unwrap_or_default() != from.text.as_deref().unwrap_or_default() {
                    return Err(Error::new(
                        "the file has changed since, and that change would be lost",
                    )
                    .help("use /remove or /edit"));
                }
                Ok((Some(to.text.clone().unwrap_or_default()), ()))
            })?;
        }
        if to.is_trusted
            && from.is_trusted
            && snapshot
                .as_ref()
                .is_some_and(Snapshot::has_no_untrusted_allow)
        {
            self.trust_the_project()?;
        }
        self.service
            .set_grants_in_memory(to.session.iter().map(|same| same.0.clone()).collect());
        let mut report = Report::saying(what);
        // The step is taken, even if it has brought back a file that does not load.
        if let Err(error) = self.find_effects(snapshot, file, &mut report) {
            report.problems.extend(error.diagnostics().cloned());
        }
        Ok(report)
    }

    fn state(&mut self, file: &Path) -> Result<State> {
        let is_the_projects = file != self.service.store().rules;
        Ok(State {
            text: read_verbatim(file)?,
            session: self
                .service
                .grants_in_memory()
                .iter()
                .cloned()
                .map(SameEntry)
                .collect(),
            is_trusted: is_the_projects
                && self
                    .snapshot()
                    .is_ok_and(|now| now.has_no_untrusted_allow()),
        })
    }

    /// True when the person has seen every allow of the project's file, so that an edit of their
    /// own keeps the trust.
    pub(super) fn may_keep_the_trust(&mut self) -> bool {
        self.snapshot()
            .is_ok_and(|now| now.has_no_untrusted_allow())
    }

    pub(super) fn trust_the_project(&mut self) -> Result<()> {
        let gate = self.as_saved().gate_at(&self.location)?;
        match gate
            .project()
            .and_then(|project| Some((project.policy.source.path.as_ref()?, &project.policy)))
        {
            Some((file, policy)) if policy.entries().any(|entry| entry.allows()) => self
                .service
                .store()
                .set_trust(file, Some(&policy.content())),
            _ => Ok(()),
        }
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        let policy = self.policy()?;
        let saved = self.as_saved().gate_at(&self.location)?;
        let mut service = self.service.with_policy(policy);
        // Past calls have their own audience, and yolo would show no change at all.
        service.set_audience(Audience::Personal);
        if service.settings().mode == Some(Mode::Yolo) {
            service.set_mode(None);
        }
        Ok(Snapshot {
            service,
            project: saved.project().cloned(),
            failed_tests: lint::failed_tests(&saved, &self.location),
        })
    }

    fn find_effects(
        &mut self,
        before: Option<Snapshot>,
        file: &Path,
        report: &mut Report,
    ) -> Result<()> {
        self.impact = None;
        let mut after = self.snapshot()?;
        let failed_before = before
            .as_ref()
            .map_or(&[][..], |before| &before.failed_tests);
        let call_of = |test: &Diagnostic| test.example.as_ref().map(|example| example.call.clone());
        let is_new = |test: &&Diagnostic| {
            failed_before
                .iter()
                .all(|old| call_of(old) != call_of(test))
        };
        report
            .problems
            .extend(after.failed_tests.iter().filter(is_new).cloned());
        if self.past.len() == 0 {
            return Ok(());
        }
        let Some(mut before) = before else {
            return Ok(());
        };
        before.service.begin_a_pass();
        after.service.begin_a_pass();
        self.impact = self.past.replay(&self.location, |location| {
            let mut old = before.service.gate_at(location).ok()?;
            if old
                .project()
                .is_some_and(|project| project.policy.source.path.as_deref() == Some(file))
            {
                old = old.with_project(before.project.clone().unwrap_or(Project {
                    policy: Policy::default(),
                    is_trusted: false,
                }));
            }
            Some([old, after.service.gate_at(location).ok()?])
        });
        report.replayed = if self.impact.is_some() {
            Replayed::All
        } else {
            Replayed::Interrupted
        };
        Ok(())
    }
}

impl Snapshot {
    fn has_no_untrusted_allow(&self) -> bool {
        self.project.as_ref().is_none_or(|project| {
            project.is_trusted || project.policy.entries().all(|entry| !entry.allows())
        })
    }
}
