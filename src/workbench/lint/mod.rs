//! What `callgate doctor` finds in a policy.

mod automata;
pub mod breadth;
pub mod cover;
mod entries;
mod examples;
mod probes;
pub mod surroundings;
pub mod traps;

pub mod order;

use cover::Comparer;
pub use probes::Probes;

use crate::call::{Call, Location};
use crate::diagnostic::{Diagnostic, Example, Severity};
use crate::gate::decision::Decision;
use crate::gate::{Gate, describe};
use crate::policy::Policy;
use crate::policy::entry::{Entry, Origin};
use crate::text::{home_as_tilde, visible};
use crate::verdict::Audience;

/// A diagnostic that points at an entry's rule.
fn about(entry: &Entry, severity: Severity, code: &'static str, message: String) -> Diagnostic {
    let mut diagnostic = Diagnostic::new(None, severity, code, message);
    if let Origin::File { source, slot } = &entry.origin {
        diagnostic.file.clone_from(&source.path);
        diagnostic.spot = source.spot_of(*slot);
    }
    diagnostic
}

fn with_example(diagnostic: Diagnostic, call: &Call, gate: &Gate) -> Diagnostic {
    let verdict = gate.decide(call).verdict.as_str();
    let shown = format!(
        "{}  gets {verdict}{}",
        in_one_line(call),
        circumstances(call)
    );
    let example = Example {
        call: serde_json::to_value(call).unwrap_or_default(),
        verdict,
        shown,
    };
    Diagnostic {
        example: Some(example),
        ..diagnostic
    }
}

/// A made-up call, as a person would type it.
pub fn in_one_line(call: &Call) -> String {
    if call.input.len() == 1 && call.tool == "exec" {
        describe::in_short(call)
    } else {
        call.to_string()
    }
}

/// Its folder and its audience, where it names them.
pub fn circumstances(call: &Call) -> String {
    let mut text = String::new();
    if let Some(cwd) = &call.location.cwd {
        text += &format!(" in {}", visible(&home_as_tilde(cwd)));
    }
    if call.audience != Audience::Personal {
        text += &format!(" for {}", call.audience);
    }
    text
}

/// The asks and denies that cannot do what they seem to. It is quick enough for the start of a
/// session.
pub fn broken_rules(gate: &Gate) -> Vec<Diagnostic> {
    let mut policies = vec![gate.policy()];
    policies.extend(gate.project().map(|project| &project.policy));
    policies.extend(gate.system());
    let mut broken = Vec::new();
    for policy in policies {
        broken.extend(traps::check(policy));
    }
    broken.retain(|problem| problem.severity == Severity::Error);
    broken
}

/// Runs the tests of the user's and the project's file, and examines their rules.
pub fn examine(gate: &Gate, here: &Location) -> Vec<Diagnostic> {
    let comparer = Comparer::new(gate);
    let mut problems = examine_file(gate.policy(), gate, &comparer, here);
    if let Some(project) = gate.project() {
        let trusting = gate.what_if().trusting_the_project();
        problems.extend(examine_file(&project.policy, &trusting, &comparer, here));
    }
    for file in gate.system() {
        problems.extend(run_tests(file, gate, here));
        problems.extend(traps::check(file));
    }
    if let Some(project) = gate.project()
        && !project.is_trusted
        && let Some(allow) = project.policy.entries().find(|entry| entry.allows())
    {
        let message = "the project's allows do not count yet".to_owned();
        let note = about(allow, Severity::Note, "untrusted", message);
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
) -> Vec<Diagnostic> {
    let mut problems = run_tests(policy, tested, here);
    problems.extend(order::check(policy, comparer));
    problems.extend(entries::check(policy, comparer.gate));
    problems.extend(traps::check(policy));
    problems.extend(surroundings::check(policy, &tested.view(here)));
    problems.sort_by_key(Diagnostic::line);
    problems
}

pub fn count_tests(gate: &Gate) -> usize {
    let mut policies = vec![gate.policy()];
    policies.extend(gate.project().map(|project| &project.policy));
    policies.extend(gate.system());
    policies.iter().map(|policy| policy.tests.len()).sum()
}

pub fn failed_tests(gate: &Gate, here: &Location) -> Vec<Diagnostic> {
    let mut failed = run_tests(gate.policy(), gate, here);
    if let Some(project) = gate.project() {
        failed.extend(run_tests(
            &project.policy,
            &gate.what_if().trusting_the_project(),
            here,
        ));
    }
    failed
}

fn run_tests(policy: &Policy, gate: &Gate, here: &Location) -> Vec<Diagnostic> {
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
            let failed = Diagnostic::new(
                test.source.path.as_deref(),
                Severity::Error,
                "test-failed",
                message,
            );
            problems.push(with_example(
                Diagnostic {
                    spot: test.source.spot_of(test.slot),
                    ..failed
                },
                &call,
                gate,
            ));
        }
    }
    problems
}
