//! `callgate run`: an unattended job, with an exit code that tells how it went.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use super::flags::{Shared, Wait};
use super::output;
use crate::agents::confinement::{self, State};
use crate::agents::intercept::Setup;
use crate::agents::run::{Ending, Run};
use crate::error::Result;
use crate::gate::require_autonomy;
use crate::text::{count, visible};

#[derive(clap::Args)]
pub struct Options {
    /// Allow everything, and record what the verdicts would have been; needs ALLOW_AUTONOMOUS=true
    #[arg(long)]
    observe: bool,
    #[command(flatten)]
    wait: Wait,
    /// The job, such as: claude -p "fix the tests"
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<ExitCode> {
    if options.observe {
        require_autonomy("--observe")?;
    }
    shared.service()?.gate_at(&shared.location())?;
    let setup = Setup {
        rules: shared.named_rules()?,
        observes: options.observe,
        ..shared.setup("run", options.wait)
    };
    let run = Run::new(&options.command, &setup, &shared.store()?)?;
    warn_of_gaps(&run, shared);
    let words: Vec<_> = options
        .command
        .iter()
        .map(|word| std::ffi::OsStr::new(word).to_string_lossy().into_owned())
        .collect();
    warn_of_the_sandbox(&run, &words, shared)?;
    let ending = run.finish(&mut io::stdout())?;
    report_denials(&ending);
    ending.outcome?;
    let is_clean = ending.denied.is_empty() && ending.lost_a_denial_in.is_none();
    Ok(ExitCode::from(if is_clean { 0 } else { 2 }))
}

fn warn_of_the_sandbox(run: &Run, words: &[String], shared: &Shared) -> Result<()> {
    let mut service = shared.service()?;
    let here = shared.location();
    let Some(sandbox) = run.host.as_ref().and_then(|host| host.sandbox()) else {
        return Ok(());
    };
    let why = match confinement::state(sandbox, &service.gate_at(&here)?, &here, service.store()) {
        State::Looser(why) => why,
        State::FollowsThePolicy if sandbox.is_overridden_by(words) => {
            "the command line overrides it".to_owned()
        }
        _ => return Ok(()),
    };
    warn!(
        "callgate: warning: the sandbox does not follow the policy, so no call counts as confined: {}",
        visible(&why)
    );
    Ok(())
}

fn warn_of_gaps(run: &Run, shared: &Shared) {
    if let Some(headless) = &run.headless {
        for word in &headless.bypasses {
            warn!(
                "callgate: warning: {word} can let calls bypass the gate; \
                 leave it out, and allow them in the policy"
            );
        }
    } else if let Some(host) = run.host
        && !host.has_main_hook(shared.project_root().ok().as_deref())
    {
        let name = host.name();
        warn!(
            "callgate: warning: {name} has no callgate hook, so nothing gates this run; \
             run `callgate install {name}`"
        );
    }
}

fn report_denials(ending: &Ending) {
    if !ending.denied.is_empty() {
        let rows: Vec<_> = ending
            .denied
            .iter()
            .map(|denial| vec![denial.call.clone(), denial.cause.clone()])
            .collect();
        warn!("callgate: {} denied:", count(rows.len(), "call"));
        warn!("{}", output::table("  ", &rows));
        warn!("`callgate review` turns what lacked a rule into grants");
    }
    if let Some(file) = &ending.lost_a_denial_in {
        warn!(
            "callgate: a call was denied, and could not be noted in {}; `callgate log` may show it",
            file.display()
        );
    }
}
