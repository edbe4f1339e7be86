//! Finding Git repositories without running git.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::limits;

/// The nearest folder at or above `path` that has a `.git`.
pub fn work_tree(path: &Path) -> Option<&Path> {
    // Anyone can leave one in a shared folder such as /tmp, and Codex's sandbox does.
    let is_shared = |folder: &Path| {
        folder
            .metadata()
            .is_ok_and(|folder| folder.mode() & 0o1002 == 0o1002)
    };
    path.ancestors()
        .find(|folder| folder.join(".git").exists() && !is_shared(folder))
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
    is_registered.then(|| {
        if common.ends_with(".git") {
            common.with_file_name("").components().collect()
        } else {
            common
        }
    })
}

fn pointer(file: &Path, base: &Path) -> Option<PathBuf> {
    let text = small_file(file)?;
    base.join(text.strip_prefix("gitdir:").unwrap_or(&text).trim())
        .canonicalize()
        .ok()
}

fn small_file(file: &Path) -> Option<String> {
    let mut text = String::new();
    let opened = file.is_file().then(|| std::fs::File::open(file))?.ok()?;
    opened
        .take(limits::PATTERN_BYTES as u64)
        .read_to_string(&mut text)
        .ok()?;
    Some(text)
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Branch {
    Named(String),
    /// Outside a repository, or with a detached head.
    None,
    Unknown,
}

pub fn branch(path: &Path) -> Branch {
    let Some(tree) = work_tree(path) else {
        return Branch::None;
    };
    let folder = pointer(&tree.join(".git"), tree).unwrap_or_else(|| tree.join(".git"));
    // A rebase detaches the head, and moves its branch at the end.
    let names = ["rebase-merge/head-name", "rebase-apply/head-name", "HEAD"];
    let Some(head) = names.iter().find_map(|name| small_file(&folder.join(name))) else {
        return Branch::Unknown;
    };
    match head
        .trim_start_matches("ref:")
        .trim()
        .strip_prefix("refs/heads/")
    {
        // With reftable, the file holds only this placeholder.
        Some(".invalid") => Branch::Unknown,
        Some(name) => Branch::Named(name.to_owned()),
        None if head.starts_with("ref:") => Branch::Unknown,
        None => Branch::None,
    }
}

/// False when a setting may send a push to a branch of another name.
pub fn pushes_plainly(path: &Path, home: Option<&Path>) -> bool {
    let users = home
        .into_iter()
        .flat_map(|home| [home.join(".gitconfig"), home.join(".config/git/config")]);
    let redirects = |line: &str| {
        let line = line.to_lowercase().replace([' ', '\t', '"'], "");
        [
            "push=",
            "mirror=",
            "default=upstream",
            "default=tracking",
            "default=matching",
        ]
        .iter()
        .any(|start| line.starts_with(start))
    };
    let files = users.chain(main_tree(path).map(|tree| tree.join(".git/config")));
    !files.filter_map(|file| small_file(&file)).any(|text| {
        text.split("\n[")
            .filter(|section| !section.starts_with("alias"))
            .flat_map(str::lines)
            .any(redirects)
    })
}

/// The lines of the `.gitignore` files from `folder` up to its repository's root.
pub fn ignore_lines(folder: &Path) -> Vec<String> {
    let Some(tree) = work_tree(folder) else {
        return Vec::new();
    };
    let files = folder
        .ancestors()
        .take_while(|folder| folder.starts_with(tree))
        .filter_map(|folder| small_file(&folder.join(".gitignore")));
    files
        .flat_map(|text| {
            text.lines()
                .map(|line| line.trim_end().to_owned())
                .collect::<Vec<_>>()
        })
        .collect()
}

/// A bare repository can be committed into a project, and git runs what its `config` names.
pub fn is_inside_bare(path: &Path) -> bool {
    let mut folders = path
        .ancestors()
        .take_while(|folder| !folder.join(".git").join("HEAD").exists());
    folders.any(|folder| {
        folder.join("HEAD").is_file()
            && ["objects", "commondir"]
                .iter()
                .any(|name| folder.join(name).exists())
    })
}
