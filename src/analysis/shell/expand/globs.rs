//! Expanding a shell glob against the disk.

use std::path::{Path, PathBuf};

use crate::limits;
use crate::rule::wildcard;
use crate::rule::wildcard::Glob;
use crate::world::view::CallView;
use crate::world::walk::DirEntry;

/// The matches, as the shell would spell them. `None` when there are too many, or they are not
/// certain.
/// `created` holds files that the line makes before the glob is expanded.
pub fn expand(
    glob: &str,
    dir: Option<&Path>,
    view: &CallView,
    created: &[PathBuf],
) -> Option<Vec<String>> {
    const UNFOLLOWED: [&str; 7] = ["[:", "[=", "[.", "***", "[]", "[!]", "[^]"];
    if glob.len() > limits::PATH_BYTES
        || glob.matches('*').count() > limits::PATTERN_STARS
        || UNFOLLOWED.iter().any(|form| glob.contains(form))
    {
        return None;
    }
    // Another machine's files cannot be listed. A glob that cannot pick out a hidden name stands
    // for itself.
    if view.is_remote {
        return if may_match_hidden_names(glob) {
            None
        } else {
            Some(Vec::new())
        };
    }
    let base = if glob.starts_with('/') {
        Path::new("/")
    } else {
        dir?
    };
    let disk = Disk {
        base,
        view,
        created,
    };
    let mut found = vec![String::new()];
    for step in glob.replace("[^", "[!").split_inclusive('/') {
        found = disk.follow(step, found)?;
    }
    found.retain(|path| !path.is_empty() && disk.has(path));
    if found.len() > limits::EXPANSION {
        None
    } else {
        Some(found)
    }
}

fn may_match_hidden_names(glob: &str) -> bool {
    glob.split('/')
        .any(|name| name.starts_with(['.', '[']) && !wildcard::is_literal(name))
}

/// The disk as the shell will find it, seen from the folder in which a glob starts.
struct Disk<'a> {
    base: &'a Path,
    view: &'a CallView,
    created: &'a [PathBuf],
}

impl Disk<'_> {
    /// Makes each path one step longer. `step` is one name of the glob, with its slash if it has
    /// one.
    fn follow(&self, step: &str, mut paths: Vec<String>) -> Option<Vec<String>> {
        let name = step.trim_end_matches('/');
        let slash = if step.ends_with('/') { "/" } else { "" };
        if let Some(literal) = wildcard::literal(name) {
            return Some(
                paths
                    .iter()
                    .map(|path| format!("{path}{literal}{slash}"))
                    .collect(),
            );
        }
        // zsh, and bash with globstar, descend here. The matches of plain bash are among theirs.
        let descends = step == "**/";
        let pattern = Glob::new(name);
        let mut found = if descends { paths.clone() } else { Vec::new() };
        paths.reverse();
        while let Some(prefix) = paths.pop() {
            for entry in self.list(&prefix)? {
                let text = entry.name.to_string_lossy();
                let is_hidden = text.starts_with('.') && !name.starts_with('.');
                if is_hidden || !pattern.matches(&text) {
                    continue;
                }
                let path = format!("{prefix}{}{slash}", entry.name.to_str()?);
                if descends && entry.is_dir {
                    paths.push(path.clone());
                }
                found.push(path);
            }
        }
        Some(found)
    }

    fn list(&self, folder: &str) -> Option<Vec<DirEntry>> {
        let folder = self.base.join(folder);
        let mut entries = self.view.list(&folder)?;
        if self.created.is_empty() {
            return Some(entries);
        }
        let real = self.view.real(&folder);
        for path in self.created {
            if path.parent() == real.as_deref()
                && !self.view.exists(path)
                && let Some(name) = path.file_name()
            {
                entries.push(DirEntry {
                    name: name.to_owned(),
                    is_dir: false,
                    is_link: false,
                });
            }
        }
        Some(entries)
    }

    fn has(&self, path: &str) -> bool {
        let path = self.base.join(path);
        self.view.exists(&path)
            || (!self.created.is_empty()
                && self
                    .view
                    .real(&path)
                    .is_some_and(|real| self.created.contains(&real)))
    }
}
