//! A file that is parsed again only when it changes.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use crate::error::Result;
use crate::policy::source::read_text;

/// File times are coarse, so for this long after a change the content is compared as well.
const SETTLING: Duration = Duration::from_secs(2);

type Stamp = (u64, u64, i64, i64);

#[derive(Debug, Clone)]
pub struct Watched<T> {
    /// `None` while it cannot be relied on.
    stamp: Option<Stamp>,
    known: Option<(Option<String>, Result<T>)>,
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
        self.known.as_ref()?.1.as_ref().ok()
    }

    /// Drops what was parsed if `is_stale` says so, or if it failed: the fault may lie in a file that this one uses.
    pub fn refresh(&mut self, path: &Path, is_stale: impl FnOnce(&T) -> bool) {
        self.known
            .take_if(|(_, value)| value.as_ref().map_or(true, is_stale) && path.is_file());
    }

    /// `parse` gets `None` for a missing file.
    pub fn get(&mut self, path: &Path, parse: impl FnOnce(Option<&str>) -> Result<T>) -> Result<T> {
        let settled = std::fs::metadata(path).ok().filter(|file| {
            file.modified()
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > SETTLING))
        });
        let stamp = settled.map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        if let Some((_, value)) = self
            .known
            .as_ref()
            .filter(|_| stamp.is_some() && stamp == self.stamp)
        {
            return value.clone();
        }
        // A pipe, as `--rules <(...)` names, can be read only once.
        if let Some((_, value)) = self
            .known
            .as_ref()
            .filter(|_| path.exists() && !path.is_file())
        {
            return value.clone();
        }
        let text = read_text(path)?;
        self.stamp = stamp;
        self.known.take_if(|(known, _)| *known != text);
        self.known
            .get_or_insert_with(|| {
                let value = parse(text.as_deref());
                (text, value)
            })
            .1
            .clone()
    }
}
