//! The files that a recursive search passes over. What cannot be told is taken to be searched.

use std::path::Path;

use crate::rule::wildcard;
use crate::world::git;

#[derive(Debug, Default)]
pub struct SearchFilter {
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    /// Globs for names. With none, every name is searched.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
}

impl SearchFilter {
    /// `!glob` excludes.
    pub fn filtered<'g>(mut self, globs: impl Iterator<Item = &'g str>) -> Self {
        for glob in globs {
            match glob.strip_prefix('!') {
                Some(glob) => self.excludes.push(glob.to_owned()),
                None => self
                    .includes
                    .extend(choices(glob.rsplit('/').next().unwrap_or(glob))),
            }
        }
        self
    }

    /// A test for an entry's folder, name and being a folder itself, in a search of `top`.
    pub fn skipping<'a>(&'a self, top: &'a Path) -> impl Fn(&Path, &str, bool) -> bool + 'a {
        let ignored = if self.skips_ignored {
            git::ignore_lines(top)
        } else {
            Vec::new()
        };
        let is_root = git::work_tree(top) == Some(top);
        move |folder, name, is_dir| {
            let fits = |line: &str| {
                let line = if is_dir {
                    line.trim_end_matches('/')
                } else {
                    line
                }
                .trim_start_matches("**/");
                wildcard::matches(
                    line.strip_prefix('/')
                        .filter(|_| is_root && folder == top)
                        .unwrap_or(line),
                    name,
                )
            };
            let is_kept = |line: &String| {
                line.strip_prefix('!').is_some_and(|line| {
                    fits(
                        line.trim_end_matches('/')
                            .rsplit('/')
                            .next()
                            .unwrap_or(line),
                    )
                })
            };
            let is_included = self
                .includes
                .iter()
                .any(|glob| wildcard::matches(glob, name));
            let is_passed_over = (self.skips_hidden && name.starts_with('.'))
                || (ignored.iter().any(|line| fits(line)) && !ignored.iter().any(is_kept))
                || self
                    .excludes
                    .iter()
                    .any(|glob| fits(glob.trim_end_matches("/**")))
                || (!is_dir && !self.includes.is_empty());
            // A glob that names a file overrides all the rest.
            is_passed_over && !is_included
        }
    }
}

/// `*.{js,ts}` is two globs. Anything harder matches every name.
fn choices(glob: &str) -> Vec<String> {
    let braces = glob
        .split_once('{')
        .and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let globs = match braces {
        Some((start, (inside, end))) => inside
            .split(',')
            .map(|choice| format!("{start}{choice}{end}"))
            .collect(),
        None => vec![glob.to_owned()],
    };
    globs
        .into_iter()
        .map(|glob| {
            if glob.contains(['{', '}', ',', ' ', '\\', '\0']) {
                "*".to_owned()
            } else {
                glob
            }
        })
        .collect()
}
