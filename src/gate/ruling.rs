//! Each part meets the layers, and the mode turns what they say into a verdict.

use std::sync::Arc;

use super::Gate;
use crate::doubt::Doubt;
use crate::part::{Part, Role};
use crate::policy::entry::{Entry, Origin};
use crate::policy::keys;
use crate::policy::layers::{Kind, Layers};
use crate::policy::matching::Matcher;
use crate::rule::pattern::Fit;
use crate::verdict::{Audience, Mode, Reason, Verdict};

/// What the lists say about a part.
#[derive(Debug, Clone)]
pub enum Finding {
    Matched(Arc<Entry>),
    /// This entry might match, depending on what is not known.
    MayMatch(Arc<Entry>),
    /// A word names a path that this entry keeps from being read.
    Mentions(Arc<Entry>),
    Doubt(Doubt),
    Unmatched,
    /// Nothing stops it, and it needs no cover.
    Free,
}

#[derive(Debug, Clone)]
pub struct Ruling {
    pub finding: Finding,
    pub verdict: Verdict,
    pub reason: Reason,
}

/// The first entry that fits, and the first before it that might.
struct Search<'g> {
    hit: Option<&'g Arc<Entry>>,
    maybe: Option<&'g Arc<Entry>>,
}

impl<'g> Search<'g> {
    fn through(entries: impl Iterator<Item = &'g Arc<Entry>>, part: &Part, matcher: &Matcher<'_>) -> Self {
        let mut maybe: Option<&Arc<Entry>> = None;
        for entry in entries {
            match matcher.fit(entry, part) {
                Fit::Yes => {
                    return Self { hit: Some(entry), maybe: maybe.filter(|maybe| maybe.verdict != entry.verdict) };
                }
                Fit::Maybe if maybe.is_none_or(|first| first.verdict < entry.verdict) => maybe = Some(entry),
                Fit::Maybe | Fit::No => {}
            }
        }
        Self { hit: None, maybe }
    }
}

impl Gate {
    /// A ruling for each part, in the parts' order.
    pub(crate) fn rule_on(&self, matcher: &Matcher<'_>) -> Vec<Ruling> {
        let mut rulings = Vec::<Ruling>::with_capacity(matcher.split.parts.len());
        let layers = self.layers(|tool| matcher.split.parts.iter().any(|part| part.tool == *tool));
        for part in &matcher.split.parts {
            let stands_in = part
                .parent
                .and_then(|parent| rulings.get(parent))
                .is_some_and(|command| matches!(command.finding, Finding::Free));
            let needs_cover = part.role == Role::Needed || (part.role == Role::Operand && stands_in);
            rulings.push(self.ruling(find(&layers, part, needs_cover, matcher), matcher.split.audience));
        }
        rulings
    }

    fn ruling(&self, finding: Finding, audience: Audience) -> Ruling {
        let is_guard = |entry: &Entry| matches!(entry.origin, Origin::Guard(_));
        let (verdict, reason) = match &finding {
            Finding::Matched(entry) if is_guard(entry) => (entry.verdict, Reason::Guard),
            Finding::Matched(entry) if entry.verdict == Verdict::Deny => (Verdict::Deny, Reason::DenyRule),
            Finding::Matched(entry) if entry.verdict == Verdict::Ask => (Verdict::Ask, Reason::AskRule),
            Finding::MayMatch(_) | Finding::Mentions(_) | Finding::Doubt(_) => (Verdict::Ask, Reason::Doubt),
            Finding::Matched(_) | Finding::Unmatched if self.mode == Mode::Strict => (Verdict::Ask, Reason::Strict),
            Finding::Matched(_) | Finding::Free => (Verdict::Allow, Reason::Allowed),
            Finding::Unmatched if self.mode == Mode::Permissive && audience == Audience::Personal => {
                (Verdict::Allow, Reason::Permissive)
            }
            Finding::Unmatched => (Verdict::Ask, Reason::Unmatched),
        };
        Ruling { finding, verdict, reason }
    }
}

fn find(layers: &Layers<'_>, part: &Part, needs_cover: bool, matcher: &Matcher<'_>) -> Finding {
    let keys = keys::of_part(part, matcher.split, matcher.profiles);
    let main = Search::through(layers.in_chain(&keys, |kind| needs_cover || kind != Kind::Grants), part, matcher);
    let ceilings: Vec<_> =
        layers.ceilings.iter().map(|layer| Search::through(layer.candidates(&keys), part, matcher)).collect();

    let stops = |entry: &&Arc<Entry>| entry.verdict != Verdict::Allow;
    let hits = main.hit.into_iter().chain(ceilings.iter().filter_map(|search| search.hit));
    let stop = hits.filter(stops).max_by_key(|entry| entry.verdict);
    if part.role == Role::Mention {
        return stop.map_or(Finding::Free, |entry| Finding::Mentions(entry.clone()));
    } else if let Some(entry) = stop {
        return Finding::Matched(entry.clone());
    }
    let maybe = ceilings.iter().rev().filter_map(|search| search.maybe).find(stops);
    let maybe = maybe.or(main.maybe.filter(|entry| needs_cover || stops(entry)));
    if let Some(doubt) = part.doubt.clone().map(Finding::Doubt).or(maybe.cloned().map(Finding::MayMatch)) {
        return lifts_doubt(layers, part, matcher).map_or(doubt, Finding::Matched);
    }
    match main.hit {
        Some(entry) if needs_cover || part.role != Role::Background => Finding::Matched(entry.clone()),
        _ if !needs_cover || part.command().is_some_and(|command| command.is_transparent) => Finding::Free,
        _ => covers_whole_line(layers, part, matcher).map_or(Finding::Unmatched, Finding::Matched),
    }
}

/// A written allow that equals the whole line.
fn lifts_doubt(layers: &Layers<'_>, part: &Part, matcher: &Matcher<'_>) -> Option<Arc<Entry>> {
    let keys = keys::of_whole(matcher.split, matcher.profiles);
    let place = matcher.split.parts.iter().find(|first| first.command().is_some()).unwrap_or(part);
    let lifts = |entry: &&Arc<Entry>| {
        entry.verdict == Verdict::Allow && matcher.equals_line(entry) && matcher.scope_fit(entry, place) == Fit::Yes
    };
    layers.in_chain(&keys, |kind| kind == Kind::Rules).find(lifts).cloned()
}

fn covers_whole_line(layers: &Layers<'_>, part: &Part, matcher: &Matcher<'_>) -> Option<Arc<Entry>> {
    let keys = keys::of_whole(matcher.split, matcher.profiles);
    let covers = |entry: &&Arc<Entry>| matcher.covers_line(entry) && matcher.scope_fit(entry, part) == Fit::Yes;
    layers.in_chain(&keys, |kind| kind != Kind::Defaults).find(covers).cloned()
}

impl Finding {
    pub fn entry(&self) -> Option<&Arc<Entry>> {
        if let Self::Matched(entry) | Self::MayMatch(entry) | Self::Mentions(entry) = self { Some(entry) } else { None }
    }
}
