//! A call as it is shown to the person who is to approve it.

use serde_json::Value;

use super::wire;
use super::wire::Ask;
use crate::analysis::secret::{Secrets, mask_fields};
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::rule::{Rule, ToolName};
use crate::store::service::saving::working_scopes;
use crate::text::visible;

impl Ask {
    pub fn new(
        host: &str,
        call: &Call,
        decision: &Decision,
        offers: &[Offer],
        gate: &Gate,
    ) -> Self {
        let secrets = Secrets::in_call(call);
        let mut parts = Vec::new();
        for part in decision.parts.iter().filter(|part| !part.is_quiet) {
            parts.push(wire::ShownPart {
                call: secrets.mask(&part.label),
                verdict: part.verdict,
                does: part.does().into_iter().map(str::to_owned).collect(),
                why: secrets.mask(&part.why()),
            });
        }
        let mut shown_offers = Vec::new();
        for offer in offers {
            shown_offers.push(wire::ShownOffer {
                label: offer.label.clone(),
                rules: offer.rules.iter().map(Rule::to_string).collect(),
                scopes: working_scopes(offer, gate, call),
            });
        }
        Self {
            version: wire::VERSION,
            host: host.to_owned(),
            cwd: call
                .location
                .cwd
                .clone()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            session: call.location.session.clone(),
            call: whole_call(call, gate),
            message: secrets.mask(decision.question()),
            parts,
            offers: shown_offers,
        }
    }
}

/// All that a person approves. Only the model's own description of a command is left out.
pub fn whole_call(call: &Call, gate: &Gate) -> String {
    let mut call = call.clone();
    mask_fields(&call.tool, &mut call.input);
    let line = match call.input.get("command") {
        Some(Value::String(line)) if gate.catalog().tool_name(&call.tool) == ToolName::Exec => {
            line.clone()
        }
        _ => return with_texts_as_lines(call),
    };
    call.input
        .retain(|name, _| name != "command" && name != "description");
    if call.input.is_empty() {
        line
    } else {
        format!("{line}\n# with {}", Value::from(call.input))
    }
}

/// A patch, or any other text of several lines, follows the call as lines.
fn with_texts_as_lines(mut call: Call) -> String {
    let mut texts = String::new();
    call.input.retain(|name, value| {
        let Some(text) = value.as_str().filter(|text| text.trim_end().contains('\n')) else {
            return true;
        };
        texts += &format!("\n# {}:", visible(name));
        for line in text.split_terminator('\n') {
            texts += &format!("\n  {line}");
        }
        false
    });
    format!("{call}{texts}")
}
