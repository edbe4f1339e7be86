//! The commands that add a rule or a grant.

use std::sync::Arc;

use super::arguments::{Arguments, Target};
use super::changes::refuse_a_secret;
use super::proposals::Choice;
use super::report::{Described, Report, named};
use super::{Bench, numbered};
use crate::call::Call;
use crate::diagnostic::{Diagnostic, Severity};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::offer::Offer;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::policy::{short, typos};
use crate::rule::pattern::Pattern;
use crate::store::service::saving::SaveRequest;
use crate::verdict::{Audience, Keep, Verdict};
use crate::workbench::lint::breadth::why_too_broad;
use crate::workbench::lint::cover::Comparer;
use crate::workbench::lint::{order, surroundings, traps};
use crate::workbench::{description, edits};

impl Bench {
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
                let mut target = arguments.target;
                if target.is_none() && verdict == Verdict::Allow {
                    target = Some(self.usual_target());
                }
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
                let policy = match gate.project() {
                    Some(project) if arguments.target == Some(Target::Project) => &project.policy,
                    _ => gate.policy(),
                };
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
                    .find(|later| later.slot() > saved.slot());
                let above = match next {
                    Some(next) if edit.outcome.is_new => format!(", above {}", named(next)),
                    _ => String::new(),
                };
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

    /// Saves a rule that the person has spelt out as an approval, which overrides no deny.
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
}

fn outcome_for(call: &Call, gate: &Gate) -> String {
    match gate.decide(call).verdict {
        Verdict::Allow => "this call is now allowed".to_owned(),
        verdict => format!("in this mode the call still gets {verdict}"),
    }
}
