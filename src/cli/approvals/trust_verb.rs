//! `callgate approvals trust-verb`

use super::add;
use super::add::Limits;
use crate::analysis::catalog::Catalog;
use crate::cli::flags::Shared;
use crate::error::{Error, Result};
use crate::policy::phrase;
use crate::policy::phrase::Shell;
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
    let spelling = options.tool.as_deref().unwrap_or("exec");
    let tool = catalog.tool_name(spelling);
    if let Some(phrase) = &options.phrase
        && tool == ToolName::Exec
    {
        let usual = if spelling.eq_ignore_ascii_case("powershell") {
            Shell::Powershell
        } else {
            Shell::Bash
        };
        return phrase::rule(phrase, options.shell.unwrap_or(usual), catalog);
    }
    if options.shell.is_some() {
        return Err(Error::new("--shell is only for a command phrase"));
    }
    if let Some(phrase) = &options.phrase
        && (catalog.tool_name(phrase.trim()) != tool || tool.contains('*'))
    {
        let error = Error::new(format!(
            "for this tool the phrase must be its full name, `{tool}`"
        ));
        return Err(error.help("or grant it with --all in place of the phrase"));
    }
    // `WebFetch` keeps its own name, which limits the grant to GET.
    let name = if tool == ToolName::Http {
        spelling
    } else {
        &tool
    };
    match format!("{name}({{}})").parse::<Rule>() {
        Ok(rule) if rule.fields.is_empty() => Ok(rule),
        _ => Err(Error::new(format!("`{tool}` is not a tool's name"))),
    }
}
