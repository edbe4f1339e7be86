//! The ledger: one JSON line for each decision of a hook or the approver.

use std::fs::{File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::tool::{FieldKind, Tool};
use crate::analysis::part::url;
use crate::analysis::secret::{mask, mask_fields};
use crate::analysis::split::patched_files;
use crate::call::Call;
use crate::gate::decision::Decision;
use crate::text::clip;
use crate::verdict::{Audience, Reason, Verdict};

pub const VERSION: u32 = 1;
const ROTATE_AT: u64 = 16 << 20;
const OLD_FILES: usize = 3;
const LONGEST_VALUE: usize = 16 << 10;
const LONGEST_LIST: usize = 256;
const LONGEST_LINE: usize = 256 << 10;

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Once,
    Always,
    No,
}

#[derive(Debug, Clone)]
pub struct PersonsAnswer {
    pub answer: Answer,
    pub place: String,
    pub by: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordedCall {
    pub tool: String,
    pub input: Map<String, Value>,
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
        let tool = catalog
            .tool(&catalog.tool_name(&call.tool))
            .unwrap_or_default();
        let mut truncated = false;
        let mut input = lasting_fields(&call.input, &tool, &mut truncated);
        if input
            .values()
            .filter_map(Value::as_str)
            .map(str::len)
            .sum::<usize>()
            > LONGEST_LINE
        {
            (input, truncated) = (Map::new(), true);
        }
        mask_fields(&call.tool, &mut input);
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let masked = |rule: &crate::rule::Rule| mask(&rule.to_string()).into_owned();
        let used = decision
            .parts
            .iter()
            .filter_map(|part| part.entry.as_ref())
            .filter(|entry| entry.verdict == Verdict::Allow && entry.id().is_none());
        let mut used: Vec<_> = used
            .take(LONGEST_LIST)
            .map(|entry| masked(&entry.rule))
            .collect();
        used.dedup();
        Self {
            version: VERSION,
            id,
            time: Timestamp::now(),
            host: host.to_owned(),
            session: call.session.clone(),
            cwd: call.cwd.as_ref().map(text),
            root: call.root.as_ref().map(text),
            audience: call.audience,
            call: RecordedCall {
                tool: call.tool.clone(),
                input,
            },
            verdict: decision.verdict,
            reason: decision.reason,
            rule: decision.entry.as_ref().map(|entry| masked(&entry.rule)),
            used,
            observed: false,
            repeated: false,
            truncated,
            answer: None,
            answered_in: None,
            answered_by: None,
        }
    }

    pub fn with_answer(self, heard: Option<PersonsAnswer>) -> Self {
        let Some(PersonsAnswer { answer, place, by }) = heard else {
            return self;
        };
        Self {
            answer: Some(answer),
            answered_in: Some(place),
            answered_by: by,
            ..self
        }
    }

    pub fn to_call(&self) -> Call {
        let (cwd, root) = (
            self.cwd.as_ref().map(PathBuf::from),
            self.root.as_ref().map(PathBuf::from),
        );
        Call {
            cwd,
            root,
            session: self.session.clone(),
            audience: self.audience,
            ..Call::new(&self.call.tool, self.call.input.clone())
        }
    }

    /// A write that was cut off leaves half a line, which the next record continues. That record is still found.
    pub fn parse(line: &str) -> Option<Self> {
        let last = || {
            line.rmatch_indices("{\"version\":")
                .take(4)
                .find_map(|(at, _)| serde_json::from_str(line.get(at..)?).ok())
        };
        serde_json::from_str(line)
            .ok()
            .or_else(last)
            .filter(|record: &Self| record.version == VERSION)
    }

    /// Without its input, and with every other text short.
    fn cut(&self) -> Self {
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

    /// One write to a file opened for appending, so lines from different processes never mix. It never waits.
    pub fn append_to(&self, path: &Path) -> std::io::Result<()> {
        let open = || {
            OpenOptions::new()
                .append(true)
                .create(true)
                .mode(0o600)
                .custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32)
                .open(path)
        };
        let mut file = open().or_else(|cause| {
            super::atomic::create_private_folder(path.parent().ok_or(cause)?).and_then(|()| open())
        })?;
        let mut line = serde_json::to_string(self)?;
        if line.len() > LONGEST_LINE {
            line = serde_json::to_string(&self.cut())?;
        }
        file.write_all((line + "\n").as_bytes())?;
        if file.metadata()?.len() > ROTATE_AT {
            rotate(&file, path)
        } else {
            Ok(())
        }
    }
}

/// Without volatile fields, and with nothing huge.
fn lasting_fields(
    fields: &Map<String, Value>,
    tool: &Tool,
    truncated: &mut bool,
) -> Map<String, Value> {
    let has_url = fields
        .keys()
        .any(|name| tool.field(name).1 == FieldKind::Url);
    let mut kept = Map::new();
    for (name, value) in fields {
        let value = match (tool.field(name).1, value) {
            (FieldKind::UrlsInText, _) if has_url => continue,
            (FieldKind::UrlsInText, Value::String(prose)) => {
                url::find_in(prose).collect::<Vec<_>>().join(" ").into()
            }
            (FieldKind::Patch, Value::String(patch)) => patched_files(patch)
                .map(|file| format!("*** Update File: {file}\n"))
                .collect::<String>()
                .into(),
            // The names of variables decide a verdict; their values are anyone's guess.
            (FieldKind::Env, Value::Object(env)) => env
                .iter()
                .map(|(name, value)| (name.clone(), harmless_value(name, value)))
                .collect::<Map<_, _>>()
                .into(),
            _ if tool.is_volatile(name) => continue,
            _ => bounded(value, tool, truncated),
        };

        kept.insert(name.clone(), value);
    }
    kept
}

fn harmless_value(name: &str, value: &Value) -> Value {
    let is_harmless = value.as_str().is_some_and(|value| {
        crate::analysis::catalog::table::HARMLESS_ASSIGNMENTS.contains(&format!("{name}={value}"))
    });
    if is_harmless {
        value.clone()
    } else {
        crate::analysis::secret::MASK.into()
    }
}

fn bounded(value: &Value, tool: &Tool, truncated: &mut bool) -> Value {
    match value {
        Value::Object(fields) => lasting_fields(fields, tool, truncated).into(),
        Value::Array(items) => {
            *truncated |= items.len() > LONGEST_LIST;
            items
                .iter()
                .take(LONGEST_LIST)
                .map(|item| bounded(item, tool, truncated))
                .collect()
        }
        Value::String(text) if text.len() > LONGEST_VALUE => {
            *truncated = true;
            // The cut must not leave half of a secret, which would no longer look like one.
            text.get(..text.floor_char_boundary(LONGEST_VALUE))
                .unwrap_or_default()
                .trim_end_matches(|c: char| !c.is_whitespace())
                .into()
        }
        other => other.clone(),
    }
}

fn rotate(file: &File, path: &Path) -> std::io::Result<()> {
    // Another process may be rotating, or may have done so since this one opened the file.
    if file.try_lock().is_err() || std::fs::metadata(path)?.ino() != file.metadata()?.ino() {
        return Ok(());
    }
    let names: Vec<_> = names(path).collect();
    names
        .iter()
        .zip(names.iter().skip(1))
        .filter(|(_, newer)| newer.exists())
        .try_for_each(|(older, newer)| std::fs::rename(newer, older))
}

fn names(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1..=OLD_FILES)
        .rev()
        .map(|age| path.with_added_extension(age.to_string()))
        .chain([path.to_owned()])
}

/// The ledger's files, oldest first.
pub fn files(path: &Path) -> Vec<PathBuf> {
    names(path).filter(|file| file.is_file()).collect()
}
