//! Which calls two policies judge differently, for `diff` and the REPL.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::{output, render};
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::policy::entry::Entry;
use crate::text::count;
use crate::verdict::Verdict;

/// Different calls that are kept to be listed. All are counted.
const MOST_KEPT: usize = 10_000;
const MOST_PRINTED: usize = 10;

#[derive(Debug, Default)]
pub struct Impact {
    groups: IndexMap<(Verdict, Verdict, Cause), Group>,
    kept: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
struct Cause {
    /// `added`, `removed`, `moved`, or `setting` where no rule is responsible.
    change: &'static str,
    rule: Option<String>,
    source: Option<String>,
}

#[derive(Debug, Default)]
struct Group {
    count: usize,
    calls: IndexMap<String, usize>,
}

impl Impact {
    pub fn add(&mut self, call: &Call, old: &Gate, new: &Gate) {
        let (before, after) = (old.decide(call), new.decide(call));
        if before.verdict == after.verdict {
            return;
        }
        let group = self
            .groups
            .entry((
                before.verdict,
                after.verdict,
                cause(&before, &after, old, new),
            ))
            .or_default();
        group.count += 1;
        let shown = render::call(call);
        if self.kept < MOST_KEPT || group.calls.is_empty() || group.calls.contains_key(&shown) {
            let times = group.calls.entry(shown).or_default();
            self.kept += usize::from(*times == 0);
            *times += 1;
        }
    }

    fn total(&self, is_wanted: impl Fn(Verdict, Verdict) -> bool) -> usize {
        self.groups
            .iter()
            .filter(|((from, to, _), _)| is_wanted(*from, *to))
            .map(|(_, group)| group.count)
            .sum()
    }

    pub fn looser(&self) -> usize {
        self.total(|from, to| to < from)
    }

    pub fn stricter(&self) -> usize {
        self.total(|from, to| to > from)
    }

    /// Loosenings first, and of those the ones that lift a deny.
    pub fn sorted(mut self) -> Self {
        self.groups.sort_by_cached_key(|(from, to, _), group| {
            (
                to > from,
                std::cmp::Reverse(*from),
                *to,
                std::cmp::Reverse(group.count),
            )
        });
        self.groups
            .values_mut()
            .for_each(|group| group.calls.sort_by(|_, left, _, right| right.cmp(left)));
        self
    }

    pub fn summary(&self) -> String {
        use Verdict::{Allow, Ask, Deny};
        let clause = |(from, to, past, one, many): (Verdict, Verdict, &str, &str, &str)| {
            let number = Some(self.total(|own_from, own_to| (own_from, own_to) == (from, to)))
                .filter(|number| *number > 0)?;
            let subject = if from == Ask {
                count(number, "past prompt")
            } else {
                format!(
                    "{} that {} {past}",
                    count(number, "call"),
                    if number == 1 { "was" } else { "were" }
                )
            };
            Some(format!(
                "{subject} {}",
                if number == 1 { one } else { many }
            ))
        };
        let kinds = [
            (Ask, Allow, "", "would now pass", "would now pass"),
            (Deny, Allow, "denied", "is now allowed", "are now allowed"),
            (Deny, Ask, "denied", "now asks", "now ask"),
            (Allow, Ask, "allowed", "now asks", "now ask"),
            (Allow, Deny, "allowed", "is now denied", "are now denied"),
            (Ask, Deny, "", "would now be denied", "would now be denied"),
        ];
        let clauses: Vec<_> = kinds.into_iter().filter_map(clause).collect();
        if clauses.is_empty() {
            "no past call changes its verdict".to_owned()
        } else {
            clauses.join("; ")
        }
    }

    pub fn listing(&self) -> String {
        let group = |((from, to, cause), group): (&(Verdict, Verdict, Cause), &Group)| {
            let direction = if to < from { "looser" } else { "stricter" };
            let by = cause
                .rule
                .as_ref()
                .zip(cause.source.as_ref())
                .map(|(rule, source)| format!("{} {rule} ({source})", cause.change));
            let by = crate::text::visible(by.as_deref().unwrap_or("a changed mode or setting"))
                .into_owned();
            let rows: Vec<_> = group
                .calls
                .iter()
                .take(MOST_PRINTED)
                .map(|(call, times)| vec![format!("{times:5}"), call.clone()])
                .collect();
            let rest = group.count - group.calls.values().take(MOST_PRINTED).sum::<usize>();
            let more = if rest == 0 {
                String::new()
            } else {
                format!("\n{rest:7}  more")
            };
            let verdicts = format!(
                "{} → {}",
                output::in_colour(*from, from.as_str()),
                output::in_colour(*to, to.as_str())
            );
            format!(
                "{direction}: {verdicts}, {}, by {by}\n{}{more}\n",
                count(group.count, "call"),
                output::table("  ", &rows)
            )
        };
        self.groups.iter().map(group).collect::<String>() + &self.summary()
    }

    pub fn to_json(&self) -> serde_json::Value {
        let group = |((from, to, cause), group): (&(Verdict, Verdict, Cause), &Group)| {
            let calls: Vec<_> = group
                .calls
                .iter()
                .map(|(call, count)| serde_json::json!({"call": call, "count": count}))
                .collect();
            serde_json::json!({
                "direction": if to < from { "looser" } else { "stricter" }, "from": from, "to": to, "count": group.count,
                "change": cause.change, "rule": cause.rule, "source": cause.source, "calls": calls,
            })
        };
        self.groups.iter().map(group).collect()
    }
}

/// The rule behind the first part whose verdict moved.
fn cause(before: &Decision, after: &Decision, old: &Gate, new: &Gate) -> Cause {
    let counterpart = |decision: &Decision, call: &str| {
        decision
            .parts
            .iter()
            .find(|part| part.call == call)
            .cloned()
    };
    let is_looser = after.verdict < before.verdict;
    let (strict, loose) = if is_looser {
        (before, after)
    } else {
        (after, before)
    };
    let moved = strict
        .parts
        .iter()
        .filter(|part| part.verdict == strict.verdict)
        .map(|part| {
            (
                part.entry.clone(),
                counterpart(loose, &part.call).and_then(|other| other.entry),
            )
        });
    let (in_strict, in_loose) = moved
        .into_iter()
        .find(|(left, right)| left.is_some() || right.is_some())
        .unwrap_or_default();
    let (was, is) = if is_looser {
        (in_strict, in_loose)
    } else {
        (in_loose, in_strict)
    };
    let lacks = |gate: &Gate, entry: &&Arc<Entry>| {
        entry.id().is_none() && !gate.entries().any(|other| other.says_the_same(entry))
    };
    let is_same = was
        .as_ref()
        .zip(is.as_ref())
        .is_some_and(|(was, is)| was.says_the_same(is));
    let found = is
        .as_ref()
        .filter(|entry| lacks(old, entry))
        .map(|entry| ("added", entry));
    let found = found.or(was
        .as_ref()
        .filter(|entry| lacks(new, entry))
        .map(|entry| ("removed", entry)));
    let found = found.or(is
        .as_ref()
        .filter(|entry| !is_same && was.is_some() && entry.id().is_none())
        .map(|entry| ("moved", entry)));
    Cause {
        change: found.map_or("setting", |(change, _)| change),
        rule: found.map(|(_, entry)| format!("{} {}", entry.verdict, entry.rule)),
        source: found.map(|(_, entry)| entry.source()),
    }
}
