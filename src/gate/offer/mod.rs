//! What may be saved so that a call passes.

mod choice;
mod endpoint;
mod part;
mod prefix;
mod tool;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use choice::{Choice, Width};
use indexmap::IndexMap;
use part::choices_for;

use super::ruling::Ruling;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::program::{Breadth, Effect};
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::part::{Part, Role};
use crate::analysis::secret::Secrets;
use crate::analysis::split::Split;
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::exact::is_fit_to_save;
use crate::gate::matching::Matcher;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::rule::does::Does;
use crate::rule::pattern::{Fit, Pattern};
use crate::verdict::{Audience, Mode, Reason, Verdict};
use crate::world::view::CallView;

/// Nobody reads more before saving.
const MOST_RULES: usize = 32;

/// Rules that, once granted, make a call pass. It serializes as `{"label": ..., "rules": [...]}`.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Offer {
    pub(crate) label: String,
    #[serde(serialize_with = "as_texts")]
    pub(crate) rules: Vec<Rule>,
    /// The folder that `here` saves.
    #[serde(skip)]
    pub(crate) folder: Option<PathBuf>,
    /// The repository that `repo` saves.
    #[serde(skip)]
    pub(crate) repo: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) audience: Audience,
    /// True when each of its rules is for one command, file, URL or call.
    #[serde(skip)]
    is_exact: bool,
}

fn as_texts<S: serde::Serializer>(rules: &[Rule], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rules.iter().map(Rule::to_string))
}

impl Offer {
    /// A few words for a menu, such as "any npm test".
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The rules to grant, all of them.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The widest scope that makes the call pass: anywhere, for the call's audience.
    pub fn scope(&self) -> Scope {
        Scope::of_grant_for(self.audience)
    }

    /// Its rules, as grants with the widest scope.
    pub(crate) fn grants(&self, catalog: &Catalog) -> Vec<Entry> {
        let grant = |rule: &Rule| Entry::grant(rule.clone(), self.scope(), catalog);
        self.rules.iter().map(grant).collect()
    }
}

impl Gate {
    /// What may be saved for a call that asks only because no rule matches, or for a caution;
    /// broadest first.
    ///
    /// Strict mode, doubt and ask rules make no offer. Each offer has been checked to make the call
    /// pass.
    pub fn offers(&self, call: &Call) -> Vec<Offer> {
        if call.is_too_deep() {
            return Vec::new();
        }
        let make = || {
            self.matching(call, |matcher| {
                self.offers_by(matcher, &self.rule_on(matcher))
            })
        };
        catch_unwind(AssertUnwindSafe(make)).unwrap_or_default()
    }

    pub(super) fn offers_by(&self, matcher: &Matcher<'_>, rulings: &[Ruling]) -> Vec<Offer> {
        if matches!(self.mode, Mode::Strict | Mode::Yolo) {
            return Vec::new();
        }
        let call = matcher.split.call;
        let make = || {
            let mut offers = offers_for(self, matcher, rulings);
            offers.retain(|offer| {
                self.what_if()
                    .grants(&offer.grants(self.catalog()))
                    .second_look(call)
                    .is_none()
            });
            offers
        };
        catch_unwind(AssertUnwindSafe(make)).unwrap_or_default()
    }

    /// The offer for this very call. For a shell that is its whole line, since a rule for a file
    /// that it writes would also hold for other tools.
    pub(crate) fn exact_offer(&self, call: &Call) -> Option<Offer> {
        let narrowest = self.offers(call).pop()?;
        self.matching(call, |matcher| {
            if !matcher.split.has_own_command() {
                return Some(narrowest).filter(|offer| offer.is_exact);
            }
            let mut offers = Vec::new();
            add_the_whole_line(narrowest, &mut offers, self, matcher);
            without_secrets(offers, call).pop()
        })
    }
}

/// A part that asks, and the ways to allow it, broadest first.
struct Open<'a> {
    part: &'a Part,
    choices: Vec<Choice>,
}

fn offers_for(gate: &Gate, matcher: &Matcher<'_>, rulings: &[Ruling]) -> Vec<Offer> {
    let open = open_parts(matcher, rulings);
    if open.is_empty() {
        return Vec::new();
    }
    let blank = blank_offer(&open, matcher.split);
    let levels = open
        .iter()
        .map(|open| open.choices.len())
        .max()
        .unwrap_or(0);
    let mut offers = Vec::<Offer>::new();
    let mut ends_with_an_exact_one = false;
    for level in 0..levels {
        ends_with_an_exact_one = false;
        let Some(choices) = choices_at(level, levels, &open, &blank, matcher) else {
            continue;
        };
        let rules: Vec<_> = choices.iter().map(|choice| choice.rule.clone()).collect();
        let is_exact = choices.iter().all(|choice| choice.width != Width::Broad);
        let offer = Offer {
            label: label_of(&choices),
            rules,
            is_exact,
            ..blank.clone()
        };
        let is_added = add_if_it_works(offer, &mut offers, gate, matcher);
        ends_with_an_exact_one = is_exact && (is_added || levels > 1);
    }
    if !ends_with_an_exact_one {
        add_the_whole_line(blank, &mut offers, gate, matcher);
    }
    without_secrets(offers, matcher.split.call)
}

fn add_the_whole_line(blank: Offer, offers: &mut Vec<Offer>, gate: &Gate, matcher: &Matcher<'_>) {
    if let Some(rule) = whole_line(matcher.split) {
        let offer = Offer {
            label: "this line".to_owned(),
            rules: vec![rule],
            ..blank
        };
        add_if_it_works(offer, offers, gate, matcher);
    }
}

/// The parts that need a grant. There are none if something that no grant can answer stops the
/// call.
fn open_parts<'a>(matcher: &'a Matcher<'_>, rulings: &[Ruling]) -> Vec<Open<'a>> {
    let mut stopped = Vec::new();
    for (part, ruling) in matcher.split.parts.iter().zip(rulings) {
        if ruling.reason.yields_to_a_grant() {
            stopped.push((part, ruling.reason));
        } else if ruling.verdict != Verdict::Allow {
            return Vec::new();
        }
    }
    let mut open = Vec::new();
    for (part, reason) in stopped {
        let part = part_to_allow(part, reason, matcher.split);
        open.push(Open {
            part,
            choices: choices_for(part, reason, matcher),
        });
    }
    open
}

/// A file is allowed through the command that names it, unless that command only edits or its entry
/// says otherwise.
fn part_to_allow<'p>(part: &'p Part, reason: Reason, split: &'p Split<'_>) -> &'p Part {
    if part.role == Role::Operand
        && reason == Reason::Unmatched
        && let Some(parent) = split.parent_of(part)
        && let Some(command) = parent.command()
    {
        let only_edits =
            command.effects.own_does == Does::EDITS && command.effects.effect != Effect::Risky;
        if !only_edits && prefix::breadth(command) != Some(Breadth::Operands) {
            return parent;
        }
    }
    part
}

/// An offer with no rules yet, but with the places that its scopes would name.
fn blank_offer(open: &[Open<'_>], split: &Split<'_>) -> Offer {
    let parts: Vec<_> = open.iter().map(|open| open.part).collect();
    let is_remote = parts.iter().any(|part| part.place.is_remote());
    let folder = if is_remote {
        None
    } else {
        common_folder(&parts, &split.view)
    };
    Offer {
        label: String::new(),
        rules: Vec::new(),
        repo: folder
            .as_ref()
            .and_then(|folder| split.view.repository(folder)),
        folder: folder.filter(|folder| folder.components().count() > 2),
        audience: split.audience,
        is_exact: true,
    }
}

/// One choice for each part that the choices before it do not already allow. Every part's narrowest
/// is kept for the last level.
fn choices_at<'a>(
    level: usize,
    levels: usize,
    open: &'a [Open<'_>],
    blank: &Offer,
    matcher: &Matcher<'_>,
) -> Option<Vec<&'a Choice>> {
    let mut taken = Vec::new();
    let mut granted = Vec::new();
    for Open { part, choices } in open {
        if granted
            .iter()
            .any(|grant| matcher.fit(grant, part) == Fit::Yes)
        {
            continue;
        }
        if taken.len() == MOST_RULES {
            return None;
        }
        let choice = if level + 1 == levels {
            choices.last()?
        } else {
            choices.get(level.min(choices.len().saturating_sub(2)))?
        };
        granted.push(Entry::grant(
            choice.rule.clone(),
            blank.scope(),
            matcher.catalog,
        ));
        taken.push(choice);
    }
    Some(taken)
}

fn label_of(choices: &[&Choice]) -> String {
    match (
        choices.len(),
        choices.iter().map(|choice| choice.width).max(),
    ) {
        (2.., Some(Width::ThisCommand)) => "these commands".to_owned(),
        (2.., Some(Width::ThisThing)) => "exactly these".to_owned(),
        _ => {
            let mut labels = IndexMap::<&str, usize>::new();
            for choice in choices {
                *labels.entry(&choice.label).or_default() += 1;
            }
            let labels: Vec<_> = labels
                .into_iter()
                .map(|(label, times)| label_for_several(label, times))
                .collect();
            labels.join(", ")
        }
    }
}

/// Three times "this command" is "these 3 commands".
fn label_for_several(label: &str, times: usize) -> String {
    match label.strip_prefix("this ") {
        Some(noun) if times > 1 && !noun.contains(' ') => format!("these {times} {noun}s"),
        _ => label.to_owned(),
    }
}

/// True when the offer is new, and makes the call pass.
fn add_if_it_works(
    offer: Offer,
    offers: &mut Vec<Offer>,
    gate: &Gate,
    matcher: &Matcher<'_>,
) -> bool {
    if offers.iter().any(|other| other.rules == offer.rules) {
        return false;
    }
    let rulings = gate
        .what_if()
        .grants(&offer.grants(matcher.catalog))
        .rule_on(matcher);
    let works = rulings
        .iter()
        .all(|ruling| ruling.verdict == Verdict::Allow);
    if works {
        offers.push(offer);
    }
    works
}

fn without_secrets(mut offers: Vec<Offer>, call: &Call) -> Vec<Offer> {
    if !offers.is_empty() {
        let secrets = Secrets::in_call(call);
        offers.retain(|offer| {
            let mut patterns = offer.rules.iter().flat_map(Rule::patterns);
            !patterns.any(|pattern| secrets.is_in(pattern.as_str()))
        });
    }
    offers
}

fn whole_line(split: &Split<'_>) -> Option<Rule> {
    let line = split.line?;
    // A rule for a bare `python` would also match it wherever code is piped in.
    let reads_code = split
        .parts
        .iter()
        .filter_map(Part::command)
        .any(|command| command.runs.reads_code);
    if reads_code && !line.contains(['|', '<']) {
        return None;
    }
    let field = split.described.field_of_kind(FieldKind::Shell)?;
    Rule::new(&split.tool, [(field, Pattern::escape(line))])
        .ok()
        .filter(is_fit_to_save)
}

/// The folder of the files that the parts name, else their working directory.
fn common_folder(parts: &[&Part], view: &CallView) -> Option<PathBuf> {
    let has_command = parts.iter().any(|part| part.command().is_some());
    let mut folders = Vec::new();
    for part in parts {
        // Beside a command, a redirect's rule names its own folder and needs no scope.
        if has_command && part.path().is_some() {
            continue;
        }
        for path in part.scoped_paths() {
            let path = path?;
            let is_a_folder = Some(path) == part.dir.as_deref() || view.is_dir(path);
            folders.push(if is_a_folder { path } else { path.parent()? });
        }
    }
    let is_common = |outer: &&Path| folders.iter().all(|folder| folder.starts_with(outer));
    folders
        .first()?
        .ancestors()
        .find(is_common)
        .map(Path::to_owned)
}
