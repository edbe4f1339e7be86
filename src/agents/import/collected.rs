//! What has come of a source file's entries.

use std::mem;

use indexmap::IndexSet;
use jiff::Timestamp;

use super::precedence::Ranked;
use super::reach::{LostStops, StopReach};
use super::{precedence, widen};
use crate::analysis::secret::{holds_secret, mask};
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::policy::{Policy, typos};
use crate::rule::{Rule, ToolName};
use crate::verdict::Verdict;

/// What something of the source becomes, or the reason to leave it out.
pub type Translated<T> = std::result::Result<T, String>;
/// The rules for one entry.
pub type Translation = Translated<Vec<Carried>>;

/// What a source file amounts to.
pub struct Import {
    pub format: &'static str,
    /// The denies, then the asks, then the allows.
    pub entries: Vec<Entry>,
    /// How many of the source's entries were carried over.
    pub carried: usize,
    /// Each entry that was left out, with the reason.
    pub left_out: Vec<(String, String)>,
    /// Where the meaning differs.
    pub notes: IndexSet<String>,
    /// A gate with the user's catalog and no rules.
    pub(super) gate: Gate,
    /// Each entry of the source that has been translated, and its rules.
    taken: Vec<(String, Vec<Ranked>)>,
    pub(super) lost: LostStops,
}

/// An entry as the source has it.
pub struct SourceEntry {
    pub text: String,
    /// Of two entries that match a call, the one with the higher rank wins.
    pub rank: i64,
    /// For a deny or ask: what it is for, in case it has to be left out.
    pub reach: Vec<StopReach>,
}

/// One rule that a source's entry becomes.
pub struct Carried {
    pub verdict: Verdict,
    pub rule: Rule,
    pub scope: Scope,
    pub added: Option<Timestamp>,
    pub reason: Option<String>,
    pub except: Vec<Rule>,
    pub may_be_an_exception: bool,
}

impl SourceEntry {
    /// For a source in which the strictest entry wins.
    pub fn unranked(text: String) -> Self {
        Self {
            text,
            rank: 0,
            reach: Vec::new(),
        }
    }
}

impl Carried {
    pub fn new(verdict: Verdict, rule: Rule, scope: Scope) -> Self {
        Self {
            verdict,
            rule,
            scope,
            added: None,
            reason: None,
            except: Vec::new(),
            may_be_an_exception: true,
        }
    }

    fn check(&self) -> Translated<()> {
        let text = self.rule.to_string();
        if self.verdict != Verdict::Allow
            && let Err(typo) = typos::look_alike(&text)
        {
            return Err(format!(
                "a character in it would never match: {}",
                typo.message()
            ));
        }
        // A rule that does not read back as itself would break the file, or mean something else.
        let reads_back = |rule: &Rule| {
            rule.to_string()
                .parse::<Rule>()
                .is_ok_and(|read| read == *rule)
        };
        if !reads_back(&self.rule) || !self.except.iter().all(reads_back) {
            return Err("it cannot be written as a rule".to_owned());
        }
        Ok(())
    }

    fn ranked(self, rank: i64, gate: &Gate) -> Ranked {
        let catalog = gate.catalog();
        let mut entry = Entry::new(self.verdict, self.rule, self.scope, catalog);
        entry.reason = self.reason.map(|reason| mask(&reason).into_owned());
        entry.except = self
            .except
            .into_iter()
            .map(|rule| Entry::grant(rule, Scope::default(), catalog))
            .collect();
        if entry.allows() {
            entry.added = Some(self.added.unwrap_or_else(Timestamp::now));
        } else {
            widen::only_as_written(&mut entry, gate);
        }
        Ranked {
            entry,
            rank,
            may_be_an_exception: self.may_be_an_exception,
        }
    }
}

impl Import {
    pub(super) fn new(policy: &Policy) -> Self {
        let gate = Gate::new(Policy {
            catalog: policy.catalog.clone(),
            ..Policy::default()
        });
        Self {
            format: "",
            entries: Vec::new(),
            carried: 0,
            left_out: Vec::new(),
            notes: IndexSet::new(),
            gate,
            taken: Vec::new(),
            lost: LostStops::default(),
        }
    }

    pub(super) fn tool_name(&self, spelling: &str) -> ToolName {
        self.gate.catalog().tool_name(spelling)
    }

    pub(super) fn take(&mut self, source: SourceEntry, outcome: Translation) {
        match checked(&source.text, outcome) {
            Ok(rules) => {
                let ranked = rules
                    .into_iter()
                    .map(|carried| carried.ranked(source.rank, &self.gate));
                self.taken.push((source.text, ranked.collect()));
            }
            Err(reason) => {
                self.leave_out(&source.text, &reason);
                for reach in source.reach {
                    self.lost.add(reach, source.rank);
                }
            }
        }
    }

    pub(super) fn leave_out(&mut self, source: &str, reason: &str) {
        self.left_out
            .push((mask(source).into_owned(), reason.to_owned()));
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.insert(note.into());
    }

    /// Leaves out each allow that a lost deny or ask may have narrowed, and puts the rest in order.
    pub(super) fn finished(mut self) -> Self {
        let mut kept = Vec::new();
        for (source, rules) in mem::take(&mut self.taken) {
            if rules
                .iter()
                .any(|rule| rule.entry.allows() && self.lost.may_narrow(&rule.entry, rule.rank))
            {
                self.leave_out(&source, "a rule that was left out may narrow it");
            } else {
                self.carried += 1;
                kept.extend(rules);
            }
        }
        let (entries, is_exact) = precedence::in_order(kept);
        if !is_exact {
            self.note("there are too many rules to keep their order, so the strictest one wins");
        }
        Self { entries, ..self }
    }
}

fn checked(source: &str, outcome: Translation) -> Translation {
    const SECRET: &str = "it seems to hold a secret";
    let mut rules = outcome?;
    if holds_secret(source) {
        for carried in &mut rules {
            if carried.verdict == Verdict::Allow {
                return Err(SECRET.to_owned());
            }
            carried.rule = widen::without_secrets(&carried.rule).ok_or(SECRET)?;
        }
    }
    for carried in &rules {
        carried.check()?;
    }
    Ok(rules)
}
