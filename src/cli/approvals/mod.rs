//! `callgate approvals`

mod add;

mod list;
mod revoke;
mod trust_verb;
mod tui;

use super::flags::Shared;
use super::output;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the grants, by audience and tool
    List(list::Options),
    /// Remove a grant, or all of a tool's
    Revoke(revoke::Options),
    /// Grant a rule
    Add(add::Options),
    /// Grant a command phrase, or a tool
    TrustVerb(trust_verb::Options),
    /// Browse and revoke grants in a full-screen table
    Tui,
}

pub fn run(options: Options, shared: &Shared) -> Result<()> {
    let is_on_terminal = output::is_on_a_terminal();
    let usual = if is_on_terminal {
        Command::Tui
    } else {
        Command::List(list::Options::default())
    };
    match options.command.unwrap_or(usual) {
        Command::List(options) => list::run(&options, shared),
        Command::Revoke(options) => revoke::run(&options, shared),
        Command::Add(options) => add::run(&options, shared),
        Command::TrustVerb(options) => trust_verb::run(&options, shared),
        Command::Tui if is_on_terminal => tui::run(&shared.service()?),
        Command::Tui => {
            Err(Error::new("the table needs a terminal").help("use `callgate approvals list`"))
        }
    }
}
