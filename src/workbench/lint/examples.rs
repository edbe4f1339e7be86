//! Making up a call that two rules both match.

use serde_json::Map;

use super::automata::language;
use super::cover::{Comparer, TypedField, sample};
use crate::analysis::catalog::tool::FieldKind;
use crate::call::{Call, Location};
use crate::gate::matching::Matcher;
use crate::policy::entry::Entry;
use crate::rule::condition::Condition;
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::{Field, ToolName, wildcard};

/// How the value of each field is chosen.
#[derive(Clone, Copy)]
enum Recipe {
    /// The shortest natural text for the second rule.
    Natural,
    /// The same, but a command gets an operand for its last `*`.
    WithAnOperand,
    NaturalForTheFirst,
    /// Whatever text the automata find for both.
    Searched,
}

impl Comparer<'_> {
    /// Calls that both rules match, the most natural first.
    pub fn examples(&self, first: &Entry, second: &Entry) -> Vec<Call> {
        let mut calls = Vec::new();
        for recipe in [
            Recipe::Natural,
            Recipe::WithAnOperand,
            Recipe::NaturalForTheFirst,
        ] {
            calls.extend(self.make_call(first, second, recipe));
        }
        calls.dedup();
        calls.retain(|call| self.both_match(first, second, call));
        if calls.is_empty()
            && let Some(call) = self.make_call(first, second, Recipe::Searched)
            && self.both_match(first, second, &call)
        {
            calls.push(call);
        }
        calls
    }

    fn make_call(&self, first: &Entry, second: &Entry, recipe: Recipe) -> Option<Call> {
        let tools = [second, first].map(|entry| entry.tool.replace('*', "x"));
        let tool = tools.iter().find(|tool| {
            wildcard::matches(&first.tool, tool) && wildcard::matches(&second.tool, tool)
        })?;
        let mut fields = self.fields(second);
        fields.extend(self.fields(first));
        let mut input = Map::new();
        for typed in &fields {
            if let Field::Input(name) = &typed.field
                && !input.contains_key(name)
            {
                let other = fields.iter().rfind(|other| other.field == typed.field)?;
                input.insert(
                    name.clone(),
                    self.value(typed, &other.pattern, recipe)?.into(),
                );
            }
        }
        if ToolName::new(tool) == ToolName::Exec && !input.contains_key("command") {
            let effect = second
                .rule
                .condition(Condition::Effect)
                .or(first.rule.condition(Condition::Effect));
            input.insert("command".to_owned(), command_with(effect).into());
        }
        let place = |entry: &Entry| entry.scope.folder.clone().or(entry.scope.repo.clone());
        let location = Location::in_folder(place(second).or(place(first)).as_deref());
        let audience = second
            .scope
            .audience
            .or(first.scope.audience)
            .unwrap_or_default();
        Some(
            Call::new(tool, input)
                .with_audience(audience)
                .standing_in(&location),
        )
    }

    fn value(&self, own: &TypedField, other: &Pattern, recipe: Recipe) -> Option<String> {
        match recipe {
            Recipe::WithAnOperand if own.kind == FieldKind::Shell => {
                sample(own.pattern.globs().next()?)
            }
            Recipe::Natural | Recipe::WithAnOperand => {
                natural(own.pattern.globs().next()?, own.kind)
            }
            Recipe::NaturalForTheFirst => natural(other.globs().next()?, own.kind),
            Recipe::Searched => self.automata.example(
                &language(&own.pattern, own.kind),
                &language(other, own.kind),
            ),
        }
    }

    pub fn both_match(&self, first: &Entry, second: &Entry, call: &Call) -> bool {
        self.gate.matching(call, |matcher| {
            matches(first, matcher) && matches(second, matcher)
        })
    }
}

fn matches(entry: &Entry, matcher: &Matcher<'_>) -> bool {
    matcher.allows_whole_line(entry)
        || matcher
            .split
            .parts
            .iter()
            .any(|part| matcher.fit(entry, part) == Fit::Yes)
}

fn natural(glob: &str, kind: FieldKind) -> Option<String> {
    match kind {
        FieldKind::Url if glob == "*" => Some("https://example.com/".to_owned()),
        FieldKind::Url => {
            let with_scheme = glob
                .replace("*://", "https://")
                .replace("httphttps", "https");
            sample(&with_scheme.replace(
                ":*",
                if glob.starts_with("*://") {
                    ""
                } else {
                    ":8080"
                },
            ))
        }
        FieldKind::Shell => sample(glob.strip_suffix(" *").unwrap_or(glob)),
        FieldKind::Path => sample(
            &glob
                .trim_start_matches(wildcard::ANY_DEPTH)
                .replace(wildcard::STAR_IN_A_NAME, "*"),
        ),
        _ => sample(glob),
    }
}

fn command_with(effect: Option<&Pattern>) -> &'static str {
    match effect.map(Pattern::as_str) {
        Some("read-only") => "pwd",
        Some("risky") => "kill 1",
        _ => "make",
    }
}
