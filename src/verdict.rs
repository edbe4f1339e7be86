//! The closed vocabularies: verdicts, modes, audiences and reasons.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Serialize, de};

use crate::error::Error;
use crate::text::suggestion;

/// Reads one of the words in any case. An error from inside a visitor keeps its place in the file.
struct AnyCase<T>(&'static [&'static str], PhantomData<T>);

impl<T: FromStr> de::Visitor<'_> for AnyCase<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "one of {}", self.0.join(", "))
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<T, E> {
        word.parse().map_err(|_| E::unknown_variant(word, self.0))
    }
}

/// Defines an ordered enum whose variants each have one spelling, shared by YAML, JSON, flags and
/// messages.
macro_rules! vocabulary {
    (
        $(#[$meta:meta])* $name:ident, $noun:literal {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub(crate) const WORDS: &[&str] = &[$($word),+];

            /// The word that files, flags and JSON use.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self, Error> {
                match word.to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => {
                        let error = Error::new(format!("unknown {} `{word}`", $noun));
                        Err(error.help(suggestion(word, Self::WORDS)))
                    }
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: de::Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
                value.deserialize_str(AnyCase(Self::WORDS, PhantomData))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(self.as_str())
            }
        }
    };
}

vocabulary! {
    /// The answer to a call. A greater verdict is a stricter one.
    Verdict, "verdict" {
        /// The call may run.
        Allow = "allow",
        /// A person must decide.
        Ask = "ask",
        /// The call must not run.
        Deny = "deny",
    }
}

vocabulary! {
    /// How much the gate lets through.
    #[derive(Default)]
    Mode, "mode" {
        /// Everything asks, except what is denied.
        Strict = "strict",
        /// Rules decide, and an unmatched call asks.
        #[default]
        Normal = "normal",
        /// Rules decide, and an unmatched call is allowed.
        Permissive = "permissive",
        /// Everything is allowed. Needs `ALLOW_AUTONOMOUS=true`, and cannot be saved in a file.
        Yolo = "yolo",
    }
}

vocabulary! {
    /// Who triggered a call. A greater audience is a less trusted one.
    #[derive(Default)]
    Audience, "audience" {
        /// The user.
        #[default]
        Personal = "personal",
        /// Someone on the user's team.
        Team = "team",
        /// Anyone.
        Public = "public",
    }
}

vocabulary! {
    /// What is saved from a person's answers to an agent's own prompts.
    #[derive(Default)]
    Learn, "way to learn" {
        /// Nothing.
        Never = "never",
        /// "Don't ask again" saves a grant for the repository.
        #[default]
        WhenTold = "when-told",
        /// A plain yes also saves a grant, for that session.
        Session = "session",
    }
}

vocabulary! {
    /// Where a saved offer holds.
    #[non_exhaustive]
    Keep, "scope" {
        /// In the call's session, for 24 hours.
        Session = "session",
        /// In the folder of the call's files, else its working directory.
        Here = "here",
        /// In the call's repository and its worktrees.
        Repo = "repo",
        /// Everywhere.
        Anywhere = "anywhere",
    }
}

vocabulary! {
    /// A stable code for why a call got its verdict. Of parts with the same verdict, the one with
    /// the greatest reason explains the call.
    #[non_exhaustive]
    Reason, "reason" {
        /// An allow rule or a grant matched.
        Allowed = "allowed",
        /// Nothing matched, and the mode is permissive.
        Permissive = "permissive",
        /// The mode is yolo.
        Yolo = "yolo",
        /// Nothing matched.
        Unmatched = "unmatched",
        /// A packaged caution matched, and no grant covers the call.
        Caution = "caution",
        /// The mode is strict.
        Strict = "strict",
        /// The gate cannot tell what the call would do.
        Doubt = "doubt",
        /// An ask rule matched.
        AskRule = "ask_rule",
        /// A deny rule matched.
        DenyRule = "deny_rule",
        /// A guard matched.
        Guard = "guard",
        /// The call would ask, and nobody is there to answer.
        Unattended = "approval_required_unattended",
        /// A person was asked, and approved.
        Approved = "approved",
        /// A person was asked, and refused.
        Refused = "refused",
        /// The call or the policy could not be read, or the gate failed.
        Error = "error",
        }
}

impl Reason {
    /// True for an ask that a grant can answer.
    pub(crate) fn yields_to_a_grant(self) -> bool {
        matches!(self, Self::Unmatched | Self::Caution)
    }
}
