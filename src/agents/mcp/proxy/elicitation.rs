//! Asking the person through their own MCP client.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::inbox::showing::whole_call;
use crate::agents::inbox::wire::{Choice, Reply};
use crate::analysis::secret::Secrets;
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::text::unmistakable;

pub const METHOD: &str = "elicitation/create";

/// A client that runs without a person declines by itself, and at once.
const QUICKEST_PERSON: Duration = Duration::from_secs(1);

pub fn is_offered(capabilities: &Value) -> bool {
    match capabilities.get("elicitation") {
        Some(Value::Object(modes)) => modes.contains_key("form") || !modes.contains_key("url"),
        _ => false,
    }
}

pub fn params(call: &Call, decision: &Decision, gate: &Gate) -> Value {
    let shown = unmistakable(&whole_call(call, gate));
    let why = unmistakable(&Secrets::in_call(call).mask(&decision.message));
    // Some clients accept a form without fields by themselves.
    let field = json!({"type": "boolean", "title": "Allow this call"});
    json!({
        "message": format!("callgate: allow this call?\n{shown}\n{why}"),
        "requestedSchema": {"type": "object", "properties": {"allow": field}, "required": ["allow"]},
    })
}

/// `None` when the result holds no answer of a person's.
pub fn reply_in(result: &Value, time_taken: Duration) -> Option<Reply> {
    let allow = result.pointer("/content/allow").and_then(Value::as_bool);
    let choice = match (result.get("action")?.as_str()?, allow) {
        ("accept", Some(true)) => Choice::Allow,
        ("accept", Some(false)) => Choice::Deny { message: None },
        ("decline", _) if time_taken >= QUICKEST_PERSON => Choice::Deny { message: None },
        _ => return None,
    };
    Some(Reply {
        choice,
        place: "client".to_owned(),
        by: None,
    })
}
