//! The asks and denies for files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::by_name::Sought;
use super::globs::{closing, has_a_special_character};
use super::{Closed, Survey, Translator, close};
use crate::analysis::catalog::table::{
    CLOSED_FOR_GIT_INTERNALS, CLOSED_FOR_HOST_SETTINGS, CLOSED_FOR_PROJECT_RULES,
};
use crate::gate::matching::anchored::Anchored;
use crate::policy::entry::{Entry, Origin};
use crate::policy::packaged::{GATES_GUARD, SECRET_FILES};
use crate::rule::condition::Condition;
use crate::rule::pattern::Pattern;
use crate::rule::{ToolName, wildcard};
use crate::text::with_tilde;

/// What has been found out about the asks and denies, and decides which allows can be carried over.
#[derive(Default)]
pub(super) struct Stops {
    /// For writes that no path narrows: they close whatever is not opened by an allow above them.
    pub everywhere: Vec<Arc<Entry>>,
    pub by_name: Vec<Sought>,
    /// Such as `~/.cargo/credentials*`. They close their folder only if that would be writable, so
    /// a cache beside them can be opened.
    pub by_prefix: Vec<Prefixed>,
}

pub(super) struct Prefixed {
    folder: PathBuf,
    /// The path up to the first wildcard.
    pub prefix: String,
    stop: Arc<Entry>,
}

impl Translator<'_> {
    pub(super) fn add_files(&mut self, survey: Survey) {
        let mut stops = Stops::default();
        for tool in [ToolName::Read, ToolName::Write] {
            for stop in self
                .for_tool(&tool)
                .iter()
                .filter(|entry| !entry.allows() && entry.id() != Some(SECRET_FILES))
            {
                self.add_stop(stop, &tool, &mut stops);
            }
        }
        let opened = self.open_for_writing(&stops);
        for Prefixed { folder, stop, .. } in &stops.by_prefix {
            if folder.starts_with(&self.root)
                || self
                    .access
                    .writable
                    .iter()
                    .any(|open| folder.starts_with(open))
            {
                self.close_path(&folder.to_string_lossy(), stop, &ToolName::Write);
            }
        }
        self.close_by_name(&stops.by_name, &opened, survey);
        self.open_for_reading();
        self.drop_what_is_closed_anyway();
    }

    fn path_pattern<'e>(&self, entry: &'e Entry, tool: &ToolName) -> Option<&'e Pattern> {
        let described = self.gate.catalog().tool(tool)?;
        entry
            .rule
            .inputs()
            .find(|(name, _)| described.field(name).0 == "path")
            .map(|(_, pattern)| pattern)
    }

    fn add_stop(&mut self, stop: &Arc<Entry>, tool: &ToolName, stops: &mut Stops) {
        let Some(pattern) = self
            .path_pattern(stop, tool)
            .filter(|pattern| pattern.as_str() != "*")
        else {
            // A rule for some other field, such as `*({'command': ...})`, is not about files.
            if stop
                .rule
                .inputs()
                .all(|(_, pattern)| pattern.as_str() == "*")
            {
                self.add_stop_without_a_path(stop, tool, stops);
            }
            return;
        };
        if stop.scope.has_place() || stop.rule.fields.len() > 1 || !stop.except.is_empty() {
            self.widen(
                stop,
                "it applies whatever its scope, conditions and exceptions",
            );
        }
        for item in pattern.items() {
            match item.glob() {
                Some(glob) => self.close_glob(glob, stop, tool, stops),
                None => {
                    self.access
                        .gaps
                        .insert(format!("{} has a regex", stop.cited()));
                    if *tool == ToolName::Write {
                        stops.everywhere.push(stop.clone());
                    }
                }
            }
        }
    }

    fn add_stop_without_a_path(&mut self, stop: &Arc<Entry>, tool: &ToolName, stops: &mut Stops) {
        if let Some(folder) = stop
            .scope
            .folder
            .as_ref()
            .or(stop.scope.repo.as_ref())
            .and_then(|folder| self.view.real(&self.view.anchor(folder)?))
        {
            return self.close_path(&folder.to_string_lossy(), stop, tool);
        }
        if *tool == ToolName::Read {
            self.access.gaps.insert(format!(
                "{} would close the system's own files too",
                stop.cited()
            ));
            return;
        }
        stops.everywhere.push(stop.clone());
        let opens_the_project = |allow: &Arc<Entry>| {
            allow.allows() && self.outranks(allow, stop) && self.is_for_the_whole(allow, "project")
        };
        if is_for_the_zone(stop, "project") && !self.for_tool("write").iter().any(opens_the_project)
        {
            self.access.is_project_read_only = true;
        }
    }

    pub(super) fn is_for_the_whole(&self, allow: &Entry, zone: &str) -> bool {
        let names_the_project = zone == "project"
            && allow
                .rule
                .pattern("path")
                .is_some_and(|path| path.globs().any(|glob| glob == "./*"));
        (self.is_plain_allow(allow, "path") && names_the_project)
            || (self.is_plain_allow(allow, "@in") && is_for_the_zone(allow, zone))
    }

    fn close_glob(&mut self, glob: &str, stop: &Arc<Entry>, tool: &ToolName, stops: &mut Stops) {
        let glob = if glob.ends_with('/') {
            format!("{glob}*")
        } else {
            glob.to_owned()
        };
        let anchored = Anchored::new(&glob, None, &self.view);
        // A sandbox has a /dev and a /proc of its own.
        if anchored
            .start
            .as_ref()
            .is_some_and(|start| start.starts_with("/dev") || start.starts_with("/proc"))
        {
            return;
        }
        let below = closing(&anchored.tail);
        let Some(start) = anchored.start.clone() else {
            self.close_at_any_depth(&below, stop, tool);
            return stops.by_name.push(Sought {
                anchored,
                stop: stop.clone(),
                tool: tool.clone(),
            });
        };
        let is_relative = !glob.starts_with(['/', '~', '$']) && !self.gate.is_the_projects(stop);
        let mut folders = vec![start.to_string_lossy().into_owned()];
        if is_relative {
            // A link in this project may lead elsewhere, and then both ends are closed.
            let written = self.relative_start(&glob);
            folders.retain(|_| {
                written
                    .as_ref()
                    .is_none_or(|written| self.root.join(written) != start)
            });
            folders.extend(written);
        }
        if below.is_empty() || *tool == ToolName::Read {
            for folder in folders {
                self.close_path(&joined(&folder, &below), stop, tool);
            }
        } else if self.root.starts_with(&start) {
            self.widen(stop, BY_NAME);
            stops.by_name.push(Sought {
                anchored,
                stop: stop.clone(),
                tool: tool.clone(),
            });
        } else if stop.is_packaged() && !is_relative && !below.starts_with('*') {
            stops.by_prefix.push(Prefixed {
                prefix: joined(&start.to_string_lossy(), crate::text::up_to(&below, &['*'])),
                folder: start,
                stop: stop.clone(),
            });
        } else {
            self.widen(
                stop,
                &format!(
                    "all of {} is closed to writing",
                    with_tilde(&start, self.view.home())
                ),
            );
            for folder in folders {
                self.close_path(&folder, stop, tool);
            }
        }
    }

    /// The literal folder or file at which a relative glob starts, unless that lies outside the
    /// project.
    fn relative_start(&self, glob: &str) -> Option<String> {
        let (literal, wild) = wildcard::literal_start(glob);
        let start = if wild.is_empty() {
            &literal
        } else {
            literal.rsplit_once('/').map_or("", |(folder, _)| folder)
        };
        let path = crate::world::tidy(&self.root.join(start));
        Some(
            path.strip_prefix(&self.root)
                .ok()?
                .to_string_lossy()
                .into_owned(),
        )
    }

    fn close_at_any_depth(&mut self, below: &str, stop: &Arc<Entry>, tool: &ToolName) {
        if *tool == ToolName::Read {
            self.widen(
                stop,
                "outside the project, only the files that exist now are closed",
            );
            return self.close_path(&joined("", below), stop, tool);
        }
        let at_the_root = match stop.id() {
            Some("project-rules") => CLOSED_FOR_PROJECT_RULES.iter().collect(),
            Some("git-internals") => CLOSED_FOR_GIT_INTERNALS.iter().collect(),
            Some("host-settings") => CLOSED_FOR_HOST_SETTINGS.iter().collect(),
            Some(_) => Vec::new(),
            None if below.is_empty() => vec!["."],
            None => Vec::from_iter(below.strip_prefix("**/").filter(|name| !name.contains('*'))),
        };
        self.widen(stop, BY_NAME);
        for path in at_the_root {
            if stop.id().is_none()
                || !self
                    .access
                    .unwritable
                    .iter()
                    .any(|known| known.path == path)
            {
                self.close_path(path, stop, tool);
            }
        }
    }

    pub(super) fn close_path(&mut self, path: &str, stop: &Arc<Entry>, tool: &ToolName) {
        let mut path = if path.is_empty() { "." } else { path }.to_owned();
        if *tool == ToolName::Read {
            path = path.replace(['?', '[', ']', '{', '}'], "*");
            return close(
                &mut self.access.unreadable,
                Closed {
                    path,
                    is_needed: true,
                    by: stop.clone(),
                },
            );
        }
        while has_a_special_character(&path) {
            path = path
                .rsplit_once('/')
                .map_or(
                    ".",
                    |(folder, _)| if folder.is_empty() { "/" } else { folder },
                )
                .to_owned();
        }
        if path == "." {
            self.access.is_project_read_only = true;
        } else {
            close(
                &mut self.access.unwritable,
                Closed {
                    path,
                    is_needed: true,
                    by: stop.clone(),
                },
            );
        }
    }

    /// Most of what the packaged rules name lies outside all that is writable.
    fn drop_what_is_closed_anyway(&mut self) {
        let open: Vec<_> = self
            .access
            .writable
            .iter()
            .map(PathBuf::from)
            .chain([self.root.clone()])
            .collect();
        self.access.unwritable.retain(|closed| {
            let is_inside = |folder: &PathBuf| {
                Path::new(&closed.path).starts_with(folder) && Path::new(&closed.path) != folder
            };
            let is_around = |folder: &PathBuf| {
                folder.starts_with(&closed.path) && matches!(closed.by.origin, Origin::Guard(_))
            };
            !closed.by.is_packaged()
                || !closed.path.starts_with('/')
                || closed.by.id() == Some(GATES_GUARD)
                || open
                    .iter()
                    .any(|folder| is_inside(folder) || is_around(folder))
        });
    }
}

const BY_NAME: &str =
    "a sandbox takes no wildcard for writes, so the files that match now are closed by name";

/// True too for a rule that names no zone.
pub(super) fn is_for_the_zone(entry: &Entry, zone: &str) -> bool {
    let matches = |item: &Pattern| {
        item.glob()
            .map_or(!entry.allows(), |glob| wildcard::matches(glob, zone))
    };
    entry
        .rule
        .condition(Condition::In)
        .is_none_or(|zones| zones.items().iter().any(matches))
}

fn joined(folder: &str, below: &str) -> String {
    if folder.is_empty() || below.is_empty() {
        format!("{folder}{below}")
    } else {
        format!("{}/{below}", folder.trim_end_matches('/'))
    }
}
