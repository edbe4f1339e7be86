//! The slash commands that change rules. Each can be undone, and says what it does to past calls.

use std::sync::Arc;

use super::{Repl, listing};
use crate::call::Call;
use crate::cli::pick::pick;
use crate::cli::{impact, problems};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::scope::Scope;
use crate::store::save::Edit;
use crate::store::service::Service;
use crate::store::service::saving::Saved;
use crate::text::visible;
use crate::verdict::Verdict;
use crate::workbench::edits;
use crate::workbench::edits::Placed;
use crate::workbench::impact::Impact;
use crate::workbench::lint::breadth::{Complaint, why_too_broad};
use crate::workbench::lint::cover::Comparer;
use crate::workbench::lint::order;

/// What it takes to take one change back.
pub enum Undo {
    File {
        old_text: String,
        new_text: String,
    },
    /// The session's grants as they were.
    Session(Vec<Arc<Entry>>),
}

impl Repl {
    /// Runs `change`, and adds a line about its effect on past calls.
    fn with_impact(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<Vec<String>>,
    ) -> Result<String> {
        let before = self.snapshot()?;
        let mut lines = change(self)?;
        let after = self.snapshot()?;
        self.seen = Some(self.policy()?.source.text.clone());
        self.impact = None;
        if let Ok(calls) = self.past.calls(self.service.store())
            && !calls.is_empty()
        {
            let calls = calls
                .iter()
                .map(|call| call.clone().standing_in(&self.location));
            let changes = Impact::of_an_edit(before, after, calls);
            lines.push(impact::summary(&changes));
            self.impact = Some(changes);
        }
        Ok(lines.join("\n"))
    }

    /// A service that keeps the policy as it is now.
    fn snapshot(&mut self) -> Result<Service> {
        let policy = self.policy()?;
        Ok(self.service.with_policy(policy))
    }

    fn remember<T>(&mut self, edit: &Edit<T>) {
        if edit.has_changed() {
            self.undo.push(Undo::File {
                old_text: edit.old_text.clone(),
                new_text: edit.new_text.clone(),
            });
        }
    }

    pub(super) fn save(&mut self, arguments: &str) -> Result<String> {
        let Some((call, offers)) = self.last.clone() else {
            return Err(
                Error::new("there is no call to save an offer for").help("type a call first")
            );
        };
        if arguments.is_empty() {
            return Err(Error::new("/save needs the number of an offer")
                .help("as in /save 1 repo")
                .at("/save ", 1, 6));
        }
        let picked = pick(arguments, &offers)?;
        self.with_impact(|repl| {
            let session = repl.service.grants_in_memory().to_vec();
            let saved = repl
                .service
                .save_offer(&call, picked.offer, &picked.request())?;
            match &saved.edit {
                Some(edit) => repl.remember(edit),
                None => repl.undo.push(Undo::Session(session)),
            }
            Ok(about_a_save(
                &saved,
                &call,
                &repl.service.gate_at(&call.location)?,
            ))
        })
    }

    pub(super) fn write(&mut self, verdict: Verdict, text: &str) -> Result<String> {
        if text.is_empty() {
            return Err(Error::new(format!("/{verdict} needs a rule")).help(format!(
                "as in /{verdict} exec({{'command': 'npm test *'}})"
            )));
        }
        let rules = crate::policy::short::read_and_compile(text, verdict, &self.service.catalog())?;
        let Some(rule) = rules.into_iter().next() else {
            return Ok(String::new());
        };
        let scope = match verdict {
            Verdict::Allow => Scope::of_grant_for(self.service.settings().audience),
            _ => Scope::default(),
        };
        self.with_impact(|repl| {
            let edit = edits::write_rule(verdict, &rule, scope, repl.file())?;
            repl.remember(&edit);
            Ok(about_a_written_rule(&edit, &repl.gate()?))
        })
    }

    pub(super) fn numbered(&mut self, number: &str) -> Result<Arc<Entry>> {
        const HELP: &str = "/rules shows the numbers; \
            packaged rules have none, and are overridden by writing a rule";
        let own = listing::numbered(&self.gate()?);
        let entry = number
            .parse::<usize>()
            .ok()
            .and_then(|number| own.get(number.checked_sub(1)?));
        entry
            .cloned()
            .ok_or_else(|| Error::new(format!("there is no rule `{number}`")).help(HELP))
    }

    pub(super) fn remove(&mut self, number: &str) -> Result<String> {
        let entry = self.numbered(number)?;
        self.with_impact(|repl| {
            if entry.slot().is_some() {
                let edit = edits::remove(&entry, repl.file())?;
                repl.remember(&edit);
            } else {
                let mut grants = repl.service.grants_in_memory().to_vec();
                repl.undo.push(Undo::Session(grants.clone()));
                grants.retain(|grant| !Arc::ptr_eq(grant, &entry));
                repl.service.set_grants_in_memory(grants);
            }
            Ok(vec![format!(
                "removed the {} {}",
                entry.verdict, entry.rule
            )])
        })
    }

    pub(super) fn shift(&mut self, numbers: &str) -> Result<String> {
        let Some((from, to)) = numbers.split_once(' ') else {
            return Err(Error::new("/move needs two numbers").help("as in /move 3 1"));
        };
        let entry = self.numbered(from)?;
        let target = self.numbered(to.trim())?;
        let (
            Some(crate::policy::file::Slot {
                section: Section::Rules,
                index: from,
                ..
            }),
            Some(crate::policy::file::Slot {
                section: Section::Rules,
                index: to,
                ..
            }),
        ) = (entry.slot(), target.slot())
        else {
            return Err(Error::new("only written rules have an order")
                .help("a grant comes after every rule, wherever it stands"));
        };
        self.with_impact(|repl| {
            let edit = edits::shift(&entry, &target, repl.file())?;
            repl.remember(&edit);
            let mut lines = vec![format!(
                "moved the {} {} to place {}",
                entry.verdict,
                entry.rule,
                to + 1
            )];
            let gate = Gate::new(edit.after.clone());
            for passed in edit
                .after
                .rules
                .entries
                .iter()
                .take(from.max(to) + 1)
                .skip(from.min(to))
            {
                if let Some(other) = edits::hidden_by(passed, &gate) {
                    lines.push(format!(
                        "warning: the {} {} is hidden by {}",
                        passed.verdict,
                        passed.rule,
                        visible(&other.cited())
                    ));
                }
            }
            Ok(lines)
        })
    }

    pub(super) fn undo(&mut self) -> Result<String> {
        let step = self
            .undo
            .pop()
            .ok_or_else(|| Error::new("there is nothing to undo"))?;
        self.with_impact(|repl| {
            match step {
                Undo::Session(grants) => repl.service.set_grants_in_memory(grants),
                Undo::File { old_text, new_text } => edits::undo(old_text, &new_text, repl.file())?,
            }
            Ok(vec!["undone".to_owned()])
        })
    }
}

fn about_a_save(saved: &Saved, call: &Call, gate: &Gate) -> Vec<String> {
    let outcome = match gate.decide(call).verdict {
        Verdict::Allow => "this call is now allowed".to_owned(),
        verdict => format!("in this mode the call still gets {verdict}"),
    };
    let mut lines = vec![format!("{}; {outcome}", visible(&saved.message))];
    for grant in &saved.grants {
        if let Some(reach) = edits::reach_of(grant, gate.catalog()) {
            lines.push(format!(
                "this is broad: {} {}, {}",
                grant.rule,
                visible(&reach),
                visible(&grant.scope.place())
            ));
        }
    }
    lines
}

fn about_a_written_rule(edit: &Edit<Placed>, gate: &Gate) -> Vec<String> {
    let Placed { index, is_new } = edit.outcome;
    let rules = &edit.after.rules.entries;
    let Some(entry) = rules.get(index) else {
        return Vec::new();
    };
    let done = if is_new { "saved to" } else { "already at" };
    let mut said = format!("{done} {} as rule {}", visible(&entry.source()), index + 1);
    if is_new && let Some(next) = rules.get(index + 1) {
        said += &format!(", above the {} {}", next.verdict, next.rule);
    }
    let mut lines = vec![said];
    if let Some(other) = edits::hidden_by(entry, gate) {
        lines.push(format!(
            "warning: it is hidden by {}",
            visible(&other.cited())
        ));
    } else {
        let found = order::check(&edit.after, &Comparer::new(gate));
        lines.extend(
            found
                .iter()
                .filter(|problem| problem.span() == entry.span())
                .map(problems::problem),
        );
    }
    if let Some(Complaint { message, help }) = why_too_broad(entry, gate.catalog()) {
        lines.push(format!("this is broad: it {}; {help}", visible(&message)));
    }
    lines
}
