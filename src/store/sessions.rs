//! What is kept for one session of a host: its grants, its mode, and the calls whose answer is
//! still to come.

use std::cmp::Reverse;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::ledger::Record;
use super::{Store, age_of, atomic, digest, paths_in, save};
use crate::error::{Error, Result};
use crate::input::{read_existing, read_text};
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::verdict::Mode;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A session can be resumed long after, and a strict mode that lapsed would loosen it.
const MODES_KEPT: Duration = Duration::from_secs(90 * 24 * 60 * 60);
const VERSION: u32 = 1;

/// Notes that one session keeps. A person answers the newest prompts, so the oldest notes go.
const MOST_NOTES: usize = 64;

const LONGEST_NOTE: usize = 64 << 10;

/// The content of a session's `.mode` file.
#[derive(Serialize, Deserialize)]
struct SessionMode {
    version: u32,
    mode: Mode,
    /// True when a model may have set it, so that it holds only where it is the stricter.
    only_tightens: bool,
}

/// Who has asked for a session's mode.
#[derive(Clone, Copy, PartialEq)]
pub enum SetBy {
    Person,
    /// A model could have sent the words.
    Anyone,
}

/// A call that the host may prompt for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Asked {
    pub record: Record,
    /// The host's id for the call.
    pub call_id: Option<String>,
    /// Where the answer will be written, and how long that file was before.
    pub transcript: Option<(PathBuf, u64)>,
    /// The rules that the host's "don't ask again" has named, as Claude Code writes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prompted: Vec<String>,
}

impl Store {
    /// The id is the host's, so it is hashed.
    pub(super) fn session_path(&self, session: &str, extension: &str) -> PathBuf {
        self.folder
            .join("sessions")
            .join(digest(session))
            .with_extension(extension)
    }

    /// A session's grants are a small policy file of their own.
    pub fn session_file(&self, session: &str) -> PathBuf {
        self.session_path(session, "yaml")
    }

    /// The same store, with a session's grants in the place of the user's file.
    pub fn of_session(self, session: Option<&str>) -> Self {
        match session {
            Some(session) => Self {
                rules: self.session_file(session),
                ..self
            },
            None => self,
        }
    }

    /// Grants for every hook process of one host session, until they expire.
    pub fn grant_for_session(&self, session: &str, grants: &[Entry]) -> Result<()> {
        let file = self.session_file(session);
        atomic::update(&file, |text| match text {
            Some(_) => Ok((None, ())),
            None => Ok((Some(format!("version: {VERSION}\n")), ())),
        })?;
        let mut grants = grants.to_vec();
        for grant in &mut grants {
            if grant.scope.expires.is_none() {
                grant.scope = grant.scope.clone().until(SystemTime::now() + DAY);
            }
        }
        save::grant(&file, &grants)?;
        self.sweep_sessions();
        Ok(())
    }

    /// The session's mode, where it would otherwise be `usual`.
    pub fn session_mode(&self, session: &str, usual: Mode) -> Result<Option<Mode>> {
        let path = self.session_path(session, "mode");
        let Some(text) = read_text(&path)? else {
            return Ok(None);
        };
        match serde_json::from_str::<SessionMode>(&text) {
            // Release 2 could save it, and it must not outlast the variable that allowed it.
            Ok(saved) if saved.version == VERSION && saved.mode == Mode::Yolo => Ok(None),
            Ok(saved) if saved.version == VERSION && saved.only_tightens => {
                Ok(Some(saved.mode.min(usual)))
            }
            Ok(saved) if saved.version == VERSION => Ok(Some(saved.mode)),
            _ => Err(Error::io("read", &path, "it is not a session's mode").help("delete it")),
        }
    }

    pub fn set_session_mode(&self, session: &str, mode: Mode, by: SetBy) -> Result<()> {
        let saved = SessionMode {
            version: VERSION,
            mode,
            only_tightens: by == SetBy::Anyone,
        };
        atomic::write(
            &self.session_path(session, "mode"),
            serde_json::to_string(&saved)? + "\n",
        )
    }

    /// Notes the session that a new one in this project would continue: the last to end there, or
    /// to switch its mode.
    pub fn note_last_session(&self, project: &Path, session: &str) -> Result<()> {
        let file = self.session_path(&project.to_string_lossy(), "last");
        if self.session_path(session, "mode").exists() || file.exists() {
            atomic::write(&file, session.to_owned())
        } else {
            Ok(())
        }
    }

    pub fn last_session(&self, project: &Path) -> Option<String> {
        read_text(&self.session_path(&project.to_string_lossy(), "last")).ok()?
    }

    /// For a host that asks twice about one call: keeps what came of the first wait.
    pub fn keep_last_wait(&self, session: &str, outcome: String) -> Result<()> {
        atomic::write(&self.session_path(session, "wait"), outcome)
    }

    /// Returns what was kept, and clears it.
    pub fn take_last_wait(&self, session: &str) -> Result<Option<String>> {
        let path = self.session_path(session, "wait");
        if !path.exists() {
            return Ok(None);
        }
        atomic::update(&path, |before| {
            Ok((Some(String::new()), before.map(str::to_owned)))
        })
    }

    /// Each call gets a file, so hooks need no lock, and whoever removes it has claimed its answer.
    pub fn note_asked(&self, session: &str, asked: &Asked) -> Result<()> {
        let folder = self.session_path(session, "asked");
        if !folder.exists() {
            self.sweep_sessions();
            atomic::create_private_folder(&folder)?;
        }
        let mut text = serde_json::to_string(asked)?;
        if text.len() > LONGEST_NOTE {
            let record = asked.record.cut();
            text = serde_json::to_string(&Asked {
                record,
                prompted: Vec::new(),
                ..asked.clone()
            })?;
        }
        if text.len() > LONGEST_NOTE {
            return Ok(());
        }
        let mut options = std::fs::File::options();
        options.write(true).create(true).truncate(true).mode(0o600);
        Ok(options
            .open(folder.join(&asked.record.id))?
            .write_all(text.as_bytes())?)
    }

    /// Each with the file that notes it, oldest first.
    pub fn asked(&self, session: &str) -> Vec<(PathBuf, Asked)> {
        let mut found = Vec::new();
        for path in newest_notes(&self.session_path(session, "asked")) {
            if let Ok(text) = read_existing(&path)
                && let Ok(asked) = serde_json::from_str::<Asked>(&text)
            {
                found.push((path, asked));
            }
        }
        found.sort_by_key(|(_, asked)| asked.record.time);
        found
    }

    /// Under the lock that saves take, or a session that is being renewed could lose its new grant.
    pub(super) fn sweep_sessions(&self) {
        let folder = self.folder.join("sessions");
        let Ok(_lock) = atomic::lock(&folder) else {
            return;
        };
        for path in paths_in(&folder) {
            let age = age_of(&path).unwrap_or_default();
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("asked" | "passes") if age > DAY => std::fs::remove_dir_all(&path).ok(),
                Some("wait") if age > DAY => std::fs::remove_file(&path).ok(),
                Some("mode" | "last") if age > MODES_KEPT => std::fs::remove_file(&path).ok(),
                Some("yaml") if has_only_expired_grants(&path, age) => {
                    std::fs::remove_file(&path).ok()
                }
                _ => continue,
            };
        }
    }

    pub fn has_sessions(&self) -> bool {
        self.folder.join("sessions").exists()
    }
}

/// A new file with no grant is about to get one.
fn has_only_expired_grants(file: &Path, age: Duration) -> bool {
    let Ok(policy) = Policy::load(file) else {
        return false;
    };
    let is_about_to_be_filled = age <= DAY && policy.entries().next().is_none();
    !is_about_to_be_filled && policy.entries().all(|entry| entry.scope.has_expired())
}

/// Removes those that are past the limit.
fn newest_notes(folder: &Path) -> Vec<PathBuf> {
    let mut notes = paths_in(folder);
    if notes.len() > MOST_NOTES {
        notes.sort_by_cached_key(|note| {
            Reverse(note.metadata().and_then(|file| file.modified()).ok())
        });
        for old in notes.split_off(MOST_NOTES) {
            std::fs::remove_file(old).ok();
        }
    }
    notes
}
