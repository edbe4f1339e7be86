//! The gate between an MCP client and a stdio server.

mod client;
mod elicitation;
mod folders;
mod held;
mod link;
mod listing;
mod server;
mod strict;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use client::FromClient;
use folders::Folders;
use link::Link;
use rustix::process::{Pid, Signal, kill_process};

use crate::agents::intercept::{Interceptor, Setup};
use crate::agents::signals::Forwarding;
use crate::call::Location;
use crate::error::{Error, Result};
use crate::store::ledger;
use crate::store::service::Service;

/// How long a server may take to end once its input is closed.
const FAREWELL: Duration = Duration::from_secs(10);
const MOMENT: Duration = Duration::from_secs(1);

/// Starts the server, and stands between it and the standard streams until one side ends. Rules
/// call its tools `name/tool`.
pub fn serve(mut setup: Setup, name: &str, command: &[OsString]) -> Result<()> {
    setup.location.session = Some(ledger::new_id());
    let mut interceptor = Interceptor::new(setup)?;
    interceptor.service().base()?;
    let forwarding = Forwarding::prepare()?;
    let mut server = start(command, interceptor.location())?;
    let forwarder = forwarding.to(&server);
    let pid = Pid::from_child(&server);
    let link = Arc::new(Link::new(
        name,
        interceptor.location().clone(),
        server.stdin.take(),
    ));
    let has_client_left = Arc::new(AtomicBool::new(false));
    let folders = Folders::of_server(
        command,
        link.location.cwd.as_deref().unwrap_or(Path::new(".")),
    );
    thread::spawn({
        let link = link.clone();
        let service = interceptor.service().clone();
        move || watch_the_policy(&link, service)
    });
    let (ended, has_output_ended) = channel();
    thread::spawn({
        let link = link.clone();
        let mut service = interceptor.service().clone();
        let output = server.stdout.take();
        move || {
            if let Some(output) = output {
                server::relay(output, &link, &mut service).ok();
            }
            ended.send(()).ok();
            // A server that can no longer answer is of no use.
            kill_after(MOMENT, pid);
        }
    });
    thread::spawn({
        let link = link.clone();
        let has_client_left = has_client_left.clone();
        move || {
            FromClient::new(link.clone(), interceptor, folders)
                .serve()
                .ok();
            has_client_left.store(true, Ordering::SeqCst);
            link.close();
            kill_after(FAREWELL, pid);
        }
    });
    let status = server.wait()?;
    // A child of the server may keep its output open for good.
    has_output_ended.recv_timeout(MOMENT).ok();
    let cause = format!("the server {name} has ended: {status}");
    link.fail_all(&cause);
    let has_ended_in_turn =
        has_client_left.load(Ordering::SeqCst) && status.code().is_none_or(|code| code == 0);
    if forwarder.finish().stopped_by.is_some() || has_ended_in_turn {
        Ok(())
    } else {
        Err(Error::new(cause))
    }
}

fn start(words: &[OsString], location: &Location) -> Result<Child> {
    let Some((program, arguments)) = words.split_first() else {
        return Err(Error::new("there is no server to run"));
    };
    let mut command = Command::new(program);
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    if let Some(cwd) = &location.cwd {
        command.current_dir(cwd);
    }
    command
        .spawn()
        .map_err(|cause| Error::io("start", Path::new(program), cause))
}

fn kill_after(delay: Duration, server: Pid) {
    thread::sleep(delay);
    kill_process(server, Signal::KILL).ok();
}

fn watch_the_policy(link: &Link, mut service: Service) {
    loop {
        thread::sleep(MOMENT);
        if let Ok(gate) = service.gate_at(&link.location) {
            listing::announce_changes(link, &gate).ok();
        }
    }
}
