//! The hosts' own OS sandboxes, set up to follow the policy. They contain code that the gate cannot
//! read.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::payload::Payload;
use crate::call::Call;
use crate::error::Result;
use crate::gate::access::{Access, Closed};
use crate::gate::decision::Decision;
use crate::text::home_as_tilde;

/// A host's sandbox that callgate can turn on. Each only spells the lists of an [`Access`].
pub trait Sandbox {
    /// The file that describes it.
    fn file(&self) -> Option<PathBuf>;

    /// Programs without which the host will not start.
    fn needed_programs(&self) -> &'static [&'static str];

    /// A command that runs the words after it inside this sandbox, if the host has one.
    fn runner(&self) -> Option<&'static [&'static str]>;

    /// `text` holds the person's own settings, and none of callgate's.
    fn turn_on(&self, text: Option<&str>, path: &Path, access: &Access) -> Result<Written>;

    /// True when the user's settings have a sandbox on, whoever set it.
    fn is_on(&self, project: Option<&Path>) -> bool;

    /// What makes the settings looser than `access`, as far as the host's files show.
    fn why_looser(&self, access: &Access, project: &Path) -> Option<String>;

    /// True when this very call will run in the sandbox that the settings describe.
    fn will_hold(
        &self,
        payload: &Payload,
        call: &Call,
        decision: &Decision,
        access: &Access,
    ) -> bool;

    /// True when the agent's command line switches it off or replaces it.
    fn is_overridden_by(&self, words: &[String]) -> bool;
}

/// A host's new settings, and where they differ from the lists.
pub struct Written {
    pub text: String,
    pub notes: Vec<String>,
}

/// An absolute path as a person would write it.
pub fn spelt(path: &str) -> String {
    if path.starts_with('/') {
        home_as_tilde(Path::new(path))
    } else {
        path.to_owned()
    }
}

pub fn paths<'a>(closed: impl IntoIterator<Item = &'a Closed>) -> IndexSet<String> {
    closed
        .into_iter()
        .map(|closed| spelt(&closed.path))
        .collect()
}

/// `**/NAME`, if the file lies in the project, where that pattern closes it too.
pub fn pattern_for(closed: &Closed, project: &Path) -> Option<String> {
    let name = Path::new(&closed.path)
        .strip_prefix(project)
        .ok()?
        .file_name()?;
    Some(format!("**/{}", name.to_str()?))
}

pub fn is_not_closed(path: &str) -> String {
    format!("it does not close {}", spelt(path))
}

pub fn opens_more(what: &str) -> String {
    format!("it opens {what}, which the policy does not")
}
