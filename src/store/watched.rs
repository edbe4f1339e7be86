//! A file that is parsed again only when it changes.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use crate::error::Result;
use crate::input::read_text;

/// File times are coarse, so for this long after a change the content is compared as well.
const SETTLING: Duration = Duration::from_secs(2);

/// A file's inode, its length, and the seconds and nanoseconds of its last change.
type Stamp = (u64, u64, i64, i64);

/// What was made of one file, and what is needed to tell whether that is still true.
#[derive(Debug, Clone)]
pub struct Watched<T> {
    /// `None` while it cannot be relied on.
    stamp: Option<Stamp>,
    known: Option<Known<T>>,
}

#[derive(Debug, Clone)]
struct Known<T> {
    /// `None` for a missing file.
    text: Option<String>,
    value: Result<T>,
}

impl<T> Default for Watched<T> {
    fn default() -> Self {
        Self {
            stamp: None,
            known: None,
        }
    }
}

impl<T: Clone> Watched<T> {
    pub fn last(&self) -> Option<&T> {
        self.known.as_ref()?.value.as_ref().ok()
    }

    /// Drops what was parsed if `is_stale` says so, or if it failed: the fault may lie in a file
    /// that this one uses.
    pub fn refresh(&mut self, path: &Path, is_stale: impl FnOnce(&T) -> bool) {
        if self.known.is_some() && self.last().is_none_or(is_stale) && path.is_file() {
            self.known = None;
        }
    }

    /// `parse` gets `None` for a missing file.
    pub fn get(&mut self, path: &Path, parse: impl FnOnce(Option<&str>) -> Result<T>) -> Result<T> {
        let stamp = stamp_of(path);
        if let Some(known) = &self.known {
            // A pipe, as `--rules <(...)` names, can be read only once.
            let is_a_pipe = || path.exists() && !path.is_file();
            if (stamp.is_some() && stamp == self.stamp) || is_a_pipe() {
                return known.value.clone();
            }
        }
        let text = read_text(path)?;
        self.stamp = stamp;
        if let Some(known) = &self.known
            && known.text == text
        {
            return known.value.clone();
        }
        let value = parse(text.as_deref());
        self.known = Some(Known {
            text,
            value: value.clone(),
        });
        value
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    let file = std::fs::metadata(path).ok()?;
    if file.modified().ok()?.elapsed().ok()? <= SETTLING {
        return None;
    }
    Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}
