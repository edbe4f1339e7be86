//! What `doctor` has found, laid out for a person.

use super::output::in_colour;
use crate::agents::doctor::Report;
use crate::diagnostic::{Diagnostic, Severity};
use crate::text::{count, visible};
use crate::verdict::Verdict;

pub fn report(report: &Report) -> String {
    let mut lines: Vec<_> = report.problems.iter().map(problem).collect();
    lines.push(summary(report));
    lines.join("\n")
}

fn summary(report: &Report) -> String {
    let mut clauses = Vec::new();
    for (severity, noun) in [(Severity::Error, "error"), (Severity::Warning, "warning")] {
        if report.count(severity) > 0 {
            clauses.push(count(report.count(severity), noun));
        }
    }
    if clauses.is_empty() {
        clauses.push("no problems found".to_owned());
    }
    if report.tests > 0 {
        let failed = report
            .problems
            .iter()
            .filter(|problem| problem.code == "test-failed")
            .count();
        clauses.push(format!(
            "{} of {} passed",
            report.tests - failed,
            count(report.tests, "test")
        ));
    }
    if report.problems.iter().any(|problem| problem.is_removable) {
        clauses.push("`callgate doctor --fix` removes what changes no verdict".to_owned());
    }
    clauses.join("; ")
}

pub fn problem(problem: &Diagnostic) -> String {
    let severity = match problem.severity {
        Severity::Error => in_colour(Verdict::Deny, "error"),
        Severity::Warning => in_colour(Verdict::Ask, "warning"),
        Severity::Note => "note".to_owned(),
    };
    format!(
        "{}{severity}: {}{}",
        problem.place(),
        visible(&problem.message),
        problem.details()
    )
}
