//! What `callgate doctor` finds in a policy.

mod automata;
pub mod breadth;
pub mod cover;
mod entries;
mod examples;

pub mod order;

use std::path::Path;

use cover::Comparer;
use serde::Serialize;

use crate::call::{Call, Location};
use crate::error::Error;
use crate::gate::Gate;
use crate::gate::decision::Decision;
use crate::policy::Policy;
use crate::policy::entry::{Entry, Origin};
use crate::policy::file::Section;
use crate::verdict::Verdict;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// One thing that `doctor` reports. It serializes as a finding of `doctor --json`.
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

    pub fn of_error(code: &'static str, error: &Error) -> Self {
        Self {
            line: error.line(),
            help: error.fix().map(str::to_owned),
            ..Self::new(
                error.file(),
                Severity::Error,
                code,
                error.message().to_owned(),
            )
        }
    }

    fn about(entry: &Entry, severity: Severity, code: &'static str, message: String) -> Self {
        let file = match &entry.origin {
            Origin::File { source, .. } => source.path.as_deref(),
            _ => None,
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
pub fn examine(gate: &Gate, here: &Location) -> Vec<Problem> {
    let comparer = Comparer::new(gate);
    let mut problems = examine_file(gate.policy(), gate, &comparer, here);
    if let Some(project) = gate.project() {
        let trusting = gate.what_if().trusting_the_project();
        problems.extend(examine_file(&project.policy, &trusting, &comparer, here));
    }
    for file in gate.system() {
        problems.extend(run_tests(file, gate, here));
    }
    if let Some(project) = gate.project()
        && !project.is_trusted
        && let Some(allow) = project.policy.entries().find(|entry| entry.allows())
    {
        let message = "the project's allows do not count yet".to_owned();
        let note = Problem::about(allow, Severity::Note, "untrusted", message);
        problems.push(note.help("read and trust them with `callgate trust-project`"));
    }
    problems
}

/// Its tests are run on `tested`.
fn examine_file(
    policy: &Policy,
    tested: &Gate,
    comparer: &Comparer<'_>,
    here: &Location,
) -> Vec<Problem> {
    let mut problems = run_tests(policy, tested, here);
    problems.extend(order::check(policy, comparer));
    problems.extend(entries::check(policy, comparer.gate));
    problems.sort_by_key(|problem| problem.line);
    problems
}

pub fn count_tests(gate: &Gate) -> usize {
    let mut policies = vec![gate.policy()];
    policies.extend(gate.project().map(|project| &project.policy));
    policies.extend(gate.system());
    policies.iter().map(|policy| policy.tests.len()).sum()
}

fn run_tests(policy: &Policy, gate: &Gate, here: &Location) -> Vec<Problem> {
    let mut problems = Vec::new();
    for test in policy.tests.iter() {
        let call = test.call.clone().standing_in(here);
        let Decision {
            verdict, message, ..
        } = gate.decide(&call);
        if verdict != test.wanted {
            let message = format!(
                "test failed: wanted {}, got {verdict}: {message}",
                test.wanted
            );
            problems.push(Problem {
                line: test.source.line_of(Section::Tests.key(), test.index),
                example: Some(Example { call, verdict }),
                ..Problem::new(
                    test.source.path.as_deref(),
                    Severity::Error,
                    "test-failed",
                    message,
                )
            });
        }
    }
    problems
}
