//! `callgate proxy`: the gate between an MCP client and a stdio server.

mod calls;
mod elicitation;
mod listing;
mod strict;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use calls::Calls;
use rustix::process::{Pid, Signal, kill_process};

use super::doorkeeper::Doorkeeper;
use super::rpc::{
    Fields, {self},
};
use super::time::Wait;
use super::{Shared, signals};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::store::ledger;

/// How long a server may take to end once its input is closed.
const FAREWELL: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Options {
    /// The server's name in rules: its tools are NAME/tool
    #[arg(long, value_parser = server_name)]
    name: String,
    #[command(flatten)]
    wait: Wait,
    /// The server's command
    #[arg(required = true, trailing_var_arg = true, value_name = "SERVER")]
    command: Vec<OsString>,
}

fn server_name(name: &str) -> Result<String> {
    let is_plain = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        && !name.contains("__");
    is_plain
        .then(|| name.to_owned())
        .ok_or_else(|| Error::new("a name has letters, digits, `-`, `.` and single `_`"))
}

/// What the two directions share.
struct Link {
    name: String,
    /// Where the calls stand, and their session.
    here: Call,
    server: Mutex<Option<ChildStdin>>,
    /// The client's requests that have no reply yet, by id.
    open: Mutex<HashMap<String, Open>>,
    has_client_left: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    /// A call that waits for a person.
    Held,
    Listing,
    Sent,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    fn call(&self, tool: &str, input: serde_json::Map<String, serde_json::Value>) -> Call {
        Call {
            tool: format!("{}/{tool}", self.name),
            input,
            ..self.here.clone()
        }
    }

    /// A server that has gone is noticed at its output.
    fn to_server(&self, line: &str) {
        // Between JSON's tokens a carriage return is a blank, but some servers end a message there.
        let line = line.replace('\r', " ") + "\n";
        locked(&self.server)
            .as_mut()
            .map(|server| server.write_all(line.as_bytes()));
    }
}

pub fn run(options: &Options, shared: Shared) -> Result<()> {
    let cwd = std::path::absolute(shared.cwd.as_deref().unwrap_or(".".as_ref()))?;
    let mut keeper = Doorkeeper::new(shared, "proxy", false, options.wait)?;
    keeper.service.base()?;
    let (program, arguments) = options
        .command
        .split_first()
        .ok_or_else(|| Error::new("there is no server to run"))?;
    let forwarding = signals::Forwarding::prepare()?;
    let spawned = Command::new(program)
        .args(arguments)
        .current_dir(&cwd)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn();
    let mut server = spawned.map_err(|cause| Error::io("start", Path::new(program), cause))?;
    let (pid, forwarding) = (Pid::from_child(&server), forwarding.to(&server));
    let link = Arc::new(Link {
        name: options.name.clone(),
        here: Call {
            cwd: Some(cwd),
            session: Some(ledger::new_id()),
            ..Call::shell("")
        },
        server: Mutex::new(server.stdin.take()),
        open: Mutex::default(),
        has_client_left: AtomicBool::new(false),
    });

    let (mut calls, own) = (Calls::new(link.clone(), keeper.clone()), link.clone());
    std::thread::spawn(move || {
        calls.serve().ok();
        own.has_client_left.store(true, Ordering::SeqCst);
        locked(&own.open).retain(|_, open| *open != Open::Held);
        locked(&own.server).take();
        std::thread::sleep(FAREWELL);
        kill_process(pid, Signal::KILL).ok();
    });
    let (output, own, (ended, has_ended)) = (
        server.stdout.take(),
        link.clone(),
        std::sync::mpsc::channel(),
    );
    std::thread::spawn(move || {
        output.map(|output| relay(output, &own, &mut keeper));
        ended.send(()).ok();
        // A server that can no longer answer is of no use.
        std::thread::sleep(Duration::from_secs(1));
        kill_process(pid, Signal::KILL).ok();
    });
    let status = server.wait()?;
    // A child of the server may keep its output open for good.
    has_ended.recv_timeout(Duration::from_secs(1)).ok();

    let cause = format!("the server {} has ended: {status}", options.name);
    locked(&link.open)
        .drain()
        .try_for_each(|(id, _)| rpc::fail(Some(&id), rpc::INTERNAL_ERROR, &cause))
        .ok();
    let was_asked_to = forwarding.finish().stopped_by.is_some()
        || (link.has_client_left.load(Ordering::SeqCst)
            && status.code().is_none_or(|code| code == 0));
    if was_asked_to {
        Ok(())
    } else {
        Err(Error::new(cause))
    }
}

fn relay(output: ChildStdout, link: &Link, keeper: &mut Doorkeeper) -> std::io::Result<()> {
    for line in BufReader::new(output).split(b'\n') {
        let line = line?;
        let reply = str::from_utf8(&line)
            .ok()
            .and_then(|text| Fields::parse(text).ok())
            .filter(|message| message.raw("method").is_none());
        let was = reply
            .as_ref()
            .and_then(|reply| locked(&link.open).remove(&reply.id("id")?));
        let filtered = reply
            .filter(|_| was == Some(Open::Listing))
            .and_then(|reply| listing::without_denied(&reply, link, &mut keeper.service));
        rpc::send(filtered.as_ref().map_or(&line, |text| text.as_bytes()))?;
    }
    Ok(())
}
