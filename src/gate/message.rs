//! From the rulings on a call's parts to one decision, in words.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::ruling::{Finding, Ruling};
use crate::analysis::catalog::program::Effect;
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::part::{Part, Role, Value};
use crate::analysis::split::Split;
use crate::gate::decision::{Decision, JudgedPart};
use crate::gate::matching::Matcher;
use crate::policy::entry::{Entry, Origin};
use crate::rule::{ToolName, notation};
use crate::text::{clip, double_quoted, with_tilde};
use crate::verdict::{Reason, Verdict};

/// Characters of one part, and parts, that a message shows.
const LABEL_WIDTH: usize = 160;
const MOST_LISTED: usize = 5;

pub fn decision(matcher: &Matcher<'_>, rulings: &[Ruling]) -> Decision {
    let split = matcher.split;
    let judged = || split.parts.iter().zip(rulings);
    // Of equals `max_by_key` keeps the last, and the first part is the one to name.
    let Some((part, ruling)) = judged().rev().max_by_key(|(part, ruling)| {
        (
            ruling.verdict,
            ruling.reason.weight(),
            part.role == Role::Needed,
            ruling.finding.entry().is_some(),
        )
    }) else {
        return Decision::failure("the call has no parts");
    };
    let mut seen = HashSet::new();
    let mut parts = Vec::new();
    for (index, (part, ruling)) in judged().enumerate() {
        let is_stopped = ruling.verdict != Verdict::Allow && ruling.reason != Reason::Strict;
        if is_stopped || !part.role.is_hidden() {
            let described = describe(index, part, ruling, split, rulings);
            if seen.insert((
                described.call.clone(),
                described.verdict,
                described.reason == Reason::Doubt,
            )) {
                parts.push(described);
            }
        }
    }
    let stop = ruling
        .finding
        .entry()
        .filter(|entry| entry.verdict != Verdict::Allow);
    let reason = stop
        .and_then(|entry| entry.reason.as_ref())
        .map(|reason| clip(reason.trim(), 8 * LABEL_WIDTH));
    let way_round = stop
        .filter(|_| ruling.verdict == Verdict::Deny)
        .and_then(|entry| way_round(entry, part, split));
    let advice: Vec<_> = reason.into_iter().chain(way_round).collect();
    let commands = || {
        split
            .parts
            .iter()
            .filter(|part| !part.role.is_hidden())
            .filter_map(Part::command)
    };
    Decision {
        verdict: ruling.verdict,
        reason: ruling.reason,
        message: [message(part, ruling, &parts, split)]
            .iter()
            .chain(&advice)
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" "),
        parts,
        advice,
        basis: super::basis::of(split, rulings),
        entry: ruling.finding.entry().cloned(),
        opens_session: commands().any(|command| command.reads_code),
        changes_things: split
            .parts
            .iter()
            .any(|part| part.tool == ToolName::Write && part.role != Role::Mention)
            || commands().any(|command| command.effect != Effect::ReadOnly),
    }
}

fn describe(
    index: usize,
    part: &Part,
    ruling: &Ruling,
    split: &Split<'_>,
    rulings: &[Ruling],
) -> JudgedPart {
    let (mut verdict, mut reason) = (ruling.verdict, ruling.reason);
    let is_wrapper = part
        .command()
        .is_some_and(|command| command.is_transparent && !command.inner.is_empty());
    let note = match &ruling.finding {
        Finding::Doubt(doubt) => Some(doubt.to_string()),
        Finding::MayMatch(_) => Some("may match".to_owned()),
        Finding::Mentions(_) => Some("is named in the call, and stopped by".to_owned()),
        _ if reason == Reason::Strict => Some(
            if ruling.finding.entry().is_some() {
                "strict mode ignores"
            } else {
                "strict mode"
            }
            .to_owned(),
        ),
        Finding::Matched(_) => None,
        _ if reason == Reason::Yolo => Some("yolo mode".to_owned()),
        Finding::Unmatched if verdict == Verdict::Allow => {
            Some("no rule matches, and the mode is permissive".to_owned())
        }
        Finding::Unmatched => Some("no rule matches".to_owned()),
        Finding::Free if is_wrapper => Some("only runs another command".to_owned()),
        Finding::Free if part.command().is_some() => {
            let operands = split
                .parts
                .iter()
                .zip(rulings)
                .skip(index + 1)
                .take_while(|(operand, _)| operand.parent == Some(index));
            (verdict, reason) = operands
                .map(|(_, ruling)| (ruling.verdict, ruling.reason))
                .max_by_key(|(verdict, reason)| (*verdict, reason.weight()))
                .unwrap_or((verdict, reason));
            Some("takes the verdict of what it writes or fetches".to_owned())
        }
        Finding::Free => Some("needs no rule of its own".to_owned()),
    };
    let has_passed = ruling.verdict == Verdict::Allow || ruling.reason == Reason::Strict;
    let is_own_business = part.role != Role::Needed
        && (part.tool == ToolName::Read || matches!(ruling.finding, Finding::Free));
    let is_quiet = has_passed
        && (is_own_business
            || (is_wrapper
                && ruling
                    .finding
                    .entry()
                    .is_none_or(|entry| entry.id().is_some())));
    JudgedPart {
        call: as_call(part, split),
        label: label(part, split),
        verdict,
        reason,
        entry: ruling.finding.entry().cloned(),
        note,
        is_quiet,
        does: part.command().map(|command| command.does),
        is_unmatched: matches!(ruling.finding, Finding::Unmatched),
    }
}

/// The part in rule notation, without volatile fields.
fn as_call(part: &Part, split: &Split<'_>) -> String {
    let read: Vec<_> = part
        .fields
        .iter()
        .map(|(name, value)| (name.as_str(), Json::String(value.shown())))
        .collect();
    let is_plain = |name: &str| {
        matches!(
            split.profile.field(name).1,
            FieldKind::Text | FieldKind::SearchGlob
        ) && !split.profile.is_volatile(name)
    };
    let is_shell = part.command().is_some() || part.members().is_some();
    let given = split
        .call
        .input
        .iter()
        .filter(|(name, _)| part.is_own && !is_shell && is_plain(name));
    notation::print(
        &part.tool,
        read.iter()
            .map(|(name, value)| (*name, value))
            .chain(given.map(|(name, value)| (name.as_str(), value))),
    )
}

pub fn label(part: &Part, split: &Split<'_>) -> String {
    let place = part
        .on
        .as_ref()
        .map(|on| format!("on {}: ", on.replace(crate::rule::wildcard::HOLE, "…")))
        .unwrap_or_default();
    place + &bare_label(part, split)
}

fn bare_label(part: &Part, split: &Split<'_>) -> String {
    match part.fields.as_slice() {
        [(_, value @ (Value::Command(_) | Value::Line { .. })), ..] => value.shown(),
        [(_, Value::Path(path))] if matches!(part.tool, ToolName::Read | ToolName::Write) => {
            format!(
                "{} {}",
                part.tool,
                path.known().map_or_else(
                    || Value::Path(path.clone()).shown(),
                    |path| with_tilde(path, split.view.home())
                )
            )
        }
        [(_, method @ Value::Text(_)), (_, url @ Value::Url(_))] => {
            format!("{} {}", method.shown(), url.shown())
        }
        _ => as_call(part, split),
    }
}

fn message(part: &Part, ruling: &Ruling, parts: &[JudgedPart], split: &Split<'_>) -> String {
    let subject = clip(&label(part, split), LABEL_WIDTH);
    let cite = |entry: &Entry| format!("{} ({}).", entry.rule, entry.source());
    match (&ruling.finding, ruling.reason) {
        (_, Reason::Strict) => "strict mode asks about every call".to_owned(),
        (_, Reason::Yolo) => "yolo mode allows all that the system file does".to_owned(),
        (Finding::Matched(entry), Reason::Caution) => {
            format!("`{subject}` needs approval ({}).", entry.source())
        }
        (Finding::Unmatched, _) => {
            let unmatched = parts
                .iter()
                .filter(|part| part.is_unmatched && part.reason == ruling.reason);
            let labels: Vec<_> = unmatched
                .map(|part| clip(&part.label, LABEL_WIDTH))
                .collect();
            let more = labels
                .len()
                .checked_sub(MOST_LISTED + 1)
                .map(|more| format!("; and {} more", more + 1))
                .unwrap_or_default();
            let lead = if ruling.verdict == Verdict::Allow {
                "permissive mode allows what no rule covers"
            } else {
                "no rule covers"
            };
            format!(
                "{lead}: {}{more}",
                labels.get(..MOST_LISTED).unwrap_or(&labels).join("; ")
            )
        }
        (Finding::Doubt(doubt), _) => format!("cannot tell what `{subject}` does: {doubt}"),
        (Finding::MayMatch(entry), _) => format!(
            "`{subject}` may match the {} {}",
            entry.verdict,
            cite(entry)
        ),
        (Finding::Mentions(entry), _) => {
            format!(
                "the call names something that is closed: `{subject}` matches {}",
                cite(entry)
            )
        }
        (Finding::Matched(entry), _) if ruling.verdict == Verdict::Ask => {
            format!("`{subject}` needs approval by {}", cite(entry))
        }
        (Finding::Matched(entry), _) if entry.verdict == Verdict::Deny => {
            format!("`{subject}` is denied by {}", cite(entry))
        }
        (Finding::Matched(_) | Finding::Free, _) => {
            let rules = parts
                .iter()
                .filter(|part| !part.is_quiet)
                .filter_map(|part| part.entry.as_ref());
            let names: IndexSet<_> = rules
                .map(|entry| {
                    entry
                        .id()
                        .map_or_else(|| entry.rule.to_string(), |_| entry.source())
                })
                .collect();
            format!(
                "allowed by {}",
                names
                    .into_iter()
                    .take(MOST_LISTED)
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
    }
}

/// How the user can override a packaged deny.
fn way_round(entry: &Entry, part: &Part, split: &Split<'_>) -> Option<String> {
    match entry.origin {
        Origin::Guard(id) => Some(format!(
            "Only `disable_guards: [{id}]` in the user's file lifts this."
        )),
        Origin::Default(_) => {
            let rule = crate::gate::exact::exact_command(part.command()?, split.view.home())?;
            let audience = entry
                .scope
                .audience
                .map(|_| format!(" with `audience: {}`", split.audience))
                .unwrap_or_default();
            Some(format!(
                "The user can override this by adding under `rules:`{audience} the entry - allow: {}",
                double_quoted(&rule.to_string())
            ))
        }
        Origin::File { .. } | Origin::Caution(_) | Origin::Session => None,
    }
}
