//! A path in all its spellings.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::analysis::catalog::table::{
    BUILD_FOLDERS, CACHE_FOLDERS, FREE_PATHS, SCRATCH_FILES, SOURCE_FOLDERS,
};
use crate::analysis::search::filter::SearchFilter;
use crate::limits;
use crate::rule::wildcard::HOLE;
use crate::world::tidy;
use crate::world::view::CallView;

/// How much of what lies under a folder is touched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Itself,
    /// A recursive search or listing.
    Search,
    /// Some of the files under it, as `{}` in `find`.
    Some,
    All,
}

/// A path as a call gives it, and where that leads on this disk.
#[derive(Debug, Clone)]
pub struct PathValue {
    pub typed: String,
    /// What will really be opened. It has a hole when that is only known at run time.
    pub resolved: String,
    /// Other absolute spellings: before links are followed, and after each.
    pub aliases: Vec<String>,
    pub reach: Reach,
    pub opens: Opens,
    /// What a search passes over.
    pub filter: Option<Rc<SearchFilter>>,
    /// True for a write that loses nothing of what the file holds, such as `>>`.
    pub keeps_content: bool,
}

/// How much of a file is learnt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Opens {
    Content,
    Names,
    /// Git starts to track it.
    Staged,
    /// Only the guards see this.
    Existence,
}

impl PathValue {
    /// `typed` has had `~` expanded. `dir` is `None` when it is only known at run time.
    pub fn new(typed: &str, dir: Option<&Path>, view: &CallView) -> Self {
        let (resolved, aliases) = match spellings(typed, dir, view) {
            Some(spellings) => spellings,
            None if typed.starts_with(HOLE) => (typed.to_owned(), Vec::new()),
            None => (format!("{HOLE}/{typed}"), Vec::new()),
        };
        Self {
            typed: typed.to_owned(),
            resolved,
            aliases,
            reach: Reach::Itself,
            opens: Opens::Content,
            filter: None,
            keeps_content: false,
        }
    }

    /// A file has nothing under it, so only a folder, or a name that may become one, gets a reach.
    pub fn reaching(mut self, reach: Reach, view: &CallView) -> Self {
        if reach != Reach::Itself && !view.is_file(Path::new(&self.resolved)) {
            self.reach = reach;
        }
        self
    }

    pub fn reach_or(&self, reach: Reach) -> Reach {
        if self.reach == Reach::Itself {
            reach
        } else {
            self.reach
        }
    }

    pub fn is_known(&self) -> bool {
        !self.resolved.contains(HOLE)
    }

    pub fn known(&self) -> Option<&Path> {
        if self.is_known() {
            Some(Path::new(&self.resolved))
        } else {
            None
        }
    }

    pub fn shown(&self) -> String {
        if self.is_known() {
            self.resolved.clone()
        } else {
            self.typed.replace(HOLE, "…")
        }
    }

    /// True for what lies in a temporary folder, or is a build's output or a cache of the project.
    pub fn is_disposable(&self, view: &CallView) -> bool {
        let Some(path) = self.known() else {
            return false;
        };
        let Some(inside) = view
            .project()
            .and_then(|project| path.strip_prefix(project).ok())
        else {
            return view.is_temporary(path);
        };
        let names: Vec<_> = inside
            .iter()
            .map(|name| name.to_str().unwrap_or_default())
            .collect();
        let is_scratch_file = self.reach == Reach::Itself
            && names
                .last()
                .is_some_and(|name| SCRATCH_FILES.contains(name));
        // `src/build` is more likely a module than a build's output.
        let mut outside_sources = names
            .iter()
            .take_while(|name| !SOURCE_FOLDERS.contains(name));
        is_scratch_file
            || names.iter().any(|name| CACHE_FOLDERS.contains(name))
            || outside_sources.any(|name| BUILD_FOLDERS.contains(name))
    }

    pub fn absolute_spellings(&self) -> impl Iterator<Item = &str> {
        [&self.resolved]
            .into_iter()
            .chain(&self.aliases)
            .map(String::as_str)
    }
}

/// The resolved path and its other absolute spellings. `None` when not even its start is known.
fn spellings(typed: &str, dir: Option<&Path>, view: &CallView) -> Option<(String, Vec<String>)> {
    if typed.len() > limits::PATH_BYTES || typed.starts_with(HOLE) {
        return None;
    }
    let (known, unknown) = split_before_hole(typed);
    let absolute = if known.starts_with('/') {
        PathBuf::from(known)
    } else {
        dir?.join(known)
    };
    let found = view.resolve(&absolute)?;
    let completed = |start: &Path| {
        let path = if unknown.is_empty() {
            start.to_owned()
        } else {
            start.join(unknown)
        };
        path.to_string_lossy().into_owned()
    };
    let resolved = completed(&found.path);
    let mut aliases: Vec<_> = found.via.iter().map(|path| completed(path)).collect();
    aliases.push(completed(&tidy(&absolute)));
    aliases.retain(|alias| *alias != resolved);
    Some((resolved, aliases))
}

/// The folders that are known, and the rest from the name that holds the first hole.
fn split_before_hole(typed: &str) -> (&str, &str) {
    let Some((start, _)) = typed.split_once(HOLE) else {
        return (typed, "");
    };
    typed.split_at(start.rfind('/').map_or(0, |slash| slash + 1))
}

/// True for a path whose opening touches no file.
pub fn is_free(path: &str) -> bool {
    path.starts_with("/dev/") && FREE_PATHS.contains(path)
}

/// True for a word that is shaped like a path, or names something in `dir`.
pub fn may_name_a_file(word: &str, dir: Option<&Path>, view: &CallView) -> bool {
    let is_url = word.contains("://") && !word.starts_with("file:");
    if word.is_empty() || word.len() > limits::PATH_BYTES || word.contains('\n') || is_url {
        return false;
    }
    word.starts_with(['/', '.', '~'])
        || (word.contains('/') && !word.contains(' '))
        || view.exists_in(dir, word)
}
