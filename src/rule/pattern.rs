//! A field's pattern: a glob, a regex after `re:`, or a list of those.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::Duration;

use fancy_regex::{Expr, Regex, RegexBuilder};

use super::wildcard::{
    Glob, HOLE, {self},
};
use crate::error::{Error, Result};
use crate::limits;

/// Whether a rule fits. `min` is "and" and `max` is "or".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

impl Fit {
    pub fn any(fits: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Self::No;
        for fit in fits {
            best = best.max(fit);
            if best == Self::Yes {
                break;
            }
        }
        best
    }

    /// Nothing is not enough: at least one must fit.
    pub fn every(fits: impl IntoIterator<Item = Self>) -> Self {
        fits.into_iter().min().unwrap_or(Self::No)
    }

    pub fn maybe(could: bool) -> Self {
        if could { Self::Maybe } else { Self::No }
    }
}

/// The time that one call has spent in regexes.
#[derive(Debug, Default)]
pub struct RegexBudget(Cell<Duration>);

#[derive(Debug, Clone)]
pub enum Pattern {
    Glob(Glob),
    Regex(Box<LazyRegex>),
    /// The list as JSON, and its items.
    List(Box<(String, Vec<Pattern>)>),
}

#[derive(Debug, Clone)]
pub struct LazyRegex {
    text: String,
    /// The literal text after a leading `^`. It spares most calls the cost of compiling.
    start: String,
    /// Runs of literal text, of which every match holds each.
    needles: Vec<String>,
    backtracks: bool,
    compiled: OnceLock<std::result::Result<Regex, String>>,
}

impl Pattern {
    pub fn parse(text: String) -> Result<Self> {
        if text.len() > limits::PATTERN_BYTES
            || (text.len() > limits::PATTERN_STARS
                && text.matches('*').count() > limits::PATTERN_STARS)
        {
            let (bytes, stars) = (limits::PATTERN_BYTES, limits::PATTERN_STARS);
            return Err(Error::new(format!(
                "a pattern may have at most {bytes} bytes and {stars} stars"
            )));
        }
        let Some(source) = text.strip_prefix("re:") else {
            return Ok(Self::Glob(Glob::new(text)));
        };
        let tree = Expr::parse_tree(source)
            .map_err(|cause| broken_regex(&cause.to_string()))?
            .expr;
        let (start, needles) = literal_runs(&tree);
        Ok(Self::Regex(Box::new(LazyRegex {
            backtracks: backtracks(&tree),
            text,
            start,
            needles,
            compiled: OnceLock::new(),
        })))
    }

    pub fn any_of(mut items: Vec<Self>) -> Self {
        if let Some(only) = (items.len() == 1).then(|| items.pop()).flatten() {
            return only;
        }
        let text = items
            .iter()
            .map(Self::as_str)
            .collect::<serde_json::Value>()
            .to_string();
        Self::List(Box::new((text, items)))
    }

    /// For words that hold no wildcard.
    pub fn any_word<'w>(words: impl Iterator<Item = &'w str>) -> Self {
        Self::any_of(words.map(|word| Self::Glob(Glob::new(word))).collect())
    }

    /// A list's items, or the pattern itself.
    pub fn items(&self) -> &[Self] {
        if let Self::List(list) = self {
            &list.1
        } else {
            std::slice::from_ref(self)
        }
    }

    pub fn written(&self) -> serde_json::Value {
        if let Self::List(list) = self {
            list.1.iter().map(Self::as_str).collect()
        } else {
            self.as_str().into()
        }
    }

    /// The pattern text that matches `value` alone.
    pub fn escape(value: &str) -> String {
        let escaped = wildcard::escape(value);
        escaped
            .strip_prefix("re:")
            .map(|rest| format!("[r]e:{rest}"))
            .unwrap_or(escaped)
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Glob(glob) => glob.as_str(),
            Self::Regex(regex) => &regex.text,
            Self::List(list) => &list.0,
        }
    }

    pub fn glob(&self) -> Option<&str> {
        matches!(self, Self::Glob(_)).then(|| self.as_str())
    }

    /// Compiles a regex now, which finds the faults that parsing it does not.
    pub fn compile(&self) -> Result<()> {
        match self {
            Self::Regex(regex) => regex
                .compiled()
                .as_ref()
                .map(drop)
                .map_err(|cause| broken_regex(cause)),
            Self::List(list) => list.1.iter().try_for_each(Self::compile),
            Self::Glob(_) => Ok(()),
        }
    }

    /// For an allow: does the pattern hold, whatever fills the holes in `value`?
    pub fn must_match(&self, value: &str, budget: &RegexBudget) -> Fit {
        match self {
            Self::Glob(glob) => glob.matches(value).into(),
            Self::List(list) => Fit::any(list.1.iter().map(|item| item.must_match(value, budget))),
            Self::Regex(_) if value.contains(HOLE) => Fit::No,
            Self::Regex(regex) => regex.search(value, budget),
        }
    }

    /// For a deny or ask: `Maybe` where a hole could complete the pattern.
    pub fn may_match(&self, value: &str, budget: &RegexBudget) -> Fit {
        let known = value.split_once(HOLE).map(|(known, _)| known);
        match self {
            Self::List(list) => Fit::any(list.1.iter().map(|item| item.may_match(value, budget))),
            Self::Glob(glob) if glob.matches(value) => Fit::Yes,
            Self::Glob(glob) => Fit::maybe(known.is_some() && glob.could_match(value)),
            Self::Regex(regex) => {
                // In Python `$` also matches before a last newline, and rules are often written with that in mind.
                let spellings = [Some(value), value.strip_suffix('\n')];
                let could = known.is_some_and(|known| {
                    known.starts_with(&regex.start) || regex.start.starts_with(known)
                });
                Fit::any(
                    spellings
                        .into_iter()
                        .flatten()
                        .map(|value| regex.search(value, budget)),
                )
                .max(Fit::maybe(could))
            }
        }
    }
}

impl LazyRegex {
    pub fn source(&self) -> &str {
        self.text.strip_prefix("re:").unwrap_or_default()
    }

    fn compiled(&self) -> &std::result::Result<Regex, String> {
        let build = || {
            RegexBuilder::new(self.source())
                .backtrack_limit(limits::BACKTRACKING_STEPS)
                .build()
        };
        self.compiled
            .get_or_init(|| build().map_err(|cause| cause.to_string()))
    }

    fn search(&self, value: &str, budget: &RegexBudget) -> Fit {
        if !value.starts_with(&self.start)
            || !self.needles.iter().all(|needle| value.contains(needle))
        {
            return Fit::No;
        }
        if budget.0.get() > limits::REGEX_TIME
            || (self.backtracks && value.len() > limits::BACKTRACKING_BYTES)
        {
            return Fit::Maybe;
        }
        let Ok(regex) = self.compiled() else {
            return Fit::Maybe;
        };
        let (found, took) = crate::world::timed(|| regex.is_match(value));
        budget.0.set(budget.0.get() + took);
        found.map_or(Fit::Maybe, Fit::from)
    }
}

fn broken_regex(cause: &str) -> Error {
    Error::new(format!("broken regex: {cause}"))
        .help("put a backslash before ( [ { * + ? to match it, or drop `re:` to write a glob")
}

fn literal_runs(tree: &Expr) -> (String, Vec<String>) {
    let Expr::Concat(items) = tree else {
        return Default::default();
    };
    let literal = |item: &Expr| match item {
        Expr::Literal { val, casei: false } => Some(val.clone()),
        _ => None,
    };
    let is_anchored = matches!(
        items.first(),
        Some(Expr::Assertion(fancy_regex::Assertion::StartText))
    );
    let start = if is_anchored {
        items.iter().skip(1).map_while(literal).collect()
    } else {
        String::new()
    };
    let runs = items
        .split(|item| literal(item).is_none())
        .filter(|run| !run.is_empty());
    (
        start,
        runs.map(|run| run.iter().filter_map(literal).collect())
            .collect(),
    )
}

/// False only for the constructs that fancy-regex is sure to run in linear time.
fn backtracks(tree: &Expr) -> bool {
    match tree {
        Expr::Empty
        | Expr::Any { .. }
        | Expr::Assertion(_)
        | Expr::Literal { .. }
        | Expr::Delegate { .. } => false,
        Expr::Concat(items) | Expr::Alt(items) => items.iter().any(backtracks),
        Expr::Group(child) => backtracks(child),
        Expr::Repeat { child, .. } => backtracks(child),
        _ => true,
    }
}
