//! The ledger: one JSON line for each decision that a front end has acted on.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Map;

use crate::analysis::catalog::Catalog;
use crate::analysis::secret::mask;
use crate::call::{Call, Location};
use crate::gate::decision::Decision;
use crate::policy::entry::Entry;
use crate::text::clip;
use crate::verdict::{Audience, Reason, Verdict};

mod file;
mod input;

#[cfg(feature = "cli")]
pub use file::{Follower, Line, check_writable, each_line, files, last_of_session, newest};
pub use input::RecordedCall;

pub const VERSION: u32 = 1;

const LONGEST_LINE: usize = 256 << 10;

const MOST_USED: usize = 256;

/// One line of the ledger. It holds no secret and no file's content.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub id: String,
    pub time: Timestamp,
    pub host: String,
    pub session: Option<String>,
    pub cwd: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    #[serde(default)]
    pub audience: Audience,
    pub call: RecordedCall,
    pub verdict: Verdict,
    pub reason: Reason,
    pub rule: Option<String>,
    /// The user's rules and grants that allowed some part.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub used: Vec<String>,
    /// The verdict was only recorded, not enforced.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub observed: bool,
    /// The hook had no opinion on this ask, so the host's own rules and mode decided.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub left_to_host: bool,
    /// The host asked a second time about a call that has a line already.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeated: bool,
    /// A long value was cut short, so the call cannot be judged again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// What a person said to this call, and where: in a host's prompt, the inbox or ntfy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered_in: Option<String>,
    /// The account that the inbox ran under, or the name that its bot gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<String>,
}

/// What a person said to a call that asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Once,
    Always,
    No,
}

/// An answer, with where it was given and by whom.
#[derive(Debug, Clone)]
pub struct PersonsAnswer {
    pub answer: Answer,
    pub place: String,
    pub by: Option<String>,
}

/// Short enough to type after `callgate review`.
pub fn new_id() -> String {
    format!(
        "{:010x}",
        RandomState::new().hash_one(std::process::id()) >> 24
    )
}

impl Record {
    pub fn new(
        id: String,
        host: &str,
        call: &Call,
        decision: &Decision,
        catalog: &Catalog,
    ) -> Self {
        let (recorded, truncated) = RecordedCall::of(call, catalog);
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        Self {
            version: VERSION,
            id,
            time: Timestamp::now(),
            host: host.to_owned(),
            session: call.location.session.clone(),
            cwd: call.location.cwd.as_ref().map(text),
            root: call.location.root.as_ref().map(text),
            audience: call.audience,
            call: recorded,
            verdict: decision.verdict,
            reason: decision.reason,
            rule: decision.entry.as_deref().map(masked_rule),
            used: used_rules(decision),
            observed: false,
            left_to_host: false,
            repeated: false,
            truncated,
            answer: None,
            answered_in: None,
            answered_by: None,
        }
    }

    pub fn set_answer(&mut self, given: PersonsAnswer) {
        self.answer = Some(given.answer);
        self.answered_in = Some(given.place);
        self.answered_by = given.by;
    }

    /// True for a call that asked, whether or not anybody was there.
    pub fn has_asked(&self) -> bool {
        self.verdict == Verdict::Ask || self.reason == Reason::Unattended
    }

    pub fn to_call(&self) -> Call {
        let location = Location {
            cwd: self.cwd.as_ref().map(PathBuf::from),
            root: self.root.as_ref().map(PathBuf::from),
            session: self.session.clone(),
        };
        Call::new(&self.call.tool, self.call.input.clone())
            .with_audience(self.audience)
            .standing_in(&location)
    }

    /// A write that was cut off leaves half a line, which the next record continues. That record is
    /// still found.
    pub fn parse(line: &str) -> Option<Self> {
        let later_starts = line
            .rmatch_indices("{\"version\":")
            .take(4)
            .map(|(at, _)| at);
        for start in [0].into_iter().chain(later_starts) {
            if let Ok(record) = serde_json::from_str::<Self>(line.get(start..)?) {
                return if record.version == VERSION {
                    Some(record)
                } else {
                    None
                };
            }
        }
        None
    }

    /// A single write to a file opened for appending, so lines from different processes never mix.
    /// It never waits.
    pub fn append_to(&self, path: &Path) -> std::io::Result<()> {
        let mut line = serde_json::to_string(self)?;
        if line.len() > LONGEST_LINE {
            line = serde_json::to_string(&self.cut())?;
        }
        file::append(path, line)
    }

    /// Without its input, and with every other text short.
    pub fn cut(&self) -> Self {
        let short = |text: &String| clip(text, 256);
        Self {
            host: short(&self.host),
            session: self.session.as_ref().map(short),
            cwd: self.cwd.as_ref().map(short),
            root: self.root.as_ref().map(short),
            call: RecordedCall {
                tool: short(&self.call.tool),
                input: Map::new(),
            },
            rule: self.rule.as_ref().map(short),
            used: Vec::new(),
            truncated: true,
            answered_by: self.answered_by.as_ref().map(short),
            ..self.clone()
        }
    }
}

fn masked_rule(entry: &Entry) -> String {
    let text = entry.rule.to_string();
    if entry.is_of_a_preset() {
        return text;
    }
    mask(&text).into_owned()
}

fn used_rules(decision: &Decision) -> Vec<String> {
    let entries = decision
        .parts
        .iter()
        .filter_map(|part| part.entry.as_deref());
    let allows = entries.filter(|entry| entry.allows() && !entry.is_packaged());
    let mut used: Vec<_> = allows.take(MOST_USED).map(masked_rule).collect();
    used.dedup();
    used
}
