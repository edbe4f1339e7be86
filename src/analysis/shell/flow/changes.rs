//! The files that a line makes, links or moves, and what that does to its own paths and globs.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::analysis::doubt::Doubt;
use crate::analysis::part::Part;
use crate::analysis::part::path::PathValue;
use crate::analysis::shell::expand::globs;
use crate::limits;
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::world::tidy;
use crate::world::view::CallView;

#[derive(Default)]
pub struct FileChanges {
    created: Vec<PathBuf>,
    /// Names that the line links or moves, each with the part that does it.
    relinked: Vec<(PathBuf, usize)>,
    /// Parts that may run beside later ones.
    concurrent: Vec<Range<usize>>,
    globs: Vec<Expanded>,
    /// Where in `created` the files start that may hold what the line has downloaded.
    first_fetched: Option<usize>,
}

/// A glob that the line has expanded.
struct Expanded {
    glob: String,
    dir: Option<PathBuf>,
    /// How many files the line had made by then.
    created: usize,
    feeds_forked_loop: bool,
}

impl FileChanges {
    pub fn note(&mut self, part: &Part) {
        let made = part
            .path()
            .and_then(PathValue::known)
            .filter(|_| part.tool == ToolName::Write);
        self.created.extend(
            made.filter(|_| self.created.len() < limits::EXPANSION)
                .map(Path::to_owned),
        );
    }

    pub fn has_written(&self) -> bool {
        !self.created.is_empty()
    }

    pub fn fetch(&mut self) {
        self.first_fetched.get_or_insert(self.created.len());
    }

    pub fn has_fetched(&self) -> bool {
        self.first_fetched.is_some()
    }

    pub fn is_fetched(&self, path: &PathValue) -> bool {
        let fetched = self
            .first_fetched
            .and_then(|first| self.created.get(first..))
            .unwrap_or_default();
        fetched.iter().any(|file| {
            path.absolute_spellings()
                .any(|spelling| Path::new(spelling).starts_with(file))
        })
    }

    pub fn relink(&mut self, name: PathBuf, by: usize) {
        self.relinked.push((name, by));
    }

    pub fn relinks_under(&self, folder: &Path) -> bool {
        self.relinked
            .iter()
            .any(|(name, _)| name.starts_with(folder))
    }

    pub fn run_beside_the_rest(&mut self, parts: Range<usize>) {
        self.concurrent.push(parts);
    }

    /// For parts that may run in any order among themselves.
    pub fn run_in_any_order(&mut self, parts: Range<usize>) {
        if self
            .relinked
            .last()
            .is_some_and(|(_, part)| *part >= parts.start)
        {
            self.concurrent.push(parts);
        }
    }

    /// A path, which is only known at run time if it leads through a name that the line has linked or moved.
    pub fn path(&self, typed: &str, dir: Option<&Path>, view: &CallView) -> PathValue {
        let mut path = PathValue::new(typed, dir, view);
        if self
            .relinked
            .iter()
            .any(|(name, _)| leads_through(&path, dir, name))
        {
            path.aliases.push(std::mem::replace(
                &mut path.resolved,
                format!("{HOLE}/{typed}"),
            ));
        }
        path
    }

    /// A glob's matches, those that the line has made included.
    pub fn matches(
        &mut self,
        glob: &str,
        dir: Option<&Path>,
        view: &CallView,
        feeds_forked_loop: bool,
    ) -> Option<Vec<String>> {
        let matches = globs::expand(glob, dir, view, &self.created)?;
        let (glob, dir, created) = (glob.to_owned(), dir.map(Path::to_owned), self.created.len());
        self.globs.push(Expanded {
            glob,
            dir,
            created,
            feeds_forked_loop,
        });
        Some(matches)
    }

    /// Whether a file that comes later in the line could, if it is there in time, add a flag or a round of a loop.
    pub fn race_a_glob(&self, view: &CallView) -> bool {
        let is_flag = |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"))
        };
        let (last_flag, all) = (self.created.iter().rposition(is_flag), self.created.len());
        let is_exposed = |it: &&Expanded| {
            last_flag >= Some(it.created) || (it.feeds_forked_loop && it.created < all)
        };
        self.globs.iter().filter(is_exposed).any(|it| {
            let matches = |count| {
                globs::expand(
                    &it.glob,
                    it.dir.as_deref(),
                    view,
                    self.created.get(..count)?,
                )
            };
            matches(all).is_none_or(|all| Some(all) != matches(it.created))
        })
    }

    /// A link that is made at the same time may redirect a path, even one that comes earlier in the line.
    pub fn doubt_raced_paths(&self, parts: &mut [Part]) {
        for index in self
            .concurrent
            .iter()
            .filter(|_| !self.relinked.is_empty())
            .flat_map(Range::clone)
        {
            let Some(part) = parts.get_mut(index) else {
                continue;
            };
            let is_moved = |(name, by): &(PathBuf, usize)| {
                part.parent != Some(*by)
                    && part
                        .path()
                        .is_some_and(|path| leads_through(path, part.dir.as_deref(), name))
            };
            if self.relinked.iter().any(is_moved) {
                part.doubt = Some(Doubt::Unclear(
                    "the path leads through a name that the line links or moves",
                ));
            }
        }
    }
}

fn leads_through(path: &PathValue, dir: Option<&Path>, name: &Path) -> bool {
    let climbs_out = || {
        let typed = dir.unwrap_or(Path::new("/")).join(&path.typed);
        typed.ancestors().any(|start| tidy(start) == name)
    };
    path.absolute_spellings()
        .any(|spelling| Path::new(spelling).starts_with(name))
        || (path.typed.contains("..") && climbs_out())
}
