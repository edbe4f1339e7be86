//! Listing and walking folders, within the limits for one call.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::view::CallView;
use crate::limits;

/// One name in a folder.
pub struct DirEntry {
    pub name: OsString,
    /// False for a link to a folder.
    pub is_dir: bool,
    pub is_link: bool,
}

/// What lies under a folder, the nearest first.
#[derive(Default)]
pub struct Walked {
    pub entries: Vec<(PathBuf, DirEntry)>,
    /// The folders that were left when the limit was reached.
    pub unread: Vec<PathBuf>,
}

/// How many entries have been looked at, and how many may be.
type Allowance<'a> = (&'a Cell<usize>, usize);

impl CallView {
    /// What `folder` holds, in order of name. `None` once the call has looked at too much.
    pub fn list(&self, folder: &Path) -> Option<Vec<DirEntry>> {
        self.list_within(folder, (&self.entries_seen, limits::DISK_ENTRIES))
    }

    /// Follows no link. `skips` gets each entry with its folder, and what it rejects is left out
    /// with all under it.
    pub fn walk(&self, folder: &Path, skips: impl Fn(&Path, &DirEntry) -> bool) -> Walked {
        self.walk_within(folder, skips, (&self.entries_seen, limits::DISK_ENTRIES))
    }

    /// As `walk`, under a limit of its own, so that it takes nothing from what the rules need.
    pub fn survey(&self, folder: &Path, skips: impl Fn(&Path, &DirEntry) -> bool) -> Walked {
        self.walk_within(
            folder,
            skips,
            (&self.entries_surveyed, limits::SURVEYED_ENTRIES),
        )
    }

    /// False only when it is certain that there is no link under `folder`.
    pub fn may_hold_a_link(&self, folder: &Path) -> bool {
        let walked = self.walk(folder, |_, _| false);
        !walked.unread.is_empty() || walked.entries.iter().any(|(_, entry)| entry.is_link)
    }

    /// Where the links under `folder` lead when they leave it, and where the links under those
    /// places lead.
    pub fn links_out_of(
        &self,
        folder: &Path,
        skips: impl Fn(&Path, &DirEntry) -> bool,
    ) -> Option<Vec<PathBuf>> {
        let mut reached = vec![folder.to_owned()];
        let mut pending = vec![folder.to_owned()];
        while let Some(folder) = pending.pop() {
            let walked = self.walk(&folder, &skips);
            if !walked.unread.is_empty() {
                return None;
            }
            for (path, _) in walked.entries.iter().filter(|(_, entry)| entry.is_link) {
                let Some(target) = self.real(path) else {
                    continue;
                };
                if reached.len() > limits::FOLLOWED_LINKS {
                    return None;
                }
                if !reached.iter().any(|known| target.starts_with(known)) {
                    pending.push(target.clone());
                    reached.push(target);
                }
            }
        }
        Some(reached.split_off(1))
    }

    fn list_within(&self, folder: &Path, (seen, most): Allowance<'_>) -> Option<Vec<DirEntry>> {
        if self.is_remote {
            return Some(Vec::new());
        }
        let Ok(listing) = std::fs::read_dir(folder) else {
            return Some(Vec::new());
        };
        let mut entries = Vec::new();
        for entry in listing.flatten() {
            seen.set(seen.get() + 1);
            if seen.get() > most {
                return None;
            }
            let kind = entry.file_type().ok();
            entries.push(DirEntry {
                name: entry.file_name(),
                is_dir: kind.is_some_and(|kind| kind.is_dir()),
                is_link: kind.is_some_and(|kind| kind.is_symlink()),
            });
        }
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        Some(entries)
    }

    fn walk_within(
        &self,
        top: &Path,
        skips: impl Fn(&Path, &DirEntry) -> bool,
        allowance: Allowance<'_>,
    ) -> Walked {
        let mut walked = Walked::default();
        let mut pending = VecDeque::from([top.to_owned()]);
        while let Some(folder) = pending.pop_front() {
            let Some(entries) = self.list_within(&folder, allowance) else {
                walked.unread.push(folder);
                walked.unread.extend(pending);
                break;
            };
            for entry in entries.into_iter().filter(|entry| !skips(&folder, entry)) {
                let path = folder.join(&entry.name);
                if entry.is_dir {
                    pending.push_back(path.clone());
                }
                walked.entries.push((path, entry));
            }
        }
        walked
    }
}
