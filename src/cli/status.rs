//! `callgate status`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use serde_json::Value;

use super::flags::Shared;
use super::{output, render};
use crate::agents::hosts::transcript::text_at;
use crate::agents::status::{self, Agent, Status};
use crate::call::Location;
use crate::diagnostic::Severity;
use crate::error::Result;
use crate::input::read_call;
use crate::text::{clip, count, visible};

/// Of a long list, so that all fits one screen.
const MOST_LISTED: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print one line for an agent's status line. The session comes from the JSON on standard input
    #[arg(long, conflicts_with = "json")]
    line: bool,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    if options.line {
        say!("{}", line(shared)?);
        return Ok(());
    }
    let status = Status::new(&mut shared.service()?, &shared.location());
    if options.json {
        let mut json = serde_json::Map::from_iter([("version".to_owned(), output::VERSION.into())]);
        if let Value::Object(fields) = serde_json::to_value(&status)? {
            json.extend(fields);
        }
        say!("{}", output::pretty_json(&json)?);
    } else {
        say!("{}", output::wrapped(&screen(&status)));
    }
    Ok(())
}

fn line(shared: &Shared) -> Result<String> {
    let input = if io::stdin().is_terminal() {
        String::new()
    } else {
        read_call(io::stdin().lock()).unwrap_or_default()
    };
    let json: Value = serde_json::from_str(&input).unwrap_or_default();
    let text = |pointers: &[&str]| pointers.iter().find_map(|pointer| text_at(&json, pointer));
    let location = Location {
        cwd: text(&["/cwd", "/workspace/current_dir"]).map(PathBuf::from),
        root: text(&["/workspace/project_dir"]).map(PathBuf::from),
        session: text(&["/session_id", "/sessionId"]).map(str::to_owned),
    };
    let location = location.or(&shared.location());
    let mut service = shared.service()?;
    let seen = location.session.as_deref().and_then(|id| {
        crate::store::ledger::last_of_session(&service.store().ledger, id, |_| true)
    });
    let of_its_hook = status::mode_of_the_hook(
        seen.as_ref().map_or("claude", |record| &record.host),
        location.root.as_deref(),
    );
    service.set_mode(shared.mode().or(of_its_hook));
    let status = Status::of_the_policy(&mut service, &location);
    let Some(mode) = status.mode else {
        return Ok("callgate: the policy does not load".to_owned());
    };
    let mut words = vec![format!("callgate: {mode}")];
    words.extend(status.presets);
    words.extend(
        status
            .project
            .filter(|project| project.has_allows && !project.trusted)
            .map(|_| "project not trusted".to_owned()),
    );
    if !status.problems.is_empty() {
        words.push(count(status.problems.len(), "problem"));
    }
    Ok(words.join(" · "))
}

fn screen(status: &Status) -> String {
    let row = |label: &str, text: &str| format!("{label:10}{}", visible(text));
    let mut lines = vec![match status.mode {
        Some(mode) => row("mode", &format!("{mode}, from {}", status.mode_source)),
        None => row(
            "mode",
            "every call is blocked, since the policy does not load",
        ),
    }];
    let presets = if status.presets.is_empty() {
        "no preset".to_owned()
    } else {
        format!("the preset {}", status.presets.join(" and "))
    };
    let about_it = match (status.mode, status.policy.exists()) {
        (None, _) => String::new(),
        (_, true) => format!(", with {presets}"),
        (_, false) => ", which does not exist yet".to_owned(),
    };
    lines.push(row(
        "policy",
        &format!("{}{about_it}", render::path(&status.policy)),
    ));
    if let Some(project) = &status.project {
        let trust = match (project.has_allows, project.trusted) {
            (false, _) => "which has no allows to trust",
            (true, true) => "trusted",
            (true, false) => "not trusted: its allows do not count until `callgate trust-project`",
        };
        lines.push(row(
            "project",
            &format!(
                "{}, {trust}",
                render::path(project.file.as_deref().unwrap_or(Path::new("")))
            ),
        ));
    }
    for problem in status.problems.iter().take(MOST_LISTED) {
        lines.push(row(
            if problem.severity == Severity::Error {
                "broken"
            } else {
                "warning"
            },
            &(problem.place() + &problem.message),
        ));
    }
    if !status.problems.is_empty() {
        lines.push(row(
            "",
            &format!(
                "`callgate doctor` shows {} with the fix",
                if status.problems.len() == 1 {
                    "it".to_owned()
                } else {
                    format!("each of the {}", status.problems.len())
                }
            ),
        ));
    }
    if status.agents.is_empty() {
        lines.push(row(
            "agents",
            "none found; `callgate setup` gates those that are installed",
        ));
    }
    for agent in &status.agents {
        let mut label = agent.name;
        lines.extend(
            about_an_agent(agent)
                .iter()
                .map(|text| row(std::mem::take(&mut label), text)),
        );
    }
    let mut label = "sessions";
    for session in &status.sessions {
        let time = TimeZone::system()
            .to_datetime(session.last_call)
            .strftime("%m-%d %H:%M");
        let project = session
            .project
            .as_deref()
            .map(render::path)
            .unwrap_or_default();
        let id: String = session.id.chars().take(13).collect();
        lines.push(row(
            std::mem::take(&mut label),
            &format!(
                "{id} {} {} {time} {project}",
                clip(&session.host, 16),
                session.mode.map_or("blocked", |mode| mode.as_str())
            ),
        ));
    }
    lines.join("\n")
}

fn about_an_agent(agent: &Agent) -> Vec<String> {
    let in_a_mode = agent
        .mode
        .as_ref()
        .map(|mode| format!(", in {mode} mode by its hook"))
        .unwrap_or_default();
    let mut lines = vec![match (&agent.unmatched, agent.why_not.first()) {
        (Some(unmatched), _) => format!("gated{in_a_mode}. An unmatched call {unmatched}"),
        (None, why) => format!(
            "not gated: {}",
            why.map_or("it has no hook", String::as_str)
        ),
    }];
    lines.extend(
        agent
            .sandbox
            .iter()
            .map(|sandbox| format!("sandbox: {sandbox}")),
    );
    if !agent.own_allows.is_empty() {
        let listed: Vec<_> = agent
            .own_allows
            .iter()
            .take(MOST_LISTED)
            .map(|rule| clip(rule, 40))
            .collect();
        let more = agent
            .own_allows
            .len()
            .checked_sub(MOST_LISTED)
            .filter(|more| *more > 0)
            .map(|more| format!(", and {more} more"));
        lines.push(format!(
            "its own allows go beyond the policy: {}{}",
            listed.join(", "),
            more.unwrap_or_default()
        ));
    }
    lines
}
