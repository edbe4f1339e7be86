//! The inbox's side: the calls that wait, and the passing on of answers. It holds no policy and
//! decides nothing.

use std::collections::HashMap;
use std::io::BufReader;
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::socket::{Claim, Ids};
use super::wire::{Ask, Choice, Progress, Reply};
use super::{socket, wire};
use crate::error::Result;
use crate::input::next_line;
use crate::verdict::Verdict;

/// Never used twice, not even after a restart, so a late answer cannot reach another call.
pub type Id = u64;

/// What the inbox has to show.
pub enum Event {
    Ask(Id, Arc<Ask>),
    /// `allow`, `deny`, `save` or `expired`.
    Done(Id, &'static str),
    Trouble(Option<Id>, String),
    Closed,
}

/// What the threads of the inbox send to its main one.
enum Message {
    Arrived(Id, Ask, Arc<UnixStream>),
    /// `None` when the client has gone, or said something that it may not.
    Said(Id, Option<Progress>),
    Answered(Id, Reply),
    Event(Event),
}

/// The only way to answer. No client gets one.
#[derive(Clone)]
pub struct Handle(Sender<Message>);

impl Handle {
    pub fn answer(&self, id: Id, reply: Reply) {
        self.0.send(Message::Answered(id, reply)).ok();
    }

    pub fn tell(&self, event: Event) {
        self.0.send(Message::Event(event)).ok();
    }
}

/// A call that has no answer yet.
struct Waiting {
    stream: Arc<UnixStream>,
    /// An answer that is on its way.
    given: Option<&'static str>,
}

/// The listening end of the inbox.
pub struct Server {
    pub handle: Handle,
    events: Receiver<Message>,
    waiting: HashMap<Id, Waiting>,
    _claim: Claim,
}

impl Server {
    pub fn open(folder: &Path) -> Result<Self> {
        let (listener, claim, ids) = socket::listen(folder)?;
        let (sender, events) = channel();
        let handle = Handle(sender.clone());
        std::thread::Builder::new().spawn(move || accept(&listener, ids, &sender))?;
        Ok(Self {
            handle,
            events,
            waiting: HashMap::new(),
            _claim: claim,
        })
    }

    /// `None` when nothing has happened for that long.
    pub fn next(&mut self, patience: Duration) -> Option<Event> {
        loop {
            let event = self.events.recv_timeout(patience).ok()?;
            if let Some(event) = self.take(event) {
                return Some(event);
            }
        }
    }

    fn take(&mut self, message: Message) -> Option<Event> {
        match message {
            Message::Event(event) => Some(event),
            Message::Arrived(id, ask, stream) => {
                self.waiting.insert(
                    id,
                    Waiting {
                        stream,
                        given: None,
                    },
                );
                Some(Event::Ask(id, Arc::new(ask)))
            }
            Message::Answered(id, reply) => self.pass_on(id, &reply),
            Message::Said(id, Some(Progress::Failed(cause))) => {
                self.waiting.get_mut(&id)?.given.take()?;
                Some(Event::Trouble(Some(id), cause))
            }
            Message::Said(id, last) => self.end(id, last),
        }
    }

    fn pass_on(&mut self, id: Id, reply: &Reply) -> Option<Event> {
        let Some(call) = self
            .waiting
            .get_mut(&id)
            .filter(|call| call.given.is_none())
        else {
            return Some(Event::Trouble(
                Some(id),
                "that call is not waiting".to_owned(),
            ));
        };
        call.given = Some(match reply.choice {
            Choice::Allow => "allow",
            Choice::Deny { .. } => "deny",
            Choice::Save { .. } => "save",
        });
        match wire::send(&*call.stream, reply) {
            Ok(()) => None,
            Err(_) => self.end(id, None),
        }
    }

    fn end(&mut self, id: Id, last_words: Option<Progress>) -> Option<Event> {
        let call = self.waiting.remove(&id)?;
        call.stream.shutdown(Shutdown::Both).ok();
        let ending = match last_words {
            Some(Progress::Taken) => call.given,
            Some(Progress::Decided(verdict)) if verdict != Verdict::Ask => Some(verdict.as_str()),
            _ => None,
        };
        Some(Event::Done(id, ending.unwrap_or("expired")))
    }
}

fn accept(listener: &UnixListener, mut ids: Ids, sender: &Sender<Message>) {
    for stream in listener.incoming() {
        let sender = sender.clone();
        let listening = stream.and_then(|stream| {
            let id = ids.take()?;
            std::thread::Builder::new().spawn(move || listen_to(id, &Arc::new(stream), &sender))
        });
        if listening.is_err() {
            // Out of files or threads, until some calls end.
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

fn listen_to(id: Id, stream: &Arc<UnixStream>, sender: &Sender<Message>) -> Option<()> {
    stream
        .set_read_timeout(Some(Duration::from_secs(10)))
        .ok()?;
    stream
        .set_write_timeout(Some(Duration::from_secs(1)))
        .ok()?;
    let mut input = BufReader::new(&**stream);
    let ask: Ask = receive(&mut input)?;
    if ask.version != wire::VERSION {
        return None;
    }
    stream.set_read_timeout(None).ok()?;
    sender
        .send(Message::Arrived(id, ask, stream.clone()))
        .ok()?;
    while let Some(progress) = receive(&mut input) {
        sender.send(Message::Said(id, Some(progress))).ok()?;
    }
    sender.send(Message::Said(id, None)).ok()
}

/// `None` when the client has gone, or has sent something else.
fn receive<T: serde::de::DeserializeOwned>(input: &mut impl std::io::BufRead) -> Option<T> {
    let Ok(Some(Ok(line))) = next_line(input) else {
        return None;
    };
    serde_json::from_str(&line).ok()
}
