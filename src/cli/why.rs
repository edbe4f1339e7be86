//! `/why`: how each part of a call met the rules.

use crate::call::Call;
use crate::cli::output;
use crate::cli::output::table;
use crate::gate::Gate;
use crate::gate::finding::Finding;
use crate::policy::entry::Entry;
use crate::text::visible;
use crate::workbench::explain;
use crate::workbench::explain::{Miss, Trace};

pub fn trace(gate: &Gate, call: &Call) -> String {
    let decision = gate.decide(call);
    let mut lines = vec![format!(
        "{} in {} mode: {}",
        output::verdict(decision.verdict),
        gate.mode(),
        visible(&decision.message)
    )];
    for part in explain::trace(gate, call) {
        lines.push(heading(&part));
        let mut rows = vec![outcome(&part.ruling.finding)];
        for (entry, miss) in &part.near_misses {
            rows.push(row(why_not(entry, miss), entry));
        }
        lines.push(table("      ", &rows));
    }
    lines.join("\n")
}

fn heading(part: &Trace) -> String {
    let mut line = format!(
        "  {}  {}",
        output::verdict(part.ruling.verdict),
        visible(&part.label)
    );
    if let Some((effect, does)) = part.effects {
        line += &format!(" ({}; {does})", effect.as_str());
    }
    line
}

fn row(what: impl Into<String>, entry: &Entry) -> Vec<String> {
    vec![
        what.into(),
        entry.verdict.to_string(),
        entry.rule.to_string(),
        entry.source(),
    ]
}

fn outcome(finding: &Finding) -> Vec<String> {
    match finding {
        Finding::Matched(entry) => row("decided", entry),
        Finding::MayMatch(entry) => row("may match", entry),
        Finding::Meets(entry, _) => row("stops a file under it", entry),
        Finding::Mentions(entry) => row("stops what it names", entry),
        Finding::Doubt(doubt) => vec![format!("doubt: {doubt}")],
        Finding::Unmatched => vec!["no rule matches".to_owned()],
        Finding::Free => vec!["needs no rule of its own".to_owned()],
    }
}

fn why_not(entry: &Entry, miss: &Miss) -> String {
    match miss {
        Miss::OtherWords => "same program, other words or effect".to_owned(),
        Miss::OtherAudience => format!(
            "wrong audience: it is for {}",
            entry.scope.audience.unwrap_or_default()
        ),
        Miss::Expired => "expired".to_owned(),
        Miss::OtherFolder => format!("wrong folder: it applies {}", entry.scope.place()),
        Miss::Untrusted => "the project's file is not trusted".to_owned(),
        Miss::UnderAGuard => "a guard outranks it".to_owned(),
        Miss::Outranked => "an earlier or stricter rule won".to_owned(),
        Miss::Doubt => "it cannot allow a call in doubt".to_owned(),
    }
}
