//! The slash commands that change rules. Each can be undone, and says what it does to past calls.

use std::sync::Arc;

use super::{Repl, listing};
use crate::cli::{doctor, saving};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::list::List;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::rule::notation::looks_like_notation;
use crate::store::atomic;
use crate::store::save::{
    Edit, {self},
};
use crate::store::service::saving::{grants, where_saved};
use crate::text::visible;
use crate::verdict::{Audience, Keep, Verdict};
use crate::workbench::lint::breadth::why_too_broad;
use crate::workbench::lint::cover::Comparer;
use crate::workbench::lint::order;

pub enum Undo {
    /// The file's text before and after.
    File(String, String),
    Session(List),
}

impl Repl {
    /// Runs `change`, and adds a line about its effect on past calls.
    fn with_impact(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<Vec<String>>,
    ) -> Result<String> {
        let before = (self.service.base()?.policy, self.session.clone());
        let mut lines = change(self)?;
        let after = (self.service.base()?.policy, self.session.clone());
        self.seen = Some(after.0.source.text.clone());
        self.impact = self
            .past
            .impact(&self.service, before, after, self.cwd.as_deref());
        lines.extend(self.impact.as_ref().map(|impact| impact.summary()));
        Ok(lines
            .iter()
            .flat_map(|line| line.lines())
            .collect::<Vec<_>>()
            .join("\n"))
    }

    fn remember<T>(&mut self, edit: &Edit<T>) {
        let (before, after) = edit.texts.clone();
        self.undo
            .extend((before != after).then_some(Undo::File(before, after)));
    }

    pub(super) fn save(&mut self, arguments: &str) -> Result<String> {
        let (call, offers) = self.last.clone().ok_or_else(|| {
            Error::new("there is no call to save an offer for").help("type a call first")
        })?;
        if arguments.is_empty() {
            return Err(Error::new("/save needs the number of an offer")
                .help("as in /save 1 repo")
                .at("/save ", 1, 6));
        }
        let (offer, place) = saving::pick(arguments, &offers)?;
        let place = place.unwrap_or(Keep::Anywhere);
        let grants = grants(offer, place, &self.gate_for(&call)?, &call)?;
        self.with_impact(|repl| {
            let policy = repl.service.base()?.policy;
            let saved = if place == Keep::Session {
                repl.undo.push(Undo::Session(repl.session.clone()));
                let new = grants.iter().map(|(rule, scope)| {
                    Entry::new(Verdict::Allow, rule.clone(), scope.clone(), &policy.catalog)
                });
                let new: Vec<_> = new
                    .filter(|entry| {
                        !repl
                            .session
                            .entries
                            .iter()
                            .any(|known| known.says_the_same(entry))
                    })
                    .collect();
                repl.session.entries.extend(new.into_iter().map(Arc::new));
                "saved for this session".to_owned()
            } else {
                let edit = save::grant(&repl.service.store.rules, &grants, None)?;
                repl.remember(&edit);
                where_saved(&edit, &repl.service.store.rules)
            };
            let verdict = repl.gate_for(&call)?.decide(&call).verdict;
            let outcome = if verdict == Verdict::Allow {
                "this call is now allowed".to_owned()
            } else {
                format!("in this mode the call still gets {verdict}")
            };
            let warnings = grants
                .iter()
                .filter_map(|(rule, scope)| saving::breadth_warning(rule, scope, &policy));
            Ok([format!("{saved}; {outcome}")]
                .into_iter()
                .chain(warnings)
                .map(|line| visible(&line).into_owned())
                .collect())
        })
    }

    pub(super) fn write(&mut self, verdict: Verdict, text: &str) -> Result<String> {
        if text.is_empty() {
            return Err(Error::new(format!("/{verdict} needs a rule")).help(format!(
                "as in /{verdict} exec({{'command': 'npm test *'}})"
            )));
        }
        let rule: Rule = if looks_like_notation(text) {
            text.parse()?
        } else {
            Rule::command(text)?.to_string().parse()?
        };
        let audience = Some(self.service.settings.audience)
            .filter(|audience| *audience != Audience::Personal && verdict == Verdict::Allow);
        self.with_impact(|repl| {
            let edit = saving::write_rule(
                verdict,
                &rule,
                Scope {
                    audience,
                    ..Scope::default()
                },
                &repl.service.store.rules,
            )?;
            repl.remember(&edit);
            let ((index, is_new), rules) = (edit.outcome, &edit.after.rules.entries);
            let Some(entry) = rules.get(index) else {
                return Ok(Vec::new());
            };
            let above = rules
                .get(index + 1)
                .filter(|_| is_new)
                .map(|next| format!(", above the {} {}", next.verdict, next.rule));
            let said = format!(
                "{} {} as rule {}{}",
                if is_new { "saved to" } else { "already at" },
                entry.source(),
                index + 1,
                above.unwrap_or_default()
            );
            let gate = repl.gate_for(&repl.here())?;
            let hidden = saving::hidden_by(entry, &gate)
                .map(|other| format!("warning: it is hidden by {other}"));
            let broad = why_too_broad(entry, &edit.after.catalog)
                .map(|(reach, help)| format!("this is broad: it {reach}; {help}"));
            let mut findings = Vec::new();
            order::check(&edit.after, &Comparer::new(&gate), &mut findings);
            findings.retain(|finding| hidden.is_none() && finding.slot == entry.slot());
            Ok([said]
                .into_iter()
                .chain(hidden)
                .chain(broad)
                .map(|line| visible(&line).into_owned())
                .chain(findings.iter().map(doctor::describe))
                .collect())
        })
    }

    fn numbered(&mut self, number: &str) -> Result<Arc<Entry>> {
        let own = listing::numbered(&self.gate_for(&self.here())?);
        let entry = number
            .parse::<usize>()
            .ok()
            .and_then(|number| own.get(number.checked_sub(1)?));
        entry.cloned().ok_or_else(|| {
            Error::new(format!("there is no rule `{number}`"))
                .help("/rules shows the numbers; packaged rules have none, and are overridden by writing a rule")
        })
    }

    pub(super) fn remove(&mut self, number: &str) -> Result<String> {
        let entry = self.numbered(number)?;
        self.with_impact(|repl| {
            if let Some((section, index)) = entry.slot() {
                let edit = save::edit(&repl.service.store.rules, |policy, document| {
                    unmoved(policy, &entry).and_then(|()| document.remove(section, &[index]))
                })?;
                repl.remember(&edit);
            } else {
                repl.undo.push(Undo::Session(repl.session.clone()));
                repl.session
                    .entries
                    .retain(|known| !Arc::ptr_eq(known, &entry));
            }
            Ok(vec![format!(
                "removed the {} {}",
                entry.verdict, entry.rule
            )])
        })
    }

    pub(super) fn shift(&mut self, numbers: &str) -> Result<String> {
        let (from, to) = numbers
            .split_once(' ')
            .ok_or_else(|| Error::new("/move needs two numbers").help("as in /move 3 1"))?;
        let (entry, target) = (self.numbered(from)?, self.numbered(to.trim())?);
        let (Some((Section::Rules, from)), Some((Section::Rules, to))) =
            (entry.slot(), target.slot())
        else {
            return Err(Error::new("only written rules have an order")
                .help("a grant comes after every rule, wherever it stands"));
        };
        self.with_impact(|repl| {
            let edit = save::edit(&repl.service.store.rules, |policy, document| {
                unmoved(policy, &entry).and_then(|()| document.shift(Section::Rules, from, to))
            })?;
            repl.remember(&edit);
            let gate = crate::gate::Gate::new(edit.after.clone());
            let passed = edit
                .after
                .rules
                .entries
                .iter()
                .take(from.max(to) + 1)
                .skip(from.min(to));
            let hidden = passed.filter_map(|rule| {
                Some(format!(
                    "warning: the {} {} is hidden by {}",
                    rule.verdict,
                    rule.rule,
                    saving::hidden_by(rule, &gate)?
                ))
            });
            Ok([format!(
                "moved the {} {} to place {}",
                entry.verdict,
                entry.rule,
                to + 1
            )]
            .into_iter()
            .chain(hidden)
            .collect())
        })
    }

    pub(super) fn undo(&mut self) -> Result<String> {
        let step = self
            .undo
            .pop()
            .ok_or_else(|| Error::new("there is nothing to undo"))?;
        self.with_impact(|repl| {
            match step {
                Undo::Session(before) => repl.session = before,
                Undo::File(before, after) => atomic::update(&repl.service.store.rules, |now| {
                    let changed =
                        Error::new("the file has changed since, so undoing would lose that change")
                            .help("use /remove or /edit");
                    if now == Some(after.as_str()) {
                        Ok((Some(before), ()))
                    } else {
                        Err(changed)
                    }
                })?,
            }
            Ok(vec!["undone".to_owned()])
        })
    }
}

/// Another process may have edited the file between the look-up and the lock.
fn unmoved(policy: &Policy, entry: &Entry) -> Result<()> {
    let is_there = policy
        .entries()
        .any(|own| own.slot() == entry.slot() && own.says_the_same(entry));
    if is_there {
        Ok(())
    } else {
        Err(Error::new("the file has just changed").help("look at /rules again"))
    }
}
