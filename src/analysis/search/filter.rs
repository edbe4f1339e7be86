//! The files that a recursive search passes over. What cannot be told is taken to be searched.

use std::path::Path;

use super::pattern::TextPattern;
use crate::rule::wildcard;
use crate::rule::wildcard::HOLE;
use crate::rule::words::base_name;
use crate::world::GitIgnores;
use crate::world::view::CallView;

/// What a search's program and flags say about the files that it opens.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct SearchFilter {
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    /// Globs for names. With none, every name is searched.
    pub includes: Vec<String>,
    /// A glob that ends in `/` is only for folders.
    pub excludes: Vec<String>,
    /// Globs for names that pass over files, and not folders.
    pub excluded_files: Vec<String>,
    pub deepest: Option<usize>,
    /// For a listing such as `grep -l`: only files that hold this come out.
    pub only_matching: Option<TextPattern>,
    /// The words that would leave a file out, with `{}` for its name.
    pub way_to_exclude: Option<String>,
}

/// A filter at work in one folder.
pub struct Search<'a> {
    filter: &'a SearchFilter,
    top: &'a Path,
    is_at_the_root: bool,
    ignores: GitIgnores<'a>,
}

impl SearchFilter {
    /// A search that only passes over what Git ignores.
    pub fn like_git() -> Self {
        Self {
            skips_ignored: true,
            ..Self::default()
        }
    }

    /// `!glob` excludes.
    pub fn add_glob(&mut self, glob: &str) {
        match glob.strip_prefix('!') {
            Some(glob) => self.excludes.push(glob.to_owned()),
            None => self.includes.extend(choices(base_name(glob))),
        }
    }

    pub fn search<'a>(&'a self, top: &'a Path, view: &'a CallView) -> Search<'a> {
        Search {
            filter: self,
            top,
            is_at_the_root: view.work_tree(top) == Some(top),
            ignores: GitIgnores::new(view),
        }
    }
}

impl Search<'_> {
    /// True when the search neither opens nor enters `path`.
    pub fn skips(&self, path: &Path, is_dir: bool) -> bool {
        let filter = self.filter;
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
            return false;
        };
        let depth = path
            .strip_prefix(self.top)
            .map_or(0, |below| below.iter().count());
        if filter.deepest.is_some_and(|deepest| depth > deepest)
            || (!is_dir && matches_any(&filter.excluded_files, name) && filter.includes.is_empty())
        {
            return true;
        }
        // A glob that names a file overrides all the rest.
        if matches_any(&filter.includes, name) {
            return false;
        }
        (filter.skips_hidden && name.starts_with('.'))
            || (!is_dir && !filter.includes.is_empty())
            || self.excludes(path, name, is_dir)
            || (filter.skips_ignored && self.ignores.skips(path, is_dir))
    }

    /// True when the search never comes to `path`, or passes over it.
    pub fn misses(&self, path: &Path, is_dir: bool) -> bool {
        let mut steps = path.ancestors().take_while(|step| *step != self.top);
        steps.any(|step| self.skips(step, is_dir || step != path))
    }

    /// A folder is entered whatever its name, but only listed if its name is wanted.
    pub fn lists_folder(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.filter.includes.is_empty() || matches_any(&self.filter.includes, &name)
    }

    fn excludes(&self, path: &Path, name: &str, is_dir: bool) -> bool {
        for glob in &self.filter.excludes {
            let mut glob = glob.trim_end_matches("/**");
            if is_dir {
                glob = glob.trim_end_matches('/');
            }
            glob = glob.trim_start_matches("**/");
            if self.is_at_the_root && path.parent() == Some(self.top) {
                glob = glob.strip_prefix('/').unwrap_or(glob);
            }
            if wildcard::matches(glob, name) {
                return true;
            }
        }
        false
    }
}

/// `*.{js,ts}` is two globs. Anything harder matches every name.
fn choices(glob: &str) -> Vec<String> {
    let mut globs = vec![glob.to_owned()];
    if let Some((start, rest)) = glob.split_once('{')
        && let Some((inside, end)) = rest.split_once('}')
    {
        globs = inside
            .split(',')
            .map(|choice| format!("{start}{choice}{end}"))
            .collect();
    }
    for glob in &mut globs {
        if glob.contains(['{', '}', ',', ' ', '\\', HOLE]) {
            *glob = "*".to_owned();
        }
    }
    globs
}

fn matches_any(globs: &[String], name: &str) -> bool {
    globs.iter().any(|glob| wildcard::matches(glob, name))
}
