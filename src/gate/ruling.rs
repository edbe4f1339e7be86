//! Each part meets the layers, and the mode turns what they say into a verdict.

use std::sync::Arc;

use super::Gate;
pub use super::finding::Finding;
use super::finding::Inquiry;
use crate::analysis::part::{Part, Role};
use crate::gate::matching::Matcher;
use crate::policy::entry::{Entry, Origin};
use crate::rule::{ToolName, wildcard};
use crate::verdict::{Audience, Mode, Reason, Verdict};

#[derive(Debug, Clone)]
pub struct Ruling {
    pub finding: Finding,
    pub verdict: Verdict,
    pub reason: Reason,
}

impl Gate {
    /// A ruling for each part, in the parts' order.
    pub(crate) fn rule_on(&self, matcher: &Matcher<'_>) -> Vec<Ruling> {
        let parts = &matcher.split.parts;
        let mut rulings = Vec::<Ruling>::with_capacity(parts.len());
        let layers =
            self.layers(|tool| parts.iter().any(|part| wildcard::matches(tool, &part.tool)));
        for part in parts {
            let outer = part
                .parent
                .and_then(|parent| Some((parts.get(parent)?, &rulings.get(parent)?.finding)));
            let permission = outer
                .and_then(|(_, finding)| finding.permission())
                .filter(|_| part.command().is_none());
            let voucher = permission.filter(|entry| !entry.rule.has_only_conditions());
            let stands_in = outer.is_some_and(|(_, finding)| matches!(finding, Finding::Free))
                || (permission.is_some() && voucher.is_none() && part.tool != ToolName::Read);
            // What may be run on another machine may read there.
            let is_remote_read = part.on.is_some() && part.tool == ToolName::Read;
            let inquiry = Inquiry {
                layers: &layers,
                matcher,
                part,
                needs_cover: (part.role == Role::Needed
                    || (part.role == Role::Operand && stands_in))
                    && !is_remote_read,
                voucher,
                opener: opener(part, parts, &rulings),
            };
            let ruling = self.ruling(inquiry.find(), part, matcher.split.audience);
            rulings.push(ruling);
        }
        rulings
    }

    fn ruling(&self, finding: Finding, part: &Part, audience: Audience) -> Ruling {
        let (verdict, reason) = match &finding {
            Finding::Matched(entry) if entry.verdict != Verdict::Allow => match entry.origin {
                Origin::Caution(_) => (
                    Verdict::Ask,
                    if self.mode == Mode::Strict {
                        Reason::Strict
                    } else {
                        Reason::Caution
                    },
                ),
                // `sudo` on a server is everyday work.
                Origin::Guard(_) if part.on.is_some() => (Verdict::Ask, Reason::Guard),
                Origin::Default(_) if part.on.is_some() => (Verdict::Ask, Reason::AskRule),
                Origin::Guard(_) => (entry.verdict, Reason::Guard),
                _ if entry.verdict == Verdict::Deny => (Verdict::Deny, Reason::DenyRule),
                _ => (Verdict::Ask, Reason::AskRule),
            },
            Finding::MayMatch(_) | Finding::Mentions(_) | Finding::Doubt(_) => {
                (Verdict::Ask, Reason::Doubt)
            }
            _ if self.mode == Mode::Yolo => (Verdict::Allow, Reason::Yolo),
            Finding::Matched(_) | Finding::Unmatched if self.mode == Mode::Strict => {
                (Verdict::Ask, Reason::Strict)
            }
            Finding::Matched(_) | Finding::Free => (Verdict::Allow, Reason::Allowed),
            Finding::Unmatched
                if self.mode == Mode::Permissive && audience == Audience::Personal =>
            {
                (Verdict::Allow, Reason::Permissive)
            }
            Finding::Unmatched => (Verdict::Ask, Reason::Unmatched),
        };
        Ruling {
            finding,
            verdict,
            reason,
        }
    }
}

/// The allow that names the `ssh` or `docker exec` which this part runs behind.
fn opener<'r>(part: &Part, parts: &[Part], rulings: &'r [Ruling]) -> Option<&'r Arc<Entry>> {
    let on = part.on.as_ref()?;
    // A redirect has no parent, but the parts of one place follow their opener directly.
    let before = parts.iter().zip(rulings).rev().find(|(outer, _)| {
        outer.on.as_ref() != Some(on) && outer.role == Role::Needed && outer.command().is_some()
    });
    before?
        .1
        .finding
        .permission()
        .filter(|entry| !entry.rule.has_only_conditions())
}
