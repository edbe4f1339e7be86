//! Expanding a shell glob against the disk.

use std::path::{Path, PathBuf};

use crate::limits;
use crate::rule::wildcard::{
    Glob, {self},
};
use crate::world::view::CallView;

/// The matches, as the shell would spell them. `None` when there are too many, or they are not certain.
/// `created` holds files that the line makes before the glob is expanded.
pub fn expand(
    glob: &str,
    dir: Option<&Path>,
    view: &CallView,
    created: &[PathBuf],
) -> Option<Vec<String>> {
    if glob.len() > limits::PATH_BYTES
        || glob.matches('*').count() > limits::PATTERN_STARS
        || ["[:", "[=", "[.", "***", "[]", "[!]", "[^]"]
            .iter()
            .any(|class| glob.contains(class))
    {
        return None;
    }
    // Another machine's files cannot be listed. A glob that cannot pick out a hidden name stands for itself.
    if view.is_remote {
        return glob
            .split('/')
            .all(|name| !name.starts_with(['.', '[']) || wildcard::literal(name).is_some())
            .then(Vec::new);
    }
    let base = if glob.starts_with('/') {
        Path::new("/")
    } else {
        dir?
    };
    let mut found = vec![String::new()];
    for step in glob.replace("[^", "[!").split_inclusive('/') {
        let (name, slash) = step
            .strip_suffix('/')
            .map_or((step, ""), |name| (name, "/"));
        if let Some(literal) = wildcard::literal(name) {
            found
                .iter_mut()
                .for_each(|path| path.extend([&*literal, slash]));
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
            let real = if created.is_empty() {
                None
            } else {
                view.real(&folder)
            };
            let made = created
                .iter()
                .filter(|path| path.parent() == real.as_deref() && !view.exists(path));
            let made = made.filter_map(|path| Some((path.file_name()?.to_owned(), false)));
            for (entry, is_dir) in view
                .list(&folder)?
                .into_iter()
                .map(|entry| (entry.name, entry.is_dir))
                .chain(made)
            {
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
    let is_made = |path: &Path| {
        !created.is_empty() && view.real(path).is_some_and(|real| created.contains(&real))
    };
    found.retain(|path| {
        !path.is_empty() && (view.exists(&base.join(path)) || is_made(&base.join(path)))
    });
    (found.len() <= limits::EXPANSION).then_some(found)
}
