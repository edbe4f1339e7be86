//! How two rules relate: whether one covers the other, and a call that both match.
//!
//! The automata compare patterns as text. The gate reads more into commands, paths and URLs than their text, so each
//! kind adds the conditions under which inclusion of texts is inclusion of calls, and the real matcher confirms it.

use serde_json::Map;

use super::automata::{Automata, language};
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::part::{Part, Role};
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::matching::url::Pieces;
use crate::policy::entry::Entry;
use crate::rule::condition::EFFECT;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::{ToolName, wildcard, words};
use crate::verdict::Verdict;

pub struct Comparer<'g> {
    pub gate: &'g Gate,
    automata: Automata,
}

impl<'g> Comparer<'g> {
    pub fn new(gate: &'g Gate) -> Self {
        Self {
            gate,
            automata: Automata::default(),
        }
    }

    /// The rule's fields under their own names, with those that its tool's name implies.
    fn fields(&self, entry: &Entry) -> Vec<(String, FieldKind, Pattern)> {
        let tool = self
            .gate
            .policy
            .catalog
            .tool(&entry.tool)
            .unwrap_or_default();
        let implied = tool
            .implied_by(&entry.rule.tool)
            .filter(|_| entry.verdict == Verdict::Allow);
        let implied =
            implied.map(|(name, value)| (name.clone(), Pattern::Glob(wildcard::Glob::new(value))));
        let named = |(name, pattern): (String, Pattern)| {
            (tool.field(&name).0.to_owned(), tool.field(&name).1, pattern)
        };
        entry
            .rule
            .fields
            .iter()
            .cloned()
            .chain(implied)
            .map(named)
            .collect()
    }

    /// A call that `inner` matches, if it is certain that `outer` matches whatever `inner` does.
    pub fn covers(&self, outer: &Entry, inner: &Entry) -> Option<Call> {
        // A deny or ask sees spellings and list items that no allow does.
        let sees_less = outer.verdict == Verdict::Allow && inner.verdict != Verdict::Allow;
        if (sees_less && !outer.rule.fields.is_empty()) || !self.includes_as_text(outer, inner) {
            return None;
        }
        let (wide, narrow) = (self.fields(outer), self.fields(inner));
        // What these cover depends on more than a text.
        let is_conditional = |(name, _, pattern): &(String, FieldKind, Pattern)| {
            (name.starts_with('@') && name != EFFECT) || pattern.items().len() > 1
        };
        let is_alike = outer.verdict == inner.verdict && outer.rule.has_the_fields_of(&inner.rule);
        let vouches_less = outer.verdict == Verdict::Allow
            && (outer.rule.has_only_conditions() || inner.rule.pattern("@on").is_some());
        if !is_alike
            && (wide.iter().any(is_conditional)
                || narrow
                    .iter()
                    .any(|(name, _, pattern)| !name.starts_with('@') && pattern.items().len() > 1)
                || vouches_less)
        {
            return None;
        }
        let is_sound = |(name, kind, pattern): &(String, FieldKind, Pattern)| {
            narrow
                .iter()
                .filter(|(own, ..)| own == name)
                .all(|(.., own)| match kind {
                    _ if own.as_str() == pattern.as_str() => true,
                    FieldKind::Shell => {
                        command_text_decides(pattern, own, outer.verdict, inner.verdict)
                    }
                    FieldKind::Path | FieldKind::SearchPath => {
                        path_text_decides(pattern, own, inner.verdict)
                    }
                    FieldKind::Url => self.url_text_decides(pattern, own),
                    _ => true,
                })
        };
        wide.iter()
            .all(is_sound)
            .then(|| {
                self.examples(outer, inner)
                    .into_iter()
                    .find(|call| self.confirms(outer, inner, call))
            })
            .flatten()
    }

    /// True when `outer`'s tool, scope and patterns include `inner`'s, taken as plain text.
    pub fn includes_as_text(&self, outer: &Entry, inner: &Entry) -> bool {
        if !may_overlap(outer, inner)
            || !outer
                .scope
                .includes(outer.verdict, &inner.scope, inner.verdict)
            || outer.scope.has_expired()
        {
            return false;
        }
        let is_alias_glob = inner.tool.contains('*') && !inner.tool.contains('/');
        let has_tool = outer.tool == inner.tool
            || outer.tool.as_str() == "*"
            || (!is_alias_glob && wildcard::matches(&outer.tool, &inner.tool));
        let narrow = self.fields(inner);
        has_tool
            && self.fields(outer).iter().all(|(name, kind, pattern)| {
                let as_language = |pattern| language(pattern, *kind == FieldKind::Shell);
                let could = |own: &Pattern| {
                    pattern
                        .glob()
                        .zip(own.glob().and_then(sample))
                        .is_none_or(|(glob, text)| {
                            wildcard::matches(glob, &text)
                                || glob
                                    .strip_suffix(" *")
                                    .is_some_and(|bare| wildcard::matches(bare, &text))
                        })
                };
                narrow.iter().any(|(own, _, inner)| {
                    own == name
                        && could(inner)
                        && self
                            .automata
                            .includes(&as_language(pattern), &as_language(inner))
                })
            })
    }

    fn url_text_decides(&self, outer: &Pattern, inner: &Pattern) -> bool {
        let includes = |outer: &str, inner: &str| {
            let as_language =
                |glob: &str| language(&Pattern::Glob(wildcard::Glob::new(glob)), false);
            self.automata
                .includes(&as_language(outer), &as_language(inner))
        };
        let origin = |glob: &str, pieces: &Pieces<'_>| {
            glob.replacen(pieces.host, "", 1)
                .trim_end_matches(&pieces.rest)
                .to_owned()
        };
        outer.as_str() == "*"
            || outer
                .glob()
                .zip(inner.glob())
                .is_some_and(|(outer, inner)| {
                    let (wide, narrow) = (Pieces::new(outer), Pieces::new(inner));
                    origin(outer, &wide) == origin(inner, &narrow)
                        && includes(wide.host, narrow.host)
                        && includes(&wide.rest, &narrow.rest)
                })
    }

    /// True when `inner` has a say about `call`, and `outer` fits every part that it has a say about.
    fn confirms(&self, outer: &Entry, inner: &Entry, call: &Call) -> bool {
        self.gate.matching(call, |matcher| {
            let parts = &matcher.split.parts;
            let is_same_rule = outer.rule.has_the_fields_of(&inner.rule);
            let is_same = outer.rule.fields.is_empty() || is_same_rule;
            // An allow also speaks for a line that it equals and for an inner command that it names.
            let is_one_thing = |part: &Part| {
                part.doubt.is_none()
                    && part
                        .command()
                        .is_none_or(|command| command.inner.is_empty())
            };
            let is_simple = parts.iter().all(is_one_thing)
                && parts
                    .iter()
                    .filter(|part| part.role == Role::Needed)
                    .count()
                    == 1;
            let lifts_doubt = matcher.equals_line(inner)
                && self.gate.rule_on(matcher).iter().any(|ruling| {
                    ruling
                        .finding
                        .entry()
                        .is_some_and(|entry| entry.says_the_same(inner))
                });
            let mut fitted = parts
                .iter()
                .filter(|part| {
                    matcher.fit(inner, part) != Fit::No
                        && (part.members().is_none() || inner.verdict != Verdict::Allow)
                })
                .peekable();
            let has_say = fitted.peek().is_some() || matcher.covers_line(inner);
            let is_plain_allow = inner.verdict != Verdict::Allow
                || outer.verdict == Verdict::Deny
                || (is_same && outer.verdict == Verdict::Allow)
                || is_simple;
            // Only a grant that names a secret file opens it.
            let opens_secret = || {
                Gate::new(Default::default())
                    .rule_on(matcher)
                    .iter()
                    .any(|ruling| {
                        ruling
                            .finding
                            .entry()
                            .is_some_and(|entry| entry.id() == Some("secret-files"))
                    })
            };
            has_say
                && (inner.verdict != Verdict::Allow
                    || outer.verdict != Verdict::Allow
                    || is_same_rule
                    || !opens_secret())
                && is_plain_allow
                && !lifts_doubt
                && fitted.all(|part| {
                    matcher.fit(outer, part) == Fit::Yes
                        || (part.members().is_some() && outer.verdict >= inner.verdict)
                })
        })
    }

    /// Calls that both rules may match, the most natural first.
    pub fn examples(&self, first: &Entry, second: &Entry) -> Vec<Call> {
        let tools = [second, first].map(|entry| entry.tool.replace('*', "x"));
        let Some(tool) = tools.iter().find(|tool| {
            [first, second]
                .iter()
                .all(|entry| wildcard::matches(&entry.tool, tool))
        }) else {
            return Vec::new();
        };
        let fields: Vec<_> = self
            .fields(second)
            .into_iter()
            .chain(self.fields(first))
            .filter(|(name, ..)| !name.starts_with('@'))
            .collect();
        let call = |pick: &dyn Fn(FieldKind, &Pattern, &Pattern) -> Option<String>| {
            let mut input = Map::new();
            for (name, kind, pattern) in &fields {
                let other = fields
                    .iter()
                    .rfind(|(own, ..)| own == name)
                    .map_or(pattern, |(.., other)| other);
                if !input.contains_key(name) {
                    input.insert(name.clone(), pick(*kind, pattern, other)?.into());
                }
            }
            if ToolName::new(tool) == ToolName::Exec && !input.contains_key("command") {
                let effect = [second, first]
                    .into_iter()
                    .find_map(|entry| entry.rule.pattern(EFFECT));
                let is = |name| effect.is_some_and(|effect| effect.as_str() == name);
                input.insert(
                    "command".to_owned(),
                    if is("read-only") {
                        "pwd"
                    } else if is("risky") {
                        "kill 1"
                    } else {
                        "make"
                    }
                    .into(),
                );
            }
            let scope = |entry: &Entry| entry.scope.folder.clone().or(entry.scope.repo.clone());
            let audience = second
                .scope
                .audience
                .or(first.scope.audience)
                .unwrap_or_default();
            Some(Call {
                cwd: scope(second).or(scope(first)),
                audience,
                ..Call::new(tool, input)
            })
        };
        let natural = |kind: FieldKind, pattern: &Pattern| match pattern.glob()? {
            "*" if kind == FieldKind::Url => Some("https://example.com/".to_owned()),
            glob if kind == FieldKind::Url => sample(
                &glob
                    .replace("*://", "https://")
                    .replace(":*", ":8080")
                    .replace("httphttps", "https"),
            ),
            glob => sample(
                glob.strip_suffix(" *")
                    .filter(|_| kind == FieldKind::Shell)
                    .unwrap_or(glob),
            ),
        };
        let common = |kind: FieldKind, left: &Pattern, right: &Pattern| {
            self.automata.example(
                &language(left, kind == FieldKind::Shell),
                &language(right, kind == FieldKind::Shell),
            )
        };
        let with_operand = |kind: FieldKind, own: &Pattern, _: &Pattern| {
            if kind == FieldKind::Shell {
                sample(own.glob()?)
            } else {
                natural(kind, own)
            }
        };
        let fits_both = |call: &Call| {
            self.gate.matching(call, |matcher| {
                let fits = |entry| {
                    matcher.covers_line(entry)
                        || matcher
                            .split
                            .parts
                            .iter()
                            .any(|part| matcher.fit(entry, part) == Fit::Yes)
                };
                fits(first) && fits(second)
            })
        };
        let simple = [
            call(&|kind, own, _| natural(kind, own)),
            call(&with_operand),
            call(&|kind, _, other| natural(kind, other)),
        ];
        let mut calls: Vec<_> = simple.into_iter().flatten().collect();
        calls.dedup();
        calls.retain(fits_both);
        if calls.is_empty() {
            calls.extend(call(&common).filter(fits_both));
        }
        calls
    }
}

/// A cheap test that rules out most pairs: their tools, and the literal starts and ends of their patterns.
pub fn may_overlap(left: &Entry, right: &Entry) -> bool {
    let agree = |(name, pattern): &(String, Pattern)| {
        pattern
            .glob()
            .zip(right.rule.pattern(name).and_then(Pattern::glob))
            .is_none_or(|(left, right)| {
                let starts = |glob: &'_ str| glob.find(['*', '?', '[']).unwrap_or(glob.len());
                let is_url = name == "url";
                let ends =
                    |glob: &str| glob.len() - glob.rfind(['*', '?', ']']).map_or(0, |at| at + 1);
                let same_end = left
                    .bytes()
                    .rev()
                    .zip(right.bytes().rev())
                    .take(ends(left).min(ends(right)))
                    .all(|(a, b)| a == b);
                (is_url || same_end)
                    && left
                        .bytes()
                        .zip(right.bytes())
                        .take(starts(left).min(starts(right)))
                        .all(|(a, b)| a == b)
            })
    };
    (left.tool == right.tool || left.tool.contains('*') || right.tool.contains('*'))
        && left.rule.fields.iter().all(agree)
}

/// One text that a glob matches.
fn sample(glob: &str) -> Option<String> {
    let piece = |token| match token {
        wildcard::Token::Char(c) => Some(c),
        wildcard::Token::Class(class) => class.chars().next().filter(|first| *first != '!'),
        wildcard::Token::Star | wildcard::Token::Any => Some('x'),
    };
    wildcard::tokens(glob).map(piece).collect()
}

fn command_text_decides(
    outer: &Pattern,
    inner: &Pattern,
    outer_verdict: Verdict,
    inner_verdict: Verdict,
) -> bool {
    let is_prefix =
        |glob: &str| wildcard::literal(glob.strip_suffix(" *").unwrap_or(glob)).is_some();
    let is_exact = inner
        .glob()
        .is_some_and(|glob| wildcard::literal(glob).is_some());
    match (
        outer.glob(),
        inner.glob(),
        outer_verdict == Verdict::Allow,
        inner_verdict == Verdict::Allow,
    ) {
        // A wildcard inside an operand holds for that operand only, and a regex for no run-time word.
        (Some(glob), _, true, _) => {
            is_exact
                || words::split(glob).is_some_and(|words| {
                    let is_wild =
                        |word: &&String| *word != "*" && wildcard::literal(word).is_none();
                    words
                        .iter()
                        .filter(is_wild)
                        .all(|word| !word.contains(['/', '.', '?', '[']) && !word.starts_with('*'))
                })
        }
        (None, _, true, _) => is_exact || inner.glob().is_none(),
        (_, _, false, true) => true,
        // Flags in any order, and text across a whole line, are only the same for plain prefixes.
        (Some(outer), Some(inner), false, false) => {
            (outer == "*" || is_prefix(outer))
                && (is_prefix(inner) || outer_verdict == Verdict::Deny)
        }
        (None, None, false, false) => outer_verdict >= inner_verdict,
        (outer, ..) => outer == Some("*") && outer_verdict >= inner_verdict,
    }
}

fn path_text_decides(outer: &Pattern, inner: &Pattern, inner_verdict: Verdict) -> bool {
    match (outer.glob(), inner.glob()) {
        (Some("*"), _) | (None, None) => true,
        (Some(outer), Some(inner)) => {
            // A deny on a folder also stops a search above it, which a pattern for names does not.
            let is_folder = outer
                .strip_suffix("/*")
                .is_some_and(|folder| wildcard::literal(folder).is_some());
            let keeps_folder = !inner.ends_with("/*") || outer.ends_with('*');
            !inner.contains("..")
                && keeps_folder
                && (inner_verdict == Verdict::Allow || is_folder || inner.starts_with('*'))
        }
        _ => false,
    }
}
