//! Words that may name a file. Only denies and asks look at these.

use std::path::Path;
use std::rc::Rc;

use super::Lookup;
use crate::analysis::command::arg::Arg;
use crate::analysis::part::Role;
use crate::analysis::part::path::{Opens, Reach, is_free, may_name_a_file};
use crate::analysis::search::filter::SearchFilter;
use crate::limits;
use crate::rule::ToolName;
use crate::rule::wildcard::HOLE;
use crate::world::with_home;

/// Pieces of one word that are tried as paths.
const MOST_PIECES: usize = 8;

impl Lookup<'_> {
    /// A file of which only the existence is tested.
    pub(super) fn add_probe(&mut self, arg: &Arg) {
        if arg.is_known() && arg.text.contains('/') {
            let mut path = self.path(&arg.text, Reach::Itself);
            path.opens = Opens::Existence;
            self.add_possible_read(path, Role::Background);
        }
    }

    /// Git takes either, and `rev:path` reads the path as well.
    pub(super) fn add_revision_or_path(&mut self, arg: &Arg) {
        let after_colon = match arg.text.rsplit_once(':') {
            Some((_, path)) if !path.is_empty() => Some(path),
            _ => None,
        };
        let name = after_colon.unwrap_or(&arg.text);
        // A file that is gone from the disk is still in the history.
        let is_after_dashes = self
            .typed
            .args
            .iter()
            .take_while(|word| word.text != arg.text)
            .any(|word| word.text == "--");
        let is_a_path = after_colon.is_some()
            || is_after_dashes
            || name.contains('/')
            || name.starts_with('.')
            || self.view.exists_in(self.dir, name);
        let paths = if !arg.under.is_empty() {
            self.paths(arg, Reach::Search)
        } else if is_a_path && !name.contains(HOLE) {
            self.paths(&Arg::literal(name), Reach::Search)
        } else {
            Vec::new()
        };
        for mut path in paths {
            path.filter = Some(Rc::new(SearchFilter::like_git()));
            self.add(ToolName::Read, path, Role::Background);
        }
        // After a colon or `:(magic)`, Git starts at the repository's root.
        if after_colon.is_some()
            && !name.contains(HOLE)
            && let Some(root) = self.dir.and_then(|dir| self.view.work_tree(dir))
        {
            let name = name
                .rsplit(')')
                .next()
                .unwrap_or(name)
                .trim_start_matches('/');
            let path = self.path(&root.join(name).to_string_lossy(), Reach::Search);
            self.add(ToolName::Read, path, Role::Background);
        }
    }

    /// A path may hide behind `name=`, `@` or `:`.
    pub(super) fn add_mentions(&mut self, word: &str) {
        let is_url = word.contains("://") && !word.contains("file://");
        if is_url || word.len() > limits::PATH_BYTES {
            return;
        }
        self.add_mention(word);
        for piece in word.split(['=', '@', ':', ',', ';', '<']).take(MOST_PIECES) {
            if piece != word {
                self.add_mention(piece);
            }
        }
    }

    fn add_mention(&mut self, name: &str) {
        let name = with_home(Path::new(name), self.view.home());
        let name = name.to_string_lossy();
        if may_name_a_file(&name, self.dir, self.view) && !is_free(&name) {
            self.add_possible_read(self.path(&name, Reach::Itself), Role::Mention);
        }
    }
}
