//! Decisions, offers and calls, laid out for a person.

use super::output::{in_colour, table};
use crate::call::Call;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::text::{clip, visible};
use crate::verdict::Reason;

pub fn decision(decision: &Decision) -> String {
    let mut lines = vec![in_colour(decision.verdict, decision.verdict.as_str())];
    let parts = decision.parts.iter().filter(|part| !part.is_quiet);
    let rows: Vec<_> = parts
        .map(|part| {
            let does = part
                .does
                .map(|does| format!(" ({does})"))
                .unwrap_or_default();
            vec![
                part.verdict.to_string(),
                format!("{}{does}", part.label),
                part.why(),
            ]
        })
        .collect();
    if !rows.is_empty() {
        lines.push(table("  ", &rows));
    }
    if rows.is_empty() || decision.reason == Reason::Unattended {
        lines.push(format!("  {}", visible(&decision.message)));
    } else {
        lines.extend(
            decision
                .advice
                .iter()
                .map(|line| format!("  {}", visible(line))),
        );
    }
    lines.join("\n")
}

pub fn offers(offers: &[Offer]) -> String {
    let rows =
        offers.iter().zip(1..).flat_map(|(offer, number)| {
            let lead = move |index| {
                if index == 0 {
                    [format!("{number}"), format!("{} ", offer.label)]
                } else {
                    Default::default()
                }
            };
            offer.rules.iter().enumerate().map(move |(index, rule)| {
                lead(index).into_iter().chain([rule.to_string()]).collect()
            })
        });
    table("  ", &rows.collect::<Vec<_>>())
}

pub fn with_offers(decision: &Decision, offered: &[Offer]) -> String {
    if offered.is_empty() {
        self::decision(decision)
    } else {
        format!("{}\n{}", self::decision(decision), offers(offered))
    }
}

/// A past call in one short line, without its secrets.
pub fn call(call: &Call) -> String {
    let main = ["command", "file_path", "path", "url"]
        .into_iter()
        .find_map(|name| Some((name, call.input.get(name)?.as_str()?)));
    let text = match main {
        Some(("command", line)) if !line.starts_with("*** ") => line.to_owned(),
        Some((_, value)) => format!("{} {value}", call.tool),
        None => {
            let mut masked = call.clone();
            crate::analysis::secret::mask_fields(&call.tool, &mut masked.input);
            return clip(&masked.to_string(), 120);
        }
    };
    clip(&crate::analysis::secret::mask(&text), 120)
}
