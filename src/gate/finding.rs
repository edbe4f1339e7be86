//! What the lists say about one part. All precedence between rules is in [`Inquiry::find`].

use std::path::PathBuf;
use std::sync::Arc;

use super::keys;
use super::layers::{LayerKind, Layers};
use super::matching::Matcher;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::path::PathValue;
use crate::analysis::part::{Part, Role};
use crate::policy::entry::Entry;
use crate::policy::keys::Key;
use crate::policy::packaged::SECRET_FILES;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::words::base_name;
use crate::rule::{ToolName, wildcard};
use crate::verdict::Verdict;

/// The outcome for one part, before the mode has its say.
#[derive(Debug, Clone)]
pub enum Finding {
    Matched(Arc<Entry>),
    /// This entry might match, depending on what is not known.
    MayMatch(Arc<Entry>),
    /// A walk of folders would meet this file, which the entry stops.
    Meets(Arc<Entry>, PathBuf),
    /// A word names a path or holds a command that this entry stops.
    Mentions(Arc<Entry>),
    Doubt(Doubt),
    Unmatched,
    /// Nothing stops it, and it needs no allow.
    Free,
}

impl Finding {
    pub fn entry(&self) -> Option<&Arc<Entry>> {
        match self {
            Self::Matched(entry)
            | Self::MayMatch(entry)
            | Self::Mentions(entry)
            | Self::Meets(entry, _) => Some(entry),
            Self::Doubt(_) | Self::Unmatched | Self::Free => None,
        }
    }

    /// The allow that matched, unless it is a default.
    pub fn persons_allow(&self) -> Option<&Arc<Entry>> {
        match self {
            Self::Matched(entry) if entry.allows() && !entry.is_packaged() => Some(entry),
            _ => None,
        }
    }

    /// As `persons_allow`, but not one for a whole class, such as `exec({'@does': 'edits'})`. Only
    /// an allow that names a command extends to its files.
    pub fn allow_by_name(&self) -> Option<&Arc<Entry>> {
        self.persons_allow()
            .filter(|entry| !entry.rule.has_only_conditions())
    }
}

/// One part, on its way through the lists.
pub struct Inquiry<'a> {
    pub layers: &'a Layers<'a>,
    pub matcher: &'a Matcher<'a>,
    pub part: &'a Part,
    /// False for a part that passes unless something stops it.
    pub needs_an_allow: bool,
    /// For a file, the allow that names the command which opens it.
    pub allow_of_its_command: Option<&'a Arc<Entry>>,
    /// On another machine, the allow that names the `ssh` or `docker exec` which leads there.
    pub allow_of_its_place: Option<&'a Arc<Entry>>,
}

/// The first entry of a list that matches, and the strictest before it that might.
pub(super) struct FirstMatch<'a> {
    pub certain: Option<&'a Arc<Entry>>,
    possible: Option<&'a Arc<Entry>>,
}

/// What each list has for one part.
struct Matches<'a> {
    /// The ordered lists, taken as one.
    ordered: FirstMatch<'a>,
    /// One for each list that can only tighten.
    tightening: Vec<FirstMatch<'a>>,
    caution: Option<&'a Arc<Entry>>,
}

impl<'a> Inquiry<'a> {
    pub fn find(&self) -> Finding {
        if self.part.body().is_some() {
            return self.find_in_a_body();
        }
        let matches = self.first_match_in_each_list();
        if let Some(entry) = self.strictest_deny_or_ask(&matches) {
            return self.stopped_by(entry);
        }
        if let Some(doubt) = self.doubt(&matches) {
            return self.allow_equal_to_the_line().map_or(doubt, matched);
        }
        if let Some(allow) = matches.ordered.certain {
            return self.allowed_by(allow);
        }
        if let Some(caution) = matches.caution {
            return matched(self.allow_that_overrides(caution).unwrap_or(caution));
        }
        self.inherited_allow_or_unmatched()
    }

    fn first_match_in_each_list(&self) -> Matches<'a> {
        let keys = keys::of_part(self.part, self.matcher.split, self.matcher.catalog);
        let caution = self.caution(&keys);
        let mut ordered = Vec::new();
        for layer in &self.layers.ordered {
            match (layer.kind, caution) {
                (LayerKind::Cautions, _) | (LayerKind::DefaultAllows, Some(_)) => {}
                (LayerKind::Grants, None) if !self.needs_an_allow => {}
                (LayerKind::Grants, Some(caution)) => {
                    let grants = layer.candidates(&keys).into_iter();
                    ordered.extend(grants.filter(|grant| self.may_override(grant, caution)));
                }
                (LayerKind::Rules, Some(caution)) => {
                    let rules = layer.candidates(&keys).into_iter();
                    ordered.extend(rules.filter(|rule| {
                        !rule.allows() || !rule.is_of_a_preset() || self.may_override(rule, caution)
                    }));
                }
                _ => ordered.extend(layer.candidates(&keys)),
            }
        }
        let mut tightening = Vec::new();
        for layer in &self.layers.tightening {
            tightening
                .push(self.first_match(self.matcher.sift(layer.candidates(&keys), self.part)));
        }
        Matches {
            ordered: self.first_match(ordered),
            tightening,
            caution,
        }
    }

    pub(super) fn first_match(&self, entries: Vec<&'a Arc<Entry>>) -> FirstMatch<'a> {
        let mut possible = None::<&Arc<Entry>>;
        let mut certain = None::<&Arc<Entry>>;
        for entry in entries {
            match self.matcher.fit(entry, self.part) {
                Fit::Yes => {
                    if certain.is_none() || entry.verdict == Verdict::Deny {
                        certain = Some(entry);
                    }
                    if !entry.keeps_denies {
                        break;
                    }
                }
                Fit::Maybe if possible.is_none_or(|earlier| earlier.verdict < entry.verdict) => {
                    possible = Some(entry)
                }
                Fit::Maybe | Fit::No => {}
            }
        }
        // With the same verdict, it makes no difference which of the two matches.
        possible.take_if(|earlier| certain.is_some_and(|entry| earlier.verdict == entry.verdict));
        FirstMatch { certain, possible }
    }

    /// A caution asks only about what is certain. An allow in a caution is an exception to that
    /// caution alone.
    pub(super) fn caution(&self, keys: &[Key]) -> Option<&'a Arc<Entry>> {
        // A command in a setting gets none, since an allow has to spell that out anyway.
        if self.part.command().is_some()
            && self.part.role == Role::Background
            && self.part.body().is_none()
        {
            return None;
        }
        let mut excepted = Vec::new();
        let cautions = self.layers.candidates_in(&[LayerKind::Cautions], keys);
        for entry in self.matcher.sift(cautions, self.part) {
            if excepted.contains(&entry.id()) || self.matcher.fit(entry, self.part) != Fit::Yes {
                continue;
            }
            if !entry.allows() {
                return Some(entry);
            }
            excepted.push(entry.id());
        }
        None
    }

    fn strictest_deny_or_ask(&self, matches: &Matches<'a>) -> Option<&'a Arc<Entry>> {
        let lists = [&matches.ordered].into_iter().chain(&matches.tightening);
        let stops = lists
            .filter_map(|list| list.certain)
            .filter(|entry| !entry.allows());
        // On another machine a packaged deny only asks, so it must not win over a person's.
        let keeps_its_verdict =
            |entry: &Entry| !self.part.place.is_remote() || !entry.is_packaged();
        stops.max_by_key(|entry| (keeps_its_verdict(entry), entry.verdict))
    }

    pub(super) fn stopped_by(&self, entry: &Arc<Entry>) -> Finding {
        if self.part.role == Role::Mention {
            Finding::Mentions(entry.clone())
        } else {
            matched(entry)
        }
    }

    /// The part's own doubt, or else an entry that might match and would change the verdict.
    fn doubt(&self, matches: &Matches<'a>) -> Option<Finding> {
        if let Some(doubt) = &self.part.doubt {
            return Some(Finding::Doubt(doubt.clone()));
        }
        if self.part.role == Role::Mention {
            return None;
        }
        let mut tightening = matches
            .tightening
            .iter()
            .rev()
            .filter_map(|list| list.possible);
        let ordered = matches
            .ordered
            .possible
            .filter(|entry| self.needs_an_allow || !entry.allows());
        let entry = tightening.find(|entry| !entry.allows()).or(ordered)?;
        Some(match self.matcher.file_met(entry, self.part) {
            Some(file) => Finding::Meets(entry.clone(), file),
            None => Finding::MayMatch(entry.clone()),
        })
    }

    /// A rule that allows exactly this line overrides doubt. It does not when a system file has
    /// rules, because the unread text might hold a command which that file denies.
    fn allow_equal_to_the_line(&self) -> Option<&'a Arc<Entry>> {
        if self.layers.has_system_rules() {
            return None;
        }
        let matcher = self.matcher;
        let first_command = matcher
            .split
            .parts
            .iter()
            .find(|part| part.command().is_some());
        let start = first_command.unwrap_or(self.part);
        let keys = keys::of_whole(matcher.split, matcher.catalog);
        let mut rules = self
            .layers
            .candidates_in(&[LayerKind::Rules, LayerKind::AllowRules], &keys)
            .into_iter();
        rules.find(|entry| {
            entry.allows()
                && matcher.equals_line(entry)
                && matcher.scope_fit(entry, start) == Fit::Yes
        })
    }

    /// An allow is not worth naming for a part that is never shown and needs none.
    fn allowed_by(&self, allow: &Arc<Entry>) -> Finding {
        if self.needs_an_allow || !self.part.role.is_hidden() {
            matched(allow)
        } else {
            Finding::Free
        }
    }

    /// The allow of the part's command, or of the whole line.
    fn allow_that_overrides(&self, caution: &Entry) -> Option<&'a Arc<Entry>> {
        let mut allows = self
            .allow_of_its_command
            .into_iter()
            .chain(self.allows_of_the_whole_line());
        allows.find(|allow| self.may_override(allow, caution))
    }

    /// A preset never may, for a command. For a secret file, only an allow that names it may, or
    /// one for the whole shell. A folder's allow does not reach a caution that starts inside it.
    pub(super) fn may_override(&self, allow: &Entry, caution: &Entry) -> bool {
        let Some(path) = self.part.path() else {
            return !allow.is_of_a_preset();
        };
        if caution.id() == Some(SECRET_FILES) {
            let is_for_the_whole_shell =
                allow.tool == ToolName::Exec && allow.rule.fields.is_empty();
            return is_for_the_whole_shell
                || allow
                    .rule
                    .patterns()
                    .any(|pattern| names_the_file(pattern, path));
        }
        let start = |entry: &Entry| {
            self.matcher
                .anchored(entry.rule.pattern("path")?.glob()?)
                .start
                .clone()
        };
        match (start(allow), start(caution)) {
            (Some(allowed), Some(closed)) => allowed == closed || !closed.starts_with(allowed),
            _ => true,
        }
    }

    fn inherited_allow_or_unmatched(&self) -> Finding {
        let is_transparent = self
            .part
            .command()
            .is_some_and(|command| command.effects.is_transparent);
        if !self.needs_an_allow || is_transparent {
            return Finding::Free;
        }
        match self
            .allow_of_its_place
            .or_else(|| self.allows_of_the_whole_line().first().copied())
        {
            Some(allow) => matched(allow),
            None => Finding::Unmatched,
        }
    }

    fn allows_of_the_whole_line(&self) -> Vec<&'a Arc<Entry>> {
        let matcher = self.matcher;
        let keys = keys::of_whole(matcher.split, matcher.catalog);
        let mut allows = self
            .layers
            .candidates_in(&[LayerKind::Rules, LayerKind::Grants], &keys);
        allows.retain(|entry| {
            matcher.allows_whole_line(entry) && matcher.scope_fit(entry, self.part) == Fit::Yes
        });
        allows
    }
}

fn matched(entry: &Arc<Entry>) -> Finding {
    Finding::Matched(entry.clone())
}

/// True when some word of the pattern, other than a bare wildcard, matches the file's name.
fn names_the_file(pattern: &Pattern, path: &PathValue) -> bool {
    let text = pattern.as_str().replace('\\', "");
    for word in text.split(|c| " /'\"=<>^$@:;|".contains(c)) {
        let mut names = path.absolute_spellings().map(base_name);
        if word.contains(char::is_alphanumeric) && names.any(|name| wildcard::matches(word, name)) {
            return true;
        }
    }
    false
}
