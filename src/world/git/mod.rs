//! Git's repositories, read without running Git. The rest of the crate asks a [`CallView`].

mod config;
mod contents;
mod ignores;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub use config::PushSettings;
pub use ignores::GitIgnores;

use super::view::CallView;
use crate::input::read_text;

/// Symbolic refs that are followed, as in Git.
const MOST_REF_HOPS: usize = 5;

/// A branch that is checked out or pushed to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Branch {
    Named(String),
    /// Outside a repository, or with a detached head.
    None,
    /// It could be any branch.
    Unknown,
}

/// The two folders in which Git keeps a repository's data. They differ in a linked worktree.
struct GitFolders {
    /// Holds what belongs to one work tree, such as `HEAD`.
    own: PathBuf,
    /// Holds what all work trees share, such as `config`.
    common: PathBuf,
}

/// What Git finds when it looks for a repository.
enum Discovery {
    Found(GitFolders),
    Nothing,
    Unknown,
}

impl CallView {
    /// The nearest folder at or above `path` that has a `.git`.
    pub fn work_tree<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        // Anyone can leave a `.git` in a shared folder such as /tmp, and Codex's sandbox does.
        path.ancestors()
            .find(|folder| self.has_dot_git(folder) && !is_shared(folder))
    }

    /// The repository's own folder, which is the same for all of its worktrees.
    pub fn repository(&self, path: &Path) -> Option<PathBuf> {
        let tree = self.work_tree(path)?;
        Some(main_tree_of_worktree(tree).unwrap_or(tree.to_owned()))
    }

    /// A bare repository can be committed into a project, and Git runs what its `config` names.
    pub fn is_inside_bare_repository(&self, path: &Path) -> bool {
        for folder in path.ancestors() {
            if self.exists(&folder.join(".git/HEAD")) {
                return false;
            }
            if self.is_git_folder(folder) {
                return true;
            }
        }
        false
    }

    /// The branch that is checked out at `path`.
    pub fn branch(&self, path: &Path) -> Branch {
        match self.discover(path) {
            Discovery::Found(folders) => self.checked_out(&folders),
            Discovery::Nothing => Branch::None,
            Discovery::Unknown => Branch::Unknown,
        }
    }

    /// The branch that `name` stands for in the repository at `path`.
    pub fn branch_named(&self, name: &str, path: &Path) -> Branch {
        match self.discover(path) {
            Discovery::Found(folders) => self.follow_symbolic_refs(name, &folders),
            Discovery::Nothing => Branch::Named(name.to_owned()),
            Discovery::Unknown => Branch::Unknown,
        }
    }

    fn has_dot_git(&self, folder: &Path) -> bool {
        !self.is_remote && folder.join(".git").exists()
    }

    fn is_git_folder(&self, folder: &Path) -> bool {
        self.exists(&folder.join("HEAD"))
            && (self.exists(&folder.join("objects")) || self.exists(&folder.join("commondir")))
    }

    fn discover(&self, path: &Path) -> Discovery {
        if self.is_remote
            || self.world.is_exported("GIT_DIR")
            || self.world.is_exported("GIT_COMMON_DIR")
        {
            return Discovery::Unknown;
        }
        for folder in path.ancestors() {
            let dot_git = folder.join(".git");
            let own = if self.has_dot_git(folder) {
                if is_shared(folder) && !self.is_git_folder(&dot_git) && !dot_git.is_file() {
                    continue;
                }
                pointed_to(&dot_git, folder).unwrap_or(dot_git)
            } else if self.is_git_folder(folder) {
                folder.to_owned()
            } else {
                continue;
            };
            let common = pointed_to(&own.join("commondir"), &own).unwrap_or(own.clone());
            return Discovery::Found(GitFolders { own, common });
        }
        Discovery::Nothing
    }

    fn checked_out(&self, folders: &GitFolders) -> Branch {
        // A rebase detaches the head, and moves its branch at the end.
        for name in ["rebase-merge/head-name", "rebase-apply/head-name", "HEAD"] {
            let file = folders.own.join(name);
            if !self.exists(&file) {
                continue;
            }
            let Some(head) = self.read_ref(&file) else {
                return Branch::Unknown;
            };
            return match head
                .trim_start_matches("ref:")
                .trim()
                .strip_prefix("refs/heads/")
            {
                // With reftable, the file holds only this placeholder.
                Some(".invalid") => Branch::Unknown,
                Some(name) => self.follow_symbolic_refs(name, folders),
                None if head.starts_with("ref:") => Branch::Unknown,
                None => Branch::None,
            };
        }
        Branch::Unknown
    }

    /// A branch can be another name for a second one, which a commit or a push then moves.
    fn follow_symbolic_refs(&self, name: &str, folders: &GitFolders) -> Branch {
        let mut name = name.to_owned();
        for _ in 0..MOST_REF_HOPS {
            let file = folders.common.join("refs/heads").join(&name);
            if !self.is_file(&file) && !self.is_link(&file) {
                return Branch::Named(name);
            }
            let Some(text) = self.read_ref(&file) else {
                return Branch::Unknown;
            };
            let Some(target) = text.strip_prefix("ref:") else {
                return Branch::Named(name);
            };
            let Some(next) = target.trim().strip_prefix("refs/heads/") else {
                return Branch::Unknown;
            };
            name = next.to_owned();
        }
        Branch::Unknown
    }

    /// The text of a ref. Git also takes a link to `refs/...` for `ref: refs/...`.
    fn read_ref(&self, file: &Path) -> Option<String> {
        self.spend_git_file()?;
        match file.read_link() {
            Ok(target) => Some(format!("ref: {}", target.to_str()?)),
            Err(_) => plain_file_text(file),
        }
    }
}

/// True for a folder such as /tmp, in which everyone may write.
fn is_shared(folder: &Path) -> bool {
    const STICKY_AND_OPEN: u32 = 0o1002;
    folder
        .metadata()
        .is_ok_and(|folder| folder.mode() & STICKY_AND_OPEN == STICKY_AND_OPEN)
}

/// The repository must point back at the worktree, since any folder can claim to belong to one.
fn main_tree_of_worktree(tree: &Path) -> Option<PathBuf> {
    let dot_git = tree.join(".git");
    let own = pointed_to(&dot_git, tree)?;
    let mut common = pointed_to(&own.join("commondir"), &own)?;
    let points_back = pointed_to(&own.join("gitdir"), &own)? == dot_git.canonicalize().ok()?;
    if !points_back || own.parent()? != common.join("worktrees") {
        return None;
    }
    if common.ends_with(".git") {
        common.pop();
    }
    Some(common)
}

/// The folder that a file such as `.git` or `commondir` names.
fn pointed_to(file: &Path, base: &Path) -> Option<PathBuf> {
    let text = plain_file_text(file)?;
    let target = text.strip_prefix("gitdir:").unwrap_or(&text).trim();
    base.join(target).canonicalize().ok()
}

/// Opening a pipe could wait for ever, so only a plain file is read.
fn plain_file_text(file: &Path) -> Option<String> {
    if !file.is_file() {
        return None;
    }
    read_text(file).ok()?
}
