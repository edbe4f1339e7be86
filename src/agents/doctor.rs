//! All that `doctor` checks: the policy, and whether the hosts call the gate.

use super::install::examine;
use crate::call::Location;
use crate::store::service::Service;
use crate::workbench::lint;
use crate::workbench::lint::{Problem, Severity};
use crate::world::view::CallView;

/// What a check-up has found.
pub struct Report {
    pub problems: Vec<Problem>,
    /// How many of the policy's tests were run.
    pub tests: usize,
}

impl Report {
    pub fn new(service: &mut Service, here: &Location) -> Self {
        let mut report = match service.gate_at(here) {
            Ok(gate) => Self {
                problems: lint::examine(&gate, here),
                tests: lint::count_tests(&gate),
            },
            Err(error) => Self {
                problems: vec![Problem::of_error("load-failed", &error)],
                tests: 0,
            },
        };
        report
            .problems
            .extend(examine::check(CallView::current(here).root()));
        report
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.problems
            .iter()
            .filter(|problem| problem.severity == severity)
            .count()
    }
}
