//! The server's messages. They pass, except that a list of tools is filtered.

use std::io;
use std::io::{BufRead, BufReader, Read};
use std::process::ChildStdout;

use serde_json::value::RawValue;

use super::link::{Link, Open};
use super::listing;
use crate::agents::mcp::rpc;
use crate::agents::mcp::rpc::Fields;
use crate::limits::SERVER_MESSAGE_BYTES;
use crate::store::service::Service;

/// Returns when the server's output ends, or holds a line past the limit.
pub fn relay(output: ChildStdout, link: &Link, service: &mut Service) -> io::Result<()> {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let mut limited = output.by_ref().take(SERVER_MESSAGE_BYTES as u64 + 1);
        if limited.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        line.pop_if(|last| *last == b'\n');
        if line.len() > SERVER_MESSAGE_BYTES {
            let megabytes = SERVER_MESSAGE_BYTES >> 20;
            link.fail_all(&format!(
                "the server {} sent a message larger than the limit of {megabytes} MiB",
                link.name
            ));
            return Ok(());
        }
        match take_line(&line, link, service) {
            Some(changed) => rpc::send(changed.as_bytes())?,
            None => rpc::send(&line)?,
        }
    }
}

/// Returns the line to send in its place, if any.
fn take_line(line: &[u8], link: &Link, service: &mut Service) -> Option<String> {
    let line = str::from_utf8(line).ok()?;
    let Ok(batch) = serde_json::from_str::<Vec<&RawValue>>(line) else {
        return take_reply(line, link, service);
    };
    let mut replies = Vec::new();
    for reply in batch {
        replies
            .push(take_reply(reply.get(), link, service).unwrap_or_else(|| reply.get().to_owned()));
    }
    Some(format!("[{}]", replies.join(",")))
}

/// Closes the request that the message answers. Returns the message to send in its place, if any.
fn take_reply(message: &str, link: &Link, service: &mut Service) -> Option<String> {
    let reply = Fields::parse(message).ok()?;
    if reply.raw("method").is_some() {
        return None;
    }
    let request = link.open().remove(&reply.id("id")?)?;
    match request {
        Open::Listing => {
            listing::without_denied(&reply, link, &service.gate_at(&link.location).ok()?)
        }
        Open::Greeting => listing::with_changing_tools(&reply),
        Open::Approved(call) => {
            let result = reply.get::<Fields<'_>>("result")?;
            if result.get::<String>("resultType")? == "input_required" {
                link.pause(result.get("requestState"), *call);
            }
            None
        }
        Open::Held | Open::Subscription | Open::Sent => None,
    }
}
