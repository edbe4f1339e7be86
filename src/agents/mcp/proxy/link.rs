//! What the two directions of the proxy share.

use std::collections::{HashMap, VecDeque};
use std::io::Write;
use std::process::ChildStdin;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::agents::mcp::rpc;
use crate::call::{Call, Location};

/// Past this many paused calls, the oldest asks again.
const MOST_PAUSED: usize = 100;

/// The way to the server, and the requests that are under way.
pub struct Link {
    /// The server's name in rules.
    pub name: String,
    pub location: Location,
    /// True once the client has sent `initialize`.
    pub has_greeted: AtomicBool,
    server: Mutex<Option<ChildStdin>>,
    /// The client's requests that have no reply yet, by id.
    open: Mutex<HashMap<String, Open>>,
    /// The calls that the client has been asked about, by a token that the server cannot guess.
    asked: Mutex<IndexMap<String, OpenQuestion>>,
    /// Approved calls to which the server has answered with a question of its own, each with the
    /// server's `requestState`. The client will send them again.
    paused: Mutex<VecDeque<(Option<String>, Call)>>,
    /// The threads of the calls that wait for a person.
    waiting: Mutex<Vec<JoinHandle<()>>>,
    /// The tools that the server has listed, and whether each was left out.
    listed: Mutex<HashMap<String, bool>>,
}

/// Where a request of the client stands.
#[derive(PartialEq)]
pub enum Open {
    /// A call that has not been let through yet.
    Held,
    /// A `tools/list`, whose reply is to be filtered.
    Listing,
    /// An `initialize`, whose reply is to say that the list of tools can change.
    Greeting,
    /// A `subscriptions/listen` for changes to the list of tools.
    Subscription,
    /// A call that a person has let through.
    Approved(Box<Call>),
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
            has_greeted: AtomicBool::new(false),
            server: Mutex::new(server),
            open: Mutex::default(),
            asked: Mutex::default(),
            paused: Mutex::default(),
            waiting: Mutex::default(),
            listed: Mutex::default(),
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

    pub fn listed(&self) -> MutexGuard<'_, HashMap<String, bool>> {
        locked(&self.listed)
    }

    pub fn pause(&self, state: Option<String>, call: Call) {
        let mut paused = locked(&self.paused);
        if paused.len() >= MOST_PAUSED {
            paused.pop_front();
        }
        paused.push_back((state, call));
    }

    /// True, once, for a call that goes on where the server has paused it.
    pub fn resume(&self, state: Option<&str>, call: &Call) -> bool {
        let mut paused = locked(&self.paused);
        let index = paused
            .iter()
            .position(|(own, own_call)| own.as_deref() == state && own_call == call);
        index.and_then(|index| paused.remove(index)).is_some()
    }

    pub fn add_waiting(&self, thread: JoinHandle<()>) {
        let mut waiting = locked(&self.waiting);
        waiting.retain(|thread| !thread.is_finished());
        waiting.push(thread);
    }

    /// Answers every open request with an error, and returns when the calls that were waiting have
    /// been recorded.
    pub fn fail_all(&self, cause: &str) {
        for (id, _) in self.open().drain() {
            rpc::fail(Some(&id), rpc::INTERNAL_ERROR, cause).ok();
        }
        self.asked().clear();
        for thread in locked(&self.waiting).drain(..) {
            thread.join().ok();
        }
    }
}
