//! `callgate doctor`

use std::path::Path;
use std::process::ExitCode;

use super::output::{
    in_colour, {self},
};
use super::{Shared, render};
use crate::call::Call;
use crate::error::Result;
use crate::gate::Gate;
use crate::policy::file::Section;
use crate::store::save;
use crate::store::service::Service;
use crate::text::{count, home_as_tilde, visible};
use crate::verdict::{Mode, Verdict};
use crate::workbench::lint::{
    Problem, Severity, {self},
};
use crate::world::view::CallView;

#[derive(clap::Args)]
pub struct Options {
    /// Remove the entries of the user's file that provably change no verdict
    #[arg(long)]
    fix: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub struct Report {
    pub findings: Vec<Problem>,
    pub tests: usize,
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    let mut service = shared.service()?;
    let can_fix =
        options.fix && service.for_call(&shared.here()).is_ok() && service.store.rules.exists();
    let removed = if can_fix { fix(&service)? } else { Vec::new() };
    let report = examine(&mut service, &shared.here());
    if options.json {
        say!(
            "{}",
            output::pretty_json(
                &serde_json::json!({"version": output::VERSION, "findings": report.findings, "tests": report.tests, "removed": removed})
            )?
        );
    } else {
        for finding in &removed {
            say!(
                "removed line {}: {}",
                finding.line.unwrap_or_default(),
                visible(&finding.message)
            );
        }
        say!("{}", report.text());
    }
    Ok(
        if report
            .findings
            .iter()
            .any(|finding| finding.severity == Severity::Error)
        {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        },
    )
}

pub fn examine(service: &mut Service, here: &Call) -> Report {
    let mut report = match service.for_call(here) {
        Ok(gate) => {
            let tests = gate.policy.tests.len()
                + gate
                    .project
                    .iter()
                    .map(|project| &project.policy)
                    .chain(gate.system.iter())
                    .map(|policy| policy.tests.len())
                    .sum::<usize>();
            Report {
                findings: lint::examine(&gate, here.cwd.as_deref()),
                tests,
            }
        }
        Err(error) => {
            let finding = Problem::new(
                error.file(),
                Severity::Error,
                "load-failed",
                error.message().to_owned(),
            );
            Report {
                findings: vec![Problem {
                    line: error.line(),
                    help: error.fix().map(str::to_owned),
                    ..finding
                }],
                tests: 0,
            }
        }
    };
    crate::agents::install::examine::check(CallView::current(here).root(), &mut report.findings);
    report
}

/// The analysis runs under the file's lock, on the very text that is edited.
fn fix(service: &Service) -> Result<Vec<Problem>> {
    let edit = save::edit(&service.store.rules, |policy, document| {
        let mut removable = lint::examine(
            &Gate {
                mode: Mode::Normal,
                ..Gate::new(policy.clone())
            },
            None,
        );
        removable.retain(|finding| finding.is_fixable);
        removable.dedup_by_key(|finding| finding.slot);
        for section in [Section::Rules, Section::Grants] {
            let indexes: Vec<_> = removable
                .iter()
                .filter_map(|finding| finding.slot)
                .filter(|(own, _)| *own == section)
                .map(|(_, index)| index)
                .collect();
            document.remove(section, &indexes)?;
        }
        Ok(removable)
    })?;
    Ok(edit.outcome)
}

pub fn describe(finding: &Problem) -> String {
    let place = finding.file.as_ref().map(|file| {
        home_as_tilde(Path::new(file))
            + &finding
                .line
                .map(|line| format!(":{line}"))
                .unwrap_or_default()
            + ": "
    });
    let severity = match finding.severity {
        Severity::Error => in_colour(Verdict::Deny, "error"),
        Severity::Warning => in_colour(Verdict::Ask, "warning"),
        Severity::Note => "note".to_owned(),
    };
    let mut lines = vec![format!(
        "{}{severity}: {}",
        visible(&place.unwrap_or_default()),
        visible(&finding.message)
    )];
    if let Some(example) = &finding.example {
        let call = &example.call;
        let shown = if call.input.len() == 1 && call.tool == "exec" {
            render::call(call)
        } else {
            call.to_string()
        };
        let cwd = call
            .cwd
            .as_ref()
            .map(|cwd| format!(" in {}", home_as_tilde(cwd)))
            .unwrap_or_default();
        let audience = if call.audience == crate::verdict::Audience::Personal {
            String::new()
        } else {
            format!(" for {}", call.audience)
        };
        lines.push(format!(
            "  example: {shown}  gets {}{}{audience}",
            example.verdict,
            visible(&cwd)
        ));
    }
    lines.extend(
        finding
            .help
            .iter()
            .map(|help| format!("  help: {}", visible(help))),
    );
    lines.join("\n")
}

impl Report {
    pub fn text(&self) -> String {
        let number = |is_it: &dyn Fn(&Problem) -> bool| {
            self.findings
                .iter()
                .filter(|finding| is_it(finding))
                .count()
        };
        let problems = [(Severity::Error, "error"), (Severity::Warning, "warning")]
            .map(|(severity, noun)| (number(&|it| it.severity == severity), noun));
        let mut summary: Vec<_> = problems
            .iter()
            .filter(|(found, _)| *found > 0)
            .map(|(found, noun)| count(*found, noun))
            .collect();
        if summary.is_empty() {
            summary.push("no problems found".to_owned());
        }
        summary.extend((self.tests > 0).then(|| {
            format!(
                "{} of {} passed",
                self.tests - number(&|it| it.code == "test-failed"),
                count(self.tests, "test")
            )
        }));
        summary.extend(
            (number(&|it| it.is_fixable) > 0)
                .then(|| "`callgate doctor --fix` removes what changes no verdict".to_owned()),
        );
        self.findings
            .iter()
            .map(describe)
            .chain([summary.join("; ")])
            .collect::<Vec<_>>()
            .join("\n")
    }
}
