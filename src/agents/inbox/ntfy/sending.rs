//! The thread that publishes notifications, and deletes them when their calls have ended.

use std::collections::{HashMap, VecDeque};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Link;
use super::topic::Failure;
use crate::agents::inbox::server::Id;

/// What the inbox wants done.
pub enum Errand {
    Publish(Id, Value),
    Delete(Id),
    Close,
}

/// The messages that are still to go out, and those that have.
struct Outbox<'a> {
    link: &'a Link,
    unsent: VecDeque<(Id, Value)>,
    /// The server's id for each call's notification.
    published: HashMap<Id, String>,
    failures: u32,
    next_try: Instant,
}

pub fn run(link: &Link, errands: &Receiver<Errand>) {
    let mut outbox = Outbox {
        link,
        unsent: VecDeque::new(),
        published: HashMap::new(),
        failures: 0,
        next_try: Instant::now(),
    };
    loop {
        let errand = errands.recv_timeout(outbox.time_to_spare());
        if link.topic.is_login_refused() {
            return;
        }
        match errand {
            Ok(Errand::Publish(id, message)) => outbox.unsent.push_back((id, message)),
            Ok(Errand::Delete(id)) => outbox.delete(id),
            Err(RecvTimeoutError::Timeout) => outbox.publish_the_next(),
            Ok(Errand::Close) | Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    for id in Vec::from_iter(outbox.published.keys().copied()) {
        outbox.delete(id);
    }
}

impl Outbox<'_> {
    fn time_to_spare(&self) -> Duration {
        if self.unsent.is_empty() {
            Duration::MAX
        } else {
            self.next_try.saturating_duration_since(Instant::now())
        }
    }

    fn publish_the_next(&mut self) {
        let Some((id, message)) = self.unsent.pop_front() else {
            return;
        };
        match self.link.topic.publish(&message) {
            Ok(notification) => {
                self.failures = 0;
                if let Some(notification) = notification {
                    self.published.insert(id, notification);
                }
            }
            Err(failure @ (Failure::Login(_) | Failure::Refused(_))) => {
                self.link.report("send to ntfy", &failure);
            }
            Err(failure) => {
                if self.failures == 0 {
                    self.link.report("send to ntfy", &failure);
                }
                self.failures += 1;
                self.next_try = Instant::now() + failure.pause(self.failures);
                // Behind the others, in case the fault lies in this one.
                self.unsent.push_back((id, message));
            }
        }
    }

    fn delete(&mut self, id: Id) {
        self.unsent.retain(|(own, _)| *own != id);
        if let Some(notification) = self.published.remove(&id)
            && let Err(failure @ Failure::Login(_)) = self.link.topic.delete(&notification)
        {
            self.link.report("send to ntfy", &failure);
        }
    }
}
