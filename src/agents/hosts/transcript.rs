//! Finding, in a host's transcript, how a call ended.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

use super::Host;
use super::protocol::Row;
use crate::call::Call;
use crate::store::ledger::Answer;
use crate::store::sessions::Asked;

/// How far before and after the ask its rows are looked for.
const BEFORE: u64 = 256 << 10;
const AFTER: u64 = 8 << 20;

/// `None` while the call is open, and `Some(None)` if it ended without a person's answer.
///
/// Where the payload gave no id, `is_the_call` picks the call out.
pub fn outcome(
    host: Host,
    asked: &Asked,
    is_the_call: impl Fn(&Call) -> bool,
) -> Option<Option<Answer>> {
    let (path, offset) = asked.transcript.as_ref()?;
    let mut file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut at = file
        .seek(SeekFrom::Start(offset.saturating_sub(
            if asked.call_id.is_some() { 0 } else { BEFORE },
        )))
        .ok()?;
    let mut ids = Vec::from_iter(asked.call_id.clone());
    for line in BufReader::new(file.take(BEFORE + AFTER))
        .split(b'\n')
        .map_while(Result::ok)
    {
        at += line.len() as u64 + 1;
        let line = str::from_utf8(&line)
            .ok()
            .filter(|line| asked.call_id.as_ref().is_none_or(|id| line.contains(id)));
        for row in line
            .and_then(|line| host.rows(&serde_json::from_str(line).ok()?))
            .unwrap_or_default()
        {
            match row {
                Row::Call(id, call) if asked.call_id.is_none() && is_the_call(&call) => {
                    ids.push(id)
                }
                Row::Outcome(id, answer) if at > *offset && ids.contains(&id) => {
                    return Some(answer);
                }
                _ => {}
            }
        }
    }
    (at > offset + AFTER).then_some(None)
}
