//! All that `doctor` checks: the policy, and whether the hosts call the gate.

use super::confinement::{self, State};
use super::hosts::Host;
use super::install::examine;
use crate::call::Location;
use crate::diagnostic::{Diagnostic, Severity};
use crate::store::service::Service;
use crate::store::{
    LEDGER_VARIABLE, NamedPaths, RULES_VARIABLE, SYSTEM_VARIABLE, Store, ledger, may_exist,
};
use crate::workbench::lint;
use crate::world::view::CallView;

/// What a check-up has found.
pub struct Report {
    pub problems: Vec<Diagnostic>,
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
                problems: error.diagnostics().cloned().collect(),
                tests: 0,
            },
        };
        report.problems.extend(check_files(service.store()));
        let gate = service.gate_at(here).ok();
        for host in Host::ALL {
            report.problems.extend(examine::check_host(
                host,
                CallView::current(here).root(),
                service.store(),
            ));
            if let (Some(sandbox), Some(gate)) = (host.sandbox(), &gate)
                && let State::Looser(why) = confinement::state(sandbox, gate, here, service.store())
            {
                let message = format!(
                    "{}'s sandbox is out of date or overridden: {why}",
                    host.name()
                );
                let problem = Diagnostic::new(
                    sandbox.file().as_deref(),
                    Severity::Warning,
                    "sandbox-looser",
                    message,
                );
                report.problems.push(problem.help("run `callgate setup --sandbox` here; until it follows the policy, no call counts as confined"));
            }
        }
        report
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.problems
            .iter()
            .filter(|problem| problem.severity == severity)
            .count()
    }
}

/// A missing policy counts as an empty one, and a ledger that fails changes no verdict. So nothing
/// else tells of these.
pub fn check_files(store: &Store) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let named = NamedPaths::in_the_environment().unwrap_or_default();
    let policy = named
        .rules
        .iter()
        .filter(|file| **file == store.rules)
        .map(|file| (RULES_VARIABLE, file));
    for (variable, file) in policy.chain(named.system.iter().map(|file| (SYSTEM_VARIABLE, file))) {
        if !may_exist(file) {
            let message = format!(
                "{variable} names this file, which does not exist, so none of its rules apply"
            );
            problems.push(
                Diagnostic::new(Some(file), Severity::Warning, "file-missing", message)
                    .help("check the path"),
            );
        }
    }
    if let Err(cause) = ledger::check_writable(&store.ledger) {
        let message = format!("the ledger cannot be written, so no decision is recorded: {cause}");
        problems.push(
            Diagnostic::new(
                Some(&store.ledger),
                Severity::Warning,
                "ledger-unwritable",
                message,
            )
            .help(format!(
                "mend that, or name another file in {LEDGER_VARIABLE}"
            )),
        );
    }
    problems
}
