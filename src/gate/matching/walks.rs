//! A deny or ask against the files under a folder that a command walks through.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Matcher;
use super::anchored::Anchored;
use super::file_names::NameCase;
use crate::analysis::part::Part;
use crate::analysis::part::path::{Opens, PathValue, Reach};
use crate::policy::entry::Entry;
use crate::rule::ToolName;
use crate::rule::pattern::{Fit, Pattern};
use crate::world::walk::Walked;

impl Matcher<'_> {
    /// The file under the part's folder because of which `entry` may match.
    pub fn file_met(&self, entry: &Entry, part: &Part) -> Option<PathBuf> {
        let folder = &part.path()?.resolved;
        let met = self.met.borrow();
        let mut patterns = entry.rule.patterns().flat_map(Pattern::items);
        patterns.find_map(|pattern| {
            met.get(&(folder.clone(), pattern.as_str().to_owned()))
                .cloned()
        })
    }

    /// A search only meets what is there, or what the line writes.
    pub(super) fn search_fit(
        &self,
        search: &PathValue,
        pattern: &Pattern,
        anchored: &Anchored,
        case: NameCase,
    ) -> Fit {
        let folder = Path::new(&search.resolved);
        let top = match &anchored.start {
            Some(start) if case.is_inside(start, folder) => start,
            Some(start) if !case.is_inside(folder, start) => return Fit::No,
            _ => folder,
        };
        let is_for_all_there =
            anchored.is_whole_folder() || (anchored.tail.is_empty() && self.split.view.is_dir(top));
        if search.opens != Opens::Content && !is_for_all_there {
            return Fit::No;
        }
        self.any_file_under(search, top, pattern, |file| {
            Fit::from(is_for_all_there || anchored.stops(file, case))
        })
    }

    /// Looks at the files under `top` that a search, copy, move or removal of `folder` touches.
    pub(super) fn any_file_under(
        &self,
        folder: &PathValue,
        top: &Path,
        pattern: &Pattern,
        fit: impl Fn(&str) -> Fit,
    ) -> Fit {
        let view = &self.split.view;
        let filter = folder.filter.clone().unwrap_or_default();
        let search = filter.search(Path::new(&folder.resolved), view);
        let walked = if search.misses(top, !view.is_file(top)) {
            Rc::default()
        } else {
            self.walked(folder, top)
        };
        let mut files = Vec::new();
        if view.is_file(top) && !search.misses(top, false) {
            files.push(top);
        }
        for (path, entry) in &walked.entries {
            let counts = !entry.is_dir
                || folder.reach != Reach::Search
                || (folder.opens != Opens::Content && search.lists_folder(path));
            if counts {
                files.push(path);
            }
        }
        files.extend(
            self.written_under(top)
                .filter(|file| !search.misses(file, false)),
        );

        let mut best = Fit::maybe(!walked.unread.is_empty());
        for file in files {
            match fit(&file.to_string_lossy()) {
                Fit::Yes => {
                    self.met.borrow_mut().insert(
                        (folder.resolved.clone(), pattern.as_str().to_owned()),
                        file.to_owned(),
                    );
                    return if folder.reach == Reach::All {
                        Fit::Yes
                    } else {
                        Fit::Maybe
                    };
                }
                other => best = best.max(other),
            }
        }
        best
    }

    fn written_under(&self, top: &Path) -> impl Iterator<Item = &Path> {
        let writes = self
            .split
            .parts
            .iter()
            .filter(|part| part.tool == ToolName::Write);
        writes
            .filter_map(Part::acts_at)
            .filter(move |file| file.starts_with(top) && !self.split.view.is_dir(file))
    }

    fn walked(&self, folder: &PathValue, top: &Path) -> Rc<Walked> {
        let view = &self.split.view;
        let walk = || {
            let search = folder
                .filter
                .as_ref()
                .map(|filter| filter.search(Path::new(&folder.resolved), view));
            Rc::new(view.walk(top, |parent, entry| {
                search
                    .as_ref()
                    .is_some_and(|search| search.skips(&parent.join(&entry.name), entry.is_dir))
            }))
        };
        let tree = (
            folder.resolved.clone(),
            top.to_owned(),
            folder.filter.clone(),
        );
        self.walks
            .borrow_mut()
            .entry(tree)
            .or_insert_with(walk)
            .clone()
    }
}
