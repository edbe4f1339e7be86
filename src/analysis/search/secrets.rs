//! The secret files that a search would print, or that Git would start to track.

use std::path::{Path, PathBuf};

use super::filter::SearchFilter;
use super::pattern::{Shown, TextPattern};
use crate::analysis::catalog::table::{CACHE_FOLDERS, SECRET_FILES};
use crate::limits;
use crate::world::view::CallView;
use crate::world::walk::DirEntry;

/// One would be enough to ask. The others are there so that one offer can settle them all.
const MOST_FOUND: usize = 64;

/// Whether such a file is public after all, as `.env.example` is, is for the caution to say.
pub fn has_a_secret_name(path: &Path) -> bool {
    let mut end = String::new();
    for name in [path.parent().and_then(Path::file_name), path.file_name()]
        .into_iter()
        .flatten()
    {
        end.push('/');
        end.push_str(&name.to_string_lossy().to_lowercase());
    }
    SECRET_FILES.contains(&end)
}

pub fn printed(top: &Path, filter: &SearchFilter, shown: &Shown, view: &CallView) -> Vec<PathBuf> {
    let lines = match shown {
        Shown::Nothing => return Vec::new(),
        Shown::Matches(pattern) => Some(pattern),
        Shown::Everything => None,
    };
    let mut files = under(top, filter, view);
    for pattern in lines.into_iter().chain(&filter.only_matching) {
        files.retain(|file| may_hold(file, pattern, view));
    }
    files
}

/// The files with a secret's name that a walk with this filter meets.
pub fn under(top: &Path, filter: &SearchFilter, view: &CallView) -> Vec<PathBuf> {
    let search = filter.search(top, view);
    // Test keys among a project's dependencies are nobody's secrets. Only a name that counts is
    // worth the filter's time.
    let skips = |folder: &Path, entry: &DirEntry| {
        let path = folder.join(&entry.name);
        let is_of_no_interest = if entry.is_dir {
            is_filled_by_a_tool(entry)
        } else {
            !has_a_secret_name(&path)
        };
        is_of_no_interest || search.skips(&path, entry.is_dir)
    };
    let mut files = Vec::new();
    for (path, entry) in view.survey(top, skips).entries {
        if !entry.is_dir && files.len() < MOST_FOUND {
            files.push(path);
        }
    }
    files
}

pub fn is_filled_by_a_tool(entry: &DirEntry) -> bool {
    let name = entry.name.to_str().unwrap_or_default();
    entry.is_dir && ([".git", "site-packages"].contains(&name) || CACHE_FOLDERS.contains(name))
}

fn may_hold(file: &Path, pattern: &TextPattern, view: &CallView) -> bool {
    match view.read_start(file, limits::BODY_BYTES + 1) {
        Some(text) if text.len() <= limits::BODY_BYTES => pattern.may_match(&text),
        _ => true,
    }
}
