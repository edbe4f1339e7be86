//! A path in all its spellings.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::search_filter::SearchFilter;
use crate::analysis::catalog::table::{
    BUILD_FOLDERS, CACHE_FOLDERS, FREE_PATHS, SCRATCH_FILES, SOURCE_FOLDERS,
};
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
}

/// How much of a file is learnt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Opens {
    Content,
    Names,
    /// Only the guards see this.
    Existence,
}

impl PathValue {
    /// `typed` has had `~` expanded. `dir` is `None` when it is only known at run time.
    pub fn new(typed: &str, dir: Option<&Path>, view: &CallView) -> Self {
        let mut value = Self {
            typed: typed.to_owned(),
            resolved: String::new(),
            aliases: Vec::new(),
            reach: Reach::Itself,
            opens: Opens::Content,
            filter: None,
        };
        let (known, unknown) = match typed.find(HOLE) {
            Some(hole) => typed.split_at_checked(
                typed
                    .get(..hole)
                    .and_then(|start| start.rfind('/'))
                    .map_or(0, |slash| slash + 1),
            ),
            None => Some((typed, "")),
        }
        .unwrap_or_default();
        let absolute = if known.starts_with('/') {
            Some(PathBuf::from(known))
        } else {
            dir.map(|dir| dir.join(known))
        };
        let absolute =
            absolute.filter(|_| typed.len() <= limits::PATH_BYTES && !typed.starts_with(HOLE));
        let Some((absolute, resolved)) =
            absolute.and_then(|path| view.resolve(&path).map(|resolved| (path, resolved)))
        else {
            value.resolved = if typed.starts_with(HOLE) {
                typed.to_owned()
            } else {
                format!("{HOLE}/{typed}")
            };
            return value;
        };
        let text = |path: &Path| {
            if unknown.is_empty() {
                path.to_owned()
            } else {
                path.join(unknown)
            }
            .to_string_lossy()
            .into_owned()
        };
        value.resolved = text(&resolved.path);
        value.aliases = resolved
            .via
            .iter()
            .chain([&tidy(&absolute)])
            .map(|path| text(path))
            .collect();
        value.aliases.retain(|alias| *alias != value.resolved);
        value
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
        self.is_known().then(|| Path::new(&self.resolved))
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
        let names = || inside.iter().map(|name| name.to_str().unwrap_or_default());
        let is_scratch = self.reach == Reach::Itself
            && names()
                .next_back()
                .is_some_and(|name| SCRATCH_FILES.contains(name));
        // `src/build` is more likely a module than a build's output.
        is_scratch
            || names().any(|name| CACHE_FOLDERS.contains(name))
            || names()
                .take_while(|name| !SOURCE_FOLDERS.contains(name))
                .any(|name| BUILD_FOLDERS.contains(name))
    }

    pub fn absolute_spellings(&self) -> impl Iterator<Item = &str> {
        [&self.resolved]
            .into_iter()
            .chain(&self.aliases)
            .map(String::as_str)
    }
}

/// True for a path whose opening touches no file.
pub fn is_free(path: &str) -> bool {
    path.starts_with("/dev/") && FREE_PATHS.contains(path)
}

/// True for a word that is shaped like a path, or names something in `dir`.
pub fn may_name_a_file(word: &str, dir: Option<&Path>, view: &CallView) -> bool {
    if word.is_empty()
        || word.len() > limits::PATH_BYTES
        || word.contains('\n')
        || (word.contains("://") && !word.starts_with("file:"))
    {
        return false;
    }
    word.starts_with(['/', '.', '~'])
        || (word.contains('/') && !word.contains(' '))
        || dir.is_some_and(|dir| view.exists(&dir.join(word)))
}
