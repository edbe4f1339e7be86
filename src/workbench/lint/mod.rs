//! What `callgate doctor` finds in a policy.

mod automata;
pub mod breadth;
pub mod cover;
mod entries;

pub mod order;

use std::path::Path;

use cover::Comparer;
use serde::Serialize;

use crate::call::Call;
use crate::gate::Gate;
use crate::policy::entry::{Entry, Origin};
use crate::policy::file::Section;
use crate::policy::{Policy, Test};
use crate::verdict::Verdict;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub severity: Severity,
    pub code: &'static str,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    pub help: Option<String>,
    pub example: Option<Example>,
    /// True when removing the entry is sure to change no verdict.
    #[serde(rename = "fixable")]
    pub is_fixable: bool,
    #[serde(skip)]
    pub slot: Option<(Section, usize)>,
}

/// A call, and the verdict that the gate gives it.
#[derive(Debug, Serialize)]
pub struct Example {
    /// In the JSON form that `check` reads.
    pub call: Call,
    pub verdict: Verdict,
}

impl Problem {
    pub fn new(
        file: Option<&Path>,
        severity: Severity,
        code: &'static str,
        message: String,
    ) -> Self {
        let file = file.map(|file| file.to_string_lossy().into_owned());
        Self {
            severity,
            code,
            file,
            line: None,
            message,
            help: None,
            example: None,
            is_fixable: false,
            slot: None,
        }
    }

    fn about(entry: &Entry, severity: Severity, code: &'static str, message: String) -> Self {
        let file = if let Origin::File { source, .. } = &entry.origin {
            source.path.as_deref()
        } else {
            None
        };
        Self {
            line: entry.line(),
            slot: entry.slot(),
            ..Self::new(file, severity, code, message)
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    fn example(self, call: Call, gate: &Gate) -> Self {
        Self {
            example: Some(Example {
                verdict: gate.decide(&call).verdict,
                call,
            }),
            ..self
        }
    }
}

/// Runs the tests of the user's and the project's file, and examines their rules.
pub fn examine(gate: &Gate, cwd: Option<&Path>) -> Vec<Problem> {
    let (mut findings, comparer) = (Vec::new(), Comparer::new(gate));
    let as_trusted = Gate {
        project: gate.project.clone().map(|project| crate::gate::Project {
            is_trusted: true,
            ..project
        }),
        ..gate.clone()
    };
    let project = gate
        .project
        .iter()
        .map(|project| (&project.policy, &as_trusted));
    for (policy, tested) in [(&gate.policy, gate)].into_iter().chain(project) {
        let first = findings.len();
        run_tests(policy, tested, cwd, &mut findings);
        order::check(policy, &comparer, &mut findings);
        entries::check(policy, gate, &mut findings);
        findings
            .get_mut(first..)
            .unwrap_or_default()
            .sort_by_key(|finding| finding.line);
    }
    gate.system
        .iter()
        .for_each(|file| run_tests(file, gate, cwd, &mut findings));
    if let Some(project) = gate.project.as_ref().filter(|project| !project.is_trusted) {
        let allow = project
            .policy
            .entries()
            .find(|entry| entry.verdict == Verdict::Allow);
        let untrusted = |allow: &std::sync::Arc<Entry>| {
            Problem::about(
                allow,
                Severity::Note,
                "untrusted",
                "the project's allows do not count yet".to_owned(),
            )
        };
        findings.extend(allow.map(|allow| {
            untrusted(allow).help("read and trust them with `callgate trust-project`")
        }));
    }
    findings
}

fn run_tests(policy: &Policy, gate: &Gate, cwd: Option<&Path>, findings: &mut Vec<Problem>) {
    for Test {
        wanted,
        call,
        source,
        index,
    } in policy.tests.iter()
    {
        let placed = call.clone().standing_in(cwd);
        let decision = gate.decide(&placed);
        if decision.verdict != *wanted {
            let message = format!(
                "test failed: wanted {wanted}, got {}: {}",
                decision.verdict, decision.message
            );
            let finding = Problem::new(
                source.path.as_deref(),
                Severity::Error,
                "test-failed",
                message,
            );
            let example = Some(Example {
                call: placed,
                verdict: decision.verdict,
            });
            findings.push(Problem {
                line: source.line_of(Section::Tests.key(), *index),
                example,
                ..finding
            });
        }
    }
}
