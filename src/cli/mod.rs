//! The command line: a file for each command, and a few that they share.

#[macro_use]
mod output;

mod allow;
mod approvals;
mod check;
mod diff;
mod doctor;
mod edit;
mod editor;
mod flags;
#[cfg(fuzzing)]
pub mod fuzzing;
mod help;
mod history;
mod hook;
mod impact;
mod import;
mod inbox;
mod init;
mod install;
mod listing;
mod log;
mod lsp;
mod mcp;
mod mode;
mod sandbox;
mod status;
mod why;

mod pick;
mod problems;
mod proxy;
mod render;
mod repl;
mod review;

mod run;

mod screen;
mod setup;

mod time;
mod trust_project;
mod uninstall;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use flags::Shared;

use crate::error::Result;
use crate::store::starter;

/// An approval gate for AI agents' tool calls.
///
/// With no command, it starts a REPL that judges calls and never runs them.
#[derive(Parser)]
#[command(name = "callgate", version)]
struct Cli {
    #[command(flatten)]
    shared: Shared,
    /// Past calls on which the REPL shows the effect of an edit [default: the ledger]
    #[arg(long, value_name = "PATH")]
    history: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

/// `callgate hook` alone. It runs before every call, and building all the commands would take a fifth of its time.
#[derive(Parser)]
struct HookOnly {
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    options: hook::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Gate the agents on this machine: import their rules, pick a preset, install the hooks
    Setup(setup::Options),
    /// Judge a call. Exits 0 for allow, 2 for deny, 3 for ask and 1 for an error
    Check(check::Options),
    /// Write a starter rule file
    Init(init::Options),
    /// Edit the rule file in your editor. It is replaced only if your text loads
    Edit(edit::Options),
    /// Say what will happen here: the mode, the rules' state, and each agent
    Status(status::Options),
    /// List the rules in order
    Rules {
        /// List every rule that contains this text, the packaged ones too
        text: Vec<String>,
    },
    /// Let one blocked call through, once
    Allow(allow::Options),
    /// Print a preset, or list them
    Preset { name: Option<String> },
    /// Show the mode, or save one
    Mode(mode::Options),
    /// Show a project's allows, and trust that exact file
    TrustProject(trust_project::Options),
    /// Answer one hook payload from an agent on standard input
    Hook(hook::Options),
    /// Register the hook in an agent's settings
    Install(install::Options),
    /// Take the hook out of an agent's settings
    Uninstall(uninstall::Options),
    /// Answer the calls of all agents that wait, in one place
    Inbox(inbox::Options),
    /// Stand between an MCP client and a stdio server
    Proxy(proxy::Options),
    /// Serve the approver for `claude -p --permission-prompt-tool`
    Mcp(mcp::Options),
    /// Run an agent unattended. Exits 0 if clean, 1 if it failed, 2 if something was denied
    Run(run::Options),
    /// Print the ledger
    Log(log::Options),
    /// Turn past asks into grants
    Review(review::Options),
    /// List, revoke and add saved approvals
    Approvals(approvals::Options),
    /// Bring rules over from another agent or netclaw
    Import(import::Options),
    /// Run the policy's tests, and find dead and dangerous rules
    Doctor(doctor::Options),
    /// Show how two policies differ, with a call for each difference
    Diff(diff::Options),
    /// Serve an editor as the language server for rule files
    Lsp,
    /// Print the JSON Schema of approvals.yaml
    Schema,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

/// Runs the command line.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|word| word == "hook")
        && let Ok(line) = HookOnly::try_parse_from(arguments.iter().skip(1))
    {
        return hook::run(&line.options, &line.shared);
    }
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            if !usage.use_stderr() {
                let help =
                    help::without_idle_flags(Cli::command()).try_get_matches_from(&arguments);
                help.err().unwrap_or(usage).print().ok();
                return ExitCode::SUCCESS;
            }
            usage.print().ok();
            // Exit code 1 would let the call through.
            let is_a_hook = arguments.iter().skip(1).any(|word| word == "hook");
            return if is_a_hook {
                hook::BLOCK.into()
            } else {
                ExitCode::FAILURE
            };
        }
    };
    dispatch(cli).unwrap_or_else(|error| {
        if !error.message().is_empty() {
            warn!("error: {error}");
        }
        ExitCode::FAILURE
    })
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    let Cli {
        shared,
        history,
        command,
    } = cli;
    let Some(command) = command else {
        return repl::run(&shared, history);
    };
    match command {
        Command::Check(options) => return check::run(&options, &shared),
        Command::Hook(options) => return Ok(hook::run(&options, &shared)),
        Command::Run(options) => return run::run(&options, &shared),
        Command::Doctor(options) => return doctor::run(&options, &shared),
        Command::Diff(options) => return diff::run(&options, &shared),
        Command::Lsp => return lsp::run(&shared),
        Command::Status(options) => status::run(&options, &shared)?,
        Command::Rules { text } => {
            let gate = shared.service()?.gate_at(&shared.location())?;
            say!(
                "{}",
                output::wrapped(&listing::rules(&gate, &text.join(" ")))
            );
        }
        Command::Allow(options) => allow::run(&options, &shared)?,
        Command::Init(options) => init::run(&options, &shared)?,
        Command::Edit(options) => edit::run(&options, &shared)?,
        Command::Preset { name } => init::preset(name.as_deref())?,
        Command::Mode(options) => mode::run(&options, &shared)?,
        Command::TrustProject(options) => trust_project::run(&options, &shared)?,
        Command::Install(options) => install::run(&options, &shared)?,
        Command::Uninstall(options) => uninstall::run(&options, &shared)?,
        Command::Setup(options) => setup::run(&options, &shared)?,
        Command::Inbox(options) => inbox::run(&options, &shared)?,
        Command::Proxy(options) => proxy::run(&options, &shared)?,
        Command::Mcp(options) => mcp::run(&options, &shared)?,
        Command::Log(options) => log::run(&options, &shared)?,
        Command::Review(options) => review::run(&options, &shared)?,
        Command::Approvals(options) => approvals::run(options, &shared)?,
        Command::Import(options) => import::run(&options, &shared)?,
        Command::Schema => say!("{}", starter::schema()?),
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "callgate", &mut script);
            std::io::stdout().write_all(&script)?;
        }
        Command::Man => clap_mangen::Man::new(Cli::command()).render(&mut std::io::stdout())?,
    }
    Ok(ExitCode::SUCCESS)
}
