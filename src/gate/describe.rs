//! A part and its ruling, as people and programs are shown them.

use std::collections::HashSet;

use serde_json::Value as Json;

use super::decision::JudgedPart;
use super::finding::Finding;
use super::ruling::Ruling;
use crate::analysis::catalog::tool::FieldKind;
use crate::analysis::part::found::{Body, Found};
use crate::analysis::part::{Part, Role, Value};
use crate::analysis::secret::{mask, mask_fields, mask_line};
use crate::analysis::split::Split;
use crate::call::Call;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use crate::rule::{ToolName, notation};
use crate::text::{clip, with_tilde};
use crate::verdict::{Reason, Verdict};

/// The parts that are worth showing, each once.
pub fn parts(split: &Split<'_>, rulings: &[Ruling]) -> Vec<JudgedPart> {
    let mut seen = HashSet::new();
    let mut parts = Vec::new();
    for (number, (part, ruling)) in split.parts.iter().zip(rulings).enumerate() {
        if part.role.is_hidden() && has_passed(ruling) {
            continue;
        }
        let (verdict, reason) = match ruling.finding {
            Finding::Free if leaves_it_to_its_operands(part, ruling) => {
                strictest_operand(number, split, rulings).unwrap_or((ruling.verdict, ruling.reason))
            }
            _ => (ruling.verdict, ruling.reason),
        };
        let call = as_call(part, split);
        if !seen.insert((call.clone(), verdict, reason == Reason::Doubt)) {
            continue;
        }
        let args = part
            .command()
            .map_or(&[][..], |command| &command.typed.args);
        parts.push(JudgedPart {
            call,
            label: label(part, split),
            words: args.iter().map(|arg| arg.text.clone()).collect(),
            verdict,
            reason,
            entry: ruling.finding.entry().cloned(),
            note: note(part, ruling, split),
            is_quiet: is_quiet(part, ruling),
            does: part.command().map(|command| command.effects.does),
            is_unmatched: matches!(ruling.finding, Finding::Unmatched),
        });
    }
    parts
}

/// Strict mode asks about everything, which says nothing of one part.
fn has_passed(ruling: &Ruling) -> bool {
    ruling.verdict == Verdict::Allow || ruling.reason == Reason::Strict
}

fn only_wraps(part: &Part) -> bool {
    part.command()
        .is_some_and(|command| command.effects.is_transparent && !command.runs.inner.is_empty())
}

/// True for a command such as `mkdir`, which is shown with the verdict of what it writes.
fn leaves_it_to_its_operands(part: &Part, ruling: &Ruling) -> bool {
    part.command().is_some() && !only_wraps(part) && ruling.reason != Reason::Yolo
}

fn strictest_operand(
    command: usize,
    split: &Split<'_>,
    rulings: &[Ruling],
) -> Option<(Verdict, Reason)> {
    let later = split.parts.iter().zip(rulings).skip(command + 1);
    let operands = later.take_while(|(operand, _)| operand.parent == Some(command));
    operands
        .map(|(_, ruling)| (ruling.verdict, ruling.reason))
        .max()
}

/// What the rule alone does not say.
fn note(part: &Part, ruling: &Ruling, split: &Split<'_>) -> Option<String> {
    let note = match (&ruling.finding, ruling.reason) {
        (Finding::Doubt(doubt), _) => return Some(doubt.to_string()),
        (Finding::MayMatch(_), _) => "may match",
        (Finding::Meets(_, file), _) => {
            return Some(format!(
                "would reach {}, which matches",
                with_tilde(file, split.view.home())
            ));
        }
        (Finding::Mentions(_), _) => "is named in the call, and stopped by",
        (Finding::Matched(_), Reason::Strict) => "strict mode ignores",
        (Finding::Matched(_), _) => return None,
        (_, Reason::Strict) => "strict mode",
        (_, Reason::Yolo) => "yolo mode",
        (Finding::Unmatched, Reason::Permissive) => "no rule matches, and the mode is permissive",
        (Finding::Unmatched, _) => "no rule matches",
        (Finding::Free, _) if only_wraps(part) => "only runs another command",
        (Finding::Free, _) if part.command().is_some() => {
            "takes the verdict of what it writes or fetches"
        }
        (Finding::Free, _) => "needs no rule of its own",
    };
    Some(note.to_owned())
}

/// True for a part that passed and that a person need not see.
fn is_quiet(part: &Part, ruling: &Ruling) -> bool {
    let is_a_detail = part.role != Role::Needed
        && (part.tool == ToolName::Read || matches!(ruling.finding, Finding::Free));
    let is_a_plain_wrapper = only_wraps(part)
        && ruling
            .finding
            .entry()
            .is_none_or(|entry| entry.is_packaged());
    has_passed(ruling) && (is_a_detail || is_a_plain_wrapper)
}

/// The part in rule notation, without volatile fields.
fn as_call(part: &Part, split: &Split<'_>) -> String {
    let read: Vec<_> = part
        .fields
        .iter()
        .map(|(name, value)| (name, Json::String(value.shown())))
        .collect();
    let mut fields: Vec<_> = read
        .iter()
        .map(|(name, value)| (name.as_str(), value))
        .collect();
    let is_shell = part.command().is_some() || part.members().is_some();
    if part.is_own && !is_shell {
        for (name, value) in &split.call.input {
            let is_text = matches!(
                split.described.kind_of(name),
                FieldKind::Text | FieldKind::SearchGlob
            );
            if is_text && !split.described.is_volatile(name) {
                fields.push((name, value));
            }
        }
    }
    notation::print(&part.tool, fields)
}

/// Names the fields that `as_call` leaves out, so that nobody approves them unawares.
fn left_out(part: &Part, split: &Split<'_>) -> String {
    let names = split.call.input.keys().map(String::as_str);
    let names: Vec<_> = names
        .filter(|name| split.described.is_volatile(name))
        .collect();
    if !part.is_own || names.is_empty() {
        return String::new();
    }
    format!(" (not shown: {})", names.join(", "))
}

/// For people: a command as typed, or `write ~/app/x`.
pub fn label(part: &Part, split: &Split<'_>) -> String {
    let label = match part.fields.as_slice() {
        [(_, value @ (Value::Command(_) | Value::Line { .. })), ..] => value.shown(),
        [(_, Value::Path(path))] if matches!(part.tool, ToolName::Read | ToolName::Write) => {
            match path.known() {
                Some(known) => format!("{} {}", part.tool, with_tilde(known, split.view.home())),
                None => format!("{} {}", part.tool, path.shown()),
            }
        }
        [(_, Value::Text(method)), (_, url @ Value::Url(_))] => format!("{method} {}", url.shown()),
        _ => as_call(part, split) + &left_out(part, split),
    };
    let label = match &part.found {
        Some(Found::InBody(body)) => format!("{label} (in {})", place_in(body, part)),
        Some(Found::BySearch) => format!("{label} (its lines would be printed)"),
        Some(Found::ByStaging) => label.replacen("read", "stage", 1),
        None => label,
    };
    if part.place.is_remote() {
        format!("on {}: {label}", part.place.to_string().replace(HOLE, "…"))
    } else {
        label
    }
}

fn place_in(body: &Body, part: &Part) -> String {
    match (part.command(), part.path()) {
        (Some(command), _) => {
            body.place_of(&[&command.typed.as_written(), command.typed.program_path()])
        }
        (None, Some(path)) => body.place_of(&[&path.typed, base_name(&path.typed)]),
        (None, None) => body.name.clone(),
    }
}

/// A whole call in one short line, without its secrets.
pub fn in_short(call: &Call) -> String {
    const WIDTH: usize = 120;
    for field in ["command", "file_path", "path", "url"] {
        let Some(value) = call.input.get(field).and_then(Json::as_str) else {
            continue;
        };
        if field == "command" && !value.starts_with("*** ") {
            return clip(&mask_line(value), WIDTH);
        }
        return clip(&mask(&format!("{} {value}", call.tool)), WIDTH);
    }
    let mut masked = call.clone();
    mask_fields(&call.tool, &mut masked.input);
    clip(&masked.to_string(), WIDTH)
}
