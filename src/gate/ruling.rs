//! Each part meets the lists, and the mode turns what they say into a verdict.

use std::sync::Arc;

use super::Gate;
use super::finding::{Finding, Inquiry};
use super::layers::Layers;
use crate::analysis::part::{Part, Role};
use crate::analysis::split::Split;
use crate::gate::matching::Matcher;
use crate::policy::entry::{Entry, Origin};
use crate::policy::packaged::GATES_GUARD;
use crate::rule::{ToolName, wildcard};
use crate::verdict::{Audience, Mode, Reason, Verdict};

/// The verdict on one part.
#[derive(Debug, Clone)]
pub struct Ruling {
    pub finding: Finding,
    pub verdict: Verdict,
    pub reason: Reason,
}

impl Gate {
    /// A ruling for each part, in the parts' order.
    pub(crate) fn rule_on(&self, matcher: &Matcher<'_>) -> Vec<Ruling> {
        self.rule_by(&self.layers_for(matcher.split), matcher)
    }

    pub(super) fn layers_for(&self, split: &Split<'_>) -> Layers<'_> {
        self.layers(|tool| {
            split
                .parts
                .iter()
                .any(|part| wildcard::matches(tool, &part.tool))
        })
    }

    pub(super) fn rule_by(&self, layers: &Layers<'_>, matcher: &Matcher<'_>) -> Vec<Ruling> {
        let parts = &matcher.split.parts;
        let mut rulings = Vec::<Ruling>::with_capacity(parts.len());
        for part in parts {
            let of_its_command = match part.parent {
                Some(parent) if part.command().is_none() => {
                    rulings.get(parent).map(|ruling| &ruling.finding)
                }
                _ => None,
            };
            let inquiry = Inquiry {
                layers,
                matcher,
                part,
                needs_an_allow: needs_an_allow(part, of_its_command),
                allow_of_its_command: of_its_command.and_then(Finding::allow_by_name),
                allow_of_its_place: allow_of_its_place(part, parts, &rulings),
            };
            let finding = inquiry.find();
            let (verdict, reason) = self.verdict_for(&finding, part, matcher.split.audience);
            rulings.push(Ruling {
                finding,
                verdict,
                reason,
            });
        }
        rulings
    }

    /// The table of modes.
    fn verdict_for(&self, finding: &Finding, part: &Part, audience: Audience) -> (Verdict, Reason) {
        let is_permissive = self.mode == Mode::Permissive && audience == Audience::Personal;
        match finding {
            Finding::Matched(entry) if !entry.allows() => self.verdict_of_a_stop(entry, part),
            Finding::MayMatch(_)
            | Finding::Meets(..)
            | Finding::Mentions(_)
            | Finding::Doubt(_) => (Verdict::Ask, Reason::Doubt),
            _ if self.mode == Mode::Yolo => (Verdict::Allow, Reason::Yolo),
            Finding::Matched(_) | Finding::Unmatched if self.mode == Mode::Strict => {
                (Verdict::Ask, Reason::Strict)
            }
            Finding::Matched(_) | Finding::Free => (Verdict::Allow, Reason::Allowed),
            Finding::Unmatched if is_permissive => (Verdict::Allow, Reason::Permissive),
            Finding::Unmatched => (Verdict::Ask, Reason::Unmatched),
        }
    }

    fn verdict_of_a_stop(&self, entry: &Entry, part: &Part) -> (Verdict, Reason) {
        // In a body, a packaged deny or guard counts as a caution.
        let is_in_a_body = part.body().is_some() && entry.is_packaged();
        let is_a_caution = is_in_a_body || matches!(entry.origin, Origin::Caution(_));
        match entry.origin {
            Origin::Guard(GATES_GUARD) if is_in_a_body => (Verdict::Ask, Reason::Guard),
            _ if is_a_caution && self.mode == Mode::Strict => (Verdict::Ask, Reason::Strict),
            _ if is_a_caution => (Verdict::Ask, Reason::Caution),
            // On another machine a packaged deny only asks: `sudo` on a server is everyday work.
            Origin::Guard(_) if part.place.is_remote() => (Verdict::Ask, Reason::Guard),
            Origin::Default(_) if part.place.is_remote() => (Verdict::Ask, Reason::AskRule),
            Origin::Guard(_) => (entry.verdict, Reason::Guard),
            _ if entry.verdict == Verdict::Deny => (Verdict::Deny, Reason::DenyRule),
            _ => (Verdict::Ask, Reason::AskRule),
        }
    }
}

/// `of_its_command` is the finding for the command that names this file or URL.
fn needs_an_allow(part: &Part, of_its_command: Option<&Finding>) -> bool {
    let is_a_read = part.tool == ToolName::Read;
    // What may be run on another machine may read there.
    if is_a_read && part.place.is_remote() {
        return false;
    }
    match (part.role, of_its_command) {
        (Role::Needed, _) | (Role::Operand, Some(Finding::Free)) => true,
        // An allow for a class allows the command, but not its writes and requests.
        (Role::Operand, Some(finding)) => {
            !is_a_read && finding.persons_allow().is_some() && finding.allow_by_name().is_none()
        }
        _ => false,
    }
}

/// The allow that names the `ssh` or `docker exec` which this part runs behind.
fn allow_of_its_place<'r>(
    part: &Part,
    parts: &[Part],
    rulings: &'r [Ruling],
) -> Option<&'r Arc<Entry>> {
    if !part.place.is_remote() {
        return None;
    }
    // A redirect has no parent, but the parts of one place directly follow the command that opens
    // it.
    for (earlier, ruling) in parts.iter().zip(rulings).rev() {
        if earlier.place != part.place
            && earlier.role == Role::Needed
            && earlier.command().is_some()
        {
            return ruling.finding.allow_by_name();
        }
    }
    None
}
