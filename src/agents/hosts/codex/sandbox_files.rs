//! The `filesystem` table of callgate's profile for Codex.
//!
//! Codex puts an empty file in the place of a closed path that is missing. It does not start when
//! two entries lie in one missing folder, or when one lies inside a denied one.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::agents::hosts::sandbox::{is_not_closed, opens_more, pattern_for, spelt};
use crate::gate::access::{Access, Closed};
use crate::text::up_to;

pub type Table = Map<String, Value>;

/// How deep Codex looks for the matches of `**`.
const DEEPEST_MATCH: u64 = 16;

const READ_ONLY_BY_DEFAULT: [&str; 2] = [".git", ".agents"];

const SCAN_DEPTH: &str = "glob_scan_max_depth";

pub const IN_THE_PROJECT: &str = ":workspace_roots";

pub fn filesystem(access: &Access, is_read_only: bool) -> Table {
    let [on_the_disk, closed] = closings(
        &Vec::from_iter(&access.unreadable),
        &Vec::from_iter(&access.unwritable),
        &access.projects,
    );
    let mut in_the_project = Table::from_iter([(
        ".".to_owned(),
        if is_read_only || access.is_project_read_only {
            "read"
        } else {
            "write"
        }
        .into(),
    )]);
    if closed.get(".").is_none_or(|word| word != "deny") {
        for folder in READ_ONLY_BY_DEFAULT {
            in_the_project.insert(folder.to_owned(), "read".into());
        }
    }
    in_the_project.extend(closed);
    let mut files = Table::from_iter([
        (SCAN_DEPTH.to_owned(), DEEPEST_MATCH.into()),
        (":root".to_owned(), "read".into()),
    ]);
    if !is_read_only {
        if access.is_tmpdir_writable {
            files.insert(":tmpdir".to_owned(), "write".into());
        }
        files.extend(
            access
                .writable
                .iter()
                .map(|path| (spelt(path), "write".into())),
        );
    }
    files.extend(on_the_disk);
    files.insert(IN_THE_PROJECT.to_owned(), in_the_project.into());
    files
}

pub fn why_files_are_looser(files: &Value, access: &Access, project: &Path) -> Option<String> {
    let in_the_project = files.get(IN_THE_PROJECT).unwrap_or(&Value::Null);
    let is_closed_by_a_pattern = |closed: &Closed| {
        pattern_for(closed, project).is_some_and(|pattern| {
            in_the_project
                .get(&pattern)
                .is_some_and(|word| word == "deny")
        })
    };
    let unreadable: Vec<_> = access
        .unreadable
        .iter()
        .filter(|closed| closed.is_needed && !is_closed_by_a_pattern(closed))
        .collect();
    let unwritable: Vec<_> = access
        .unwritable
        .iter()
        .filter(|closed| closed.is_needed)
        .collect();
    for (table, wanted) in [files, in_the_project].into_iter().zip(closings(
        &unreadable,
        &unwritable,
        &access.projects,
    )) {
        for (path, word) in &wanted {
            let mut around = Path::new(path)
                .ancestors()
                .filter_map(|folder| table.get(folder.to_str()?));
            if !around
                .next()
                .is_some_and(|found| found == word || found == "deny")
            {
                return Some(is_not_closed(path));
            }
        }
    }
    let wanted = Value::Object(filesystem(access, false));
    for (table, wanted) in [
        (files, &wanted),
        (in_the_project, wanted.get(IN_THE_PROJECT)?),
    ] {
        for (path, word) in table.as_object().into_iter().flatten() {
            let is_inside_a_denied_one = || {
                Path::new(path).ancestors().skip(1).any(|folder| {
                    folder
                        .to_str()
                        .and_then(|folder| table.get(folder))
                        .is_some_and(|outer| outer == "deny")
                })
            };
            let opens = word == "write"
                || (word == "read" && is_inside_a_denied_one())
                || (word.is_object()
                    && path != IN_THE_PROJECT
                    && word.to_string().contains("\"write\""));
            if opens && wanted.get(path) != Some(word) {
                return Some(opens_more(if path == "." {
                    "the project to writing"
                } else {
                    path
                }));
            }
        }
    }
    None
}

/// The keys that deny a path.
fn keys_to_deny(closed: &Closed) -> Vec<String> {
    let path = spelt(&closed.path);
    let inside = format!("{path}/**");
    let is_on_the_disk = closed.path.starts_with('/');
    let mut keys = Vec::new();
    if path.contains('*') {
        keys.push(path);
    } else if !is_on_the_disk && path.contains('/') {
        return vec![format!("{path}*"), inside];
    } else if !is_on_the_disk || Path::new(&closed.path).exists() {
        return vec![path];
    }
    // A wildcard only matches files, and a person's rule may mean a folder.
    if closed.by.id().is_none() {
        keys.push(inside);
    }
    keys
}

/// The paths that keep one read-only.
fn paths_to_keep(closed: &Closed, all: &[&Closed], projects: &[PathBuf]) -> Vec<String> {
    let lies_in = |outer: &Closed| {
        outer.path != closed.path
            && Path::new(&closed.path).starts_with(&outer.path)
            && !projects
                .iter()
                .any(|project| project.starts_with(&outer.path))
    };
    if closed.by.id().is_some()
        && all
            .iter()
            .copied()
            .filter(|outer| outer.by.id() == closed.by.id())
            .any(lies_in)
    {
        return Vec::new();
    }
    if closed.path.starts_with('/') {
        return vec![up_to_the_first_missing(Path::new(&closed.path))];
    }
    let top = up_to(&closed.path, &['/']);
    let mut beside = all
        .iter()
        .filter(|other| other.path != closed.path && up_to(&other.path, &['/']) == top)
        .peekable();
    if beside.peek().is_none() && !READ_ONLY_BY_DEFAULT.contains(&top) {
        return vec![closed.path.clone()];
    }
    if READ_ONLY_BY_DEFAULT.contains(&top)
        || beside
            .chain([&closed])
            .any(|other| other.by.is_packaged() || other.path == top)
    {
        return vec![top.to_owned()];
    }
    // Closing all of `src` would be too much, so these are closed in the projects that are known.
    projects
        .iter()
        .map(|project| up_to_the_first_missing(&project.join(&closed.path)))
        .collect()
}

fn up_to_the_first_missing(path: &Path) -> String {
    let missing = path.ancestors().take_while(|folder| !folder.exists());
    missing
        .last()
        .unwrap_or(path)
        .to_string_lossy()
        .into_owned()
}

/// The entries for what is closed: on the disk, and in every project.
fn closings(unreadable: &[&Closed], unwritable: &[&Closed], projects: &[PathBuf]) -> [Table; 2] {
    // The narrower entry would win.
    let is_hidden = |path: &str| {
        unreadable.iter().any(|outer| {
            let lies_in_it =
                |project: &PathBuf| project.join(path).starts_with(project.join(&outer.path));

            outer.path != path
                && projects.iter().any(lies_in_it)
                && keys_to_deny(outer) == [spelt(&outer.path)]
        })
    };
    let mut tables = [Table::new(), Table::new()];
    let mut add = |path: &str, key: String, word: &str| {
        let [on_the_disk, in_the_project] = &mut tables;
        let table = if path.starts_with('/') {
            on_the_disk
        } else {
            in_the_project
        };
        if !is_hidden(path) {
            table.insert(key, word.into());
        }
    };
    for closed in unwritable {
        for path in paths_to_keep(closed, unwritable, projects) {
            if !is_hidden(&path) {
                add(&path, spelt(&path), "read");
                continue;
            }
            // It may be hidden in only one of the projects.
            for path in projects
                .iter()
                .map(|project| up_to_the_first_missing(&project.join(&path)))
            {
                add(&path, spelt(&path), "read");
            }
        }
    }
    for closed in unreadable {
        for key in keys_to_deny(closed) {
            add(&closed.path, key, "deny");
        }
    }
    // The project's own entry is narrower than one for a folder around it, and would win.
    let holds_a_project = |closed: &&Closed| {
        !closed.by.is_packaged()
            && projects
                .iter()
                .any(|project| project.starts_with(&closed.path))
    };
    let [_, in_the_project] = &mut tables;
    if unreadable.iter().any(holds_a_project)
        || in_the_project.get(".").is_some_and(|word| word == "deny")
    {
        *in_the_project = Table::from_iter([(".".to_owned(), "deny".into())]);
    } else if unwritable.iter().any(holds_a_project) {
        in_the_project.insert(".".to_owned(), "read".into());
    }
    tables
}
