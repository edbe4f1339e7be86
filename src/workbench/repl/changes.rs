//! The commands that change a policy. Each returns a report of what it did.

use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::{Arguments, Target};
use super::proposals::Choice;
use super::{Bench, numbered};
use crate::analysis::secret::holds_secret;
use crate::call::Call;
use crate::diagnostic::{Diagnostic, Severity};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::offer::Offer;
use crate::policy::entry::{Entry, Origin};
use crate::policy::file::Section;
use crate::policy::scope::Scope;
use crate::policy::{compose, short, typos};
use crate::rule::pattern::Pattern;
use crate::store::save;
use crate::store::service::saving::SaveRequest;
use crate::text::home_as_tilde;
use crate::verdict::{Audience, Keep, Verdict};
use crate::workbench::lint::breadth::why_too_broad;
use crate::workbench::lint::cover::Comparer;
use crate::workbench::lint::{order, surroundings, traps};
use crate::workbench::{description, edits};

/// What a change has done.
#[derive(Default)]
pub struct Report {
    /// In a few words, as `/undo` repeats them.
    pub what: String,
    /// Where it went.
    pub place: Option<String>,
    pub rules: Vec<Described>,
    pub remarks: Vec<String>,
    /// Lints, and the tests that fail because of it.
    pub problems: Vec<Diagnostic>,
    /// The grants that it took away.
    pub revoked: Vec<Arc<Entry>>,
    pub replayed: Replayed,
}

/// A rule in plain words.
pub struct Described {
    pub description: String,
    pub scope: String,
}

#[derive(Default, PartialEq)]
pub enum Replayed {
    #[default]
    Nothing,
    All,
    Interrupted,
}

impl Report {
    pub fn saying(what: String) -> Self {
        Self {
            what,
            ..Self::default()
        }
    }

    fn describe(&mut self, entry: &Entry, gate: &Gate) {
        let scope = match entry.origin {
            Origin::Session => format!("{}, until you quit", entry.scope),
            _ if gate.is_the_projects(entry) => {
                entry
                    .scope
                    .to_string()
                    .replacen("anywhere", "in this project", 1)
            }
            _ => entry.scope.to_string(),
        };
        self.rules.push(Described {
            description: description::of(entry, gate),
            scope,
        });
    }
}

fn named(entry: &Entry) -> String {
    format!("the {} {}", entry.verdict, entry.rule)
}

impl Bench {
    fn users_file(&self) -> PathBuf {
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
    fn edit(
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

    pub fn choice(&self, number: &str) -> Result<Choice> {
        let choice = number
            .parse::<usize>()
            .ok()
            .and_then(|number| self.choices.get(number.checked_sub(1)?));
        choice.cloned().ok_or_else(|| {
            let help = match self.choices.len() {
                0 => {
                    "type a call first. After one, /allow, /ask and /deny propose rules".to_owned()
                }
                last => format!("pick one from 1 to {last}, as in `1 repo`"),
            };
            Error::new(format!("there is no offer `{number}`")).help(help)
        })
    }

    /// The subject is the number of a choice, or a rule to save as a grant.
    pub fn save(&mut self, arguments: &Arguments<'_>) -> Result<Report> {
        if !arguments.subject.starts_with(|c: char| c.is_ascii_digit()) {
            return self.grant(arguments);
        }
        if let Some((_, scope)) = arguments.subject.split_once(' ') {
            Target::named(scope.trim())?;
        }
        match self.choice(arguments.subject)? {
            Choice::Offer(offer) => self.save_offer(&offer, arguments),
            Choice::Rule(proposal) => {
                let verdict = proposal.entry.verdict;
                let target = arguments
                    .target
                    .or((verdict == Verdict::Allow).then(|| self.usual_target()));
                self.write(
                    verdict,
                    &Arguments {
                        subject: &proposal.text,
                        target,
                        reason: arguments.reason,
                    },
                )
            }
        }
    }

    /// The repository, else the folder, else anywhere.
    fn usual_target(&mut self) -> Target {
        let mut scopes = [Keep::Repo, Keep::Here].into_iter().map(Target::Scope);
        scopes
            .find(|target| self.scope_for(Verdict::Allow, Some(*target)).is_ok())
            .unwrap_or(Target::Scope(Keep::Anywhere))
    }

    fn save_offer(&mut self, offer: &Offer, arguments: &Arguments<'_>) -> Result<Report> {
        let call = self.last()?.call;
        let keep = match arguments.target {
            Some(Target::Project) => {
                return self.write_entries(offer.grants(&self.service.catalog()), arguments);
            }
            Some(Target::Scope(keep)) => Some(keep),
            None => None,
        };
        self.edit(self.users_file(), |bench, _| {
            let saved = bench.service.save_offer(
                &call,
                offer,
                &SaveRequest {
                    keep,
                    reason: arguments.reason,
                    learnt_in: None,
                },
            )?;
            let gate = bench.service.gate_at(&call.location)?;
            let mut report = Report::saying(format!(
                "saved {}",
                saved
                    .grants
                    .iter()
                    .map(named)
                    .collect::<Vec<_>>()
                    .join(", and ")
            ));
            report.place = Some(format!("{}; {}", saved.message, outcome_for(&call, &gate)));
            for grant in &saved.grants {
                report.rules.push(Described {
                    description: description::of(grant, &gate),
                    scope: grant.scope.to_string(),
                });
                report.remarks.extend(
                    edits::reach_of(grant, gate.catalog())
                        .map(|reach| format!("this is broad: it {reach}")),
                );
            }
            Ok(report)
        })
    }

    /// Fails for an ask or deny that could not do what it seems to.
    fn entries_for(&mut self, verdict: Verdict, arguments: &Arguments<'_>) -> Result<Vec<Entry>> {
        let catalog = self.policy()?.catalog;
        let scope = self.scope_for(verdict, arguments.target)?;
        if verdict != Verdict::Allow {
            typos::look_alike(arguments.subject)?;
        }
        let mut entries = Vec::new();
        for rule in short::read_and_compile(arguments.subject, verdict, &catalog)? {
            let entry = Entry::new(verdict, rule, scope.clone(), &catalog);
            if let Some(trap) =
                traps::in_entry(&entry, &catalog).filter(|trap| trap.severity == Severity::Error)
            {
                return Err(Diagnostic {
                    message: format!("not saved: {}", trap.message),
                    ..trap
                }
                .into());
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    fn scope_for(&mut self, verdict: Verdict, target: Option<Target>) -> Result<Scope> {
        let audience = if verdict == Verdict::Allow {
            self.service.settings().audience
        } else {
            Audience::Personal
        };
        let scope = Scope::of_grant_for(audience);
        let view = self.service.base()?.view(&self.location);
        let folder = view
            .cwd
            .as_deref()
            .and_then(|cwd| view.real(cwd))
            .filter(|folder| folder.to_str().is_some());
        let refusal = |cause: &str| Error::new(cause).help("pick another scope, such as anywhere");
        match target {
            Some(Target::Scope(Keep::Here)) => folder
                .filter(|folder| folder.iter().count() > 2)
                .map(|folder| scope.in_folder(folder))
                .ok_or_else(|| refusal("`here` would be / or a top-level folder")),
            Some(Target::Scope(Keep::Repo)) => folder
                .and_then(|folder| view.repository(&folder))
                .map(|repo| scope.in_repo(repo))
                .ok_or_else(|| refusal("this folder is in no Git repository")),
            Some(Target::Scope(Keep::Session)) if verdict != Verdict::Allow => Err(refusal(
                "only an allow can be for this session; /undo takes back any change",
            )),
            _ => Ok(scope),
        }
    }

    pub fn write(&mut self, verdict: Verdict, arguments: &Arguments<'_>) -> Result<Report> {
        if verdict == Verdict::Allow && arguments.target == Some(Target::Scope(Keep::Session)) {
            return self.grant(arguments);
        }
        let entries = self.entries_for(verdict, arguments)?;
        self.write_entries(entries, arguments)
    }

    fn write_entries(
        &mut self,
        mut entries: Vec<Entry>,
        arguments: &Arguments<'_>,
    ) -> Result<Report> {
        refuse_a_secret(arguments.reason.unwrap_or_default())?;
        entries.dedup_by(|later, _| later.is_half_of_a_pasted_rule());
        for entry in &mut entries {
            if entry.allows() {
                edits::refuse_secrets(&entry.rule)?;
            }
            for glob in entry.rule.patterns().flat_map(Pattern::globs) {
                refuse_a_secret(glob)?;
            }
            entry.reason = arguments.reason.map(str::to_owned);
        }
        let file = self.file_for(arguments.target)?;
        self.edit(file, |bench, file| {
            let mut report = Report::default();
            for entry in entries {
                let edit = edits::write_rule(entry, file)?;
                let gate = bench
                    .as_saved()
                    .gate_at(&bench.location)?
                    .what_if()
                    .trusting_the_project();
                let policy = gate
                    .project()
                    .map(|project| &project.policy)
                    .filter(|_| arguments.target == Some(Target::Project))
                    .unwrap_or(gate.policy());
                let Some(saved) = policy.rules.entries.get(edit.outcome.index) else {
                    continue;
                };
                let number = numbered(&gate)
                    .iter()
                    .position(|own| Arc::ptr_eq(own, saved))
                    .unwrap_or_default()
                    + 1;
                report.what = format!(
                    "{} {}",
                    if edit.outcome.is_new {
                        "saved"
                    } else {
                        "there is already"
                    },
                    named(saved)
                );
                let next = policy
                    .rules
                    .entries
                    .iter()
                    .find(|later| later.slot() > saved.slot())
                    .filter(|_| edit.outcome.is_new);
                let above = next
                    .map(|next| format!(", above {}", named(next)))
                    .unwrap_or_default();
                report.place = Some(format!("it is rule {number} ({}){above}", saved.source()));
                report.describe(saved, &gate);
                bench.add_warnings(saved, policy, &gate, &mut report);
            }
            Ok(report)
        })
    }

    fn add_warnings(
        &self,
        entry: &Entry,
        policy: &crate::policy::Policy,
        gate: &Gate,
        report: &mut Report,
    ) {
        let mut problems = Vec::from_iter(traps::in_entry(entry, gate.catalog()));
        problems.extend(surroundings::in_entry(
            entry,
            gate.catalog(),
            &gate.view(&self.location),
        ));
        match edits::hidden_by(entry, gate) {
            Some(other) => report
                .remarks
                .push(format!("warning: it is hidden by {}", other.cited())),
            None => problems.extend(order::check_rule(entry, policy, &Comparer::new(gate))),
        }
        report
            .problems
            .extend(problems.into_iter().map(|problem| Diagnostic {
                spot: None,
                file: None,
                ..problem
            }));
        if let Some(complaint) = why_too_broad(entry, gate.catalog()) {
            report.remarks.push(format!(
                "this is broad: it {}; {}",
                complaint.message, complaint.help
            ));
        }
    }

    /// Saves a rule that the person has spelt out as an approval, which lifts no deny.
    fn grant(&mut self, arguments: &Arguments<'_>) -> Result<Report> {
        let target = Some(arguments.target.unwrap_or_else(|| self.usual_target()));
        let arguments = Arguments {
            target,
            ..*arguments
        };
        let mut entries = self.entries_for(Verdict::Allow, &arguments)?;
        if target == Some(Target::Project) {
            return self.write_entries(entries, &arguments);
        }
        let grant = Entry {
            reason: arguments.reason.map(str::to_owned),
            ..entries
                .pop()
                .ok_or_else(|| Error::new("the rule is empty"))?
        };
        edits::refuse_secrets(&grant.rule)?;
        refuse_a_secret(arguments.reason.unwrap_or_default())?;
        self.edit(self.users_file(), |bench, file| {
            let mut report = Report::saying(format!("saved {}", named(&grant)));
            if target == Some(Target::Scope(Keep::Session)) {
                bench.service.set_grants_in_memory(
                    [bench.service.grants_in_memory(), &[Arc::new(grant.clone())]].concat(),
                );
            } else if let Some(known) = edits::add_grant(&grant, file)?.outcome {
                return Ok(Report::saying(format!(
                    "no change: {} allows it already",
                    known.cited()
                )));
            }
            let gate = bench.gate()?;
            let saved = numbered(&gate)
                .into_iter()
                .rfind(|own| own.says_the_same(&grant))
                .unwrap_or(Arc::new(grant));
            report.describe(&saved, &gate);
            report.remarks.extend(
                edits::hidden_by(&saved, &gate)
                    .map(|other| format!("warning: it is hidden by {}", other.cited())),
            );
            report.remarks.extend(
                edits::reach_of(&saved, gate.catalog())
                    .map(|reach| format!("this is broad: it {reach}")),
            );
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
            let revoked = Vec::from_iter(entry.is_in(Section::Grants).then(|| entry.clone()));
            Ok(Report {
                revoked,
                ..Report::saying(format!("removed {}", named(&entry)))
            })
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
            return Err(Error::new(format!("this call gets {wanted} only by a mode, a switch or a grant that ends when you quit")).help("a test runs on the saved policy"));
        }
        let mut keys = Vec::new();
        if let Some(folder) = saved_gate
            .view(&call.location)
            .cwd
            .filter(|_| target != Some(Target::Project))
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

fn refuse_a_secret(text: &str) -> Result<()> {
    if holds_secret(text) {
        Err(
            Error::new("that seems to hold a secret, so it is not saved")
                .help("put a made-up word in its place"),
        )
    } else {
        Ok(())
    }
}

fn outcome_for(call: &Call, gate: &Gate) -> String {
    match gate.decide(call).verdict {
        Verdict::Allow => "this call is now allowed".to_owned(),
        verdict => format!("in this mode the call still gets {verdict}"),
    }
}
