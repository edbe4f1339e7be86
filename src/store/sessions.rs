//! What holds for one session of a host: its grants, its mode, and the calls whose answer is still to come.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::ledger::Record;
use super::{Store, atomic, digest, save};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::policy::scope::Scope;
use crate::policy::source::read_text;
use crate::rule::Rule;
use crate::verdict::Mode;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A session can be resumed long after, and a strict mode that lapsed would loosen it.
const MODES_KEPT: Duration = Duration::from_secs(90 * 24 * 60 * 60);
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct SessionMode {
    version: u32,
    mode: Mode,
    /// True when a model may have set it, so that it holds only where it is the stricter.
    only_tightens: bool,
}

/// A call that the host may prompt for.
#[derive(Debug, Serialize, Deserialize)]
pub struct Asked {
    pub record: Record,
    /// The host's id for the call.
    pub call_id: Option<String>,
    /// Where the answer will be written, and how long that file was before.
    pub transcript: Option<(PathBuf, u64)>,
}

impl Store {
    /// The id is the host's, so it is hashed.
    fn session_path(&self, session: &str, extension: &str) -> PathBuf {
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
        Self {
            rules: session.map_or(self.rules.clone(), |session| self.session_file(session)),
            ..self
        }
    }

    /// Grants for every hook process of one host session, until they expire.
    pub fn grant_for_session(
        &self,
        session: &str,
        grants: &[(Rule, Scope)],
        reason: Option<&str>,
    ) -> Result<()> {
        let file = self.session_file(session);
        let ending = |scope: &Scope| {
            if scope.expires.is_some() {
                scope.clone()
            } else {
                scope.clone().until(SystemTime::now() + DAY)
            }
        };
        atomic::update(&file, |text| {
            Ok((text.is_none().then(|| format!("version: {VERSION}\n")), ()))
        })?;
        save::grant(
            &file,
            &grants
                .iter()
                .map(|(rule, scope)| (rule.clone(), ending(scope)))
                .collect::<Vec<_>>(),
            reason,
        )?;
        self.sweep_sessions();
        Ok(())
    }

    /// The session's mode, where it would otherwise be `usual`.
    pub fn session_mode(&self, session: &str, usual: Mode) -> Result<Option<Mode>> {
        let path = self.session_path(session, "mode");
        let read = |text: String| {
            let saved = serde_json::from_str::<SessionMode>(&text)
                .ok()
                .filter(|saved| saved.version == VERSION);
            saved
                .map(|saved| {
                    if saved.only_tightens {
                        saved.mode.min(usual)
                    } else {
                        saved.mode
                    }
                })
                .ok_or_else(|| {
                    Error::io("read", &path, "it is not a session's mode").help("delete it")
                })
        };
        read_text(&path)?.map(read).transpose()
    }

    pub fn set_session_mode(&self, session: &str, mode: Mode, only_tightens: bool) -> Result<()> {
        let text = serde_json::to_string(&SessionMode {
            version: VERSION,
            mode,
            only_tightens,
        })?;
        atomic::update(&self.session_path(session, "mode"), |_| {
            Ok((Some(text + "\n"), ()))
        })
    }

    /// Each call gets a file, so hooks need no lock, and whoever removes it has claimed its answer.
    pub fn note_asked(&self, session: &str, asked: &Asked) -> Result<()> {
        let folder = self.session_path(session, "asked");
        if !folder.exists() {
            self.sweep_sessions();
            atomic::create_private_folder(&folder)?;
        }
        let mut file = std::fs::File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(folder.join(&asked.record.id))?;
        Ok(file.write_all(serde_json::to_string(asked)?.as_bytes())?)
    }

    /// For a host that asks twice about one call: keeps what the inbox said, and returns what was kept before.
    pub fn swap_last_wait(&self, session: &str, outcome: Option<String>) -> Result<Option<String>> {
        let path = self.session_path(session, "wait");
        if outcome.is_none() && !path.exists() {
            return Ok(None);
        }
        atomic::update(&path, |before| {
            Ok((Some(outcome.unwrap_or_default()), before.map(str::to_owned)))
        })
    }

    /// Oldest first.
    pub fn asked(&self, session: &str) -> Vec<(PathBuf, Asked)> {
        let read = |path: PathBuf| {
            Some((
                path.clone(),
                serde_json::from_str::<Asked>(&read_text(&path).ok()??).ok()?,
            ))
        };
        let mut asked: Vec<_> = entries(&self.session_path(session, "asked"))
            .filter_map(read)
            .collect();
        asked.sort_by_key(|(_, asked)| asked.record.time);
        asked
    }

    /// Under the lock that saves take, or a session that is being renewed could lose its new grant.
    fn sweep_sessions(&self) {
        let folder = self.folder.join("sessions");
        let Ok(_lock) = atomic::lock(&folder) else {
            return;
        };
        for path in entries(&folder) {
            let age = path
                .metadata()
                .and_then(|file| file.modified())
                .ok()
                .and_then(|time| time.elapsed().ok())
                .unwrap_or_default();
            let is_spent = |policy: Policy| {
                policy.entries().all(|entry| entry.scope.has_expired())
                    && (age > DAY || policy.entries().next().is_some())
            };
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("asked") if age > DAY => drop(std::fs::remove_dir_all(&path)),
                Some("wait") if age > DAY => drop(std::fs::remove_file(&path)),
                Some("mode") if age > MODES_KEPT => drop(std::fs::remove_file(&path)),
                Some("yaml") if Policy::load(&path).is_ok_and(is_spent) => {
                    drop(std::fs::remove_file(&path))
                }
                _ => {}
            }
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}
