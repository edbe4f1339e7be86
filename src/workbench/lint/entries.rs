//! What can be said about one entry alone.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::breadth::{is_compound, why_too_broad};
use super::{Problem, Severity};
use crate::call::Call;
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::policy::file::Section;
use crate::policy::{Policy, packaged};
use crate::rule::pattern::{Fit, Pattern};
use crate::rule::{Rule, wildcard};
use crate::text::{closest, home_as_tilde};
use crate::verdict::Verdict;
use crate::world::view::CallView;

#[derive(Default, Deserialize)]
struct Probes {
    harmless: Vec<String>,
    precise: IndexMap<String, String>,
}

pub fn check(policy: &Policy, gate: &Gate, findings: &mut Vec<Problem>) {
    let probes: Probes =
        serde_yaml::from_str(include_str!("../../../rules/probes.yaml")).unwrap_or_default();
    for entry in policy.entries() {
        let warn = |code, message: String| {
            Problem::about(
                entry,
                Severity::Warning,
                code,
                format!("{} {message}", entry.rule),
            )
        };
        if entry.scope.has_expired() {
            findings.push(Problem {
                is_fixable: true,
                ..warn("expired", "has expired".to_owned()).help("remove it")
            });
            continue;
        }
        let view = CallView::new(&Call::shell(""), &gate.world);
        let places = [&entry.scope.folder, &entry.scope.repo]
            .into_iter()
            .flatten()
            .filter_map(|place| view.anchor(place));
        let gone = places.filter(|place| !place.exists());
        findings.extend(gone.map(|place| {
            warn(
                "folder-gone",
                format!("is for {}, which is gone", home_as_tilde(&place)),
            )
            .help("remove it, unless the folder will be back")
        }));
        findings.extend(
            why_too_broad(entry, &policy.catalog)
                .map(|(message, help)| warn("no-gate", message).help(help)),
        );
        findings.extend(
            misspelling(entry, gate).map(|(message, help)| warn("misspelt", message).help(help)),
        );
        let glob = entry
            .command()
            .and_then(Pattern::glob)
            .filter(|glob| entry.verdict == Verdict::Allow && wildcard::literal(glob).is_none());
        if glob.is_some_and(is_compound) {
            let message = "cannot match: it spans a compound line, and each command and redirect is judged alone";
            findings.push(
                warn("compound-allow", message.to_owned())
                    .help("write one allow for each command, and a `write` rule for a redirect"),
            );
        }
        if let Some((default, is_fixable)) = copied_default(entry, policy, gate) {
            let finding = warn(
                "copied-default",
                format!(
                    "is a copy of the packaged {}, and hides later updates to it",
                    default.source()
                ),
            );
            findings.push(Problem {
                is_fixable,
                ..finding.help("remove it, unless it must come before another rule")
            });
        }
        if let Some((call, help)) = false_alarm(entry, gate, &probes) {
            findings.push(
                warn(
                    "text-regex",
                    "is a text regex that also stops harmless commands".to_owned(),
                )
                .help(help)
                .example(call, gate),
            );
        }
    }
}

/// The default that a written rule repeats, and whether removing the rule is sure to change nothing.
fn copied_default(
    entry: &Entry,
    policy: &Policy,
    gate: &Gate,
) -> Option<(&'static Arc<Entry>, bool)> {
    let (Section::Rules, index) = entry
        .slot()
        .filter(|_| Arc::ptr_eq(&policy.source, &gate.policy.source))?
    else {
        return None;
    };
    let default = packaged::all_defaults().find(|default| default.says_the_same(entry))?;
    let shields =
        policy.rules.entries.iter().skip(index + 1).any(|later| {
            later.verdict != entry.verdict && wildcard::matches(&later.tool, &entry.tool)
        });
    // A written deny also reads lines that do not parse, which the packaged one leaves to ask.
    // A written allow for reading also lifts the caution on secret files.
    Some((
        default,
        entry.verdict == Verdict::Allow && !shields && entry.tool != crate::rule::ToolName::Read,
    ))
}

fn misspelling(entry: &Entry, gate: &Gate) -> Option<(String, String)> {
    let catalog = &gate.policy.catalog;
    let meant = |kind: &str, word: &str, choice: &str| {
        (
            format!("names the {kind} `{word}`, which looks misspelt"),
            format!("did you mean `{choice}`?"),
        )
    };
    let Some(tool) = catalog.tool(&entry.tool) else {
        let defaults = packaged::all_defaults().map(|default| default.tool.as_str());
        let choice = closest(&entry.tool, catalog.tool_spellings().chain(defaults))
            .filter(|choice| *choice != entry.tool.as_str() && !entry.tool.contains(['/', '*']))?;
        return Some(meant("tool", &entry.rule.tool, choice));
    };
    let known = || {
        tool.fields
            .iter()
            .flat_map(|(name, field)| [name].into_iter().chain(&field.aliases))
            .chain(&tool.breadth)
            .map(String::as_str)
    };
    let mut unknown = entry
        .rule
        .fields
        .iter()
        .map(|(name, _)| name)
        .filter(|name| !known().any(|own| own.eq_ignore_ascii_case(name)));
    unknown.find_map(|name| Some(meant("field", name, closest(name, known())?)))
}

/// A harmless command that a deny or ask regex stops, and the rule that was probably meant.
fn false_alarm(entry: &Entry, gate: &Gate, probes: &Probes) -> Option<(Call, String)> {
    entry
        .command()
        .filter(|pattern| pattern.glob().is_none() && entry.verdict != Verdict::Allow)?;
    let stops = |line: &str| {
        gate.matching(&Call::shell(line), |matcher| {
            matcher
                .split
                .parts
                .iter()
                .any(|part| matcher.fit(entry, part) == Fit::Yes)
        })
    };
    let harmless = probes
        .harmless
        .iter()
        .find(|line| stops(line) && gate.decide(&Call::shell(*line)).verdict != Verdict::Allow)?;
    let precise = probes
        .precise
        .iter()
        .filter(|(line, _)| stops(line))
        .filter_map(|(_, glob)| Rule::command(glob).ok());
    let precise: Vec<_> = precise.take(3).map(|rule| rule.to_string()).collect();
    let rules = if precise.is_empty() {
        "a glob that starts with the program's name".to_owned()
    } else {
        precise.join(" and ")
    };
    Some((
        Call::shell(harmless),
        format!("use {rules}, which sees every spelling of the command and none of the text"),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_harmless_probes_are_allowed_by_default() {
        let probes: Probes =
            serde_yaml::from_str(include_str!("../../../rules/probes.yaml")).unwrap();
        let gate = Gate::new(Policy::default()).with_home("/nowhere");
        for line in probes.harmless {
            assert_eq!(
                gate.decide(&Call::shell(&line)).verdict,
                Verdict::Allow,
                "{line}"
            );
        }
    }
}
