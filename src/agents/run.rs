//! Running an agent unattended, and finding out how it went.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use super::hosts::claude::headless::Headless;
use super::intercept::job_file::JobFile;
use super::intercept::{Setup, job_file};
use super::processes;
use super::signals::{Forwarding, Seen};
use crate::agents::hosts::Host;
use crate::agents::intercept::job;
use crate::agents::intercept::job::{Denial, Job};
use crate::error::{Error, Result};
use crate::store::{NamedPaths, Store};

/// A run that is ready to start.
pub struct Run {
    command: Command,
    /// The agent, if callgate knows it.
    pub host: Option<Host>,
    /// Set for `claude -p`, which needs no hook.
    pub headless: Option<Headless>,
    file: JobFile,
}

/// How a run has gone.
pub struct Ending {
    pub denied: Vec<Denial>,
    /// The file in which some denial could not be noted.
    pub lost_a_denial_in: Option<PathBuf>,
    /// Whether the agent itself has done its work.
    pub outcome: Result<()>,
}

impl Run {
    /// `setup` is what every front end inside the run is to use.
    pub fn new(words: &[OsString], setup: &Setup, store: &Store) -> Result<Self> {
        let Some((program, arguments)) = words.split_first() else {
            return Err(Error::new("there is no command to run"));
        };
        let name = Path::new(program).file_stem().unwrap_or_default();
        let host = Host::ALL.into_iter().find(|host| name == host.name());
        let has_approver = host.is_some_and(|host| Headless::is_asked_for(host, arguments));
        let wait = setup.wait.unwrap_or(0);
        let job = serde_json::to_string(&Job {
            file: PathBuf::new(),
            named: NamedPaths::in_the_environment()?,
            namespace: processes::namespace(),
            rules: setup.rules.clone(),
            mode: setup.settings.mode,
            audience: setup.settings.audience,
            observes: setup.observes,
            wait,
            has_approver,
            pid: std::process::id(),
        })?;
        let file = JobFile::create(&job, store)?;
        let mut command = Command::new(program);
        command.env(job_file::VARIABLE, file.path());
        if let Some(cwd) = &setup.location.cwd {
            command.current_dir(cwd);
        }
        let mut headless = None;
        if has_approver {
            headless = Some(Headless::wire(
                &mut command,
                arguments.to_vec(),
                (job_file::VARIABLE, &file.path().to_string_lossy()),
                wait,
            )?);
        } else {
            command.args(arguments);
        }
        Ok(Self {
            command,
            host,
            headless,
            file,
        })
    }

    /// Starts the agent, and waits for its end.
    pub fn finish(mut self, screen: &mut impl Write) -> Result<Ending> {
        let forwarding = Forwarding::prepare()?;
        let mut child = self
            .command
            .spawn()
            .map_err(|cause| Error::io("start", Path::new(self.command.get_program()), cause))?;
        let forwarder = forwarding.to(&child);
        let relayed = match (&mut self.headless, child.stdout.take()) {
            (Some(headless), Some(output)) => headless.relay(output, screen),
            _ => Ok(()),
        };
        let status = child.wait()?;
        let seen = forwarder.finish();
        // Through the open file, since the job may have emptied the temporary folder.

        let own_denials = self
            .headless
            .as_ref()
            .map(Headless::denied_calls)
            .unwrap_or_default();
        Ok(Ending {
            denied: job::denials(&self.file.text()?, &own_denials),
            lost_a_denial_in: if seen.has_lost_a_denial {
                Some(self.file.path().to_owned())
            } else {
                None
            },
            outcome: relayed.and_then(|()| self.check(status, &seen)),
        })
    }

    fn check(&self, status: ExitStatus, seen: &Seen) -> Result<()> {
        if !status.success() {
            return Err(Error::new(format!("the run failed: {status}")));
        }
        if seen.stopped_by.is_some() {
            return Err(Error::new("the run was stopped by a signal"));
        }
        self.headless
            .as_ref()
            .map_or(Ok(()), Headless::check_result)
    }
}
