//! Picking an offer and writing a rule, for the REPL, `check --prompt` and `review`.

use std::path::Path;

use crate::analysis::secret::{holds_secret, is_secret_name};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::offer::Offer;
use crate::policy::Policy;
use crate::policy::entry::{Entry, Origin};
use crate::policy::file::Section;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::store::save::{
    Edit, {self},
};
use crate::verdict::{Keep, Mode, Verdict};
use crate::workbench::lint::breadth::why_too_broad;
use crate::workbench::lint::cover::{Comparer, may_overlap};

/// Reads `N [PLACE]`.
pub fn pick<'o>(answer: &str, offers: &'o [Offer]) -> Result<(&'o Offer, Option<Keep>)> {
    let (number, place) = answer
        .split_once(' ')
        .map_or((answer, ""), |(number, place)| (number, place.trim()));
    let offer = number
        .parse::<usize>()
        .ok()
        .and_then(|number| offers.get(number.checked_sub(1)?));
    let help = if offers.is_empty() {
        "this call has no offer".to_owned()
    } else {
        format!("pick one from 1 to {}, as in `1 repo`", offers.len())
    };
    let offer =
        offer.ok_or_else(|| Error::new(format!("there is no offer `{number}`")).help(help))?;
    Ok((
        offer,
        (!place.is_empty()).then(|| place.parse()).transpose()?,
    ))
}

/// What to tell someone who has just saved a rule that reaches far.
pub fn breadth_warning(rule: &Rule, scope: &Scope, policy: &Policy) -> Option<String> {
    let entry = Entry::new(Verdict::Allow, rule.clone(), scope.clone(), &policy.catalog);
    let one_word = entry
        .command()
        .and_then(|pattern| pattern.as_str().strip_suffix(" *"))
        .filter(|start| !start.contains(' '));
    let reach = why_too_broad(&entry, &policy.catalog).map(|(reach, _)| reach);
    let reach = reach.or(rule
        .fields
        .is_empty()
        .then(|| "allows every call to the tool".to_owned()));
    let reach = reach.or(one_word.map(|program| format!("allows {program} with any arguments")));
    let reach = reach.or(rule
        .pattern("path")
        .filter(|path| path.as_str().ends_with("/*"))
        .map(|_| "covers every file under that folder".to_owned()));
    reach.map(|reach| format!("this is broad: {rule} {reach}, {}", scope.place()))
}

pub fn refuse_secrets(rule: &Rule) -> Result<()> {
    let holds_one =
        |name: &str, glob: &str| holds_secret(glob) || (is_secret_name(name) && glob != "*");
    if rule.fields.iter().any(|(name, pattern)| {
        pattern
            .items()
            .iter()
            .filter_map(|item| item.glob())
            .any(|glob| holds_one(name, glob))
    }) {
        return Err(Error::new("the rule seems to hold a secret").help("put * in its place"));
    }
    Ok(())
}

/// Adds a written rule where it takes effect. The outcome is its place, and whether it is new.
pub fn write_rule(
    verdict: Verdict,
    rule: &Rule,
    scope: Scope,
    file: &Path,
) -> Result<Edit<(usize, bool)>> {
    if verdict == Verdict::Allow {
        refuse_secrets(rule)?;
    }
    save::edit(file, |policy, document| {
        let (new, rules) = (
            Entry::new(verdict, rule.clone(), scope, &policy.catalog),
            &policy.rules.entries,
        );
        if let Some(index) = rules.iter().position(|known| known.says_the_same(&new)) {
            return Ok((index, false));
        }
        let gate = Gate::new(policy.clone());
        let comparer = Comparer::new(&gate);
        // An exception goes above the rule that it narrows. A stricter rule also goes above any that it overlaps.
        let must_precede = |known: &Entry| {
            let (is_inside, is_around) = (
                comparer.includes_as_text(known, &new),
                comparer.includes_as_text(&new, known),
            );
            if known.verdict < verdict {
                is_inside || (!is_around && may_overlap(known, &new))
            } else {
                known.verdict > verdict && is_inside && !is_around
            }
        };
        let index = rules
            .iter()
            .position(|known| must_precede(known))
            .unwrap_or(rules.len());
        document.insert(Section::Rules, index, std::slice::from_ref(&new))?;
        Ok((index, true))
    })
}

/// The rule that keeps `entry` from deciding a call of its own kind, if there is one.
pub fn hidden_by(entry: &Entry, gate: &Gate) -> Option<String> {
    let gate = Gate {
        mode: Mode::Normal,
        is_unattended: false,
        audience: crate::verdict::Audience::Personal,
        ..gate.clone()
    };
    let decision = gate.decide(Comparer::new(&gate).examples(entry, entry).first()?);
    // A caution yields to a grant, and a packaged allow to any rule.
    let counts = |other: &Entry| {
        !matches!(other.origin, Origin::Caution(_))
            && (other.verdict != Verdict::Allow || other.id().is_none())
    };
    let other = decision.entry.filter(|other| {
        other.verdict != entry.verdict && other.verdict == decision.verdict && counts(other)
    })?;
    Some(format!(
        "the {} {} ({})",
        other.verdict,
        other.rule,
        other.source()
    ))
}
