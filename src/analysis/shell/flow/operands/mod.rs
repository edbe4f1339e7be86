//! The parts for the files and URLs that a command names, as they are on this disk.

mod destinations;
mod files;
mod guesses;
mod staging;
mod urls;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Listed;
use super::changes::FileChanges;
use crate::analysis::catalog::program::{Listing, Operand, Trait};
use crate::analysis::command::arg::Arg;
use crate::analysis::command::files::{By, Named};
use crate::analysis::command::invocation::Invocation;
use crate::analysis::command::options::Options;
use crate::analysis::command::searches;
use crate::analysis::part::path::{PathValue, Reach, is_free};
use crate::analysis::part::url::UrlValue;
use crate::analysis::part::{Part, Role};
use crate::rule::ToolName;
use crate::world::view::CallView;

/// What a command's operands and flags name.
#[derive(Default)]
pub struct Operands {
    pub parts: Vec<Part>,
    /// The operands that are files, by their place among the arguments.
    pub files: Vec<(usize, PathValue)>,
    pub urls: Vec<(usize, UrlValue)>,
    /// Names that the command makes lead elsewhere.
    pub relinked: Vec<PathBuf>,
    /// The folders and files that it reads. `None` is one that is only known at run time.
    read: Vec<Option<PathBuf>>,
}

/// Looks up the names of one command on the disk.
pub struct Lookup<'a> {
    typed: &'a Invocation,
    options: &'a Options,
    dir: Option<&'a Path>,
    view: &'a CallView,
    changes: &'a FileChanges,
    found: Operands,
}

impl Operands {
    /// True when the command writes or fetches something.
    pub fn has_effects(&self) -> bool {
        self.parts.iter().any(|part| part.tool != ToolName::Read)
    }

    pub fn written(&self) -> Vec<Option<PathBuf>> {
        let writes = self
            .parts
            .iter()
            .filter(|part| part.tool == ToolName::Write);
        writes
            .map(|part| part.acts_at().map(Path::to_owned))
            .collect()
    }

    /// The folders under which lie the files that a listing command prints.
    pub fn listing(
        &self,
        typed: &Invocation,
        dir: Option<&Path>,
        view: &CallView,
    ) -> Option<Listed> {
        let options = &typed.options;
        let kind = options.form(|form| form.lists).or(options.entry()?.lists)?;
        let mut read: Vec<_> = self.read.iter().cloned().collect::<Option<_>>()?;
        if kind == Listing::Names && (read.is_empty() || read.iter().any(|path| view.is_dir(path)))
        {
            read.push(dir?.to_owned());
        }
        if kind == Listing::Text || read.is_empty() {
            None
        } else {
            Some(Listed {
                folders: read,
                filter: Rc::new(searches::filter(&typed.args, options)),
            })
        }
    }
}

impl<'a> Lookup<'a> {
    pub fn new(
        typed: &'a Invocation,
        dir: Option<&'a Path>,
        view: &'a CallView,
        changes: &'a FileChanges,
    ) -> Self {
        Self {
            typed,
            options: &typed.options,
            dir,
            view,
            changes,
            found: Operands::default(),
        }
    }

    pub fn find(mut self, all_named: &[Named]) -> Operands {
        let mut sources = Vec::new();
        for named in all_named {
            let paths = self.add_named(named, &sources);
            let By::Operand(at) = named.by else { continue };
            for path in paths {
                self.found.files.push((at, path));
            }
            // A word that is no file may be what a link is to lead to.
            let may_be_a_target = matches!(named.kind, Operand::Other | Operand::Input)
                && self.options.has(Trait::Links);
            if named.kind.is_file() || may_be_a_target {
                sources.push(named);
            }
        }
        if self.options.has(Trait::SearchesWorkTree) {
            self.add_searched_work_tree(all_named);
        }
        if self.options.has_in_this_form(Trait::Stages) {
            self.add_staged_secrets();
        }
        self.found
    }

    /// Adds the parts for one word, and returns the files that it certainly names.
    fn add_named(&mut self, named: &Named, sources: &[&Named]) -> Vec<PathValue> {
        let arg = &named.arg;
        match (named.kind, named.by) {
            (Operand::Url | Operand::Download, _) => self.add_url(named),
            (Operand::Other | Operand::Input, _) => self.add_mentions(&arg.text),
            (Operand::Probe, _) => self.add_probe(arg),
            (_, By::Chance) if !self.view.exists_in(self.dir, &arg.text) => {}
            (Operand::Name, _) => self.add_revision_or_path(arg),
            (Operand::Into, _) => return self.add_destination(arg, sources),
            (kind, By::Flag) => return self.add_flag_file(arg, kind),
            (kind, _) if kind.is_file() => return self.add_file(named),
            _ => {}
        }
        Vec::new()
    }

    fn path(&self, typed: &str, reach: Reach) -> PathValue {
        self.changes
            .path(typed, self.dir, self.view)
            .reaching(reach, self.view)
    }

    /// One path for a plain word, none for a stream, and one for each folder of a listing.
    fn paths(&self, arg: &Arg, reach: Reach) -> Vec<PathValue> {
        if !arg.under.is_empty() {
            let listed = arg
                .under
                .iter()
                .map(|folder| self.path(&folder.to_string_lossy(), Reach::Some));
            return listed.collect();
        }
        if arg.text == "-" || is_free(&arg.text) {
            return Vec::new();
        }
        vec![self.path(&arg.text, reach)]
    }

    fn add(&mut self, tool: ToolName, mut path: PathValue, role: Role) {
        path.keeps_content =
            tool == ToolName::Write && self.options.has_in_this_form(Trait::KeepsContent);
        self.found
            .parts
            .push(Part::file(tool, path, role, self.dir));
    }

    fn add_possible_read(&mut self, path: PathValue, role: Role) {
        self.found
            .parts
            .push(Part::possible_file(ToolName::Read, path, role, self.dir));
    }

    /// The link that `path` names, if it is one, and not the file behind it.
    fn link_itself(&self, path: &PathValue) -> Option<PathBuf> {
        if path.aliases.is_empty() {
            return None;
        }
        let typed = self.dir?.join(&path.typed);
        let link = self.view.real(typed.parent()?)?.join(typed.file_name()?);
        if self.view.is_link(&link) {
            Some(link)
        } else {
            None
        }
    }
}
