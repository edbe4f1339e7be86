//! `callgate doctor`

use std::process::ExitCode;

use serde_json::json;

use super::flags::Shared;
use super::{output, problems};
use crate::agents::doctor::Report;
use crate::diagnostic::Severity;
use crate::error::Result;
use crate::text::visible;
use crate::workbench::edits;

#[derive(clap::Args)]
pub struct Options {
    /// Remove the entries of the user's file that provably change no verdict
    #[arg(long)]
    fix: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    let mut service = shared.service()?;
    let here = shared.location();
    let mut removed = Vec::new();
    if options.fix && service.gate_at(&here).is_ok() && service.store().rules.exists() {
        removed = edits::fix(&service.store().rules)?;
    }
    let report = Report::new(&mut service, &here);
    if options.json {
        let all = json!({
            "version": output::VERSION,
            "findings": report.problems,
            "tests": report.tests,
            "removed": removed,
        });
        say!("{}", output::pretty_json(&all)?);
    } else {
        for problem in &removed {
            say!(
                "removed line {}: {}",
                problem.line().unwrap_or_default(),
                visible(&problem.message)
            );
        }
        say!("{}", problems::report(&report));
    }
    Ok(if report.count(Severity::Error) > 0 {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
