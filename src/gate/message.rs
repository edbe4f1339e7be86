//! From the rulings on a call's parts to one decision, and the sentence that explains it.

use std::cmp::Reverse;

use super::decision::{Decision, JudgedPart};
use super::finding::Finding;
use super::ruling::Ruling;
use super::{basis, describe};
use crate::analysis::catalog::program::Effect;
use crate::analysis::part::found::Found;
use crate::analysis::part::{Part, Role};
use crate::analysis::split::Split;
use crate::policy::entry::{Entry, Origin};
use crate::rule::ToolName;
use crate::text::{clip, double_quoted, with_tilde};
use crate::verdict::{Reason, Verdict};

/// Characters of one part, and parts, that a message shows.
const LABEL_WIDTH: usize = 160;
const MOST_LISTED: usize = 5;

pub fn decision(split: &Split<'_>, rulings: &[Ruling]) -> Decision {
    let Some((part, ruling)) = deciding_part(split, rulings) else {
        return Decision::failure("the call has no parts");
    };
    let parts = describe::parts(split, rulings);
    let mut advice = advice(ruling);
    advice.extend(way_to_leave_out(part, ruling));
    let mut sentences = vec![message(part, ruling, &parts, split)];
    sentences.extend_from_slice(&advice);
    let shown = split.parts.iter().filter(|part| !part.role.is_hidden());
    let commands: Vec<_> = shown.filter_map(Part::command).collect();
    let writes = split
        .parts
        .iter()
        .any(|part| part.tool == ToolName::Write && part.role != Role::Mention);
    Decision {
        offers: None,
        verdict: ruling.verdict,
        reason: ruling.reason,
        message: sentences.join(" "),
        parts,
        advice,
        has_a_persons_words: ruling
            .finding
            .entry()
            .is_some_and(|entry| !entry.is_packaged() && entry.reason.is_some()),
        basis: basis::of(split, rulings),
        entry: ruling.finding.entry().cloned(),
        opens_session: commands.iter().any(|command| command.runs.reads_code),
        changes_things: writes
            || commands
                .iter()
                .any(|command| command.effects.effect != Effect::ReadOnly),
        writes,
        question: None,
    }
}

/// The first of the parts with the strictest verdict and the most telling reason.
fn deciding_part<'a>(
    split: &'a Split<'_>,
    rulings: &'a [Ruling],
) -> Option<(&'a Part, &'a Ruling)> {
    split
        .parts
        .iter()
        .zip(rulings)
        .min_by_key(|(part, ruling)| {
            let is_needed = part.role == Role::Needed;
            let has_a_rule = ruling.finding.entry().is_some();
            Reverse((ruling.verdict, ruling.reason, is_needed, has_a_rule))
        })
}

fn message(part: &Part, ruling: &Ruling, parts: &[JudgedPart], split: &Split<'_>) -> String {
    let subject = clip(&describe::label(part, split), LABEL_WIDTH);
    let cite = |entry: &Entry| format!("{} ({}).", entry.rule, entry.source());
    match (&ruling.finding, ruling.reason) {
        (_, Reason::Strict) => "strict mode asks about every call".to_owned(),
        (_, Reason::Yolo) => "yolo mode allows all that the system file does".to_owned(),
        (Finding::Matched(entry), Reason::Caution) => {
            format!("`{subject}` needs approval ({}).", entry.source())
        }
        (Finding::Unmatched, Reason::Permissive) => {
            let listed = unmatched(parts, ruling.reason);
            format!("permissive mode allows what no rule matches: {listed}")
        }
        (Finding::Unmatched, _) => format!("no rule matches: {}", unmatched(parts, ruling.reason)),
        (Finding::Doubt(doubt), _) => format!("cannot tell what `{subject}` does: {doubt}"),
        (Finding::MayMatch(entry), _) => format!(
            "`{subject}` may match the {} {}",
            entry.verdict,
            cite(entry)
        ),
        (Finding::Meets(entry, file), _) => {
            let file = with_tilde(file, split.view.home());
            format!(
                "`{subject}` would reach {file}, which matches the {} {}",
                entry.verdict,
                cite(entry)
            )
        }
        (Finding::Mentions(entry), _) => {
            format!(
                "the call mentions `{subject}`, which matches the {} {}",
                entry.verdict,
                cite(entry)
            )
        }
        (Finding::Matched(entry), _) if ruling.verdict == Verdict::Ask => {
            format!("`{subject}` needs approval by {}", cite(entry))
        }
        (Finding::Matched(entry), _) if entry.verdict == Verdict::Deny => {
            format!("`{subject}` is denied by {}", cite(entry))
        }
        (Finding::Matched(_) | Finding::Free, _) => format!("allowed by {}", allowing_rules(parts)),
    }
}

fn unmatched(parts: &[JudgedPart], reason: Reason) -> String {
    let unmatched: Vec<_> = parts
        .iter()
        .filter(|part| part.is_unmatched && part.reason == reason)
        .collect();
    let mut labels: Vec<_> = unmatched
        .iter()
        .take(MOST_LISTED)
        .map(|part| clip(&part.label, LABEL_WIDTH))
        .collect();
    if unmatched.len() > MOST_LISTED {
        labels.push(format!("and {} more", unmatched.len() - MOST_LISTED));
    }
    labels.join("; ")
}

fn allowing_rules(parts: &[JudgedPart]) -> String {
    let mut names = Vec::new();
    for part in parts.iter().filter(|part| !part.is_quiet) {
        let Some(entry) = &part.entry else { continue };
        let name = if entry.is_packaged() {
            entry.source()
        } else {
            entry.rule.to_string()
        };
        if names.len() < MOST_LISTED && !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(", ")
}

/// The reason that a deny or ask gives, and how the user can override it.
fn advice(ruling: &Ruling) -> Vec<String> {
    let mut advice = Vec::new();
    let Some(stop) = ruling.finding.entry().filter(|entry| !entry.allows()) else {
        return advice;
    };
    if let Some(reason) = &stop.reason {
        advice.push(clip(reason.trim(), 8 * LABEL_WIDTH));
    }
    if ruling.verdict == Verdict::Deny {
        advice.extend(way_to_override(stop));
    }
    advice
}

fn way_to_override(deny: &Entry) -> Option<String> {
    match (&deny.origin, deny.scope.audience) {
        (Origin::Guard(id), _) => Some(format!(
            "Only `disable_guards: [{id}]` in the user's file turns this off."
        )),
        (Origin::Default(_), Some(audience)) => Some(format!(
            "An allow under `rules:` with `audience: {audience}` overrides this."
        )),
        (Origin::Default(_), None) => Some(format!(
            "The user can run it themselves, or be asked each time by adding under `rules:` the entry - ask: {}",
            double_quoted(&crate::policy::short::text_of(&deny.rule, Verdict::Ask))
        )),
        _ => None,
    }
}

/// For a search that asks because of one file.
fn way_to_leave_out(part: &Part, ruling: &Ruling) -> Option<String> {
    let path = part.path()?;
    let file = match (&ruling.finding, &part.found) {
        (Finding::Meets(_, file), _) => file.as_path(),
        (_, Some(Found::BySearch)) if ruling.verdict != Verdict::Allow => path.known()?,
        _ => return None,
    };
    let words = path.filter.as_ref()?.way_to_exclude.as_ref()?;
    Some(format!(
        "To leave it out, add {}.",
        words.replace("{}", &file.file_name()?.to_string_lossy())
    ))
}
