//! Reading hosts' transcripts, and finding there how a call ended.

use std::fs::File;
use std::io;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::payload::{Payload, patch_input};
use crate::call::Call;
use crate::store::ledger::{Answer, RecordedCall};
use crate::store::sessions::Asked;

/// How far before and after the ask its rows are looked for.
const BEFORE: u64 = 256 << 10;
const AFTER: u64 = 8 << 20;

/// What a row of a transcript holds, under the host's id for the call.
pub enum Row {
    Call(String, Call),
    /// `None` when the call ended without a person's answer.
    Outcome(String, Option<Answer>),
    Folder(PathBuf),
}

/// How far a call has come for which the host may have prompted.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Open,
    EndedUnanswered,
    Answered(Answer),
}

/// A host that reveals what people answer to its prompts.
pub trait Answers {
    /// The file in which the answer to this payload's call will be written, if the host uses one.
    fn transcript(&self, payload: &Payload) -> Option<PathBuf>;

    /// `payload` is a later event of the session. `recorded` makes a call comparable with the
    /// ledger's.
    fn outcome(
        &self,
        asked: &Asked,
        payload: &Payload,
        recorded: &dyn Fn(&Call) -> RecordedCall,
    ) -> Outcome;

    /// The rules that this payload shows the prompt's "don't ask again" to name, as Claude Code
    /// writes them.
    fn prompted_rules(&self, payload: &Payload) -> Vec<String>;
}

impl From<Option<Answer>> for Outcome {
    fn from(answer: Option<Answer>) -> Self {
        answer.map_or(Self::EndedUnanswered, Self::Answered)
    }
}

/// `rows` reads one line. Where the payload gave no id, `is_the_call` picks the call out.
pub fn outcome(
    asked: &Asked,
    rows: impl Fn(&Value) -> Option<Vec<Row>>,
    is_the_call: impl Fn(&Call) -> bool,
) -> Outcome {
    let Some((path, asked_at)) = &asked.transcript else {
        return Outcome::Open;
    };
    let mut at = if asked.call_id.is_some() {
        *asked_at
    } else {
        asked_at.saturating_sub(BEFORE)
    };
    let Some(input) = open_at(path, at) else {
        return Outcome::Open;
    };
    let mut ids = Vec::from_iter(asked.call_id.clone());
    for line in input.split(b'\n').map_while(io::Result::ok) {
        at += line.len() as u64 + 1;
        let Some(row) = parse_if_it_names(&line, asked.call_id.as_deref()) else {
            continue;
        };
        for row in rows(&row).unwrap_or_default() {
            match row {
                Row::Call(id, call) if asked.call_id.is_none() && is_the_call(&call) => {
                    ids.push(id)
                }
                Row::Outcome(id, answer) if at > *asked_at && ids.contains(&id) => {
                    return answer.into();
                }
                _ => {}
            }
        }
    }
    if at > asked_at + AFTER {
        Outcome::EndedUnanswered
    } else {
        Outcome::Open
    }
}

fn open_at(path: &Path, start: u64) -> Option<impl BufRead> {
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(start)).ok()?;
    Some(BufReader::new(file.take(BEFORE + AFTER)))
}

/// Most lines are about other calls, and need not be parsed.
fn parse_if_it_names(line: &[u8], id: Option<&str>) -> Option<Value> {
    let line = str::from_utf8(line).ok()?;
    if id.is_some_and(|id| !line.contains(id)) {
        return None;
    }
    serde_json::from_str(line).ok()
}

pub fn text_at<'v>(row: &'v Value, pointer: &str) -> Option<&'v str> {
    row.pointer(pointer)?.as_str()
}

/// A call in a transcript, from the pointers to its id, its tool and its input.
pub fn call_row(item: &Value, [id, tool, input]: [&str; 3]) -> Option<Row> {
    let input = match item.pointer(input)? {
        Value::String(patch) if patch.starts_with("***") => patch_input(patch),
        Value::String(json) => serde_json::from_str(json).ok()?,
        other => other.as_object()?.clone(),
    };
    let id = text_at(item, id).unwrap_or_default().to_owned();
    Some(Row::Call(id, Call::new(text_at(item, tool)?, input)))
}
