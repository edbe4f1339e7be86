//! The files that a line makes, links or moves, and what that does to its own paths and globs.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::parts::Parts;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::Part;
use crate::analysis::part::path::PathValue;
use crate::analysis::shell::expand::globs;
use crate::limits;
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::world::tidy;
use crate::world::view::CallView;

/// How the disk will differ from what the gate sees, by the time a later command of the line runs.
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
    /// What the line has put into files, in case it goes on to run one.
    pub texts: Vec<(PathBuf, Rc<str>)>,
}

/// A glob that the line has expanded.
struct Expanded {
    glob: String,
    dir: Option<PathBuf>,
    /// How many files the line had made by then.
    created: usize,
    purpose: GlobUse,
}

/// What the matches of a glob are for.
#[derive(Clone, Copy, PartialEq)]
pub enum GlobUse {
    Arguments,
    /// The rounds of a loop that runs beside the rest of the line.
    ForkedLoop,
}

impl FileChanges {
    pub fn note(&mut self, part: &Part) {
        if part.tool == ToolName::Write
            && self.created.len() < limits::EXPANSION
            && let Some(path) = part.path().and_then(PathValue::known)
        {
            self.created.push(path.to_owned());
        }
    }

    pub fn has_written(&self) -> bool {
        !self.created.is_empty()
    }

    pub fn created(&self) -> &[PathBuf] {
        &self.created
    }

    pub fn fetch(&mut self) {
        self.first_fetched.get_or_insert(self.created.len());
    }

    pub fn has_fetched(&self) -> bool {
        self.first_fetched.is_some()
    }

    pub fn is_fetched(&self, path: &PathValue) -> bool {
        let Some(first) = self.first_fetched else {
            return false;
        };
        self.created
            .iter()
            .skip(first)
            .any(|file| lies_in(path, file))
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

    /// A path, which is only known at run time if it leads through a name that the line has linked
    /// or moved.
    pub fn path(&self, typed: &str, dir: Option<&Path>, view: &CallView) -> PathValue {
        let mut path = PathValue::new(typed, dir, view);
        if self
            .relinked
            .iter()
            .any(|(name, _)| leads_through(&path, dir, name))
        {
            path.aliases.push(path.resolved);
            path.resolved = format!("{HOLE}/{typed}");
        }
        path
    }

    /// A glob's matches, those that the line has made included.
    pub fn matches(
        &mut self,
        glob: &str,
        dir: Option<&Path>,
        view: &CallView,
        purpose: GlobUse,
    ) -> Option<Vec<String>> {
        let matches = globs::expand(glob, dir, view, &self.created)?;
        self.globs.push(Expanded {
            glob: glob.to_owned(),
            dir: dir.map(Path::to_owned),
            created: self.created.len(),
            purpose,
        });
        Some(matches)
    }

    /// Whether a file that comes later in the line could, if it is there in time, add a flag or a
    /// round of a loop.
    pub fn race_a_glob(&self, view: &CallView) -> bool {
        let last_flag = self
            .created
            .iter()
            .rposition(|path| path.file_name().is_some_and(looks_like_a_flag));
        for expanded in &self.globs {
            let may_gain_a_flag = last_flag >= Some(expanded.created);
            let may_gain_a_round =
                expanded.purpose == GlobUse::ForkedLoop && expanded.created < self.created.len();
            if !may_gain_a_flag && !may_gain_a_round {
                continue;
            }
            let matches =
                |created| globs::expand(&expanded.glob, expanded.dir.as_deref(), view, created);
            let at_the_end = matches(&self.created);
            if at_the_end.is_none()
                || at_the_end != matches(self.created.get(..expanded.created).unwrap_or_default())
            {
                return true;
            }
        }
        false
    }

    /// A link that is made at the same time may redirect a path, even one that comes earlier in the
    /// line.
    pub fn doubt_raced_paths(&self, parts: &mut Parts) {
        if self.relinked.is_empty() {
            return;
        }
        for number in self.concurrent.iter().flat_map(Range::clone) {
            if let Some(part) = parts.get_mut(number)
                && self.is_moved_by_another(part)
            {
                part.doubt = Some(Doubt::Unclear(
                    "the path leads through a name that the line links or moves",
                ));
            }
        }
    }

    fn is_moved_by_another(&self, part: &Part) -> bool {
        let Some(path) = part.path() else {
            return false;
        };
        self.relinked.iter().any(|(name, by)| {
            part.parent != Some(*by) && leads_through(path, part.dir.as_deref(), name)
        })
    }
}

fn leads_through(path: &PathValue, dir: Option<&Path>, name: &Path) -> bool {
    if lies_in(path, name) {
        return true;
    }
    // `link/../x` goes through the link too.
    let typed = dir.unwrap_or(Path::new("/")).join(&path.typed);
    path.typed.contains("..") && typed.ancestors().any(|start| tidy(start) == name)
}

fn lies_in(path: &PathValue, folder: &Path) -> bool {
    path.absolute_spellings()
        .any(|spelling| Path::new(spelling).starts_with(folder))
}

pub fn looks_like_a_flag(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b"-")
}
