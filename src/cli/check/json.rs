//! The object that `check --json` and `check --batch` print.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::agents::intercept::JudgedCall;
use crate::cli::output;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::store::service::Service;
use crate::verdict::{Reason, Verdict};

#[derive(serde::Serialize)]
struct Answer<'a> {
    version: u32,
    /// The caller's own, as it was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a RawValue>,
    #[serde(flatten)]
    decision: &'a Decision,
    offers: &'a [Offer],
    #[serde(skip_serializing_if = "Option::is_none")]
    ledger_id: Option<&'a str>,
}

pub fn offers_for(judged: &JudgedCall, service: &mut Service) -> Vec<Offer> {
    let reason = judged.decision.reason;
    if reason.yields_to_a_grant() || reason == Reason::Unattended {
        service.offers(&judged.call)
    } else {
        Vec::new()
    }
}

pub fn answer(id: Option<&RawValue>, judged: &JudgedCall, offers: &[Offer]) -> Result<String> {
    let mut decision = Cow::Borrowed(&judged.decision);
    if judged.is_observed && decision.verdict != Verdict::Allow {
        let message = format!(
            "this run only observes; the verdict would have been {}",
            decision.verdict
        );
        decision = Cow::Owned(Decision::plain(Verdict::Allow, Reason::Yolo, message));
    }
    let ledger_id = if judged.is_recorded {
        Some(judged.id.as_str())
    } else {
        None
    };
    output::json(&Answer {
        version: output::VERSION,
        id,
        decision: &decision,
        offers,
        ledger_id,
    })
}
