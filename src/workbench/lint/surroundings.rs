//! Rules that do not fit this machine or this project.

use std::path::Path;

use super::about;
use crate::analysis::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Fix, Severity};
use crate::environment::is_on_path;
use crate::policy::entry::Entry;
use crate::policy::{Policy, short};
use crate::rule::pattern::Pattern;
use crate::rule::words::assignment;
use crate::rule::{ToolName, wildcard};
use crate::text::closest;
use crate::world::view::CallView;

pub fn check(policy: &Policy, view: &CallView) -> Vec<Diagnostic> {
    policy
        .entries()
        .filter_map(|entry| in_entry(entry, &policy.catalog, view))
        .collect()
}

pub fn in_entry(entry: &Entry, catalog: &Catalog, view: &CallView) -> Option<Diagnostic> {
    match entry.tool {
        ToolName::Exec => unknown_program(entry, catalog),
        ToolName::Read | ToolName::Write => only_inside_the_project(entry, view)
            .or_else(|| folder_without_its_contents(entry, view)),
        _ => None,
    }
}

/// Any bare word is taken for a command, though it may be plain English or a typo.
fn unknown_program(entry: &Entry, catalog: &Catalog) -> Option<Diagnostic> {
    let text = entry
        .rule
        .short
        .as_deref()
        .filter(|text| !text.contains('(') && entry.added.is_none())?;
    let program = text.split(' ').find(|word| assignment(word).is_none())?;
    if program.contains(['*', '/', '$', '\'', '"']) || catalog.knows(program) || is_on_path(program)
    {
        return None;
    }
    let message =
        format!("`{program}` is taken for a program, and there is none of that name on the PATH");
    let mut problem = about(entry, Severity::Warning, "unknown-program", message).help(format!(
        "if it is one, write exec({text}). For a file or a folder, write read(PATH) or write(PATH)"
    ));
    problem.fixes.extend(
        closest(program, catalog.commands_under(""))
            .map(|meant| Fix::value(text.replacen(program, meant, 1))),
    );
    problem.fixes.push(Fix::value(format!("exec({text})")));
    Some(problem)
}

fn only_inside_the_project(entry: &Entry, view: &CallView) -> Option<Diagnostic> {
    let glob = entry.rule.pattern("path")?.glob()?;
    let (start, _) = wildcard::literal_start(glob);
    let top = start
        .strip_prefix('/')?
        .split('/')
        .next()
        .filter(|top| !top.is_empty())?;
    if view.exists(&Path::new("/").join(top)) || !view.exists(&view.root()?.join(top)) {
        return None;
    }
    let message = format!(
        "{} names /{top} at the disk's root, and there is one only inside the project",
        entry.rule
    );
    Some(with_path(
        entry,
        "outside-the-project",
        message,
        format!(".{glob}"),
    ))
}

fn folder_without_its_contents(entry: &Entry, view: &CallView) -> Option<Diagnostic> {
    let glob = entry.rule.pattern("path")?.glob()?;
    let path = wildcard::literal(glob).filter(|path| entry.allows() || !path.ends_with('/'))?;
    let folder = crate::world::with_home(Path::new(path.as_ref()), view.home());
    if entry.added.is_some() || !view.is_dir(&view.root()?.join(folder)) {
        return None;
    }
    let message = format!("{} names a folder, but not what is in it", entry.rule);
    Some(with_path(
        entry,
        "bare-folder",
        message,
        format!("{}/*", glob.trim_end_matches('/')),
    ))
}

fn with_path(entry: &Entry, code: &'static str, message: String, meant: String) -> Diagnostic {
    let mut problem = about(entry, Severity::Warning, code, message);
    let rule = entry.rule.with_field("path", Pattern::from_glob(meant));
    problem
        .fixes
        .push(Fix::value(short::text_of(&rule, entry.verdict)));
    problem
}
