//! The files that a command reads, writes, edits or moves.

use std::path::Path;
use std::rc::Rc;

use super::Lookup;
use crate::analysis::catalog::program::{FlagRole, Operand};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::files::{By, Named};
use crate::analysis::command::searches;
use crate::analysis::doubt::Doubt;
use crate::analysis::part::path::{Opens, PathValue, Reach};
use crate::analysis::part::{Part, Role};
use crate::rule::ToolName;
use crate::rule::words::base_name;

impl Lookup<'_> {
    /// An allowed command may write its operands, but a file that a flag names needs an allow of
    /// its own.
    pub(super) fn add_flag_file(&mut self, arg: &Arg, kind: Operand) -> Vec<PathValue> {
        let paths = self.paths(arg, Reach::Itself);
        for path in &paths {
            if kind == Operand::Write {
                self.add(ToolName::Write, path.clone(), Role::Needed);
            } else {
                self.add(ToolName::Read, path.clone(), Role::Operand);
            }
        }
        paths
    }

    pub(super) fn add_file(&mut self, named: &Named) -> Vec<PathValue> {
        let reach = match named.kind {
            Operand::Move => Reach::All,
            _ if !self.options.is_recursive() => Reach::Itself,
            Operand::Read | Operand::List => Reach::Search,
            _ => Reach::All,
        };
        let paths = match named.arg.text.strip_prefix("$TMPDIR/") {
            Some(name) if named.by == By::Default => {
                vec![self.path(
                    &self.view.world.shell_temp.join(name).to_string_lossy(),
                    reach,
                )]
            }
            _ => self.paths(&named.arg, reach),
        };
        for path in &paths {
            if named.kind != Operand::Write {
                self.add_read(path, named, reach);
            }
            if matches!(named.kind, Operand::Write | Operand::Edit | Operand::Move) {
                self.add(ToolName::Write, path.clone(), Role::Operand);
            }
            // Moving or editing a link replaces the link itself.
            if matches!(named.kind, Operand::Edit | Operand::Move)
                && let Some(link) = self.link_itself(path)
            {
                let resolved = link.to_string_lossy().into_owned();
                self.add(
                    ToolName::Write,
                    PathValue {
                        resolved,
                        ..path.clone()
                    },
                    Role::Operand,
                );
            }
        }
        paths
    }

    /// A word that names no file is a revision or a glob. A glob may match in any folder.
    pub(super) fn add_searched_work_tree(&mut self, all_named: &[Named]) {
        let mut tops = Vec::new();
        let mut has_a_glob = false;
        for named in all_named.iter().filter(|named| named.kind == Operand::Name) {
            if self.view.exists_in(self.dir, &named.arg.text) {
                tops.push(named.arg.clone());
            } else {
                has_a_glob |= named.arg.text.contains(['*', '?', '[', ':']);
            }
        }
        if tops.is_empty() || has_a_glob {
            tops.push(Arg::literal("."));
        }
        for arg in tops {
            self.add_file(&Named {
                arg,
                kind: Operand::Read,
                by: By::Default,
            });
        }
    }

    fn add_read(&mut self, path: &PathValue, named: &Named, reach: Reach) {
        let reads_only_names = named.kind == Operand::List
            || (named.kind != Operand::Move && self.options.form(|form| form.removes).is_some());
        let mut read = path.clone();
        if reads_only_names {
            read.opens = Opens::Names;
        }
        if !named.arg.under.is_empty() {
            // Given a listed folder, a recursive command reads what the listing passed over.
            read.filter = if reach == Reach::Itself {
                named.arg.listed_by.clone()
            } else {
                None
            };
        } else if reach == Reach::Search {
            read.filter = Some(Rc::new(searches::filter(&self.typed.args, self.options)));
        }
        let role = if named.by == By::Default {
            Role::Background
        } else {
            Role::Operand
        };
        let is_a_tree = path.reach != Reach::Itself;
        self.found.read.push(path.known().map(Path::to_owned));
        if is_a_tree && !reads_only_names {
            self.add_included(path);
        }
        if is_a_tree && named.kind == Operand::Read {
            let shown = searches::shown(&self.typed.args, self.options);
            self.found
                .parts
                .extend(Part::printed_secrets(&read, &shown, self.dir, self.view));
        }
        self.add(ToolName::Read, read.clone(), role);
        if is_a_tree && self.options.follows_links() {
            self.add_followed_links(&read);
        }
    }

    /// `--include=.env` picks a file out by its name.
    fn add_included(&mut self, folder: &PathValue) {
        for glob in self.options.values(FlagRole::Includes) {
            if !glob.text.starts_with('!') {
                let name = base_name(&glob.text).trim_end_matches('*');
                let path = self.path(&format!("{}/{name}", folder.resolved), Reach::Itself);
                self.add_possible_read(path, Role::Mention);
            }
        }
    }

    /// A link under a folder can take a recursive read anywhere. The folder's own part is the last
    /// one so far.
    fn add_followed_links(&mut self, path: &PathValue) {
        let Some(folder) = path.known() else { return };
        let Some(links) = self.view.links_out_of(folder, |_, _| false) else {
            if let Some(part) = self.found.parts.last_mut() {
                part.doubt = Some(Doubt::Unclear(
                    "it follows links, and the folder is too large to check them",
                ));
            }
            return;
        };
        for link in links {
            let mut target = self.path(&link.to_string_lossy(), path.reach);
            target.opens = path.opens;
            self.found.read.push(target.known().map(Path::to_owned));
            self.add(ToolName::Read, target, Role::Background);
        }
    }
}
