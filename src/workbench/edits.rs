//! Changes to a policy file that need to know what its rules mean: where a new rule goes, what
//! hides it, and how wide it is.

use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::lint;
use super::lint::breadth::why_too_broad;
use super::lint::cover::{Comparer, may_overlap};
use crate::analysis::catalog::Catalog;
use crate::analysis::secret::{holds_secret, is_secret_name};
use crate::call::Location;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::policy::Policy;
use crate::policy::entry::{Entry, Origin};
use crate::policy::file::{Section, Slot};
use crate::policy::scope::Scope;
use crate::rule::condition::Condition;
use crate::rule::{Field, Rule};
use crate::store::save;
use crate::store::save::Edit;
use crate::verdict::{Audience, Mode, Verdict};

/// Where a written rule stands after an edit.
#[derive(Clone, Copy)]
pub struct Placed {
    pub index: usize,
    /// False when the file had it already.
    pub is_new: bool,
}

/// Adds a written rule where it takes effect.
pub fn write_rule(new: Entry, file: &Path) -> Result<Edit<Placed>> {
    save::edit(file, |policy, document| {
        let rules = &policy.rules.entries;
        if let Some(index) = rules.iter().position(|known| known.says_the_same(&new)) {
            return Ok(Placed {
                index,
                is_new: false,
            });
        }
        let gate = Gate::new(policy.clone());
        let comparer = Comparer::new(&gate);
        let index = rules
            .iter()
            .position(|known| must_precede(&new, known, &comparer))
            .unwrap_or(rules.len());
        match rules.get(index).and_then(|next| next.slot()) {
            Some(next) => document.insert_before(next, &[new])?,
            None => document.append(Section::Rules, &[new])?,
        }
        Ok(Placed {
            index,
            is_new: true,
        })
    })
}

/// An exception goes above the rule that it narrows. A stricter rule also goes above any that it
/// overlaps.
fn must_precede(new: &Entry, known: &Entry, comparer: &Comparer<'_>) -> bool {
    let is_inside = comparer.includes_as_text(known, new);
    let is_around = comparer.includes_as_text(new, known);
    match new.verdict.cmp(&known.verdict) {
        Ordering::Greater => is_inside || (!is_around && may_overlap(known, new)),
        Ordering::Less => is_inside && !is_around,
        Ordering::Equal => false,
    }
}

/// Denies what an offer's rule would allow. Whoever denies the ordinary form means the risky ones
/// too.
pub fn deny_offered(offered: &Rule, file: &Path) -> Result<Edit<Placed>> {
    let mut rule = Rule {
        short: None,
        ..offered.clone()
    };
    rule.fields.retain(|(field, _)| {
        !matches!(field, Field::Condition(Condition::Effect | Condition::Does))
    });
    write_rule(
        Entry::new(Verdict::Deny, rule, Scope::default(), &Catalog::default()),
        file,
    )
}

/// Adds a grant that a person has spelt out, unless an allow already covers it. That allow is then
/// the outcome.
pub fn add_grant(grant: &Entry, file: &Path) -> Result<Edit<Option<Arc<Entry>>>> {
    save::edit(file, |policy, document| {
        let gate = Gate::new(policy.clone());
        let comparer = Comparer::new(&gate);
        for known in policy.entries().filter(|known| known.allows()) {
            if known.says_the_same(grant) || comparer.covers(known, grant).is_some() {
                return Ok(Some(known.clone()));
            }
        }
        document.append(
            Section::Grants,
            &[Entry {
                added: Some(Timestamp::now()),
                ..grant.clone()
            }],
        )?;
        Ok(None)
    })
}

pub fn remove(entry: &Entry, file: &Path) -> Result<Edit<()>> {
    save::edit(file, |policy, document| {
        document.remove(&[current_slot(entry, policy)?])
    })
}

/// Moves a written rule so that it has the place of `target`.
pub fn shift(entry: &Entry, target: &Entry, file: &Path) -> Result<Edit<()>> {
    save::edit(file, |policy, document| {
        document.shift(current_slot(entry, policy)?, current_slot(target, policy)?)
    })
}

/// Another process may have edited the file between the look-up and the lock.
fn current_slot(entry: &Entry, policy: &Policy) -> Result<Slot> {
    match entry.slot() {
        Some(slot)
            if policy
                .entries()
                .any(|own| own.slot() == Some(slot) && own.says_the_same(entry)) =>
        {
            Ok(slot)
        }
        _ => Err(Error::new("the file has just changed").help("look at /rules again")),
    }
}

/// Removes the entries that change no verdict. The analysis runs under the file's lock, on the very
/// text that is edited.
pub fn fix(file: &Path) -> Result<Vec<Diagnostic>> {
    let edit = save::edit(file, |policy, document| {
        let gate = Gate::new(policy.clone()).what_if().mode(Mode::Normal);
        let mut removable = lint::examine(&gate, &Location::default());
        removable.retain(|problem| problem.is_removable);
        removable.dedup_by_key(|problem| problem.span());
        let is_removable = |entry: &Entry| {
            removable
                .iter()
                .any(|problem| problem.span() == entry.span())
        };
        let slots: Vec<_> = policy
            .entries()
            .filter(|entry| is_removable(entry))
            .filter_map(|entry| entry.slot())
            .collect();
        document.remove(&slots)?;
        Ok(removable)
    })?;
    Ok(edit.outcome)
}

pub fn refuse_secrets(rule: &Rule) -> Result<()> {
    for (field, pattern) in &rule.fields {
        for glob in pattern.globs() {
            if holds_secret(glob) || (is_secret_name(field.name()) && glob != "*") {
                return Err(
                    Error::new("the rule seems to hold a secret").help("put * in its place")
                );
            }
        }
    }
    Ok(())
}

/// For a grant that reaches far: what it allows, in words that follow its rule.
pub fn reach_of(grant: &Entry, catalog: &Catalog) -> Option<String> {
    if let Some(complaint) = why_too_broad(grant, catalog) {
        return Some(complaint.message);
    }
    if grant.rule.fields.is_empty() {
        return Some("allows every call to the tool".to_owned());
    }
    if let Some(program) = grant
        .command()
        .and_then(|pattern| pattern.as_str().strip_suffix(" *"))
        && !program.contains(' ')
    {
        return Some(format!("allows {program} with any arguments"));
    }
    if grant.rule.pattern("path")?.as_str().ends_with("/*") {
        return Some("allows every file under that folder".to_owned());
    }
    None
}

/// The entry that keeps `entry` from deciding a call of its own kind, if there is one.
pub fn hidden_by(entry: &Entry, gate: &Gate) -> Option<Arc<Entry>> {
    let gate = gate
        .what_if()
        .mode(Mode::Normal)
        .attended()
        .audience(Audience::Personal);
    let decision = gate.decide(Comparer::new(&gate).examples(entry, entry).first()?);
    let other = decision.entry?;
    // A caution yields to a grant, and a packaged allow to any rule.
    let yields =
        matches!(other.origin, Origin::Caution(_)) || (other.allows() && other.is_packaged());
    if !yields && other.verdict != entry.verdict && other.verdict == decision.verdict {
        Some(other)
    } else {
        None
    }
}
