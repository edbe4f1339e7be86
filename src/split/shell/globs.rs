//! Expanding a shell glob against the disk.

use std::path::{Path, PathBuf};

use crate::limits;
use crate::rule::wildcard::{self, Glob};
use crate::split::site::Site;

/// A glob that the line has expanded.
pub struct Expanded {
    pub glob: String,
    pub dir: Option<PathBuf>,
    /// How many files the line had made by then.
    pub created: usize,
    pub feeds_forked_loop: bool,
}

/// Whether a file that comes later in the line could, if it is there in time, add a flag or a round of a loop.
pub fn are_raced(globs: &[Expanded], site: &Site, created: &[PathBuf]) -> bool {
    let is_flag = |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"));
    let last_flag = created.iter().rposition(is_flag);
    let is_exposed =
        |it: &&Expanded| last_flag >= Some(it.created) || (it.feeds_forked_loop && it.created < created.len());
    globs.iter().filter(is_exposed).any(|it| {
        let matches = |count| expand(&it.glob, it.dir.as_deref(), site, created.get(..count)?);
        matches(created.len()).is_none_or(|all| Some(all) != matches(it.created))
    })
}

/// The matches, as the shell would spell them. `None` when there are too many, or they are not certain.
/// `created` holds files that the line makes before the glob is expanded.
pub fn expand(glob: &str, dir: Option<&Path>, site: &Site, created: &[PathBuf]) -> Option<Vec<String>> {
    if glob.len() > limits::PATH_BYTES
        || glob.matches('*').count() > limits::PATTERN_STARS
        || ["[:", "[=", "[."].iter().any(|class| glob.contains(class))
    {
        return None;
    }
    let base = if glob.starts_with('/') { Path::new("/") } else { dir? };
    let mut found = vec![String::new()];
    for step in glob.replace("[^", "[!").split_inclusive('/') {
        let (name, slash) = step.strip_suffix('/').map_or((step, ""), |name| (name, "/"));
        if let Some(literal) = wildcard::literal(name) {
            found.iter_mut().for_each(|path| path.extend([&*literal, slash]));
            continue;
        }
        // zsh, and bash with globstar, descend here. The matches of plain bash are among theirs.
        let descends = step == "**/";
        let (pattern, mut pending) = (Glob::new(name), std::mem::take(&mut found));
        if descends {
            found.clone_from(&pending);
        }
        pending.reverse();
        while let Some(prefix) = pending.pop() {
            let folder = base.join(&prefix);
            let real = if created.is_empty() { None } else { site.real(&folder) };
            let made = created.iter().filter(|path| path.parent() == real.as_deref() && !path.exists());
            let made = made.filter_map(|path| Some((path.file_name()?.to_owned(), false)));
            for (entry, is_dir) in site.list(&folder)?.into_iter().map(|entry| (entry.name, entry.is_dir)).chain(made) {
                let text = entry.to_string_lossy();
                if pattern.matches(&text) && (name.starts_with('.') || !text.starts_with('.')) {
                    let path = format!("{prefix}{}{slash}", entry.to_str()?);
                    if descends && is_dir {
                        pending.push(path.clone());
                    }
                    found.push(path);
                }
            }
        }
    }
    let is_made = |path: &Path| !created.is_empty() && site.real(path).is_some_and(|real| created.contains(&real));
    found.retain(|path| !path.is_empty() && (base.join(path).symlink_metadata().is_ok() || is_made(&base.join(path))));
    (found.len() <= limits::EXPANSION).then_some(found)
}
