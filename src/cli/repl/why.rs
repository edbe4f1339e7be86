//! `/why`: how each part of a call met the rules.

use crate::analysis::part::Part;
use crate::call::Call;
use crate::cli::output::{in_colour, table};
use crate::gate::Gate;
use crate::gate::matching::Matcher;
use crate::gate::ruling::{Finding, Ruling};
use crate::policy::entry::{Entry, Origin};
use crate::rule::pattern::Fit;
use crate::text::visible;
use crate::verdict::{Mode, Verdict};

const MOST_NEAR_MISSES: usize = 8;

pub fn trace(gate: &Gate, call: &Call) -> String {
    let decision = gate.decide(call);
    let mut lines = vec![format!(
        "{} in {} mode: {}",
        in_colour(decision.verdict, decision.verdict.as_str()),
        gate.mode,
        visible(&decision.message)
    )];
    if gate.mode != Mode::Yolo {
        gate.matching(call, |matcher| {
            for (part, ruling) in matcher.split.parts.iter().zip(gate.rule_on(matcher)) {
                if !part.role.is_hidden() || ruling.verdict != Verdict::Allow {
                    lines.push(trace_part(part, &ruling, gate, matcher));
                }
            }
        });
    }
    lines.join("\n")
}

fn trace_part(part: &Part, ruling: &Ruling, gate: &Gate, matcher: &Matcher<'_>) -> String {
    let effect = part
        .command()
        .map(|command| format!(" ({}; {})", command.effect.as_str(), command.does))
        .unwrap_or_default();
    let label = crate::gate::label(part, matcher.split);
    let row = |entry: &Entry, what: String| {
        vec![
            what,
            entry.verdict.to_string(),
            entry.rule.to_string(),
            entry.source(),
        ]
    };
    let mut rows = vec![match &ruling.finding {
        Finding::Matched(entry) => row(entry, "decided".to_owned()),
        Finding::MayMatch(entry) => row(entry, "may match".to_owned()),
        Finding::Mentions(entry) => row(entry, "stops what it names".to_owned()),
        Finding::Doubt(doubt) => vec![format!("doubt: {doubt}")],
        Finding::Unmatched => vec!["no rule matches".to_owned()],
        Finding::Free => vec!["needs no rule of its own".to_owned()],
    }];
    let others = gate.entries().filter(|entry| {
        ruling
            .finding
            .entry()
            .is_none_or(|decided| !std::sync::Arc::ptr_eq(decided, entry))
    });
    rows.extend(
        others
            .filter_map(|entry| Some(row(entry, near_miss(entry, part, ruling, gate, matcher)?)))
            .take(MOST_NEAR_MISSES),
    );
    format!(
        "  {}  {}{effect}\n{}",
        in_colour(ruling.verdict, ruling.verdict.as_str()),
        visible(&label),
        table("      ", &rows)
    )
}

/// Why an entry that comes close did not decide.
fn near_miss(
    entry: &Entry,
    part: &Part,
    ruling: &Ruling,
    gate: &Gate,
    matcher: &Matcher<'_>,
) -> Option<String> {
    let scope = &entry.scope;
    if matcher.fit_anywhere(entry, part) == Fit::No {
        let program = entry.command()?.as_str().split(' ').next();
        return (entry.id().is_none() && program == Some(part.command()?.program()))
            .then(|| "same program, other words or effect".to_owned());
    }
    let untrusted = gate.project.iter().filter(|project| !project.is_trusted);
    let is_untrusted = untrusted
        .flat_map(|project| &project.policy.rules.entries)
        .any(|own| std::ptr::eq(&**own, entry));
    Some(if !scope.holds_for(entry.verdict, matcher.split.audience) {
        // The packaged denies for other audiences would be a near miss for every command.
        (entry.id().is_none() || entry.verdict == Verdict::Allow).then(|| {
            format!(
                "wrong audience: it is for {}",
                scope.audience.unwrap_or_default()
            )
        })?
    } else if scope.has_expired() {
        "expired".to_owned()
    } else if matcher.scope_fit(entry, part) == Fit::No {
        format!("wrong folder: it holds {}", scope.place())
    } else if is_untrusted && entry.verdict == Verdict::Allow {
        "the project's file is not trusted".to_owned()
    } else if ruling
        .finding
        .entry()
        .is_some_and(|decided| matches!(decided.origin, Origin::Guard(_)))
    {
        "a guard outranks it".to_owned()
    } else if matches!(ruling.finding, Finding::Matched(_)) {
        "an earlier or stricter rule won".to_owned()
    } else {
        "it does not cover doubt".to_owned()
    })
}
