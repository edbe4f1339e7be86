//! The signals that stop a command, and passing them on to a child.

use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::iterator::{Handle, SignalsInfo};

/// Tells `run` that a denial could not be written down. A process that does not expect it ignores
/// it.
pub const LOST_DENIAL: Signal = Signal::URG;

pub const STOPS: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];

/// Those of `signals` that this process was not told to ignore, as by `nohup`. A handler would end
/// that for children too.
pub fn not_ignored(signals: &[i32]) -> Vec<i32> {
    // Safe Rust cannot ask the system. A shell inherits what is ignored, and then survives sending
    // it to itself.
    let mut probes = Vec::new();
    for signal in signals {
        let script = format!("trap 'exit 1' {signal}; kill -{signal} $$");
        probes.push(
            Command::new("/bin/sh")
                .args(["-c", &script])
                .stdin(Stdio::null())
                .spawn(),
        );
    }
    let mut kept = Vec::new();
    for (signal, probe) in signals.iter().zip(probes) {
        let has_survived = probe
            .and_then(|mut probe| probe.wait())
            .is_ok_and(|status| status.success());
        if !has_survived {
            kept.push(*signal);
        }
    }
    kept
}

/// Catches signals, for a child that is about to start.
pub struct Forwarding(SignalsInfo<WithOrigin>);

/// The thread that passes signals on.
pub struct Forwarder {
    handle: Handle,
    thread: JoinHandle<Seen>,
}

/// What the signals that came have said.
#[derive(Default)]
pub struct Seen {
    pub stopped_by: Option<i32>,
    pub has_lost_a_denial: bool,
}

impl Forwarding {
    /// Before the child starts, so that no signal falls between.
    pub fn prepare() -> std::io::Result<Self> {
        let mut signals = not_ignored(&[&STOPS[..], &[SIGUSR1, SIGUSR2]].concat());
        signals.push(LOST_DENIAL.as_raw());
        SignalsInfo::new(signals).map(Self)
    }

    pub fn to(self, child: &Child) -> Forwarder {
        let child = Pid::from_child(child);
        Forwarder {
            handle: self.0.handle(),
            thread: std::thread::spawn(move || self.forward(child)),
        }
    }

    fn forward(mut self, child: Pid) -> Seen {
        let mut seen = Seen::default();
        loop {
            let has_child_ended = self.0.is_closed();
            for origin in self.0.wait() {
                if STOPS.contains(&origin.signal) {
                    seen.stopped_by.get_or_insert(origin.signal);
                }
                seen.has_lost_a_denial |= origin.signal == LOST_DENIAL.as_raw();
                // The terminal sends its keys to the child too.
                let is_a_key = [SIGINT, SIGQUIT].contains(&origin.signal)
                    && origin.process.is_none_or(|sender| sender.pid == 0);
                if !is_a_key
                    && !has_child_ended
                    && let Some(signal) = Signal::from_named_raw(origin.signal)
                {
                    kill_process(child, signal).ok();
                }
            }
            if has_child_ended {
                return seen;
            }
        }
    }
}

impl Forwarder {
    pub fn finish(self) -> Seen {
        self.handle.close();
        self.thread.join().unwrap_or_default()
    }
}
