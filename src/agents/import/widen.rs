//! Fitting a deny or ask to the way that the gate reads it.

use crate::analysis::secret::{MASK, holds_secret, mask};
use crate::call::Call;
use crate::gate::Gate;
use crate::policy::entry::Entry;
use crate::rule::Rule;
use crate::rule::condition::Condition;
use crate::rule::pattern::{Fit, Pattern};

/// With a star in the place of each secret. `None` where that cannot be done.
pub fn without_secrets(rule: &Rule) -> Option<Rule> {
    let mut wider = rule.clone();
    for (_, pattern) in &mut wider.fields {
        *pattern = Pattern::parse(mask(pattern.glob()?).replace(MASK, "*")).ok()?;
    }
    if wider == *rule
        || wider
            .patterns()
            .any(|pattern| holds_secret(pattern.as_str()))
    {
        None
    } else {
        Some(wider)
    }
}

/// To the gate `pnpm check` is also `pnpm run check`. The source's stop of `pnpm run` is for that
/// word, and not for every script.
pub fn only_as_written(entry: &mut Entry, gate: &Gate) {
    let Some(glob) = entry.command().and_then(Pattern::glob) else {
        return;
    };
    let Some((program, "run *" | "run*")) = glob.split_once(' ') else {
        return;
    };
    let takes_other_words = gate.matching(&Call::shell(format!("{program} test")), |matcher| {
        matcher
            .split
            .parts
            .iter()
            .any(|part| matcher.fit(entry, part) == Fit::Yes)
    });
    if takes_other_words {
        entry.rule = entry
            .rule
            .clone()
            .with(Condition::Word, Pattern::from_glob("run*"));
    }
}
