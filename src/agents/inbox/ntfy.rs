//! Asks on a phone, through an ntfy topic. A button posts its one-use token to a second topic,
//! which is read here.

use std::collections::HashMap;
use std::io::BufReader;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::server::{Event, Handle, Id};
use super::wire::{Ask, Choice, Reply};
use crate::error::{Error, Result};
use crate::input::next_line;
use crate::text::{clip, home_as_tilde, unmistakable};

/// Phones get 4,000 bytes in all, buttons and escapes included.
const LONGEST_SHOWN: usize = 1_500;
const ANSWERS: &str = "-answers";
const PAUSE: Duration = Duration::from_secs(1);

/// The inbox's connection to one topic.
pub struct Ntfy {
    link: Arc<Link>,
    outbox: Sender<(Id, Value)>,
}

/// What the sending and the listening thread share.
struct Link {
    /// With a closing slash.
    server: Url,
    topic: String,
    agent: ureq::Agent,
    access: Option<String>,
    tokens: Mutex<HashMap<String, (Id, Choice)>>,
    inbox: Handle,
}

fn bearer(variable: &str) -> Option<String> {
    match std::env::var(variable).ok()?.trim() {
        "" => None,
        token => Some(format!("Bearer {token}")),
    }
}

pub fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(format!("there is no randomness: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

fn server_and_topic(address: &str) -> Option<(Url, String)> {
    let url = Url::parse(address.trim().trim_end_matches('/')).ok()?;
    let topic = url.path_segments()?.next_back()?.to_owned();
    let is_topic = (1..=64 - ANSWERS.len()).contains(&topic.len())
        && topic
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let is_plain = matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().is_none()
        && url.query().is_none();
    if !is_topic || !is_plain {
        return None;
    }
    Some((url.join(".").ok()?, topic))
}

impl Ntfy {
    pub fn start(address: &str, inbox: Handle) -> Result<Self> {
        let (server, topic) = server_and_topic(address).ok_or_else(|| {
            Error::new("--ntfy needs a topic's URL, such as https://ntfy.sh/TOPIC")
                .help("a topic has up to 56 letters, digits, - and _; a token goes in NTFY_TOKEN")
        })?;
        // A stream that has died without a word is given up after a minute.
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange; `Cargo.toml` says why it is chosen"
        )]
        rustls::crypto::ring::default_provider()
            .install_default()
            .ok();
        let config = ureq::Agent::config_builder()
            .timeout_connect(Some(5 * PAUSE))
            .timeout_global(Some(60 * PAUSE));
        let link = Arc::new(Link {
            server,
            topic,
            agent: config.build().into(),
            access: bearer("NTFY_TOKEN"),
            tokens: Mutex::default(),
            inbox,
        });
        let (outbox, letters) = channel();
        let sender = link.clone();
        let listener = link.clone();
        std::thread::Builder::new().spawn(move || sender.send_all(&letters))?;
        std::thread::Builder::new().spawn(move || listener.listen())?;
        Ok(Self { link, outbox })
    }

    pub fn hear(&self, event: &Event) -> Result<()> {
        match event {
            Event::Ask(id, ask) => {
                self.outbox.send((*id, self.link.message(*id, ask)?)).ok();
            }
            Event::Done(id, _) => self.link.tokens().retain(|_, (own, _)| own != id),
            _ => {}
        }
        Ok(())
    }
}

impl Link {
    fn tokens(&self) -> MutexGuard<'_, HashMap<String, (Id, Choice)>> {
        self.tokens.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answers(&self) -> String {
        format!("{}{}{ANSWERS}", self.server, self.topic)
    }

    fn message(&self, id: Id, ask: &Ask) -> Result<Value> {
        let call = ask
            .call
            .split('\n')
            .map(unmistakable)
            .collect::<Vec<_>>()
            .join("\n");
        let is_whole = call.len() <= LONGEST_SHOWN;
        let text = if is_whole {
            format!("{call}\n\n{}", clip(&ask.message, 200))
        } else {
            format!(
                "This call is too long to show, so it can only be denied here.\n\n{}",
                clip(&ask.call, 300)
            )
        };
        let mut actions = Vec::new();
        if is_whole {
            actions.push(self.button("Allow", id, Choice::Allow)?);
        }
        actions.push(self.button("Deny", id, Choice::Deny { message: None })?);
        let title = clip(
            &format!("{} in {}", ask.host, home_as_tilde(ask.cwd.as_ref())),
            100,
        );
        Ok(json!({"topic": self.topic, "title": title, "message": text, "actions": actions}))
    }

    fn button(&self, label: &str, id: Id, choice: Choice) -> Result<Value> {
        let token = random_token()?;
        self.tokens().insert(token.clone(), (id, choice));
        // Whoever reads the topic sees these headers, so the access token is never among them.
        let headers = match bearer("NTFY_REPLY_TOKEN") {
            Some(bearer) => json!({"Authorization": bearer}),
            None => json!({}),
        };
        Ok(json!({
            "action": "http",
            "label": label,
            "url": self.answers(),
            "method": "POST",
            "headers": headers,
            "body": token,
            "clear": true,
        }))
    }

    fn signed<Body>(&self, request: ureq::RequestBuilder<Body>) -> ureq::RequestBuilder<Body> {
        match &self.access {
            Some(token) => request.header("Authorization", token),
            None => request,
        }
    }

    /// Each is tried for as long as its call waits.
    fn send_all(&self, letters: &Receiver<(Id, Value)>) {
        for (id, message) in letters {
            let mut failures = 0;
            while self.tokens().values().any(|(own, _)| *own == id) {
                let Err(cause) = self
                    .signed(self.agent.post(self.server.as_str()))
                    .send(message.to_string())
                else {
                    break;
                };
                self.back_off(&mut failures, &format!("cannot send to ntfy: {cause}"));
            }
        }
    }

    fn listen(&self) {
        let mut since = "all".to_owned();
        let mut failures = 0;
        loop {
            let request = self
                .agent
                .get(format!("{}/json", self.answers()))
                .query("since", &since);
            let response = match self.signed(request).call() {
                Ok(response) => response,
                Err(cause) => {
                    self.back_off(
                        &mut failures,
                        &format!("cannot read answers from ntfy: {cause}"),
                    );
                    continue;
                }
            };
            let mut input = BufReader::new(response.into_body().into_reader());
            while let Ok(Some(line)) = next_line(&mut input) {
                if let Some(id) = line.ok().and_then(|line| self.take(&line)) {
                    since = id;
                }
            }
            failures = 0;
            std::thread::sleep(PAUSE);
        }
    }

    /// Returns the message's id.
    fn take(&self, line: &str) -> Option<String> {
        let event: Value = serde_json::from_str(line).ok()?;
        if event.get("event")? != "message" {
            return None;
        }
        let mut tokens = self.tokens();
        if let Some((id, choice)) = tokens.remove(event.get("message")?.as_str()?.trim()) {
            tokens.retain(|_, (own, _)| *own != id);
            self.inbox.answer(
                id,
                Reply {
                    choice,
                    place: "ntfy".to_owned(),
                    by: None,
                },
            );
        }
        event.get("id")?.as_str().map(str::to_owned)
    }

    fn back_off(&self, failures: &mut u32, cause: &str) {
        if *failures == 0 {
            self.inbox
                .tell(Event::Trouble(None, format!("{cause}; trying again")));
        }
        *failures += 1;
        std::thread::sleep(PAUSE * (*failures).min(5));
    }
}
