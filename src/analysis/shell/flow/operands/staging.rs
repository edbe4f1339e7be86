//! The secret files that `git add` would start to track.

use std::path::{Path, PathBuf};

use super::Lookup;
use crate::analysis::catalog::program::FlagRole;
use crate::analysis::catalog::table::TRACKED_ONLY_FLAGS;
use crate::analysis::part::found::Found;
use crate::analysis::part::path::{Opens, Reach};
use crate::analysis::part::{Part, Role};
use crate::analysis::search::filter::SearchFilter;
use crate::analysis::search::secrets;
use crate::rule::wildcard::HOLE;
use crate::rule::{ToolName, wildcard};
use crate::world::tidy;

impl Lookup<'_> {
    pub(super) fn add_staged_secrets(&mut self) {
        let Some(tree) = self
            .dir
            .and_then(|dir| self.view.work_tree(dir).or(Some(dir)))
        else {
            return;
        };
        if self.options.has_flag_among(TRACKED_ONLY_FLAGS) {
            return;
        }
        let filter = SearchFilter {
            skips_ignored: self.options.flag(FlagRole::Unhides).is_none(),
            ..SearchFilter::default()
        };
        let mut words: Vec<_> = self
            .typed
            .operands()
            .into_iter()
            .map(|(word, _)| word.text.as_str())
            .collect();
        let excluded: Vec<_> = words
            .extract_if(.., |word| exclusion(word).is_some())
            .filter_map(exclusion)
            .collect();
        if words.is_empty() {
            words.push(":/");
        }
        for word in words {
            for file in self.secrets_at(word, tree, &filter) {
                let is_excluded = excluded.iter().any(|word| self.is_picked(&file, word));
                let is_ignored = filter.skips_ignored && self.view.is_ignored_everywhere(&file);
                if !is_excluded && !is_ignored && !self.view.is_tracked(&file) {
                    let mut path = self.path(&file.to_string_lossy(), Reach::Itself);
                    path.opens = Opens::Staged;
                    let part = Part::possible_file(ToolName::Read, path, Role::Mention, self.dir);
                    self.found.parts.push(Part {
                        found: Some(Found::ByStaging),
                        ..part
                    });
                }
            }
        }
    }

    /// Those on the disk, and those that the line has made.
    fn secrets_at(&self, word: &str, tree: &Path, filter: &SearchFilter) -> Vec<PathBuf> {
        let is_a_pattern = word.contains(['*', '?', '[']);
        let top = match self.dir {
            Some(dir) if !word.starts_with(':') && !word.contains(HOLE) && !is_a_pattern => {
                tidy(&dir.join(word))
            }
            _ => tree.to_owned(),
        };
        let mut files = if self.view.is_file(&top) {
            vec![top.clone()]
        } else {
            secrets::under(&top, filter, self.view)
        };
        files.extend(
            self.changes
                .created()
                .iter()
                .filter(|file| file.starts_with(&top))
                .cloned(),
        );
        let search = filter.search(tree, self.view);
        files.retain(|file| {
            file.starts_with(tree)
                && secrets::has_a_secret_name(file)
                && !search.misses(file, false)
        });
        if is_a_pattern && !word.starts_with(':') && !word.contains(HOLE) {
            files.retain(|file| self.is_picked(file, word));
        }
        files
    }

    /// In Git's patterns for paths, a star crosses `/`.
    fn is_picked(&self, file: &Path, word: &str) -> bool {
        let Some(relative) = self.dir.and_then(|dir| file.strip_prefix(dir).ok()) else {
            return false;
        };
        let word = word.trim_start_matches("./");
        relative.starts_with(word) || wildcard::matches(word, &relative.to_string_lossy())
    }
}

fn exclusion(word: &str) -> Option<&str> {
    [":!", ":^", ":(exclude)"]
        .iter()
        .find_map(|mark| word.strip_prefix(mark))
}
