//! What must stop a call although the user's descriptions, or the agent's variables, say otherwise.

use std::sync::{Arc, LazyLock};

use super::finding::Finding;
use super::matching::Matcher;
use super::message;
use super::ruling::Ruling;
use crate::analysis::catalog::Catalog;
use crate::analysis::split::Split;
use crate::call::Call;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::verdict::{Reason, Verdict};

static PACKAGED_CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::default);

impl Gate {
    /// A deny or an ask. It only ever tightens the first look.
    pub(super) fn second_look(&self, call: &Call) -> Option<Decision> {
        let stops = [
            self.in_the_agents_folders(call),
            self.by_the_packaged_catalog(call),
        ];
        let stops = stops
            .into_iter()
            .flatten()
            .filter(|stop| stop.verdict != Verdict::Allow);
        stops.max_by_key(|stop| stop.verdict)
    }

    /// Rules mean the person's own home folder, but the shell's `~` may have been moved.
    fn in_the_agents_folders(&self, call: &Call) -> Option<Decision> {
        let world = Arc::new(self.world.as_the_agent_has_it()?);
        Some(
            Self {
                world,
                ..self.clone()
            }
            .judge(call),
        )
    }

    /// `commands:` and `tools:` must not lift a guard or the system file.
    fn by_the_packaged_catalog(&self, call: &Call) -> Option<Decision> {
        if !self.catalog().has_additions() {
            return None;
        }
        let audience = self.audience.max(call.audience);
        let split = Split::new(call, &PACKAGED_CATALOG, self.view(&call.location), audience);
        let layers = self.layers_for(&split).only_the_floor();
        // Text that cannot be read might hold what the system file denies.
        let counts = |finding: &Finding| match finding {
            Finding::Doubt(_) => layers.has_system_rules(),
            other => other.entry().is_some_and(|entry| !entry.allows()),
        };
        let mut rulings = self.rule_by(
            &layers,
            &Matcher::new(&split, &PACKAGED_CATALOG, self.is_confined),
        );
        for ruling in rulings.iter_mut().filter(|ruling| !counts(&ruling.finding)) {
            *ruling = Ruling {
                finding: Finding::Free,
                verdict: Verdict::Allow,
                reason: Reason::Allowed,
            };
        }
        Some(message::decision(&split, &rulings))
    }
}
