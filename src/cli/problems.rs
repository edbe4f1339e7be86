//! What `doctor` has found, laid out for a person.

use std::path::Path;

use super::output::in_colour;
use super::render;
use crate::agents::doctor::Report;
use crate::gate::describe;
use crate::text::{count, visible};
use crate::verdict::{Audience, Verdict};
use crate::workbench::lint::{Example, Problem, Severity};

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
    if report.problems.iter().any(|problem| problem.is_fixable) {
        clauses.push("`callgate doctor --fix` removes what changes no verdict".to_owned());
    }
    clauses.join("; ")
}

pub fn problem(problem: &Problem) -> String {
    let place = match (&problem.file, problem.line) {
        (Some(file), Some(line)) => format!("{}:{line}: ", render::path(Path::new(file))),
        (Some(file), None) => format!("{}: ", render::path(Path::new(file))),
        (None, _) => String::new(),
    };
    let severity = match problem.severity {
        Severity::Error => in_colour(Verdict::Deny, "error"),
        Severity::Warning => in_colour(Verdict::Ask, "warning"),
        Severity::Note => "note".to_owned(),
    };
    let mut text = format!("{place}{severity}: {}", visible(&problem.message));
    if let Some(found) = &problem.example {
        text += &format!("\n  example: {}", example(found));
    }
    if let Some(help) = &problem.help {
        text += &format!("\n  help: {}", visible(help));
    }
    text
}

fn example(Example { call, verdict }: &Example) -> String {
    let is_a_line = call.input.len() == 1 && call.tool == "exec";
    let shown = if is_a_line {
        describe::in_short(call)
    } else {
        call.to_string()
    };
    let mut text = format!("{shown}  gets {verdict}");
    if let Some(cwd) = &call.location.cwd {
        text += &format!(" in {}", render::path(cwd));
    }
    if call.audience != Audience::Personal {
        text += &format!(" for {}", call.audience);
    }
    text
}
