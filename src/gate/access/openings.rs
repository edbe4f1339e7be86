//! The allows for files, and the build caches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{Stops, is_for_the_zone};
use super::globs::has_a_special_character;
use super::{Closed, Translator};
use crate::analysis::catalog::table::{BUILD_CACHES, CACHES_ON_MACOS};
use crate::gate::matching::anchored::Anchored;
use crate::policy::entry::{Entry, Origin};
use crate::policy::packaged::SECRET_FILES;
use crate::rule::ToolName;
use crate::rule::pattern::Pattern;

impl Translator<'_> {
    /// Returns the folders that the person's own allows have opened.
    pub(super) fn open_for_writing(&mut self, stops: &Stops) -> Vec<PathBuf> {
        let allows: Vec<_> = self
            .for_tool("write")
            .into_iter()
            .filter(|entry| entry.allows())
            .collect();
        self.open_caches(&allows, stops);
        let mut opened = Vec::new();
        for allow in allows.iter().filter(|allow| !allow.is_packaged()) {
            let Some(pattern) = allow.rule.pattern("path") else {
                continue;
            };
            for item in pattern.items().iter().filter(|item| {
                item.as_str().starts_with(['/', '~', '*', '$']) || item.glob().is_none()
            }) {
                match self.writable_folder(allow, item, stops) {
                    Ok(folder) => opened.push(folder),
                    Err(why) => self.leave_out(allow, why),
                }
            }
        }
        self.access.writable.extend(
            opened
                .iter()
                .map(|folder| folder.to_string_lossy().into_owned()),
        );
        opened
    }

    fn open_caches(&mut self, allows: &[Arc<Entry>], stops: &Stops) {
        let mut caches = Vec::from_iter(BUILD_CACHES.iter());
        if cfg!(target_os = "macos") {
            caches.extend(CACHES_ON_MACOS.iter());
        }
        for cache in caches {
            let zone = if cache.starts_with('~') {
                "other"
            } else {
                "temp"
            };
            let folder = self
                .view
                .anchor(Path::new(cache))
                .and_then(|folder| self.view.real(&folder));
            let Some(folder) = folder else { continue };
            if self.is_closed_zone(zone, allows, stops)
                || self.lies_in_what_is_closed(&folder, stops)
            {
                continue;
            }
            if zone == "temp" {
                let tmpdir = self.view.world.path_in("TMPDIR");
                self.access.is_tmpdir_writable =
                    !tmpdir.is_some_and(|tmpdir| self.contains_the_home(&tmpdir));
            }
            if !self.contains_the_home(&folder) {
                self.access
                    .writable
                    .insert(folder.to_string_lossy().into_owned());
            }
        }
    }

    /// In a container the home may lie in /tmp, and must not be opened with it.
    fn contains_the_home(&self, folder: &Path) -> bool {
        self.view
            .real_home()
            .is_some_and(|home| home.starts_with(folder))
    }

    /// True when a stop for all writes there has no allow above it.
    fn is_closed_zone(&self, zone: &str, allows: &[Arc<Entry>], stops: &Stops) -> bool {
        for stop in &stops.everywhere {
            let is_opened_above = allows
                .iter()
                .any(|allow| self.outranks(allow, stop) && self.is_for_the_whole(allow, zone));
            if is_for_the_zone(stop, zone) && !is_opened_above {
                return true;
            }
        }
        false
    }

    fn writable_folder(
        &self,
        allow: &Arc<Entry>,
        item: &Pattern,
        stops: &Stops,
    ) -> Result<PathBuf, &'static str> {
        let folder = self.whole_folder(allow, item)?;
        let any_depth = stops
            .by_name
            .iter()
            .filter(|sought| sought.tool == ToolName::Write && !sought.stop.is_packaged())
            .map(|sought| &sought.stop);
        if stops
            .everywhere
            .iter()
            .chain(any_depth)
            .any(|stop| !self.outranks(allow, stop))
        {
            return Err("an ask or deny above it cannot be closed inside it");
        }
        if self.lies_in_what_is_closed(&folder, stops) {
            return Err("it lies inside a folder that is closed");
        }
        Ok(folder)
    }

    fn lies_in_what_is_closed(&self, folder: &Path, stops: &Stops) -> bool {
        if self.access.is_project_read_only && folder.starts_with(&self.root) {
            return true;
        }
        if stops
            .by_prefix
            .iter()
            .any(|closed| folder.to_string_lossy().starts_with(&closed.prefix))
        {
            return true;
        }
        let is_no_caution = |closed: &&Closed| !matches!(closed.by.origin, Origin::Caution(_));
        self.access
            .unwritable
            .iter()
            .filter(is_no_caution)
            .chain(&self.access.unreadable)
            .any(|closed| folder.starts_with(self.root.join(&closed.path)))
    }

    /// The folder or file, if the allow is for all of it, under all conditions.
    fn whole_folder(&self, allow: &Entry, item: &Pattern) -> Result<PathBuf, &'static str> {
        if !self.is_plain_allow(allow, "path") {
            return Err("a sandbox knows no scope, expiry or condition");
        }
        let anchored = Anchored::new(item.glob().unwrap_or("*"), None, &self.view);
        let is_whole = |start: &PathBuf| {
            anchored.is_whole_folder() || (anchored.tail.is_empty() && self.view.is_file(start))
        };
        let start = anchored.start.clone().filter(is_whole);
        start
            .filter(|start| !has_a_special_character(&start.to_string_lossy()))
            .ok_or("only a whole folder, or a file that exists, can be opened")
    }

    /// An exception holds only if it outranks every rule that closes something in or around it.
    pub(super) fn open_for_reading(&mut self) {
        for allow in self
            .for_tool("read")
            .iter()
            .filter(|entry| entry.allows() && !entry.is_packaged())
        {
            for item in allow.rule.pattern("path").map_or(&[][..], Pattern::items) {
                let is_an_exception = self
                    .access
                    .unreadable
                    .iter()
                    .any(|closed| self.outranks(allow, &closed.by));
                let folder = match self.whole_folder(allow, item) {
                    Ok(folder) => folder,
                    Err(why) if is_an_exception => {
                        self.leave_out(allow, why);
                        continue;
                    }
                    Err(_) => continue,
                };
                let start_of = |closed: &Closed| {
                    self.root
                        .join(closed.path.split('*').next().unwrap_or_default())
                };
                let around: Vec<_> = self
                    .access
                    .unreadable
                    .iter()
                    .filter(|closed| {
                        folder.starts_with(start_of(closed))
                            || (closed.path.contains('*') && start_of(closed).starts_with(&folder))
                    })
                    .collect();
                if around
                    .iter()
                    .all(|closed| !self.outranks(allow, &closed.by))
                {
                    continue;
                }
                if around.iter().all(|closed| {
                    self.outranks(allow, &closed.by) && closed.path.starts_with('/')
                        || closed.by.id() == Some(SECRET_FILES)
                            && Path::new(&closed.path) != folder
                            && !closed.is_needed
                }) {
                    self.access
                        .readable
                        .insert(folder.to_string_lossy().into_owned());
                } else {
                    self.leave_out(allow, "the sandbox cannot make this exception");
                }
            }
        }
    }
}
