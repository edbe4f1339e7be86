//! Where a copy, a move or a link lands.

use std::path::Path;

use super::Lookup;
use crate::analysis::catalog::program::{FlagRole, Operand, Trait};
use crate::analysis::catalog::table::REPLACING_FLAGS;
use crate::analysis::command::arg::Arg;
use crate::analysis::command::files::Named;
use crate::analysis::part::Role;
use crate::analysis::part::path::{PathValue, Reach};
use crate::rule::ToolName;
use crate::rule::words::base_name;

impl Lookup<'_> {
    /// Sources land inside a folder, or take the place of anything else.
    pub(super) fn add_destination(&mut self, arg: &Arg, sources: &[&Named]) -> Vec<PathValue> {
        let destinations = self.paths(arg, Reach::Itself);
        for destination in &destinations {
            let on_disk = Path::new(&destination.resolved);
            let is_a_folder =
                self.view.is_dir(on_disk) && !self.options.has_flag_among(REPLACING_FLAGS);
            let lands_inside =
                is_a_folder || sources.len() > 1 || self.options.flag(FlagRole::Target).is_some();
            for source in sources {
                let (inside, replaced) = self.landings(source, destination);
                let (likely, other) = if lands_inside {
                    (inside, replaced)
                } else {
                    (replaced, inside)
                };
                // The line may yet make the folder, and BSD cp pours `dir/` straight into it.
                let may_become_a_folder = !lands_inside && !self.view.is_file(on_disk);
                let may_be_poured = source.kind == Operand::Copy
                    && source.arg.text.ends_with('/')
                    && self.is_a_tree(source);
                if may_become_a_folder || may_be_poured {
                    self.add(ToolName::Write, other, Role::Background);
                }
                self.add_landing(likely, &source.arg);
            }
        }
        destinations
    }

    /// The path of `source` inside the destination, and its path in the destination's place.
    fn landings(&self, source: &Named, destination: &PathValue) -> (PathValue, PathValue) {
        let is_listed = !source.arg.under.is_empty();
        let reach = if is_listed || self.is_a_tree(source) {
            Reach::All
        } else {
            Reach::Itself
        };
        let name = if is_listed {
            "."
        } else {
            base_name(source.arg.text.trim_end_matches('/'))
        };
        let inside = self.path(&format!("{}/{name}", destination.typed), reach);
        let replaced = destination
            .clone()
            .reaching(destination.reach_or(reach), self.view);
        (inside, replaced)
    }

    fn is_a_tree(&self, source: &Named) -> bool {
        let takes_trees = self.options.is_recursive() || source.kind == Operand::Move;
        takes_trees
            && !self
                .dir
                .is_some_and(|dir| self.view.is_file(&dir.join(&source.arg.text)))
    }

    fn add_landing(&mut self, path: PathValue, source: &Arg) {
        if self.options.has(Trait::Links) || self.may_copy_a_link(source) {
            self.found.relinked.extend(path.known().map(Path::to_owned));
            self.found.relinked.extend(self.link_itself(&path));
        }
        self.add(ToolName::Write, path, Role::Operand);
    }

    /// The copy of a link is a link, and leads wherever that did.
    fn may_copy_a_link(&self, source: &Arg) -> bool {
        let is_recursive = self.options.is_recursive();
        let Some(dir) = self.dir else {
            return is_recursive;
        };
        let source = dir.join(&source.text);
        if self.view.is_link(&source) {
            return true;
        }
        is_recursive
            && (self
                .view
                .real(&source)
                .is_none_or(|real| self.changes.relinks_under(&real))
                || self.view.may_hold_a_link(&source))
    }
}
