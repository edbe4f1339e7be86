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
    #[serde(flatten)]
    for_a_client: ForAClient,
}

/// What only `--batch --can-save` adds, so that a client needs no logic of its own.
#[derive(Default, serde::Serialize)]
pub struct ForAClient {
    /// What to tell the model about a call that does not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// True when a hook would have no opinion on an allowed call.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub left_to_host: bool,
}

pub fn offers_for(judged: &JudgedCall, service: &mut Service) -> Vec<Offer> {
    let reason = judged.decision.reason;
    if reason.yields_to_a_grant() || reason == Reason::Unattended {
        judged
            .decision
            .offers
            .clone()
            .unwrap_or_else(|| service.offers(&judged.call))
    } else {
        Vec::new()
    }
}

pub fn answer(
    id: Option<&RawValue>,
    judged: &JudgedCall,
    offers: &[Offer],
    for_a_client: ForAClient,
) -> Result<String> {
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
        for_a_client,
    })
}
