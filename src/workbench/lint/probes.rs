//! The commands of `rules/probes.yaml`, on which rules are tried. None is ever run.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

#[derive(Default, Deserialize)]
pub struct Probes {
    pub harmless: Vec<String>,
    pub precise: IndexMap<String, String>,
    pub samples: Vec<String>,
}

impl Probes {
    pub fn get() -> &'static Self {
        static PROBES: LazyLock<Probes> = LazyLock::new(|| {
            serde_yaml::from_str(include_str!("../../../rules/probes.yaml")).unwrap_or_default()
        });
        &PROBES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Call, Gate, Policy, Verdict};

    #[test]
    fn the_harmless_probes_are_allowed_by_default() {
        let gate = Gate::new(Policy::default()).with_home("/nowhere");
        assert!(!Probes::get().harmless.is_empty());
        for line in &Probes::get().harmless {
            assert_eq!(
                gate.decide(&Call::shell(line)).verdict,
                Verdict::Allow,
                "{line}"
            );
        }
    }
}
