//! An approval gate for AI agents' tool calls: may this call run? The answer is allow, ask or deny,
//! with the reason.
//!
//! ```
//! use callgate::{Call, Gate, Policy, Verdict};
//!
//! let policy: Policy = r#"
//! rules:
//!   - deny: git push --force
//!     reason: Use --force-with-lease.
//! "#
//! .parse()?;
//! let mut gate = Gate::new(policy);
//!
//! assert_eq!(gate.decide(&Call::shell("git status | head -3")).verdict(), Verdict::Allow);
//! assert_eq!(gate.decide(&Call::shell("git push origin main -f")).verdict(), Verdict::Deny);
//!
//! // Nothing covers this call, so it asks. The person takes the first offer.
//! let call = Call::shell("npm test -- auth");
//! assert_eq!(gate.decide(&call).message(), "no rule matches: npm test -- auth");
//! let offer = gate.offers(&call).remove(0);
//! assert_eq!(offer.label(), "any npm test");
//! for rule in offer.rules() {
//!     gate.grant(rule.clone(), offer.scope());
//! }
//! assert_eq!(gate.decide(&Call::shell("npm test")).verdict(), Verdict::Allow);
//! # Ok::<(), callgate::Error>(())
//! ```
//!
//! [`Service`] works on the files that the `callgate` command uses: it also saves grants and writes
//! the ledger. To leave out the command's dependencies, depend on this crate with `default-features
//! = false`.

// Some of the core's private items serve only the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

#[cfg(feature = "cli")]
mod agents;
#[deny(clippy::disallowed_methods)]
mod analysis;
mod call;
#[cfg(feature = "cli")]
mod cli;
mod diagnostic;
mod environment;
mod error;
#[deny(clippy::disallowed_methods)]
mod gate;
mod input;
mod limits;
mod policy;
#[cfg(test)]
#[cfg(feature = "cli")]
mod properties;
#[deny(clippy::disallowed_methods)]
mod rule;
mod store;
mod text;
mod verdict;
#[cfg(feature = "cli")]
mod workbench;
mod world;

pub use call::Call;
#[cfg(fuzzing)]
pub use cli::fuzzing::check_parsers;
/// The `callgate` binary's entry point, and no part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::Error;
pub use gate::Gate;
pub use gate::decision::{Decision, JudgedPart};
pub use gate::offer::Offer;
pub use policy::Policy;
pub use policy::scope::Scope;
pub use rule::Rule;
#[cfg(fuzzing)]
pub use store::edit_check::check_edits;
pub use store::service::Service;
pub use verdict::{Audience, Keep, Mode, Reason, Verdict};
