//! What may be saved so that a call passes.

mod prefix;
mod tool;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use crate::analysis::catalog::program::{Breadth, Effect};
use crate::analysis::part::command::Command;
use crate::analysis::part::{Part, Role};
use crate::analysis::secret::Hidden;
use crate::analysis::split::Split;
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::exact::{exact_command, is_fit_to_save};
use crate::gate::matching::Matcher;
use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::rule::Rule;
use crate::rule::condition::{DOES, ON};
use crate::rule::does::Does;
use crate::rule::pattern::Pattern;
use crate::rule::wildcard::Glob;
use crate::verdict::{Audience, Mode, Reason, Verdict};
use crate::world::git;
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
        Scope {
            audience: Some(self.audience).filter(|audience| *audience != Audience::Personal),
            ..Scope::default()
        }
    }
}

/// One way to cover one part.
#[derive(Clone)]
struct Choice {
    label: String,
    rule: Rule,
    width: Width,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Width {
    ThisCommand,
    /// This file, URL or call.
    ThisThing,
    Broad,
}

impl Gate {
    /// What may be saved for a call that asks only because no rule matches, or for a caution; broadest first.
    ///
    /// Strict mode, doubt and ask rules make no offer. Each offer has been checked to make the call pass.
    pub fn offers(&self, call: &Call) -> Vec<Offer> {
        let make = || {
            let mut offers = self.matching(call, |matcher| self.offers_for(matcher));
            if !offers.is_empty() {
                let hidden = Hidden::in_call(call);
                offers.retain(|offer| {
                    !offer
                        .rules
                        .iter()
                        .flat_map(|rule| &rule.fields)
                        .any(|(_, pattern)| hidden.is_in(pattern.as_str()))
                });
            }
            offers
        };
        if matches!(self.mode, Mode::Strict | Mode::Yolo) {
            Vec::new()
        } else {
            catch_unwind(AssertUnwindSafe(make)).unwrap_or_default()
        }
    }

    fn offers_for(&self, matcher: &Matcher<'_>) -> Vec<Offer> {
        let split = matcher.split;
        let rulings = self.rule_on(matcher);
        let stopped: Vec<_> = split
            .parts
            .iter()
            .zip(&rulings)
            .filter(|(_, ruling)| ruling.verdict != Verdict::Allow)
            .collect();
        if stopped.is_empty()
            || !stopped
                .iter()
                .all(|(_, ruling)| ruling.reason.yields_to_a_grant())
        {
            return Vec::new();
        }
        let parts: Vec<_> = stopped
            .iter()
            .map(|(part, ruling)| part_to_cover(part, ruling.reason, split))
            .collect();
        let choices = parts
            .iter()
            .zip(&stopped)
            .map(|(part, (_, ruling))| choices_for(part, ruling.reason, matcher));
        let choices: Vec<_> = choices.collect();
        let is_remote = parts.iter().any(|part| part.on.is_some());
        let folder = common_folder(&parts, &split.view).filter(|_| !is_remote);
        let template = Offer {
            label: String::new(),
            rules: Vec::new(),
            repo: folder.as_deref().and_then(git::main_tree),
            folder: folder.filter(|folder| folder.components().count() > 2),
            audience: split.audience,
        };
        let (mut offers, mut has_exact) = (Vec::<Offer>::new(), false);
        let levels = choices.iter().map(Vec::len).max().unwrap_or(0);
        for level in 0..levels {
            // Every part's narrowest choice is kept for the last offer.
            let picked = choices.iter().map(|own| {
                if level + 1 == levels {
                    own.last()
                } else {
                    own.get(level.min(own.len().saturating_sub(2)))
                }
            });
            let combined = self.combine(parts.iter().copied().zip(picked), &template, matcher);
            let is_exact = combined
                .as_ref()
                .is_some_and(|(_, width)| *width != Width::Broad);
            let is_added = combined
                .is_some_and(|(offer, _)| self.add_if_it_works(offer, &mut offers, matcher));
            has_exact = is_exact && (is_added || levels > 1);
        }
        if let Some(rule) = whole_line(split).filter(|_| !has_exact) {
            self.add_if_it_works(
                Offer {
                    label: "this line".to_owned(),
                    rules: vec![rule],
                    ..template
                },
                &mut offers,
                matcher,
            );
        }
        offers
    }

    /// One rule for each part that the rules before it do not already cover.
    fn combine<'p>(
        &self,
        picked: impl Iterator<Item = (&'p Part, Option<&'p Choice>)>,
        template: &Offer,
        matcher: &Matcher<'_>,
    ) -> Option<(Offer, Width)> {
        let (mut taken, mut granted) = (Vec::<&Choice>::new(), Vec::<Entry>::new());
        for (part, choice) in picked {
            if !granted
                .iter()
                .any(|entry| matcher.fit(entry, part) == true.into())
            {
                let choice = choice.filter(|_| taken.len() < MOST_RULES)?;
                granted.push(Entry::new(
                    Verdict::Allow,
                    choice.rule.clone(),
                    template.scope(),
                    &self.policy.catalog,
                ));
                taken.push(choice);
            }
        }
        let width = taken.iter().map(|choice| choice.width).max()?;
        let label = match (taken.len(), width) {
            (2.., Width::ThisCommand) => "these commands".to_owned(),
            (2.., Width::ThisThing) => "exactly these".to_owned(),
            _ => taken
                .iter()
                .map(|choice| choice.label.as_str())
                .collect::<Vec<_>>()
                .join(", "),
        };
        Some((
            Offer {
                label,
                rules: granted.into_iter().map(|entry| entry.rule).collect(),
                ..template.clone()
            },
            width,
        ))
    }

    fn add_if_it_works(
        &self,
        offer: Offer,
        offers: &mut Vec<Offer>,
        matcher: &Matcher<'_>,
    ) -> bool {
        let mut gate = self.clone();
        offer
            .rules
            .iter()
            .for_each(|rule| gate.grant(rule.clone(), offer.scope()));
        let works = offers.iter().all(|other| other.rules != offer.rules)
            && gate
                .rule_on(matcher)
                .iter()
                .all(|ruling| ruling.verdict == Verdict::Allow);
        offers.extend(works.then_some(offer));
        works
    }
}

/// A command that only edits is covered through its files, and so is one whose entry says so.
/// On another machine, a file is covered through the command that opened it.
fn part_to_cover<'p>(part: &'p Part, reason: Reason, split: &'p Split<'_>) -> &'p Part {
    let parent = part.parent.and_then(|parent| split.parts.get(parent));
    let is_through_files = |command: &Command| {
        command.own_does == Does::EDITS && command.effect != Effect::Risky
            || prefix::breadth(command) == Some(Breadth::Operands)
    };
    let is_operand = part.role == Role::Operand && reason == Reason::Unmatched;
    parent
        .filter(|parent| {
            is_operand
                && parent
                    .command()
                    .is_some_and(|command| !is_through_files(command))
        })
        .unwrap_or(part)
}

/// Broadest first. What a caution asks about gets its narrowest choice alone.
fn choices_for(part: &Part, reason: Reason, matcher: &Matcher<'_>) -> Vec<Choice> {
    let split = matcher.split;
    let mut choices = part.command().map_or_else(
        || tool::choices(part, split),
        |command| for_command(command, part, matcher),
    );
    if reason == Reason::Caution {
        let has_exact = choices.iter().any(|choice| choice.width != Width::Broad);
        choices.retain(|choice| choice.width != Width::Broad || (!has_exact && part.tool.is_mcp()));
    }
    if let Some(on) = &part.on {
        let place = Pattern::Glob(Glob::new(Pattern::escape(on)));
        let there = |choice: Choice| Choice {
            label: format!("{} on {on}", choice.label),
            rule: choice.rule.with(ON, place.clone()),
            ..choice
        };
        choices = choices.into_iter().map(there).collect();
    }
    choices.retain(|choice| is_fit_to_save(&choice.rule));
    choices
}

fn for_command(command: &Command, part: &Part, matcher: &Matcher<'_>) -> Vec<Choice> {
    let broad = if part.on.is_some() && command.does.is_only(Does::LOOKS) {
        let rule = Rule::whole_tool("exec").with(DOES, Pattern::any_word(Does::LOOKS.names()));
        Some(Choice {
            label: "looking around".to_owned(),
            rule,
            width: Width::Broad,
        })
    } else {
        prefix::choice(command, matcher.split, matcher.catalog)
    };
    let exact = exact_command(command, matcher.split.view.home()).map(|rule| Choice {
        label: "this command".to_owned(),
        rule,
        width: Width::ThisCommand,
    });
    let for_own_tool = |mut choice: Choice| {
        choice.rule.tool = part.tool.to_string();
        let names = choice
            .rule
            .fields
            .iter_mut()
            .filter(|(name, _)| name == "command")
            .zip(&part.fields);
        names.for_each(|((name, _), (own, _))| name.clone_from(own));
        choice
    };
    broad.into_iter().chain(exact).map(for_own_tool).collect()
}

fn whole_line(split: &Split<'_>) -> Option<Rule> {
    let line = split.line?;
    // A rule for a bare `python` would also match it wherever code is piped in.
    let is_bare_interpreter = split
        .parts
        .iter()
        .filter_map(Part::command)
        .any(|command| command.reads_code)
        && !line.contains(['|', '<']);
    let (field, _) = split
        .profile
        .field_of_kind(|kind| kind == crate::analysis::catalog::tool::FieldKind::Shell)?;
    Rule::new(&split.tool, [(field, Pattern::escape(line))])
        .ok()
        .filter(|rule| !is_bare_interpreter && is_fit_to_save(rule))
}

/// The folder of the files that the parts name, else their working directory.
fn common_folder(parts: &[&Part], view: &CallView) -> Option<PathBuf> {
    // Beside a command, a redirect's rule names its own folder and needs no scope.
    let has_command = parts.iter().any(|part| part.command().is_some());
    let placed = parts
        .iter()
        .filter(|part| !has_command || part.path().is_none());
    let folders = placed.flat_map(|part| {
        part.places().into_iter().map(|place| {
            if place == part.dir.as_deref() || view.is_dir(place?) {
                place
            } else {
                place?.parent()
            }
        })
    });
    let folders: Vec<_> = folders.collect::<Option<_>>()?;
    folders
        .first()?
        .ancestors()
        .find(|common| folders.iter().all(|folder| folder.starts_with(common)))
        .map(Path::to_owned)
}
