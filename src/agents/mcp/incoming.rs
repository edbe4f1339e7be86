//! Reading a client's messages.

use std::io;
use std::io::{BufRead, BufReader, Read};

use serde_json::Value;

use crate::error::Error;
use crate::input::decode_call;
use crate::limits;

/// How far into a line that is too long its id is looked for.
const FARTHEST_ID: u64 = 1 << 30;

/// One line from the client.
pub enum Incoming {
    Line(String),
    Unreadable(Unreadable),
}

/// A line that is too long, or is not text. A client takes its refusal only under its own id.
pub struct Unreadable {
    pub fault: Error,
    pub id: Option<String>,
    pub is_a_call: bool,
}

/// A message without its content.
#[derive(Default, serde::Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
}

/// What is left of a line, without reading past its end.
struct RestOfLine<'a, Stream> {
    stream: &'a mut Stream,
    has_ended: bool,
}

/// `None` after the last one.
pub fn next(stream: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let mut head = Vec::new();
    let mut limited = stream.take(limits::CALL_BYTES as u64 + 1);
    if limited.read_until(b'\n', &mut head)? == 0 {
        return Ok(None);
    }
    let fault = match decode_call(head.trim_ascii_end(), "line") {
        Ok(line) if head.len() <= limits::CALL_BYTES || head.ends_with(b"\n") => {
            return Ok(Some(Incoming::Line(line)));
        }
        Ok(_) => Error::new("the line is too long"),
        Err(fault) => fault,
    };
    let mut rest = RestOfLine {
        stream,
        has_ended: head.ends_with(b"\n"),
    };
    let whole = head.as_slice().chain(&mut rest).take(FARTHEST_ID);
    let envelope: Envelope = serde_json::from_reader(BufReader::new(whole)).unwrap_or_default();
    io::copy(&mut rest, &mut io::sink())?;
    Ok(Some(Incoming::Unreadable(Unreadable {
        fault,
        is_a_call: envelope.method.as_deref() == Some("tools/call"),
        id: envelope.method.and(envelope.id).map(|id| id.to_string()),
    })))
}

impl<Stream: BufRead> Read for RestOfLine<'_, Stream> {
    fn read(&mut self, mut out: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut bytes = Vec::new();
        self.stream
            .take(out.len() as u64)
            .read_until(b'\n', &mut bytes)?;
        self.has_ended = bytes.ends_with(b"\n");
        io::Write::write(&mut out, &bytes)
    }
}
