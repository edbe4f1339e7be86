//! Claude Code's transcripts, and people's answers in them.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::agents::hosts::payload::Payload;
use crate::agents::hosts::transcript;
use crate::agents::hosts::transcript::{Answers, Outcome, Row, call_row, text_at};
use crate::call::Call;
use crate::store::ledger::{Answer, RecordedCall};
use crate::store::sessions::Asked;
use crate::text::json_items;

/// A call that ended sooner showed no prompt.
const QUICKEST_PERSON: SignedDuration = SignedDuration::from_millis(300);
/// The answer is written down about 150 ms after the hook has been started.
const LOOKS: usize = 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

pub struct Transcripts;

impl Answers for Transcripts {
    fn prompted_rules(&self, payload: &Payload) -> Vec<String> {
        let mut rules = Vec::new();
        for suggestion in payload
            .get("permission_suggestions")
            .map_or(&[][..], json_items)
        {
            if text_at(suggestion, "/type") != Some("addRules")
                || text_at(suggestion, "/behavior") != Some("allow")
            {
                continue;
            }
            for rule in suggestion.get("rules").map_or(&[][..], json_items) {
                match (text_at(rule, "/toolName"), text_at(rule, "/ruleContent")) {
                    (Some(tool), Some(content)) => rules.push(format!("{tool}({content})")),
                    (tool, _) => rules.extend(tool.map(str::to_owned)),
                }
            }
        }
        rules
    }

    fn transcript(&self, payload: &Payload) -> Option<PathBuf> {
        let main = PathBuf::from(payload.text(&["transcript_path"])?);
        match payload.text(&["agent_id"]) {
            Some(agent) => Some(
                main.with_extension("")
                    .join(format!("subagents/agent-{agent}.jsonl")),
            ),
            None => Some(main),
        }
    }

    fn outcome(
        &self,
        asked: &Asked,
        payload: &Payload,
        recorded: &dyn Fn(&Call) -> RecordedCall,
    ) -> Outcome {
        let look = || transcript::outcome(asked, rows, |call| recorded(call) == asked.record.call);
        let is_due = has_just_ended(asked, payload)
            && Timestamp::now().duration_since(asked.record.time) > QUICKEST_PERSON;
        let mut outcome = look();
        for _ in 1..LOOKS {
            if !is_due || outcome != Outcome::Open {
                break;
            }
            thread::sleep(BETWEEN_LOOKS);
            outcome = look();
        }
        outcome
    }
}

fn has_just_ended(asked: &Asked, payload: &Payload) -> bool {
    let Some(Value::Array(ended)) = payload.get("tool_calls") else {
        return false;
    };
    ended
        .iter()
        .any(|call| text_at(call, "/tool_use_id") == asked.call_id.as_deref())
}

pub fn rows(row: &Value) -> Option<Vec<Row>> {
    let blocks = row.pointer("/message/content")?.as_array()?;
    let mut rows = Vec::new();
    if let Some(cwd) = text_at(row, "/cwd") {
        rows.push(Row::Folder(cwd.into()));
    }
    rows.extend(blocks.iter().filter_map(|block| read_block(block, row)));
    Some(rows)
}

fn read_block(block: &Value, row: &Value) -> Option<Row> {
    match (text_at(row, "/type")?, text_at(block, "/type")?) {
        ("assistant", "tool_use") => call_row(block, ["/id", "/name", "/input"]),
        ("user", "tool_result") => Some(Row::Outcome(
            text_at(block, "/tool_use_id")?.to_owned(),
            answer_in(row),
        )),
        _ => None,
    }
}

/// A prompt tool's replies look like a person's, but for their `entrypoint`.
fn answer_in(row: &Value) -> Option<Answer> {
    let is_refusal = text_at(row, "/toolDenialKind") == Some("user-rejected")
        && row.get("toolCallEnded").is_none();
    match (
        text_at(row, "/permissionDecision/source"),
        text_at(row, "/entrypoint"),
    ) {
        (None, _) if is_refusal => Some(Answer::No),
        (Some("user_reject"), Some("cli")) => Some(Answer::No),
        (Some("user_temporary"), Some("cli")) => Some(Answer::Once),
        (Some("user_permanent"), Some("cli")) => Some(Answer::Always),
        _ => None,
    }
}
