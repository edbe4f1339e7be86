//! The gate's answer, with the reason for each part.

use std::sync::Arc;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::basis::Basis;
use super::offer::Offer;
use crate::error::Error;
use crate::policy::entry::Entry;
use crate::rule::does::Does;
use crate::verdict::{Reason, Verdict};

/// The answer to one call. It serializes as the object that `callgate check --json` prints, less
/// `offers`.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Decision {
    pub(crate) verdict: Verdict,
    pub(crate) reason: Reason,
    pub(crate) message: String,
    pub(crate) parts: Vec<JudgedPart>,
    /// The rule that decided.
    #[serde(skip)]
    pub(crate) entry: Option<Arc<Entry>>,
    /// That rule's reason, and how to override it.
    #[serde(skip)]
    pub(crate) advice: Vec<String>,
    /// True when the message quotes a reason that a person gave, which may name another way.
    #[serde(skip)]
    pub(crate) has_a_persons_words: bool,
    /// True when the call starts something that runs whatever is typed into it later.
    #[serde(skip)]
    pub(crate) opens_session: bool,
    /// True when some part writes, or is a command that is not read-only.
    #[serde(skip)]
    pub(crate) changes_things: bool,
    /// True when some part writes a file.
    #[serde(skip)]
    pub(crate) writes: bool,
    #[serde(skip)]
    pub(crate) basis: Basis,
    /// `None` unless they were worked out with the verdict, which saves reading the call again.
    #[serde(skip)]
    pub(crate) offers: Option<Vec<Offer>>,
    /// What would have been put to a person, once `message` says that nobody is there.
    #[serde(skip)]
    pub(super) question: Option<String>,
}

/// One thing that a call would do, such as a command of a shell line, with its own verdict.
#[derive(Debug, Clone)]
pub struct JudgedPart {
    /// In rule notation.
    pub(crate) call: String,
    /// For people: a command as typed, or `write ~/app/x`.
    pub(crate) label: String,
    /// For a command, its program and arguments.
    pub(crate) words: Vec<String>,
    pub(crate) verdict: Verdict,
    pub(crate) reason: Reason,
    pub(crate) entry: Option<Arc<Entry>>,
    /// What the rule alone does not say.
    pub(crate) note: Option<String>,
    /// True for a part that passed and that a person need not see.
    pub(crate) is_quiet: bool,
    pub(crate) is_unmatched: bool,
    pub(crate) does: Option<Does>,
}

impl Decision {
    /// Allow, ask or deny.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// A stable code for why.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// A sentence for a person or an agent. Its wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What the call would do, part by part.
    pub fn parts(&self) -> &[JudgedPart] {
        &self.parts
    }

    pub(crate) fn plain(verdict: Verdict, reason: Reason, message: impl Into<String>) -> Self {
        Self {
            verdict,
            reason,
            message: message.into(),
            parts: Vec::new(),
            entry: None,
            advice: Vec::new(),
            has_a_persons_words: false,
            opens_session: false,
            changes_things: false,
            writes: false,
            offers: None,
            basis: Basis::Person,
            question: None,
        }
    }

    /// True when a person could still let the call through.
    pub(crate) fn awaits_a_person(&self) -> bool {
        self.verdict == Verdict::Ask || self.reason == Reason::Unattended
    }

    /// The message, as it is put to a person.
    pub(crate) fn question(&self) -> &str {
        self.question.as_ref().unwrap_or(&self.message)
    }

    pub(super) fn add_advice(&mut self, sentence: &str) {
        self.message = format!("{}. {sentence}", self.message.trim_end_matches('.'));
        self.advice.push(sentence.to_owned());
    }

    /// The same call, once a person has let it through.
    pub(crate) fn approved(self, message: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Allow,
            reason: Reason::Approved,
            message: message.into(),
            basis: Basis::Person,
            ..self
        }
    }

    pub(crate) fn refused(self, message: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Deny,
            reason: Reason::Refused,
            has_a_persons_words: false,
            message: message.into(),
            ..self
        }
    }

    /// A failure is never an allow.
    pub(crate) fn failure(cause: impl std::fmt::Display) -> Self {
        Self::plain(Verdict::Deny, Reason::Error, cause.to_string())
    }

    pub(crate) fn without_a_policy(error: &Error) -> Self {
        Self::failure(format!("the policy cannot be loaded: {error}"))
    }

    /// With nobody to answer, an ask is a deny.
    pub(crate) fn unattended(mut self) -> Self {
        if self.verdict == Verdict::Ask {
            let question = self.message;
            self.message =
                format!("approval is required, and nobody is there to give it: {question}");
            self.question = Some(question);
            self.verdict = Verdict::Deny;
            self.reason = Reason::Unattended;
        }
        self
    }
}

impl JudgedPart {
    /// The part in rule notation, such as `write({'path': '/tmp/a'})`.
    pub fn call(&self) -> &str {
        &self.call
    }

    /// Allow, ask or deny.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// A stable code for why.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// For a command, its classes, such as `builds` or `destroys`.
    pub fn does(&self) -> Vec<&'static str> {
        self.does.unwrap_or_default().names()
    }

    /// Why it got its verdict, in a few words.
    pub fn why(&self) -> String {
        let mut words = Vec::from_iter(self.note.clone());
        if let Some(entry) = &self.entry {
            words.push(match entry.id() {
                Some(id) if entry.allows() => id.to_owned(),
                Some(_) if self.reason == Reason::Caution => entry.source(),
                None if entry.allows() && entry.is_of_a_preset() => entry.source(),
                _ => format!("{} ({})", entry.rule, entry.source()),
            });
        }
        words.join(" ")
    }
}

impl Serialize for JudgedPart {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("call", &self.call)?;
        object.serialize_entry("verdict", &self.verdict)?;
        object.serialize_entry("reason", &self.reason)?;
        object.serialize_entry(
            "rule",
            &self.entry.as_ref().map(|entry| entry.rule.to_string()),
        )?;
        object.serialize_entry("source", &self.entry.as_ref().map(|entry| entry.source()))?;
        object.serialize_entry("note", &self.note)?;
        if self.does.is_some() {
            object.serialize_entry("does", &self.does())?;
        }
        object.end()
    }
}
