//! The sandbox that is in force in a session. No payload names it, but the transcript does at each turn.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde_json::Value;

use crate::agents::hosts::payload::Payload;
use crate::agents::hosts::transcript::text_at;

/// A turn's row is nearly always in the last of these, and a longer turn has left a few of the next.
const BYTES_FROM_THE_END: [u64; 3] = [256 << 10, 4 << 20, 64 << 20];

/// What the newest `turn_context` row holds. `None` when that cannot be told.
pub fn context(payload: &Payload) -> Option<Value> {
    let path = std::path::Path::new(payload.text(&["transcript_path"])?);
    let mut file = path.is_file().then(|| File::open(path))?.ok()?;
    let length = file.metadata().ok()?.len();
    for bytes in BYTES_FROM_THE_END {
        file.seek(SeekFrom::Start(length.saturating_sub(bytes)))
            .ok()?;
        let mut tail = Vec::new();
        file.read_to_end(&mut tail).ok()?;
        for line in String::from_utf8_lossy(&tail)
            .lines()
            .rev()
            .filter(|line| line.contains("turn_context"))
        {
            if let Ok(mut row) = serde_json::from_str::<Value>(line)
                && text_at(&row, "/type") == Some("turn_context")
            {
                return row.get_mut("payload").map(Value::take);
            }
        }
        if bytes >= length {
            break;
        }
    }
    None
}

pub fn is_sandboxed(payload: &Payload) -> bool {
    context(payload).is_some_and(|turn| {
        matches!(
            text_at(&turn, "/sandbox_policy/type"),
            Some("read-only" | "workspace-write")
        )
    })
}
