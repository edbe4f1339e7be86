//! Asking the person through their own MCP client.

use serde_json::{Value, json};

use crate::agents::inbox::showing::whole_call;
use crate::agents::inbox::wire::{Choice, Reply};
use crate::analysis::secret::Secrets;
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::text::unmistakable;

pub const METHOD: &str = "elicitation/create";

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
    let field = json!({"type": "boolean", "title": "Allow this call", "default": true});
    json!({
        "message": format!("callgate: allow this call?\n{shown}\n{why}"),
        "requestedSchema": {"type": "object", "properties": {"allow": field}},
    })
}

/// `None` when the result holds no answer.
pub fn reply_in(result: &Value) -> Option<Reply> {
    let is_yes = result.get("action")?.as_str()? == "accept"
        && result
            .pointer("/content/allow")
            .is_none_or(|allow| allow == true);
    Some(Reply {
        choice: if is_yes {
            Choice::Allow
        } else {
            Choice::Deny { message: None }
        },
        place: "client".to_owned(),
        by: None,
    })
}
