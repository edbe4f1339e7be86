//! Finding Git repositories without running git.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::limits;

/// The nearest folder at or above `path` that has a `.git`.
pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The repository's own folder, which is the same for all of its worktrees.
pub fn main_tree(path: &Path) -> Option<PathBuf> {
    let tree = work_tree(path)?;
    Some(main_tree_of_worktree(tree).unwrap_or_else(|| tree.to_owned()))
}

/// The repository must point back at the worktree. Any folder can claim to belong to one.
fn main_tree_of_worktree(tree: &Path) -> Option<PathBuf> {
    let marker = tree.join(".git");
    let private = pointer(&marker, tree)?;
    let common = pointer(&private.join("commondir"), &private)?;
    let is_registered = private.parent()? == common.join("worktrees")
        && pointer(&private.join("gitdir"), &private)? == marker.canonicalize().ok()?;
    is_registered
        .then(|| if common.ends_with(".git") { common.with_file_name("").components().collect() } else { common })
}

fn pointer(file: &Path, base: &Path) -> Option<PathBuf> {
    let mut text = String::new();
    let opened = file.is_file().then(|| std::fs::File::open(file))?.ok()?;
    opened.take(limits::PATH_BYTES as u64).read_to_string(&mut text).ok()?;
    base.join(text.strip_prefix("gitdir:").unwrap_or(&text).trim()).canonicalize().ok()
}

/// A bare repository can be committed into a project, and git runs what its `config` names.
pub fn is_inside_bare(path: &Path) -> bool {
    let mut folders = path.ancestors().take_while(|folder| !folder.join(".git").join("HEAD").exists());
    folders.any(|folder| {
        folder.join("HEAD").is_file() && ["objects", "commondir"].iter().any(|name| folder.join(name).exists())
    })
}
