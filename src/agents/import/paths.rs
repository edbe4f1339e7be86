//! Paths as the other agents write them: gitignore patterns, in which `*` stays inside one folder.

use std::path::Path;

use super::collected::Translated;
use super::origin::{RuleFields, SourceFile};
use crate::policy::short::path::as_imported;
use crate::rule::wildcard;
use crate::verdict::Verdict;

/// A pattern, cut where it starts to be relative.
struct PathPattern {
    /// As a glob with a closing slash. It is empty for the working directory.
    start: String,
    rest: String,
    is_at_any_depth: bool,
}

pub fn paths(pattern: &str, verdict: Verdict, origin: &SourceFile) -> Translated<Vec<RuleFields>> {
    let read = PathPattern::new(pattern, origin);
    let globs = if verdict == Verdict::Allow {
        vec![read.for_an_allow(origin)?]
    } else {
        as_imported(pattern, &read.start, &read.rest)
    };
    Ok(globs.into_iter().map(|glob| vec![("path", glob)]).collect())
}

fn folder_glob(folder: &Path) -> String {
    wildcard::escape(&folder.to_string_lossy()) + "/"
}

impl PathPattern {
    fn new(pattern: &str, origin: &SourceFile) -> Self {
        let project = origin.project.as_deref();
        let (start, rest) = if pattern.starts_with("//") {
            ("/".to_owned(), pattern.trim_start_matches('/'))
        } else if pattern.starts_with("~/") {
            ("~/".to_owned(), pattern.trim_start_matches("~/"))
        } else if pattern.starts_with('/') {
            (
                folder_glob(project.unwrap_or(&origin.folder)),
                pattern.trim_start_matches('/'),
            )
        } else {
            (
                project.map(folder_glob).unwrap_or_default(),
                pattern.trim_start_matches("./"),
            )
        };
        Self {
            start,
            is_at_any_depth: !pattern.trim_end_matches('/').contains('/')
                || rest.starts_with("**/"),
            rest: if rest.ends_with('/') {
                format!("{rest}**")
            } else {
                rest.to_owned()
            },
        }
    }

    fn for_an_allow(&self, origin: &SourceFile) -> Translated<String> {
        let Self {
            start,
            rest,
            is_at_any_depth,
        } = self;
        if let Some(root) = &origin.project
            && !format!("{start}{rest}").starts_with(&folder_glob(root))
        {
            return Err(
                "it is outside the project, where a grant for the project never holds; \
                 add it by hand to have it everywhere"
                    .to_owned(),
            );
        }
        // A leading wildcard would match anywhere on the disk.
        let start = if start.is_empty() && (*is_at_any_depth || rest.starts_with('*')) {
            "./"
        } else {
            start
        };
        let name = rest.trim_start_matches("**/");
        let is_a_suffix = *is_at_any_depth
            && name
                .strip_prefix('*')
                .is_some_and(|end| !end.contains(['*', '/', '?']));
        if is_a_suffix || name == "**" {
            return Ok(format!("{start}{}", name.replace("**", "*")));
        }
        if let Some(folder) = self.whole_folder(origin) {
            return Ok(format!("{start}{folder}*"));
        }
        if !rest.contains(['*', '?']) {
            let below = if origin.allows_below { "/*" } else { "" };
            return Ok(format!("{start}{rest}{below}"));
        }
        if start == "~/" || rest.contains('[') {
            return Err("its `*` stays inside one folder, and here it would not".to_owned());
        }
        Ok(as_regex(start, rest))
    }

    /// The folder, if the pattern stands for all that lies under one.
    fn whole_folder(&self, origin: &SourceFile) -> Option<&str> {
        let folder = match self.rest.strip_suffix("**") {
            Some(folder) => folder,
            None if origin.allows_below && self.rest.ends_with("/*") => {
                self.rest.strip_suffix('*')?
            }
            None => return None,
        };
        if folder.contains(['*', '?']) {
            None
        } else {
            Some(folder)
        }
    }
}

fn as_regex(start: &str, rest: &str) -> String {
    let start = wildcard::literal(start.trim_start_matches("./")).unwrap_or_default();
    let body = fancy_regex::escape(rest)
        .replace(r"\*\*/", "([^/]+/)*")
        .replace(r"\*\*", ".*")
        .replace(r"\*", "[^/]*")
        .replace(r"\?", "[^/]");
    format!("re:^{}{body}$", fancy_regex::escape(&start))
}
