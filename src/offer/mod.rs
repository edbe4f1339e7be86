//! What may be saved so that a call passes.

mod prefix;
mod tool;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use crate::call::Call;
use crate::gate::Gate;
use crate::gate::ruling::Finding;
use crate::part::{Part, Role};
use crate::policy::exact::{exact_command, is_fit_to_save};
use crate::policy::matching::Matcher;
use crate::policy::scope::Scope;
use crate::profile::program::Breadth;
use crate::rule::Rule;
use crate::rule::pattern::Pattern;
use crate::split::Split;
use crate::verdict::{Audience, Mode, Reason, Verdict};
use crate::world::git;
use crate::world::site::Site;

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
        Scope { audience: Some(self.audience).filter(|audience| *audience != Audience::Personal), ..Scope::default() }
    }
}

/// One way to cover one part.
#[derive(Clone)]
struct Choice {
    label: String,
    rule: Rule,
}

impl Gate {
    /// What may be saved for a call that asks only because no rule matches, broadest first.
    ///
    /// Strict mode, doubt and ask rules make no offer. Each offer has been checked to make the call pass.
    pub fn offers(&self, call: &Call) -> Vec<Offer> {
        let make = || self.matching(call, |matcher| self.offers_for(matcher));
        if matches!(self.mode, Mode::Strict | Mode::Yolo) {
            Vec::new()
        } else {
            catch_unwind(AssertUnwindSafe(make)).unwrap_or_default()
        }
    }

    fn offers_for(&self, matcher: &Matcher<'_>) -> Vec<Offer> {
        let split = matcher.split;
        let rulings = self.rule_on(matcher);
        if rulings.iter().map(|ruling| (ruling.verdict, ruling.reason)).max() != Some((Verdict::Ask, Reason::Unmatched))
        {
            return Vec::new();
        }
        let unmatched =
            split.parts.iter().zip(&rulings).filter(|(_, ruling)| matches!(ruling.finding, Finding::Unmatched));
        let parts: Vec<_> = unmatched.map(|(part, _)| part_to_cover(part, split)).collect();
        let choices: Vec<_> = parts.iter().map(|part| choices_for(part, split, matcher)).collect();
        let folder = common_folder(&parts, &split.site);
        let template = Offer {
            label: String::new(),
            rules: Vec::new(),
            repo: folder.as_deref().and_then(git::main_tree),
            folder: folder.filter(|folder| folder.components().count() > 2),
            audience: split.audience,
        };
        let mut offers = Vec::<Offer>::new();
        let levels = choices.iter().map(Vec::len).max().unwrap_or(0);
        let mut add = |offer: Option<Offer>| {
            let is_new = |offer: &Offer| offers.iter().all(|other| other.rules != offer.rules);
            let offer = offer.filter(is_new).filter(|offer| self.passes_with(offer, matcher));
            offer.map(|offer| offers.push(offer)).is_some()
        };
        let mut has_exact = false;
        for level in 0..levels {
            let is_last = level + 1 == levels;
            let picked = choices
                .iter()
                .map(|own| if is_last { own.last() } else { own.get(level.min(own.len().saturating_sub(2))) });
            let offer = self.combine(parts.iter().copied().zip(picked), &template, matcher);
            has_exact = offer.as_ref().is_some_and(|offer| !offer.label.contains("any"));
            has_exact &= add(offer) || levels > 1;
        }
        if !has_exact {
            add(whole_line(split).map(|rule| Offer { label: "this line".to_owned(), rules: vec![rule], ..template }));
        }
        offers
    }

    /// One rule for each part that the rules before it do not already cover.
    fn combine<'p>(
        &self,
        picked: impl Iterator<Item = (&'p Part, Option<&'p Choice>)>,
        template: &Offer,
        matcher: &Matcher<'_>,
    ) -> Option<Offer> {
        let (mut offer, mut labels, mut granted) = (template.clone(), Vec::new(), Gate::new(self.policy.clone()));
        for (part, choice) in picked {
            if !granted.session.entries.iter().any(|entry| matcher.fit(entry, part) == true.into()) {
                let choice = choice.filter(|_| offer.rules.len() < MOST_RULES)?;
                granted.grant(choice.rule.clone(), template.scope());
                offer.rules.push(choice.rule.clone());
                labels.push(choice.label.as_str());
            }
        }
        offer.label = match labels.as_slice() {
            [_, _, ..] if labels.iter().all(|label| *label == "this command") => "these commands".to_owned(),
            [_, _, ..] if labels.iter().all(|label| label.starts_with("this ")) => "exactly these".to_owned(),
            _ => labels.join(", "),
        };
        Some(offer)
    }

    fn passes_with(&self, offer: &Offer, matcher: &Matcher<'_>) -> bool {
        let mut gate = self.clone();
        offer.rules.iter().for_each(|rule| gate.grant(rule.clone(), offer.scope()));
        gate.rule_on(matcher).iter().all(|ruling| ruling.verdict == Verdict::Allow)
    }
}

/// A file that `mkdir` writes is covered by covering `mkdir`, unless the catalog says to offer the operands.
fn part_to_cover<'p>(part: &'p Part, split: &'p Split<'_>) -> &'p Part {
    let command = part.parent.and_then(|parent| split.parts.get(parent)).filter(|_| part.role == Role::Operand);
    command
        .filter(|parent| parent.command().is_some_and(|command| prefix::breadth(command) != Some(Breadth::Operands)))
        .unwrap_or(part)
}

/// Broadest first.
fn choices_for(part: &Part, split: &Split<'_>, matcher: &Matcher<'_>) -> Vec<Choice> {
    let mut choices = match part.command() {
        Some(command) => {
            let broad = prefix::of(command, split, matcher.profiles).and_then(|prefix| prefix.choice());
            let exact = exact_command(command).map(|rule| Choice { label: "this command".to_owned(), rule });
            let for_own_tool = |mut choice: Choice| {
                choice.rule.tool = part.tool.to_string();
                choice
                    .rule
                    .fields
                    .iter_mut()
                    .zip(&part.fields)
                    .take(1)
                    .for_each(|((name, _), (own, _))| name.clone_from(own));
                choice
            };
            broad.into_iter().chain(exact).map(for_own_tool).collect()
        }
        None => tool::choices(part, split),
    };
    choices.retain(|choice| is_fit_to_save(&choice.rule));
    choices
}

fn whole_line(split: &Split<'_>) -> Option<Rule> {
    let line = split.line?;
    // A rule for a bare `python` would also match it wherever code is piped in.
    let is_bare_interpreter =
        split.parts.iter().filter_map(Part::command).any(|command| command.reads_code) && !line.contains(['|', '<']);
    let (field, _) = split.profile.field_of_kind(|kind| kind == crate::profile::tool::Kind::Shell)?;
    Rule::new(&split.tool, [(field, Pattern::escape(line))])
        .ok()
        .filter(|rule| !is_bare_interpreter && is_fit_to_save(rule))
}

/// The folder of the files that the parts name, else their working directory.
fn common_folder(parts: &[&Part], site: &Site) -> Option<PathBuf> {
    // Beside a command, a redirect's rule names its own folder and needs no scope.
    let has_command = parts.iter().any(|part| part.command().is_some());
    let placed = parts.iter().filter(|part| !has_command || part.path().is_none());
    let folders = placed.flat_map(|part| {
        part.places()
            .into_iter()
            .map(|place| if place == part.dir.as_deref() || site.is_dir(place?) { place } else { place?.parent() })
    });
    let folders: Vec<_> = folders.collect::<Option<_>>()?;
    folders
        .first()?
        .ancestors()
        .find(|common| folders.iter().all(|folder| folder.starts_with(common)))
        .map(Path::to_owned)
}
