//! Closing the files that exist, where a sandbox cannot take the rule's pattern or its exceptions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Map;

use super::{Closed, Survey, Translator, close};
use crate::analysis::catalog::table::ALWAYS_SECRET_NAMES;
use crate::analysis::search::secrets::{has_a_secret_name, is_filled_by_a_tool};
use crate::call::Call;
use crate::gate::decision::Decision;
use crate::gate::matching::anchored::Anchored;
use crate::gate::matching::file_names::NameCase;
use crate::policy::entry::{Entry, Origin};
use crate::policy::packaged::SECRET_FILES;
use crate::rule::ToolName;
use crate::verdict::{Mode, Verdict};
use crate::world::walk::DirEntry;

/// An ask or deny whose matches are looked for on the disk.
pub(super) struct Sought {
    pub anchored: Anchored,
    pub stop: Arc<Entry>,
    pub tool: ToolName,
}

/// Where a walk is.
#[derive(Clone, Copy, PartialEq)]
enum Area {
    Project,
    Opened,
    /// Only readable.
    Home,
}

impl Translator<'_> {
    pub(super) fn close_by_name(&mut self, sought: &[Sought], opened: &[PathBuf], survey: Survey) {
        let caution = self
            .entries
            .iter()
            .find(|entry| entry.id() == Some(SECRET_FILES) && !entry.allows())
            .map(|entry| Arc::clone(entry));
        let mut areas = vec![(self.root.clone(), Area::Project)];
        if survey == Survey::Everywhere {
            areas.extend(opened.iter().map(|folder| (folder.clone(), Area::Opened)));
            areas.extend(self.view.real_home().map(|home| (home, Area::Home)));
        }
        let mut open_names = Vec::new();
        for (top, area) in areas {
            // Hidden folders in the home belong to programs, and the guards know those that matter.
            let skips = |folder: &Path, entry: &DirEntry| {
                let is_a_programs = area == Area::Home
                    && folder == top
                    && entry.is_dir
                    && (entry.name.as_encoded_bytes().starts_with(b".") || entry.name == "Library");
                let is_inside_git =
                    folder.ends_with(".git") && entry.name != "hooks" && entry.name != "config";
                (is_filled_by_a_tool(entry) && entry.name != ".git")
                    || is_a_programs
                    || is_inside_git
                    || (area != Area::Project && folder.join(&entry.name) == self.root)
            };
            let walked = self.gate.view(self.location).walk(&top, skips);
            if area == Area::Project
                && !walked.unread.is_empty()
                && sought
                    .iter()
                    .any(|sought| !sought.stop.is_packaged() && sought.tool == ToolName::Write)
            {
                self.access.gaps.insert(
                    "the project is too large to look for the files that a rule's wildcard closes"
                        .to_owned(),
                );
            }
            for (path, entry) in &walked.entries {
                self.close_if_sought(path, sought, area);
                if let Some(caution) = &caution
                    && !entry.is_dir
                    && has_a_secret_name(path)
                {
                    if self.may_read(path) {
                        open_names.push(entry.name.clone());
                        if self
                            .decide("write", path)
                            .entry
                            .is_some_and(|stop| stop.id() == caution.id())
                        {
                            self.keep_read_only(&path.to_string_lossy(), caution, area);
                        }
                    } else {
                        self.close_secret(path, caution, area);
                    }
                }
            }
        }
        for name in ALWAYS_SECRET_NAMES.iter() {
            let file = self.root.join(name);
            if let Some(caution) = &caution
                && !open_names.iter().any(|open| open == name)
                && !self.view.is_dir(&file)
                && !self.may_read(&file)
            {
                close(
                    &mut self.access.unreadable,
                    Closed {
                        path: format!("**/{name}"),
                        is_needed: false,
                        by: caution.clone(),
                    },
                );
            }
        }
    }

    fn close_if_sought(&mut self, path: &Path, sought: &[Sought], area: Area) {
        let text = path.to_string_lossy();
        for Sought {
            anchored,
            stop,
            tool,
        } in sought
        {
            // In the project, a pattern for reading has been passed on.
            let is_wanted = if *tool == ToolName::Read {
                area != Area::Project
            } else {
                area != Area::Home
            };
            if is_wanted && anchored.stops(&text, NameCase::USUAL) && !self.is_closed(path, tool) {
                self.close_path(&text, stop, tool);
            }
        }
    }

    fn is_closed(&self, path: &Path, tool: &ToolName) -> bool {
        let list = if *tool == ToolName::Read {
            &self.access.unreadable
        } else {
            &self.access.unwritable
        };
        // A caution's folder is no closing: a project may lie in it.
        list.iter().any(|closed| {
            !matches!(closed.by.origin, Origin::Caution(_))
                && path.starts_with(self.root.join(&closed.path))
        })
    }

    fn close_secret(&mut self, path: &Path, caution: &Arc<Entry>, area: Area) {
        let real = self.view.real(path).unwrap_or(path.to_owned());
        let text = real.to_string_lossy();
        if !self.is_closed(path, &ToolName::Read) {
            self.close_path(&text, caution, &ToolName::Read);
        }
        self.keep_read_only(&text, caution, area);
    }

    fn keep_read_only(&mut self, path: &str, caution: &Arc<Entry>, area: Area) {
        if area != Area::Home && !super::globs::has_a_special_character(path) {
            close(
                &mut self.access.unwritable,
                Closed {
                    path: path.to_owned(),
                    is_needed: false,
                    by: caution.clone(),
                },
            );
        }
    }

    fn may_read(&self, file: &Path) -> bool {
        self.decide("read", file).verdict == Verdict::Allow
    }

    fn decide(&self, tool: &str, file: &Path) -> Decision {
        let call = Call::new(
            tool,
            Map::from_iter([("path".to_owned(), file.to_string_lossy().into())]),
        );
        self.gate
            .what_if()
            .mode(Mode::Normal)
            .decide(&call.standing_in(self.location))
    }
}
