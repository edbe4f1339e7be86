//! What the two directions of the proxy share.

use std::collections::HashMap;
use std::io::Write;
use std::process::ChildStdin;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::call::{Call, Location};

/// The way to the server, and the requests that are under way.
pub struct Link {
    /// The server's name in rules.
    pub name: String,
    pub location: Location,
    server: Mutex<Option<ChildStdin>>,
    /// The client's requests that have no reply yet, by id.
    open: Mutex<HashMap<String, Open>>,
    /// The calls that the client has been asked about, by a token that the server cannot guess.
    asked: Mutex<IndexMap<String, OpenQuestion>>,
}

/// Where a request of the client stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Open {
    /// A call that has not been let through yet.
    Held,
    /// A `tools/list`, whose reply is to be filtered.
    Listing,
    Sent,
}

/// A call whose thread waits for the client's answer.
pub struct OpenQuestion {
    pub request_id: String,
    pub answer_to: Sender<ClientsAnswer>,
}

/// What the client has sent back.
pub struct ClientsAnswer {
    pub result: Option<Value>,
    /// From protocol 2026-07-28 on, the answer comes with the call itself, sent again.
    pub retry: Option<Retry>,
}

pub struct Retry {
    pub id: String,
    pub call: Call,
    pub meta: Option<String>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    pub fn new(name: &str, location: Location, server: Option<ChildStdin>) -> Self {
        Self {
            name: name.to_owned(),
            location,
            server: Mutex::new(server),
            open: Mutex::default(),
            asked: Mutex::default(),
        }
    }

    pub fn call(&self, tool: &str, input: Map<String, Value>) -> Call {
        Call::new(format!("{}/{tool}", self.name), input).standing_in(&self.location)
    }

    pub fn open(&self) -> MutexGuard<'_, HashMap<String, Open>> {
        locked(&self.open)
    }

    pub fn asked(&self) -> MutexGuard<'_, IndexMap<String, OpenQuestion>> {
        locked(&self.asked)
    }

    pub fn is_held(&self, id: &str) -> bool {
        self.open().get(id) == Some(&Open::Held)
    }

    /// A server that has gone is noticed at its output.
    pub fn to_server(&self, line: &str) {
        // Between JSON's tokens a carriage return is a blank, but some servers end a message there.
        let line = line.replace('\r', " ") + "\n";
        if let Some(server) = locked(&self.server).as_mut() {
            server.write_all(line.as_bytes()).ok();
        }
    }

    /// For when the client has left: no call waits on, and the server's input ends.
    pub fn close(&self) {
        self.open().retain(|_, open| *open != Open::Held);
        self.asked().clear();
        locked(&self.server).take();
    }
}
