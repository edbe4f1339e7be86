//! The signals that stop a command, and passing them on to a child.

use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::iterator::{Handle, SignalsInfo};

use super::job::LOST_DENIAL;

pub const STOPS: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];

/// Those of `signals` that this process was not told to ignore, as by `nohup`. A handler would end that for children too.
pub fn not_ignored(signals: &[i32]) -> Vec<i32> {
    // Safe Rust cannot ask the system. A shell inherits what is ignored, and then survives sending it to itself.
    let probes: Vec<_> = signals
        .iter()
        .map(|signal| {
            Command::new("/bin/sh")
                .arg("-c")
                .arg(format!("trap 'exit 1' {signal}; kill -{signal} $$"))
                .stdin(Stdio::null())
                .spawn()
        })
        .collect();
    let is_ignored = probes.into_iter().map(|probe| {
        probe
            .and_then(|mut probe| probe.wait())
            .is_ok_and(|status| status.success())
    });
    signals
        .iter()
        .zip(is_ignored)
        .filter(|(_, is_ignored)| !is_ignored)
        .map(|(signal, _)| *signal)
        .collect()
}

pub struct Forwarding(SignalsInfo<WithOrigin>);

pub struct Forwarder(Handle, JoinHandle<Seen>);

#[derive(Default)]
pub struct Seen {
    pub stopped_by: Option<i32>,
    pub has_lost_a_denial: bool,
}

impl Forwarding {
    /// Before the child starts, so that no signal falls between.
    pub fn prepare() -> std::io::Result<Self> {
        SignalsInfo::new(
            not_ignored(&[&STOPS[..], &[SIGUSR1, SIGUSR2]].concat())
                .into_iter()
                .chain([LOST_DENIAL.as_raw()]),
        )
        .map(Self)
    }

    pub fn to(mut self, child: &Child) -> Forwarder {
        let (child, handle, mut seen) = (Pid::from_child(child), self.0.handle(), Seen::default());
        let forward = move || {
            loop {
                let is_last = self.0.is_closed();
                for origin in self.0.wait() {
                    seen.stopped_by = seen
                        .stopped_by
                        .or(STOPS.contains(&origin.signal).then_some(origin.signal));
                    seen.has_lost_a_denial |= origin.signal == LOST_DENIAL.as_raw();
                    // The terminal sends its keys to the child too.
                    let is_a_key = [SIGINT, SIGQUIT].contains(&origin.signal)
                        && origin.process.is_none_or(|sender| sender.pid == 0);
                    Signal::from_named_raw(origin.signal)
                        .filter(|_| !is_a_key && !is_last)
                        .map(|signal| kill_process(child, signal));
                }
                if is_last {
                    return seen;
                }
            }
        };
        Forwarder(handle, std::thread::spawn(forward))
    }
}

impl Forwarder {
    pub fn finish(self) -> Seen {
        self.0.close();
        self.1.join().unwrap_or_default()
    }
}
