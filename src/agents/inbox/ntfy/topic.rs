//! The requests that go to the ntfy server, and the ways in which they fail.

use std::fmt;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::Value;
use ureq::Body;
use ureq::http::Response;
use url::Url;

use crate::error::{Error, Result};
use crate::text::clip;

const ANSWERS: &str = "-answers";
const PATIENCE: Duration = Duration::from_secs(20);

/// A server sends a keepalive every 45 s, so a stream that is silent for longer has died.
const LONGEST_SILENCE: Duration = Duration::from_secs(100);

/// One topic, with the second one that takes its answers.
pub struct Topic {
    pub name: String,
    /// With a closing slash.
    server: Url,
    agent: ureq::Agent,
    access: Option<String>,
    is_login_refused: AtomicBool,
}

/// Why a request has failed, in the server's own words where it has any.
pub enum Failure {
    /// Nothing more is tried, because a server locks out an address whose logins keep failing.
    Login(String),
    Limit(String),
    /// The same request would fail again.
    Refused(String),
    Passing(String),
}

impl Failure {
    /// How long to wait after this many failures in a row.
    pub fn pause(&self, failures: u32) -> Duration {
        match self {
            Self::Limit(_) => Duration::from_secs(60) * failures.min(10),
            _ => Duration::from_secs(1) * failures.min(5),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Login(cause) => write!(out, "{cause}; set NTFY_TOKEN, and start the inbox again"),
            Self::Limit(cause) => write!(out, "{cause}; trying again in a minute or more"),
            Self::Refused(cause) => out.write_str(cause),
            Self::Passing(cause) => write!(out, "{cause}; trying again"),
        }
    }
}

pub fn bearer(variable: &str) -> Option<String> {
    match std::env::var(variable).ok()?.trim() {
        "" => None,
        token => Some(format!("Bearer {token}")),
    }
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

impl Topic {
    pub fn at(address: &str) -> Result<Self> {
        let (server, name) = server_and_topic(address).ok_or_else(|| {
            Error::new("--ntfy needs a topic's URL, such as https://ntfy.sh/TOPIC")
                .help("a topic has up to 56 letters, digits, - and _; a token goes in NTFY_TOKEN")
        })?;
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange; `Cargo.toml` says why it is chosen"
        )]
        rustls::crypto::ring::default_provider()
            .install_default()
            .ok();
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(5)))
            .timeout_global(Some(PATIENCE));
        Ok(Self {
            name,
            server,
            agent: config.build().into(),
            access: bearer("NTFY_TOKEN"),
            is_login_refused: AtomicBool::new(false),
        })
    }

    pub fn answers_url(&self) -> String {
        format!("{}{}{ANSWERS}", self.server, self.name)
    }

    pub fn is_login_refused(&self) -> bool {
        self.is_login_refused.load(Ordering::SeqCst)
    }

    /// Returns the id that the server has given to the message.
    pub fn publish(&self, message: &Value) -> std::result::Result<Option<String>, Failure> {
        let request = self.signed(self.agent.post(self.server.as_str()));
        let response = self.checked(request.send(message.to_string()))?;
        Ok(text_in(response, "id"))
    }

    /// Takes a notification off the phones. A server before 2.16 refuses this.
    pub fn delete(&self, id: &str) -> std::result::Result<(), Failure> {
        let request = self
            .agent
            .delete(format!("{}{}/{id}", self.server, self.name));
        self.checked(self.signed(request).call())?;
        Ok(())
    }

    /// The answers as JSON lines, from after the one with the id `since`.
    pub fn answers(&self, since: &str) -> std::result::Result<impl Read + use<>, Failure> {
        let request = self
            .agent
            .get(format!("{}/json", self.answers_url()))
            .query("since", since);
        let request = request
            .config()
            .timeout_global(None)
            .timeout_per_read(Some(LONGEST_SILENCE))
            .build();
        Ok(self
            .checked(self.signed(request).call())?
            .into_body()
            .into_reader())
    }

    fn signed<Kind>(&self, request: ureq::RequestBuilder<Kind>) -> ureq::RequestBuilder<Kind> {
        match &self.access {
            Some(token) => request.header("Authorization", token),
            None => request,
        }
    }

    fn checked(
        &self,
        outcome: std::result::Result<Response<Body>, ureq::Error>,
    ) -> std::result::Result<Response<Body>, Failure> {
        let response = outcome.map_err(|cause| Failure::Passing(cause.to_string()))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let cause = match text_in(response, "error") {
            Some(error) => format!("{} (HTTP {})", clip(&error, 200), status.as_u16()),
            None => format!("HTTP {status}"),
        };
        Err(match status.as_u16() {
            401 | 403 => {
                self.is_login_refused.store(true, Ordering::SeqCst);
                Failure::Login(cause)
            }
            429 => Failure::Limit(cause),
            408 | 500.. => Failure::Passing(cause),
            _ => Failure::Refused(cause),
        })
    }
}

fn text_in(response: Response<Body>, field: &str) -> Option<String> {
    let body: Value = serde_json::from_str(&response.into_body().read_to_string().ok()?).ok()?;
    Some(body.get(field)?.as_str()?.to_owned())
}
