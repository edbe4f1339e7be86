//! Whether one rule covers another: whether it matches every call that the other does.
//!
//! The automata compare patterns as text. The gate reads more into commands, paths and URLs than
//! their text, so each kind adds the conditions under which that is enough, and the real matcher
//! confirms it on an example.

use super::automata::{Automata, language};
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::part::{Part, Role};
use crate::analysis::split::Split;
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::matching::Matcher;
use crate::gate::matching::url::Pieces;
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::rule::condition::Condition;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::wildcard::Token;
use crate::rule::{Field, ToolName, wildcard, words};
use crate::text::up_to;
use crate::verdict::Verdict;

/// Compares the entries of one gate.
pub struct Comparer<'g> {
    pub gate: &'g Gate,
    pub(super) automata: Automata,
}

/// One field of a rule, under its own name.
pub(super) struct TypedField {
    pub field: Field,
    pub kind: FieldKind,
    pub pattern: Pattern,
}

impl<'g> Comparer<'g> {
    pub fn new(gate: &'g Gate) -> Self {
        Self {
            gate,
            automata: Automata::default(),
        }
    }

    /// The rule's fields, with those that its tool's name implies.
    pub(super) fn fields(&self, entry: &Entry) -> Vec<TypedField> {
        let tool = self.gate.catalog().tool(&entry.tool).unwrap_or_default();
        let typed = |name: &str, pattern: Pattern| {
            let (name, kind) = tool.field(name);
            TypedField {
                field: Field::named(name),
                kind,
                pattern,
            }
        };
        let mut fields = Vec::new();
        for (field, pattern) in &entry.rule.fields {
            fields.push(typed(field.name(), pattern.clone()));
        }
        if entry.allows() {
            for (name, value) in tool.implied_by(&entry.rule.tool) {
                fields.push(typed(name, Pattern::from_glob(value)));
            }
        }
        fields
    }

    /// A call that `inner` matches, if it is certain that `outer` matches whatever `inner` does.
    pub fn covers(&self, outer: &Entry, inner: &Entry) -> Option<Call> {
        // A deny or ask sees spellings and list items that no allow does.
        let sees_less = outer.allows() && !inner.allows() && !outer.rule.fields.is_empty();
        let looks_further =
            outer.keeps_denies && !inner.keeps_denies && !inner.is_in(Section::Grants);
        if sees_less
            || looks_further
            || !inner.except.is_empty()
            || !self.includes_as_text(outer, inner)
            || !self.text_decides(outer, inner)
        {
            return None;
        }
        self.examples(outer, inner).into_iter().find(|call| {
            self.gate
                .matching(call, |matcher| self.confirms(outer, inner, matcher))
        })
    }

    /// True when `outer`'s tool, scope and patterns include `inner`'s, taken as plain text.
    pub fn includes_as_text(&self, outer: &Entry, inner: &Entry) -> bool {
        if !may_overlap(outer, inner)
            || !includes_the_tool(&outer.tool, &inner.tool)
            || outer.scope.has_expired()
            || !outer.except.is_empty()
            || !outer
                .scope
                .includes(outer.verdict, &inner.scope, inner.verdict)
        {
            return false;
        }
        let narrow = self.fields(inner);
        self.fields(outer).iter().all(|wide| {
            narrow
                .iter()
                .any(|narrow| self.includes_field(wide, narrow))
        })
    }

    fn includes_field(&self, wide: &TypedField, narrow: &TypedField) -> bool {
        wide.field == narrow.field
            && !misses_a_sample(&wide.pattern, &narrow.pattern)
            && self.automata.includes(
                &language(&wide.pattern, wide.kind),
                &language(&narrow.pattern, wide.kind),
            )
    }

    /// True when including `inner`'s texts means matching its calls.
    fn text_decides(&self, outer: &Entry, inner: &Entry) -> bool {
        let wide = self.fields(outer);
        let narrow = self.fields(inner);
        let is_alike = outer.verdict == inner.verdict && outer.rule.has_the_fields_of(&inner.rule);
        // An allow for a class does not extend to files, and no allow to other machines.
        let extends_less = outer.allows()
            && (outer.rule.has_only_conditions() || inner.rule.condition(Condition::On).is_some());
        let has_a_list = narrow
            .iter()
            .any(|own| matches!(own.field, Field::Input(_)) && own.pattern.items().len() > 1);
        if !is_alike && (extends_less || has_a_list || wide.iter().any(depends_on_more_than_text)) {
            return false;
        }
        for wide in &wide {
            for narrow in narrow.iter().filter(|narrow| narrow.field == wide.field) {
                let decides = match wide.kind {
                    _ if wide.pattern.as_str() == narrow.pattern.as_str() => true,
                    FieldKind::Shell => command_text_decides(
                        &wide.pattern,
                        &narrow.pattern,
                        outer.verdict,
                        inner.verdict,
                    ),
                    FieldKind::Path | FieldKind::SearchPath => {
                        path_text_decides(&wide.pattern, &narrow.pattern, inner.verdict)
                    }
                    FieldKind::Url => self.url_text_decides(&wide.pattern, &narrow.pattern),
                    _ => true,
                };
                if !decides {
                    return false;
                }
            }
        }
        true
    }

    fn url_text_decides(&self, outer: &Pattern, inner: &Pattern) -> bool {
        let (Some(outer), Some(inner)) = (outer.glob(), inner.glob()) else {
            return outer.as_str() == "*";
        };
        let as_language = |glob: &str| language(&Pattern::from_glob(glob), FieldKind::Url);
        let includes = |outer, inner| {
            self.automata
                .includes(&as_language(outer), &as_language(inner))
        };
        let wide = Pieces::new(outer);
        let narrow = Pieces::new(inner);
        outer == "*"
            || (scheme_and_port(outer, &wide) == scheme_and_port(inner, &narrow)
                && includes(wide.host, narrow.host)
                && includes(&wide.rest, &narrow.rest))
    }

    /// True when `inner` has a say about the call, and `outer` matches every part that it has a say
    /// about.
    fn confirms(&self, outer: &Entry, inner: &Entry, matcher: &Matcher<'_>) -> bool {
        let mut matched: Vec<_> = matcher.split.parts.iter().collect();
        matched.retain(|part| {
            matcher.fit(inner, part) != Fit::No && !(inner.allows() && part.members().is_some())
        });
        if matched.is_empty() && !matcher.allows_whole_line(inner) {
            return false;
        }
        if inner.allows() && self.allow_does_more(outer, inner, matcher) {
            return false;
        }
        let decides_by_equality = matcher.equals_line(inner)
            && decides(self.gate, matcher, |entry| entry.says_the_same(inner));
        !decides_by_equality
            && matched.iter().all(|part| {
                matcher.fit(outer, part) == Fit::Yes
                    || (part.members().is_some() && outer.verdict >= inner.verdict)
            })
    }

    /// An allow also speaks for a line that it equals, an inner command that it names, and a secret
    /// file that it names.
    fn allow_does_more(&self, outer: &Entry, allow: &Entry, matcher: &Matcher<'_>) -> bool {
        let is_same_rule = outer.rule.has_the_fields_of(&allow.rule);
        let is_a_secret_file = |entry: &Entry| entry.id() == Some("secret-files");
        match outer.verdict {
            Verdict::Deny => false,
            Verdict::Ask => !is_one_thing(matcher.split),
            Verdict::Allow if is_same_rule => false,
            Verdict::Allow => {
                (!outer.rule.fields.is_empty() && !is_one_thing(matcher.split))
                    || decides(&Gate::new(Policy::default()), matcher, is_a_secret_file)
            }
        }
    }
}

/// True when such an entry decides some part of the call.
fn decides(gate: &Gate, matcher: &Matcher<'_>, is_it: impl Fn(&Entry) -> bool) -> bool {
    gate.rule_on(matcher)
        .iter()
        .filter_map(|ruling| ruling.finding.entry())
        .any(|entry| is_it(entry))
}

fn is_one_thing(split: &Split<'_>) -> bool {
    let is_plain = |part: &Part| {
        part.doubt.is_none()
            && part
                .command()
                .is_none_or(|command| command.runs.inner.is_empty())
    };
    split.parts.iter().all(is_plain)
        && split
            .parts
            .iter()
            .filter(|part| part.role == Role::Needed)
            .count()
            == 1
}

/// A glob for built-in tools also matches their other names, which another glob may not.
fn includes_the_tool(outer: &ToolName, inner: &ToolName) -> bool {
    let also_matches_aliases = inner.is_glob() && !inner.is_mcp();
    outer == inner
        || outer.as_str() == "*"
        || (!also_matches_aliases && wildcard::matches(outer, inner))
}

/// A cheap test that spares most pairs the automata.
fn misses_a_sample(outer: &Pattern, inner: &Pattern) -> bool {
    let (Some(glob), Some(text)) = (outer.glob(), inner.glob().and_then(sample)) else {
        return false;
    };
    !wildcard::matches(glob, &text)
        && !wildcard::matches(glob.strip_suffix(" *").unwrap_or(glob), &text)
}

fn depends_on_more_than_text(typed: &TypedField) -> bool {
    matches!(typed.field, Field::Condition(condition) if condition != Condition::Effect)
        || typed.pattern.items().len() > 1
}

fn scheme_and_port(glob: &str, pieces: &Pieces<'_>) -> String {
    glob.replacen(pieces.host, "", 1)
        .trim_end_matches(&pieces.rest)
        .to_owned()
}

/// A cheap test that rules out most pairs: their tools, and the literal starts and ends of their
/// patterns.
pub fn may_overlap(left: &Entry, right: &Entry) -> bool {
    if left.tool != right.tool && !left.tool.is_glob() && !right.tool.is_glob() {
        return false;
    }
    for (field, pattern) in &left.rule.fields {
        let other = right.rule.pattern(field.name()).and_then(Pattern::glob);
        if let (Some(left), Some(right)) = (pattern.glob(), other) {
            // A URL's glob gets an end that it does not spell out.
            if !starts_agree(left, right) || (field.name() != "url" && !ends_agree(left, right)) {
                return false;
            }
        }
    }
    true
}

fn starts_agree(left: &str, right: &str) -> bool {
    let [left, right] = [left, right].map(|glob| up_to(glob, &['*', '?', '[']));
    left.starts_with(right) || right.starts_with(left)
}

fn ends_agree(left: &str, right: &str) -> bool {
    let [left, right] =
        [left, right].map(|glob| glob.rsplit(['*', '?', ']']).next().unwrap_or(glob));
    left.ends_with(right) || right.ends_with(left)
}

/// One text that a glob matches.
pub(super) fn sample(glob: &str) -> Option<String> {
    let chars = wildcard::tokens(glob).map(|token| match token {
        Token::Char(c) => Some(c),
        Token::Class(class) => class.chars().next().filter(|first| *first != '!'),
        Token::Star | Token::Any => Some('x'),
    });
    chars.collect()
}

fn command_text_decides(
    outer: &Pattern,
    inner: &Pattern,
    outer_verdict: Verdict,
    inner_verdict: Verdict,
) -> bool {
    if outer_verdict == Verdict::Allow {
        let is_exact = inner.glob().is_some_and(wildcard::is_literal);
        // A wildcard inside an operand stands for that operand only, and a regex for no run-time
        // word.
        return match outer.glob() {
            Some(glob) => is_exact || has_no_wild_operand(glob),
            None => is_exact || inner.glob().is_none(),
        };
    }
    if inner_verdict == Verdict::Allow {
        return true;
    }
    // Flags in any order, and text across a whole line, are only the same for plain prefixes.
    let is_prefix = |glob: &str| wildcard::is_literal(glob.strip_suffix(" *").unwrap_or(glob));
    match (outer.glob(), inner.glob()) {
        (Some(outer), Some(inner)) => {
            (outer == "*" || is_prefix(outer))
                && (is_prefix(inner) || outer_verdict == Verdict::Deny)
        }
        (None | Some("*"), None) => outer_verdict >= inner_verdict,
        _ => false,
    }
}

fn has_no_wild_operand(glob: &str) -> bool {
    let Some(words) = words::split(glob) else {
        return false;
    };
    let mut wild = words
        .iter()
        .filter(|word| *word != "*" && !wildcard::is_literal(word));
    wild.all(|word| !word.contains(['/', '.', '?', '[']) && !word.starts_with('*'))
}

fn path_text_decides(outer: &Pattern, inner: &Pattern, inner_verdict: Verdict) -> bool {
    match (outer.glob(), inner.glob()) {
        (Some("*"), _) | (None, None) => true,
        // These two marks mean more than their text.
        (Some(outer), Some(inner))
            if outer.contains('{')
                || inner.contains(wildcard::ANY_DEPTH) != outer.contains(wildcard::ANY_DEPTH) =>
        {
            false
        }
        (Some(outer), Some(inner)) => {
            // A deny on a folder also stops a search above it, which a pattern for names does not.
            let is_folder = outer.strip_suffix("/*").is_some_and(wildcard::is_literal);
            let keeps_folder = !inner.ends_with("/*") || outer.ends_with('*');
            !inner.contains("..")
                && keeps_folder
                && (inner_verdict == Verdict::Allow || is_folder || inner.starts_with('*'))
        }
        _ => false,
    }
}
