//! Asks on a phone, through an ntfy topic. A button posts its one-use token to a second topic,
//! which is read here.

mod listening;
mod message;
mod sending;
mod topic;

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sending::Errand;
use topic::{Failure, Topic};

use super::server::{Event, Handle, Id};
use super::wire::Choice;
use crate::error::{Error, Result};

/// How long an inbox that is closing waits for its notifications to be deleted.
const FAREWELL: Duration = Duration::from_secs(2);

/// The inbox's connection to one topic.
pub struct Ntfy {
    link: Arc<Link>,
    errands: Sender<Errand>,
    /// Closes when the sending thread ends.
    sender_lives: Receiver<()>,
}

/// What the sending and the listening thread share.
struct Link {
    topic: Topic,
    /// What each button's token stands for.
    tokens: Mutex<HashMap<String, (Id, Choice)>>,
    inbox: Handle,
}

pub fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(format!("there is no randomness: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Ntfy {
    pub fn start(address: &str, inbox: Handle) -> Result<Self> {
        let link = Arc::new(Link {
            topic: Topic::at(address)?,
            tokens: Mutex::default(),
            inbox,
        });
        let (errands, to_do) = channel();
        let (lives, sender_lives) = channel();
        let sender = link.clone();
        let listener = link.clone();
        std::thread::Builder::new().spawn(move || {
            sending::run(&sender, &to_do);
            drop(lives);
        })?;
        std::thread::Builder::new().spawn(move || listening::run(&listener))?;
        Ok(Self {
            link,
            errands,
            sender_lives,
        })
    }

    pub fn hear(&self, event: &Event) -> Result<()> {
        match event {
            Event::Ask(id, ask) => {
                let message = message::about(*id, ask, &self.link)?;
                self.errands.send(Errand::Publish(*id, message)).ok();
            }
            Event::Done(id, _) => {
                self.link.forget(*id);
                self.errands.send(Errand::Delete(*id)).ok();
            }
            _ => {}
        }
        Ok(())
    }
}

impl Drop for Ntfy {
    fn drop(&mut self) {
        self.errands.send(Errand::Close).ok();
        self.sender_lives.recv_timeout(FAREWELL).ok();
    }
}

impl Link {
    fn tokens(&self) -> MutexGuard<'_, HashMap<String, (Id, Choice)>> {
        self.tokens.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn forget(&self, id: Id) {
        self.tokens().retain(|_, (own, _)| *own != id);
    }

    fn report(&self, action: &str, failure: &Failure) {
        self.inbox
            .tell(Event::Trouble(None, format!("cannot {action}: {failure}")));
    }
}
