//! The sandbox that is in force in a session. No payload names it, but the transcript does at each
//! turn.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde_json::Value;

use crate::agents::hosts::payload::Payload;
use crate::agents::hosts::transcript::text_at;
use crate::gate::decision::Decision;
use crate::rule::does::Does;

/// A turn's row is nearly always in the last of these, and a longer turn has left a few of the
/// next.
const BYTES_FROM_THE_END: [u64; 3] = [256 << 10, 4 << 20, 64 << 20];

/// What the newest `turn_context` row holds. `None` when that cannot be told.
pub fn context(payload: &Payload) -> Option<Value> {
    let path = std::path::Path::new(payload.text(&["transcript_path"])?);
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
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

/// True when the sandbox is on, and keeps this call on the machine.
pub fn keeps_it_in(payload: &Payload, decision: &Decision) -> bool {
    let Some(turn) = context(payload) else {
        return false;
    };
    let is_on = matches!(
        text_at(&turn, "/sandbox_policy/type"),
        Some("read-only" | "workspace-write")
    );
    let has_network = turn.pointer("/sandbox_policy/network_access") == Some(&Value::Bool(true));
    let sends = decision
        .parts
        .iter()
        .filter_map(|part| part.does)
        .any(|does| does.intersects(Does::SHARES | Does::INSTALLS | Does::GRAVE));
    is_on && !(has_network && sends)
}
