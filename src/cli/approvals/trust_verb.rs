//! `callgate approvals trust-verb`

use super::add::{
    Limits, {self},
};
use crate::analysis::catalog::Catalog;
use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::policy::phrase::{
    Shell, {self},
};
use crate::rule::{Rule, ToolName};

#[derive(clap::Args)]
pub struct Options {
    /// A program and its subcommands, such as "git push"; for another tool, its full name
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    phrase: Option<String>,
    /// The tool [default: exec]
    #[arg(long)]
    tool: Option<String>,
    /// Grant the whole of --tool, which may be server/*
    #[arg(long, requires = "tool")]
    all: bool,
    /// The shell that the phrase is for [default: bash]
    #[arg(long, ignore_case = true)]
    shell: Option<Shell>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    add::save(
        rule(options, &shared.store()?.policy()?.catalog)?,
        &options.limits,
        shared,
    )
}

fn rule(options: &Options, catalog: &Catalog) -> Result<Rule> {
    let tool = catalog.tool_name(options.tool.as_deref().unwrap_or("exec"));
    let is_powershell = options
        .tool
        .as_ref()
        .is_some_and(|tool| tool.eq_ignore_ascii_case("powershell"));
    match &options.phrase {
        Some(phrase) if tool == ToolName::Exec => phrase::rule(
            phrase,
            options.shell.unwrap_or(if is_powershell {
                Shell::Powershell
            } else {
                Shell::Bash
            }),
            catalog,
        ),
        _ if options.shell.is_some() => Err(Error::new("--shell is only for a command phrase")),
        Some(phrase) if catalog.tool_name(phrase.trim()) != tool || tool.contains('*') => {
            Err(Error::new(format!(
                "for this tool the phrase must be its full name, `{tool}`"
            ))
            .help("or grant it with --all in place of the phrase"))
        }
        // `WebFetch` keeps its own name, which limits the grant to GET.
        _ => format!(
            "{}({{}})",
            options
                .tool
                .as_deref()
                .filter(|_| tool == ToolName::Http)
                .unwrap_or(&tool)
        )
        .parse()
        .ok()
        .filter(|rule: &Rule| rule.fields.is_empty())
        .ok_or_else(|| Error::new(format!("`{tool}` is not a tool's name"))),
    }
}
