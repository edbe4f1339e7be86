//! `callgate hook`. Every host lets a call through when its hook fails, so every failure here must block.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::ValueEnum;

use super::Shared;
use super::job::Doorkeeper;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::gate::decision::Decision;
use crate::hosts::payload::{self, Event};
use crate::hosts::{Host, reply};
use crate::store::ledger;
use crate::verdict::Verdict;

/// With a message on standard error, this exit code blocks in every host.
pub const BLOCK: u8 = 2;
const DEADLINE_SECONDS: u64 = 5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Unmatched {
    /// Leave it to the host's own modes, settings and prompt
    #[default]
    Host,
    /// Force a prompt
    Ask,
}

#[derive(Debug, Default, clap::Args)]
pub struct Behaviour {
    /// What to do with a call that no rule matches
    #[arg(long, value_enum, default_value_t)]
    pub unmatched: Unmatched,
    /// Give no opinion, and only record what the verdict would have been
    #[arg(long)]
    pub observe: bool,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The agent [default: told from the payload]
    host: Option<Host>,
    #[command(flatten)]
    behaviour: Behaviour,
    /// Block the call if there is no verdict after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = DEADLINE_SECONDS)]
    deadline: u64,
}

impl Options {
    /// For `callgate hook HOST` with no flags.
    pub fn plain(arguments: &[OsString]) -> Option<Self> {
        let [_, command, host] = arguments else { return None };
        let host = Host::ALL.into_iter().find(|known| command == "hook" && host == known.name())?;
        Some(Self { host: Some(host), behaviour: Behaviour::default(), deadline: DEADLINE_SECONDS })
    }
}

/// Set once the reply is out. From then on, nothing that goes wrong changes it.
static HAS_REPLIED: AtomicBool = AtomicBool::new(false);

pub fn run(options: &Options, shared: Shared) -> ExitCode {
    let observes = options.behaviour.observe;
    let give_up = move |cause: &dyn std::fmt::Display| {
        if observes || HAS_REPLIED.load(Ordering::SeqCst) {
            return 0;
        }
        warn!("callgate blocked this call, because it could not judge it: {cause}");
        BLOCK
    };
    let seconds = options.deadline;
    let watchdog = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        std::thread::sleep(Duration::from_secs(seconds));
        std::process::exit(give_up(&format!("there was no verdict within the deadline of {seconds} seconds")).into());
    });
    let outcome = watchdog.map_err(Error::from).and_then(|_| {
        std::panic::catch_unwind(|| answer(options, shared)).unwrap_or_else(|_| Err(Error::new("callgate panicked")))
    });
    ExitCode::from(outcome.map_or_else(|error| give_up(&error), |()| 0))
}

fn answer(options: &Options, shared: Shared) -> Result<()> {
    let cwd = shared.cwd.clone();
    let mut keeper = Doorkeeper::new(shared, options.behaviour.observe)?;
    keeper.service.settings.is_lazy = true;
    let id = ledger::new_id();
    let mut request = match super::check::read_input().and_then(|text| payload::read(&text, options.host)) {
        Ok(request) => request,
        Err(error) => {
            let error = Error::new(format!("the payload cannot be read: {}", error.message()));
            let (host, told) =
                (options.host.map_or("unknown", |host| host.name()), (!keeper.observes).then_some(Verdict::Deny));
            keeper.record(id, host, &Call::new("", Default::default()), &Decision::failure(&error), told, false);
            return Err(error);
        }
    };
    request.call = request.call.standing_in(cwd.as_deref());
    let decision = keeper.service.decide(&request.call);
    let answer = reply::answer(&request, &decision, options.behaviour.unmatched == Unmatched::Ask, &id)
        .filter(|_| !keeper.observes);
    if let Some(reply) = reply::render(request.host, request.event, &answer) {
        std::io::stdout()
            .write_all(format!("{reply}\n").as_bytes())
            .map_err(|cause| Error::new(format!("cannot reply: {cause}")))?;
    }
    HAS_REPLIED.store(true, Ordering::SeqCst);
    let is_repeated = request.event == Event::PermissionRequest;
    keeper.record(id, request.host.name(), &request.call, &decision, answer.map(|(verdict, _)| verdict), is_repeated);
    // The process is about to end, and freeing a large policy takes a while.
    std::mem::forget(keeper);
    Ok(())
}
