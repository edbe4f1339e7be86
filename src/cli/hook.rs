//! `callgate hook`: its flags, its deadline and its exit code.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, thread};

use super::flags::{HookBehaviour, Shared};
use crate::agents::hosts::Host;
use crate::agents::intercept::hook;
use crate::agents::intercept::hook::HookState;
use crate::error::{Error, Result};

/// With a message on standard error, this exit code blocks in every host.
pub const BLOCK: u8 = 2;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The agent [default: told from the payload]
    host: Option<Host>,
    #[command(flatten)]
    behaviour: HookBehaviour,
    /// Block the call if there is no verdict after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    deadline: u64,
}

/// Turns a failure into an exit code.
#[derive(Clone)]
struct Failures {
    state: Arc<HookState>,

    /// True for a hook that only observes, and has no system file to enforce.
    may_fail: bool,
}

pub fn run(options: &Options, shared: &Shared) -> ExitCode {
    let failures = Failures {
        state: Arc::default(),
        may_fail: options.behaviour.observe
            && !shared.store().is_ok_and(|store| store.has_a_system_file()),
    };
    match answer(options, shared, &failures) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failures.give_up(&error).into(),
    }
}

fn answer(options: &Options, shared: &Shared, failures: &Failures) -> Result<()> {
    failures.clone().keep_the_deadline(options.deadline)?;
    let mut setup = shared.setup("unknown", options.behaviour.wait);
    setup.observes = options.behaviour.observe;
    setup.settings.is_lazy = true;
    let unmatched = options.behaviour.unmatched.unwrap_or_default();
    let work = AssertUnwindSafe(|| hook::answer(setup, options.host, unmatched, &failures.state));
    catch_unwind(work).unwrap_or_else(|_| Err(Error::new("callgate panicked")))
}

impl Failures {
    fn give_up(&self, cause: &dyn fmt::Display) -> u8 {
        if self.may_fail || self.state.is_settled() {
            return 0;
        }
        warn!("callgate blocked this call, because it could not judge it: {cause}");
        BLOCK
    }

    /// Starts the thread that ends the process when its time is up.
    fn keep_the_deadline(self, seconds: u64) -> Result<()> {
        thread::Builder::new().stack_size(64 << 10).spawn(move || {
            thread::sleep(Duration::from_secs(seconds));
            thread::sleep(self.state.grace());
            let cause = format!("there was no verdict within the deadline of {seconds} seconds");
            std::process::exit(self.give_up(&cause).into());
        })?;
        Ok(())
    }
}
