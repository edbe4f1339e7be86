//! `read(PATH)` and `write(PATH)`, as globs of the long form.

use crate::error::{Error, Result};
use crate::rule::pattern::Side;
use crate::rule::wildcard::{ANY_DEPTH, STAR_IN_A_NAME};

/// The paths that one rule's braces and `**` may stand for.
const MOST_PATHS: usize = 256;

pub fn globs(written: &str, side: Side) -> Result<Vec<String>> {
    let mut globs = Vec::new();
    for path in expand_braces(written)? {
        match side {
            Side::Allow => globs.extend(for_an_allow(&path)?),
            Side::DenyOrAsk => globs.extend(for_a_stop(&path)?),
        }
    }
    check_number(globs)
}

/// Claude Code starts an absolute path with two slashes. An ask or deny stops all that its import
/// does.
pub fn pasted(written: &str, side: Side) -> Result<Vec<String>> {
    let path = written.strip_prefix('/').unwrap_or(written);
    let mut globs = Vec::new();
    if side == Side::DenyOrAsk {
        let start = ["/", "~/", "./"]
            .into_iter()
            .find(|start| path.starts_with(start))
            .unwrap_or_default();
        let rest = path.trim_start_matches(start);
        globs = as_imported(written, start.trim_start_matches("./"), rest);
        if !path.contains(['{', '[']) {
            return Ok(globs);
        }
    }
    globs.extend(self::globs(path, side)?);
    Ok(globs)
}

/// The globs for an ask or deny of another agent's, in which `rest` follows the folder `start`.
/// Wider is the safe side here. Any name may be a folder's, and one name before `/**` counts at any
/// depth.
pub fn as_imported(written: &str, start: &str, rest: &str) -> Vec<String> {
    let is_one_folder = rest == written
        && written
            .strip_suffix("/**")
            .is_some_and(|folder| !folder.contains('/'));
    let is_at_any_depth = !written.trim_end_matches('/').contains('/') || rest.starts_with("**/");
    let rest = with_its_contents(
        &rest
            .trim_start_matches("**/")
            .replace("/**/", "*/")
            .replace("**", "*"),
    );
    let mut globs = vec![format!("{start}{rest}")];
    if (is_at_any_depth || is_one_folder) && !rest.starts_with('*') {
        globs.push(format!("{start}*/{rest}"));
    }
    globs
}

/// In an ask or deny, `dir/*` also matches `dir` itself, so this serves for a file too.
fn with_its_contents(path: &str) -> String {
    if path.is_empty() || path.ends_with('/') {
        format!("{path}*")
    } else if path.ends_with('*') {
        path.to_owned()
    } else {
        format!("{path}/*")
    }
}

fn for_a_stop(path: &str) -> Result<Vec<String>> {
    let is_one_name = !path.trim_end_matches('/').contains('/')
        && !matches!(path.trim_end_matches('/'), "" | "~" | "." | "..");
    let start = if is_one_name || path.starts_with("**/") {
        ANY_DEPTH
    } else if path.starts_with('*') {
        "./"
    } else {
        ""
    };
    let mut globs = Vec::new();
    for path in with_and_without_folders(path.trim_start_matches("**/"))? {
        let glob = format!("{start}{}", with_its_contents(&path.replace("**", "*")));
        // `app/[id]` is more often a folder's name than a class of letters.
        if glob.contains('[') {
            globs.push(glob.replace('[', "[[]"));
        }
        globs.push(glob);
    }
    Ok(globs)
}

fn for_an_allow(path: &str) -> Result<Vec<String>> {
    let mut globs = Vec::new();
    for path in with_and_without_folders(&format!("/{path}"))? {
        let path = path
            .strip_prefix('/')
            .unwrap_or(&path)
            .replace('[', "[[]")
            .replace('?', "[!/]");
        let path = if path.ends_with('/') {
            path + "*"
        } else {
            path
        };
        let start = if path.starts_with('*') { "./" } else { "" };
        let (body, last_star) = if path.ends_with('*') {
            (path.trim_end_matches('*'), "*")
        } else {
            (path.as_str(), "")
        };
        let pieces: Vec<_> = body
            .split("**")
            .map(|piece| piece.replace('*', STAR_IN_A_NAME))
            .collect();
        globs.push(format!("{start}{}{last_star}", pieces.join("*")));
    }
    Ok(globs)
}

/// `a/**/b` is `a/b` too.
fn with_and_without_folders(path: &str) -> Result<Vec<String>> {
    let mut pieces = path.split("/**/");
    let mut paths = vec![pieces.next().unwrap_or_default().to_owned()];
    for piece in pieces {
        let mut longer = Vec::new();
        for start in &paths {
            longer.extend([format!("{start}/{piece}"), format!("{start}/**/{piece}")]);
        }
        paths = check_number(longer)?;
    }
    Ok(paths)
}

/// `a.{b,c}` is `a.b` and `a.c`. Braces with no comma stay.
pub fn expand_braces(text: &str) -> Result<Vec<String>> {
    let mut done = Vec::new();
    let mut pending = vec![text.to_owned()];
    while let Some(text) = pending.pop() {
        match innermost_braces(&text) {
            Some((before, choices, after)) => pending.extend(
                choices
                    .rsplit(',')
                    .map(|choice| format!("{before}{}{after}", choice.trim())),
            ),
            None if done.contains(&text) => {}
            None => done.push(text),
        }
        if done.len() + pending.len() > MOST_PATHS {
            return Err(too_many());
        }
    }
    Ok(done)
}

/// What stands before, between and after the first braces that hold a comma and no other braces.
fn innermost_braces(text: &str) -> Option<(&str, &str, &str)> {
    for (close, _) in text.match_indices('}') {
        if let Some((before, inside)) = text.get(..close)?.rsplit_once('{')
            && inside.contains(',')
            && !inside.contains('}')
        {
            return Some((before, inside, text.get(close + 1..)?));
        }
    }
    None
}

fn check_number(paths: Vec<String>) -> Result<Vec<String>> {
    if paths.len() > MOST_PATHS {
        Err(too_many())
    } else {
        Ok(paths)
    }
}

fn too_many() -> Error {
    Error::new(format!(
        "this stands for more than the limit of {MOST_PATHS} paths"
    ))
    .help("split it into several rules")
}
