//! Paths as the other agents write them: gitignore patterns, in which `*` stays inside one folder.

use std::path::Path;

use super::origin::{Fields, SourceFile, Translated};
use crate::rule::wildcard;

pub fn paths(pattern: &str, allows: bool, origin: &SourceFile) -> Translated<Vec<Fields>> {
    let folder = |path: &Path| wildcard::escape(&path.to_string_lossy()) + "/";
    let here = origin.project.as_deref().map(folder).unwrap_or_default();
    let (start, rest) = match pattern {
        _ if pattern.starts_with("//") => ("/".to_owned(), pattern.trim_start_matches('/')),
        _ if pattern.starts_with("~/") => ("~/".to_owned(), pattern.trim_start_matches("~/")),
        _ if pattern.starts_with('/') => (
            folder(origin.project.as_deref().unwrap_or(&origin.folder)),
            pattern.trim_start_matches('/'),
        ),
        _ => (here, pattern.trim_start_matches("./")),
    };
    let is_at_any_depth = !pattern.trim_end_matches('/').contains('/') || rest.starts_with("**/");
    let rest = rest
        .strip_suffix('/')
        .map_or(rest.to_owned(), |folder| format!("{folder}/**"));
    let field = |glob: String| vec![("path", glob)];
    if !allows {
        // A wider deny is the safe side. Any name may be a folder's, and one name before `/**` holds at any depth.
        let is_one_folder = rest == pattern
            && rest
                .strip_suffix("/**")
                .is_some_and(|folder| !folder.contains('/'));
        let is_at_any_depth = is_at_any_depth || is_one_folder;
        let rest = rest
            .trim_start_matches("**/")
            .replace("/**/", "*/")
            .replace("**", "*");
        let rest = if rest.ends_with('*') {
            rest
        } else {
            rest + "/*"
        };
        let deeper =
            (is_at_any_depth && !rest.starts_with('*')).then(|| format!("{start}*/{rest}"));
        return Ok([format!("{start}{rest}")]
            .into_iter()
            .chain(deeper)
            .map(field)
            .collect());
    }
    if origin
        .project
        .as_deref()
        .is_some_and(|root| !format!("{start}{rest}").starts_with(&folder(root)))
    {
        return Err("it is outside the project, where a grant for the project never holds; add it by hand to have it everywhere".to_owned());
    }
    // A leading wildcard would match anywhere on the disk.
    let start = if start.is_empty() && (is_at_any_depth || rest.starts_with('*')) {
        "./".to_owned()
    } else {
        start
    };
    let name = rest.trim_start_matches("**/");
    let is_suffix = is_at_any_depth
        && name
            .strip_prefix('*')
            .is_some_and(|end| !end.contains(['*', '/', '?']));
    // Whatever lies under a matching folder matches too.
    match rest.strip_suffix("**").or(rest
        .strip_suffix('*')
        .filter(|folder| folder.ends_with('/') && origin.covers_below))
    {
        _ if is_suffix || name == "**" => {
            Ok(vec![field(format!("{start}{}", name.replace("**", "*")))])
        }
        Some(folder) if !folder.contains(['*', '?']) => {
            Ok(vec![field(format!("{start}{folder}*"))])
        }
        _ if !rest.contains(['*', '?']) => Ok(vec![field(format!(
            "{start}{rest}{}",
            if origin.covers_below { "/*" } else { "" }
        ))]),
        _ if start == "~/" || rest.contains('[') => {
            Err("its `*` stays inside one folder, and here it would not".to_owned())
        }
        _ => {
            let start = wildcard::literal(start.trim_start_matches("./"))
                .map(|start| fancy_regex::escape(&start).into_owned())
                .unwrap_or_default();
            let body = fancy_regex::escape(&rest)
                .replace(r"\*\*/", "([^/]+/)*")
                .replace(r"\*\*", ".*")
                .replace(r"\*", "[^/]*")
                .replace(r"\?", "[^/]");
            Ok(vec![field(format!("re:^{start}{body}$"))])
        }
    }
}
