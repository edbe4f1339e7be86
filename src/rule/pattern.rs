//! A field's pattern: a glob, a regex after `re:`, or a list of those.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::Duration;

use fancy_regex::{Expr, Regex, RegexBuilder};

use super::wildcard;
use super::wildcard::{Glob, HOLE};
use crate::error::{Error, Result};
use crate::limits;
use crate::verdict::Verdict;

/// The two ways to match. They differ because a mistake must fall on the safe side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Matches only what will certainly happen.
    Allow,
    /// Matches every spelling of an action, and says `Maybe` for what might turn out to be it.
    DenyOrAsk,
}

impl Side {
    pub fn of(verdict: Verdict) -> Self {
        if verdict == Verdict::Allow {
            Self::Allow
        } else {
            Self::DenyOrAsk
        }
    }

    /// For several values of one field: an allow must match all of them, and a deny or ask any one.
    pub fn combine(self, fits: impl IntoIterator<Item = Fit>) -> Fit {
        match self {
            Self::Allow => fits.into_iter().min().unwrap_or(Fit::No),
            Self::DenyOrAsk => Fit::any(fits),
        }
    }

    /// The fit of a value that is only known at run time.
    pub fn unknown(self) -> Fit {
        match self {
            Self::Allow => Fit::No,
            Self::DenyOrAsk => Fit::Maybe,
        }
    }
}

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

    pub fn maybe(could: bool) -> Self {
        if could { Self::Maybe } else { Self::No }
    }
}

/// The time that one call has spent in regexes.
#[derive(Debug, Default)]
pub struct RegexBudget(Cell<Duration>);

/// What a rule wants of one field.
#[derive(Debug, Clone)]
pub enum Pattern {
    Glob(Glob),
    Regex(Box<LazyRegex>),
    List(Box<Choices>),
}

/// A list of patterns, of which any one will do.
#[derive(Debug, Clone)]
pub struct Choices {
    /// The list as JSON.
    text: String,
    items: Vec<Pattern>,
}

/// A regex that is compiled when a value first comes near enough to need it.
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
        let bytes = limits::PATTERN_BYTES;
        let stars = limits::PATTERN_STARS;
        if text.len() > bytes || (text.len() > stars && text.matches('*').count() > stars) {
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
        let regex = LazyRegex {
            backtracks: backtracks(&tree),
            text,
            start,
            needles,
            compiled: OnceLock::new(),
        };
        Ok(Self::Regex(Box::new(regex)))
    }

    pub fn from_glob(text: impl Into<String>) -> Self {
        Self::Glob(Glob::new(text))
    }

    pub fn any_of(mut items: Vec<Self>) -> Self {
        if items.len() == 1 {
            return items.remove(0);
        }
        let text = items
            .iter()
            .map(Self::as_str)
            .collect::<serde_json::Value>()
            .to_string();
        Self::List(Box::new(Choices { text, items }))
    }

    /// For words that hold no wildcard.
    pub fn any_word(words: &[&str]) -> Self {
        Self::any_of(words.iter().copied().map(Self::from_glob).collect())
    }

    /// A list's items, or the pattern itself.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(list) => &list.items,
            single => std::slice::from_ref(single),
        }
    }

    /// Those of its items that are globs.
    pub fn globs(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Self::glob)
    }

    /// As it stands in a rule: a text, or a list of texts.
    pub fn written(&self) -> serde_json::Value {
        match self {
            Self::List(list) => list.items.iter().map(Self::as_str).collect(),
            single => single.as_str().into(),
        }
    }

    /// The pattern text that matches `value` alone.
    pub fn escape(value: &str) -> String {
        let escaped = wildcard::escape(value);
        match escaped.strip_prefix("re:") {
            Some(rest) => format!("[r]e:{rest}"),
            None => escaped,
        }
    }

    /// The pattern text for a format in which only `*` is a wildcard.
    pub fn starred(text: &str) -> String {
        let mut pieces = text.split('*');
        let mut pattern = Self::escape(pieces.next().unwrap_or_default());
        for piece in pieces {
            pattern.push('*');
            pattern += &wildcard::escape(piece);
        }
        pattern
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Glob(glob) => glob.as_str(),
            Self::Regex(regex) => &regex.text,
            Self::List(list) => &list.text,
        }
    }

    pub fn glob(&self) -> Option<&str> {
        match self {
            Self::Glob(glob) => Some(glob.as_str()),
            Self::Regex(_) | Self::List(_) => None,
        }
    }

    /// Compiles a regex now, which finds the faults that parsing it does not.
    pub fn compile(&self) -> Result<()> {
        for item in self.items() {
            if let Self::Regex(regex) = item
                && let Err(cause) = regex.compiled()
            {
                return Err(broken_regex(cause));
            }
        }
        Ok(())
    }

    /// `value` may have holes. An allow must match whatever fills them.
    pub fn fit(&self, value: &str, side: Side, budget: &RegexBudget) -> Fit {
        let has_hole = value.contains(HOLE);
        match (self, side) {
            (Self::List(list), _) => {
                Fit::any(list.items.iter().map(|item| item.fit(value, side, budget)))
            }
            (Self::Glob(glob), _) if glob.matches(value) => Fit::Yes,
            (Self::Glob(_), Side::Allow) => Fit::No,
            (Self::Glob(glob), Side::DenyOrAsk) => Fit::maybe(has_hole && glob.could_match(value)),
            (Self::Regex(_), Side::Allow) if has_hole => Fit::No,
            (Self::Regex(regex), Side::Allow) => regex.search(value, budget),
            (Self::Regex(regex), Side::DenyOrAsk) => regex.search_widely(value, budget),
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

    /// For a deny or ask: also `Maybe` where a hole could complete a match.
    fn search_widely(&self, value: &str, budget: &RegexBudget) -> Fit {
        let mut fit = self.search(value, budget);
        // In Python `$` also matches before a last newline, and rules are often written with that
        // in mind.
        if let Some(line) = value.strip_suffix('\n') {
            fit = fit.max(self.search(line, budget));
        }
        if let Some((known, _)) = value.split_once(HOLE) {
            fit = fit.max(Fit::maybe(
                known.starts_with(&self.start) || self.start.starts_with(known),
            ));
        }
        fit
    }
}

fn broken_regex(cause: &str) -> Error {
    Error::new(format!("broken regex: {cause}"))
        .help("put a backslash before ( [ { * + ? to match it, or drop `re:` to write a glob")
}

/// The literal text after a leading `^`, and every run of literal text.
fn literal_runs(tree: &Expr) -> (String, Vec<String>) {
    let Expr::Concat(items) = tree else {
        return Default::default();
    };
    let mut runs = vec![String::new()];
    for item in items {
        match (item, runs.last_mut()) {
            (Expr::Literal { val, casei: false }, Some(run)) => run.push_str(val),
            _ => runs.push(String::new()),
        }
    }
    let is_anchored = items.first() == Some(&Expr::Assertion(fancy_regex::Assertion::StartText));
    let start = match runs.get(1) {
        Some(run) if is_anchored => run.clone(),
        _ => String::new(),
    };
    runs.retain(|run| !run.is_empty());
    (start, runs)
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
