//! A waiting call's connection to the inbox.

use std::io::{BufRead, BufReader, ErrorKind};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;
use std::{io, mem};

use super::wire::{Ask, Progress, Reply};
use super::{socket, wire};

/// How often a waiting call looks at the policy, and at whether it is still wanted.
const GLANCE: Duration = Duration::from_millis(200);

/// The call stands in the inbox for as long as this lives.
pub struct Connection {
    input: BufReader<UnixStream>,
    /// The part of a reply that has come so far.
    line: Vec<u8>,
}

impl Connection {
    pub fn open(folder: &Path, ask: &Ask) -> io::Result<Self> {
        let stream = socket::connect(folder)?;
        stream.set_read_timeout(Some(GLANCE))?;
        stream.set_write_timeout(Some(Duration::from_secs(1)))?;
        wire::send(&stream, ask)?;
        Ok(Self {
            input: BufReader::new(stream),
            line: Vec::new(),
        })
    }

    /// `None` when nothing has come for a moment.
    pub fn next_reply(&mut self) -> io::Result<Option<Reply>> {
        match self.input.read_until(b'\n', &mut self.line) {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Ok(_) => Ok(Some(serde_json::from_slice(&mem::take(&mut self.line))?)),
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Ok(None)
            }
            Err(cause) => Err(cause),
        }
    }

    pub fn tell(&self, progress: &Progress) -> io::Result<()> {
        wire::send(self.input.get_ref(), progress)
    }
}
