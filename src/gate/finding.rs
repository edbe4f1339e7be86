//! What the layers say about one part.

use std::sync::Arc;

use crate::analysis::doubt::Doubt;
use crate::analysis::part::{Part, Role};
use crate::gate::layers::{LayerKind, Layers};
use crate::gate::matching::Matcher;
use crate::policy::entry::Entry;
use crate::policy::keys::{
    Key, {self},
};
use crate::rule::pattern::Fit;
use crate::rule::words::base_name;
use crate::rule::{ToolName, wildcard};
use crate::verdict::Verdict;

#[derive(Debug, Clone)]
pub enum Finding {
    Matched(Arc<Entry>),
    /// This entry might match, depending on what is not known.
    MayMatch(Arc<Entry>),
    /// A word names a path or holds a command that this entry stops.
    Mentions(Arc<Entry>),
    Doubt(Doubt),
    Unmatched,
    /// Nothing stops it, and it needs no cover.
    Free,
}

impl Finding {
    pub fn entry(&self) -> Option<&Arc<Entry>> {
        if let Self::Matched(entry) | Self::MayMatch(entry) | Self::Mentions(entry) = self {
            Some(entry)
        } else {
            None
        }
    }

    /// The allow of a person's that matched.
    pub fn permission(&self) -> Option<&Arc<Entry>> {
        let Self::Matched(entry) = self else {
            return None;
        };
        Some(entry).filter(|entry| entry.verdict == Verdict::Allow && entry.id().is_none())
    }
}

/// The first entry that fits, and the first before it that might.
struct Search<'g> {
    hit: Option<&'g Arc<Entry>>,
    maybe: Option<&'g Arc<Entry>>,
}

/// One part on its way through the layers.
pub struct Inquiry<'a> {
    pub layers: &'a Layers<'a>,
    pub matcher: &'a Matcher<'a>,
    pub part: &'a Part,
    pub needs_cover: bool,
    /// The allow that matched the command which names this file, if it vouches for that command's files.
    pub voucher: Option<&'a Arc<Entry>>,
    /// The allow that matched the command which opened this part's host or container.
    pub opener: Option<&'a Arc<Entry>>,
}

fn stops(entry: &&Arc<Entry>) -> bool {
    entry.verdict != Verdict::Allow
}

impl<'a> Inquiry<'a> {
    pub fn find(&self) -> Finding {
        let Self {
            layers,
            part,
            needs_cover,
            ..
        } = *self;
        let keys = keys::of_part(part, self.matcher.split, self.matcher.catalog);
        let caution = self.caution(&keys);
        let counts = |layer: LayerKind, entry: &Arc<Entry>| match layer {
            LayerKind::Grants => caution.map_or(needs_cover, |_| self.lifts(entry)),
            LayerKind::DefaultAllows => caution.is_none(),
            _ => layer != LayerKind::Cautions,
        };
        let chain = layers.chain.iter().flat_map(|layer| {
            layer
                .candidates(&keys)
                .filter(|entry| counts(layer.kind, entry))
        });
        let main = self.search(chain);
        let ceilings: Vec<_> = layers
            .ceilings
            .iter()
            .map(|layer| self.search(layer.candidates(&keys)))
            .collect();

        let hits = main
            .hit
            .into_iter()
            .chain(ceilings.iter().filter_map(|search| search.hit));
        // On another machine a packaged deny only asks, so it must not stand in front of a person's.
        let stop = hits
            .filter(stops)
            .max_by_key(|entry| (part.on.is_none() || entry.id().is_none(), entry.verdict));
        if let Some(entry) = stop.cloned() {
            return if part.role == Role::Mention {
                Finding::Mentions(entry)
            } else {
                Finding::Matched(entry)
            };
        }
        let maybe = ceilings
            .iter()
            .rev()
            .filter_map(|search| search.maybe)
            .find(stops);
        let maybe = maybe
            .or(main.maybe.filter(|entry| needs_cover || stops(entry)))
            .filter(|_| part.role != Role::Mention);
        if let Some(doubt) = part
            .doubt
            .clone()
            .map(Finding::Doubt)
            .or(maybe.cloned().map(Finding::MayMatch))
        {
            return self.lifts_doubt().map_or(doubt, Finding::Matched);
        }
        match (main.hit, caution) {
            (Some(entry), _) if needs_cover || !part.role.is_hidden() => {
                Finding::Matched(entry.clone())
            }
            (None, Some(caution)) => {
                let lifting = self.voucher.filter(|entry| self.lifts(entry)).cloned();
                Finding::Matched(
                    lifting
                        .or_else(|| self.covers_whole_line(true))
                        .unwrap_or_else(|| caution.clone()),
                )
            }
            _ if !needs_cover || part.command().is_some_and(|command| command.is_transparent) => {
                Finding::Free
            }
            _ => self
                .opener
                .cloned()
                .or_else(|| self.covers_whole_line(false))
                .map_or(Finding::Unmatched, Finding::Matched),
        }
    }

    fn search(&self, entries: impl Iterator<Item = &'a Arc<Entry>>) -> Search<'a> {
        let mut maybe: Option<&Arc<Entry>> = None;
        for entry in entries {
            match self.matcher.fit(entry, self.part) {
                Fit::Yes => {
                    return Search {
                        hit: Some(entry),
                        maybe: maybe.filter(|maybe| maybe.verdict != entry.verdict),
                    };
                }
                Fit::Maybe if maybe.is_none_or(|first| first.verdict < entry.verdict) => {
                    maybe = Some(entry)
                }
                Fit::Maybe | Fit::No => {}
            }
        }
        Search { hit: None, maybe }
    }

    /// A caution asks only for what is certain. A line in a setting gets none, since an allow has to spell that out.
    fn caution(&self, keys: &[Key]) -> Option<&'a Arc<Entry>> {
        let is_watched = self.part.command().is_some() && self.part.role == Role::Background;
        let cautions = self
            .layers
            .in_chain(keys, |kind| kind == LayerKind::Cautions && !is_watched);
        self.search(cautions).hit.filter(stops)
    }

    /// Any allow lifts a caution, but for a secret file only one that names it, or that is for the whole shell.
    fn lifts(&self, allow: &Entry) -> bool {
        let Some(path) = self
            .part
            .path()
            .filter(|_| self.part.tool == ToolName::Read)
        else {
            return true;
        };
        let names = |word: &str| {
            word.contains(char::is_alphanumeric)
                && path
                    .absolute_spellings()
                    .any(|file| wildcard::matches(word, base_name(file)))
        };
        let texts = allow
            .rule
            .fields
            .iter()
            .map(|(_, pattern)| pattern.as_str().replace('\\', ""));
        (allow.rule.fields.is_empty() && allow.tool == ToolName::Exec)
            || texts
                .into_iter()
                .any(|text| text.split(|c| " /'\"=<>^$@:;|".contains(c)).any(names))
    }

    /// A written allow that equals the whole line. Under a system file none does, since doubt may hide its deny.
    fn lifts_doubt(&self) -> Option<Arc<Entry>> {
        let matcher = self.matcher;
        let keys = keys::of_whole(matcher.split, matcher.catalog);
        let place = matcher
            .split
            .parts
            .iter()
            .find(|first| first.command().is_some())
            .unwrap_or(self.part);
        let lifts = |entry: &&Arc<Entry>| {
            entry.verdict == Verdict::Allow
                && matcher.equals_line(entry)
                && matcher.scope_fit(entry, place) == Fit::Yes
        };
        let has_floor = self
            .layers
            .ceilings
            .iter()
            .any(|layer| layer.kind == LayerKind::System && !layer.list.entries.is_empty());
        self.layers
            .in_chain(&keys, |kind| kind == LayerKind::Rules && !has_floor)
            .find(lifts)
            .cloned()
    }

    fn covers_whole_line(&self, is_cautioned: bool) -> Option<Arc<Entry>> {
        let matcher = self.matcher;
        let keys = keys::of_whole(matcher.split, matcher.catalog);
        let covers = |entry: &&Arc<Entry>| {
            matcher.covers_line(entry)
                && matcher.scope_fit(entry, self.part) == Fit::Yes
                && (!is_cautioned || self.lifts(entry))
        };
        self.layers
            .in_chain(&keys, |kind| {
                matches!(kind, LayerKind::Rules | LayerKind::Grants)
            })
            .find(covers)
            .cloned()
    }
}
