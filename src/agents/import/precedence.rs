//! Keeping the source's precedence.
//!
//! Every deny and ask goes above the user's own rules, and every allow becomes a grant. So an
//! import lifts nothing. Where the source lets a looser entry win, that becomes an exception.

use std::cmp::Reverse;

use crate::policy::entry::Entry;
use crate::policy::scope::Scope;
use crate::rule::wildcard;
use crate::verdict::Verdict;
use crate::workbench::lint::cover::may_overlap;

/// Pairs of a stop and a looser entry that are compared. Past that, the stop wins.
const MOST_COMPARED: usize = 250_000;

/// A rule with its place in the source's order. The higher rank wins, and then the stricter rule.
pub struct Ranked {
    pub entry: Entry,
    pub rank: i64,
    /// False for one that means more than it did in the source, and so must not narrow a stop.
    pub may_be_an_exception: bool,
}

/// The denies, then the asks, then the allows. False if there were too many to look for exceptions.
pub fn in_order(mut rules: Vec<Ranked>) -> (Vec<Entry>, bool) {
    rules.sort_by_key(|rule| Reverse(rule.entry.verdict));
    let lowest = rules.iter().map(|rule| rule.rank).min().unwrap_or(0);
    let looser: Vec<_> = rules
        .iter()
        .filter(|rule| {
            rule.may_be_an_exception && rule.entry.verdict != Verdict::Deny && rule.rank > lowest
        })
        .collect();
    let stops = rules.iter().filter(|rule| !rule.entry.allows()).count();
    let is_exact = stops.saturating_mul(looser.len()) <= MOST_COMPARED;
    let mut entries = Vec::new();
    for rule in &rules {
        let mut entry = rule.entry.clone();
        entry.keeps_denies = entry.verdict == Verdict::Ask;
        if is_exact && !entry.allows() {
            for other in looser.iter().filter(|other| wins_over(other, rule)) {
                entry.except.push(Entry {
                    verdict: Verdict::Allow,
                    scope: Scope::default(),
                    except: Vec::new(),
                    ..other.entry.clone()
                });
            }
        }
        entries.push(entry);
    }
    (entries, is_exact)
}

fn wins_over(looser: &Ranked, stop: &Ranked) -> bool {
    let [own, other] = [looser, stop].map(|rule| rule.entry.scope.audience.unwrap_or_default());
    // An ask with exceptions of its own does not hold for all that its rule matches.
    let is_whole = looser.entry.except.is_empty();
    let shares_a_tool = wildcard::matches(&stop.entry.tool, &looser.entry.tool)
        || wildcard::matches(&looser.entry.tool, &stop.entry.tool);
    looser.rank > stop.rank
        && looser.entry.verdict < stop.entry.verdict
        && own == other
        && is_whole
        && shares_a_tool
        && may_overlap(&looser.entry, &stop.entry)
}
