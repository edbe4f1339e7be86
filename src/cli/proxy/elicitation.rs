//! Asking the person through their own MCP client.

use serde_json::{Value, json};

use crate::agents::inbox::client::whole;
use crate::analysis::secret::Hidden;
use crate::cli::doorkeeper::Case;
use crate::gate::Gate;
use crate::store::ledger::{Answer, PersonsAnswer};
use crate::text::unmistakable;

pub fn is_offered(capabilities: &Value) -> bool {
    capabilities
        .get("elicitation")
        .and_then(Value::as_object)
        .is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
}

pub fn request(case: &Case, gate: &Gate) -> Value {
    let why = Hidden::in_call(&case.call).mask(&case.decision.message);
    // Some clients accept a form without fields by themselves.
    let form = json!({"type": "object", "properties": {"allow": {"type": "boolean", "title": "Allow this call", "default": true}}});
    let message = format!(
        "callgate: allow this call?\n{}\n{}",
        unmistakable(&whole(&case.call, gate)),
        unmistakable(&why)
    );
    json!({"method": "elicitation/create", "params": {"message": message, "requestedSchema": form}})
}

/// Without a result, the case stays as it is.
pub fn take(case: &mut Case, result: Option<&Value>) {
    let Some(action) = result.and_then(|result| result.get("action")?.as_str()) else {
        return;
    };
    let is_yes = action == "accept"
        && result
            .and_then(|result| result.pointer("/content/allow"))
            .is_none_or(|allow| allow == true);
    let (answer, message) = if is_yes {
        (Answer::Once, "approved once")
    } else {
        (Answer::No, "the user refused")
    };
    case.decision = case.decision.clone().answered(is_yes, message.to_owned());
    case.heard = Some(PersonsAnswer {
        answer,
        place: "client".to_owned(),
        by: None,
    });
}
