//! `callgate allow`: a blocked call's pass, which lets it through once.
//!
//! The ledger masks a call, so the hook keeps a digest of the whole input beside the session's
//! other files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::{Store, age_of, atomic, digest};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::read_text;

pub const PASS_LASTS: Duration = Duration::from_secs(10 * 60);

/// The host's second event for a call follows the first at once.
const SECOND_EVENT_WITHIN: Duration = Duration::from_secs(60);

fn fingerprint(call: &Call) -> String {
    let mut input = serde_json::Value::Object(call.input.clone());
    input.sort_all_objects();
    digest(
        &json!([
            call.location.cwd.as_deref().map(Path::to_string_lossy),
            call.tool,
            input
        ])
        .to_string(),
    )
}

/// A host adds the model's reason to the input of its second event.
fn without_its_description(call: &Call) -> String {
    let mut call = call.clone();
    call.input.shift_remove("description");
    fingerprint(&call)
}

impl Store {
    fn pass_file(&self, session: &str, name: &str) -> PathBuf {
        self.session_path(session, "passes").join(name)
    }

    pub fn note_blocked(&self, session: &str, id: &str, call: &Call) -> Result<()> {
        if !self.session_path(session, "passes").exists() {
            self.sweep_sessions();
        }
        atomic::write(
            &self.pass_file(session, &format!("blocked-{id}")),
            fingerprint(call),
        )
    }

    /// Each block gives one pass.
    pub fn give_pass(&self, session: &str, id: &str) -> Result<()> {
        let blocked = self.pass_file(session, &format!("blocked-{id}"));
        let Some(fingerprint) =
            read_text(&blocked)?.filter(|text| text.chars().all(|c| c.is_ascii_hexdigit()))
        else {
            let help = "it is for a call that a hook blocked in the last day because it could not ask, and it works once for each block";
            return Err(Error::new("that call is not waiting for a pass").help(help));
        };
        atomic::write(
            &self.pass_file(session, &format!("pass-{fingerprint}")),
            String::new(),
        )?;
        Ok(std::fs::remove_file(blocked)?)
    }

    pub fn has_passes(&self, session: &str) -> bool {
        self.session_path(session, "passes").exists()
    }

    /// Whoever removes the file has used the pass. `call_id` is the host's.
    pub fn take_pass(&self, session: &str, call: &Call, call_id: Option<&str>) -> bool {
        let pass = self.pass_file(session, &format!("pass-{}", fingerprint(call)));
        let is_fresh = age_of(&pass).is_some_and(|age| age < PASS_LASTS);
        if std::fs::remove_file(pass).is_err() || !is_fresh {
            return false;
        }
        let used = json!([without_its_description(call), call_id, call.tool]);
        atomic::write(&self.pass_file(session, "used"), used.to_string()).ok();
        true
    }

    /// True when this event is the second for the call that has just used a pass: the host's own
    /// prompt for it, or the same call under another tool's name. Any other event ends that use.
    pub fn continues_a_pass(
        &self,
        session: &str,
        call: &Call,
        call_id: Option<&str>,
        is_a_prompt: bool,
    ) -> bool {
        let file = self.pass_file(session, "used");
        let is_fresh = age_of(&file).is_some_and(|age| age < SECOND_EVENT_WITHIN);
        let used = read_text(&file)
            .ok()
            .flatten()
            .and_then(|text| serde_json::from_str::<(String, Option<String>, String)>(&text).ok());
        let Some((first, first_id, tool)) = used else {
            return false;
        };
        if std::fs::remove_file(&file).is_err() || !is_fresh {
            return false;
        }
        if is_a_prompt {
            first == without_its_description(call)
        } else {
            call_id.is_some() && first_id.as_deref() == call_id && tool != call.tool
        }
    }
}
