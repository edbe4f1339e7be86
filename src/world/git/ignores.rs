//! Which files a search skips because an ignore file names them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::limits;
use crate::world::view::CallView;

/// Files in which `rg` and `fd` find exceptions to `.gitignore`. Other programs do not read them,
/// so only their `!` lines count.
const OVERRIDING_FILES: [&str; 3] = [".ignore", ".rgignore", ".fdignore"];

/// The ignore files that one search has met. Each is read once, when a path under it comes up.
pub struct GitIgnores<'a> {
    view: &'a CallView,
    by_folder: RefCell<HashMap<PathBuf, Rc<FolderRules>>>,
}

/// The ignore files that hold in one folder, the nearest first.
#[derive(Default)]
struct FolderRules {
    /// `None` outside a repository, where `.gitignore` has no effect.
    gitignores: Option<Vec<Rc<Gitignore>>>,
    overriding: Vec<Rc<Gitignore>>,
    /// True if one of them could not be read, and so may hold an exception.
    is_incomplete: bool,
}

impl<'a> GitIgnores<'a> {
    pub fn new(view: &'a CallView) -> Self {
        Self {
            view,
            by_folder: RefCell::default(),
        }
    }

    /// True only when it is certain that a search skips `path`. Its folder is taken to be searched.
    pub fn skips(&self, path: &Path, is_dir: bool) -> bool {
        let Some(folder) = path.parent() else {
            return false;
        };
        let rules = self.rules_in(folder);
        let is_excepted = rules
            .overriding
            .iter()
            .any(|file| file.matched(path, is_dir).is_whitelist());
        if rules.is_incomplete || is_excepted {
            return false;
        }
        for file in rules.gitignores.as_deref().unwrap_or_default() {
            match file.matched(path, is_dir) {
                Match::Ignore(_) => return true,
                Match::Whitelist(_) => return false,
                Match::None => {}
            }
        }
        false
    }

    fn rules_in(&self, folder: &Path) -> Rc<FolderRules> {
        if let Some(known) = self.by_folder.borrow().get(folder) {
            return known.clone();
        }
        let outer = match folder.parent() {
            Some(parent) => self.rules_in(parent),
            None => Rc::default(),
        };
        let rules = Rc::new(self.read_folder(folder, &outer));
        self.by_folder
            .borrow_mut()
            .insert(folder.to_owned(), rules.clone());
        rules
    }

    fn read_folder(&self, folder: &Path, outer: &FolderRules) -> FolderRules {
        let mut is_incomplete = outer.is_incomplete;
        let mut add = |files: &mut Vec<Rc<Gitignore>>, name: &str| {
            if !self.view.exists(&folder.join(name)) {
                return;
            }
            match self.read_file(folder, name) {
                Some(file) => files.insert(0, Rc::new(file)),
                None => is_incomplete = true,
            }
        };
        // A repository inside another one does not inherit its `.gitignore`.
        let is_root = self.view.has_dot_git(folder) && !super::is_shared(folder);
        let mut gitignores = if is_root {
            Some(Vec::new())
        } else {
            outer.gitignores.clone()
        };
        if let Some(files) = &mut gitignores {
            if is_root {
                add(files, ".git/info/exclude");
            }
            add(files, ".gitignore");
        }
        let mut overriding = outer.overriding.clone();
        for name in OVERRIDING_FILES {
            add(&mut overriding, name);
        }
        FolderRules {
            gitignores,
            overriding,
            is_incomplete,
        }
    }

    fn read_file(&self, folder: &Path, name: &str) -> Option<Gitignore> {
        self.view.spend_git_file()?;
        let text = super::plain_file_text(&folder.join(name))?;
        parse(&text, folder)
    }
}

/// The rules of an ignore file whose patterns start at `folder`.
pub fn parse(text: &str, folder: &Path) -> Option<Gitignore> {
    if text.len() > limits::PATTERN_BYTES {
        return None;
    }
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        // Git and the searching programs pass over a line that is no glob, too.
        builder.add_line(None, line).ok();
    }
    builder.build().ok()
}
