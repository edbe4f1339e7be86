//! The files that a line opens: redirects, and paths through names that the line itself links or moves.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::state::State;
use super::syntax::{Action, Redirect};
use super::walk::{Stdin, Walker};
use crate::limits;
use crate::profile::table::FREE_PATHS;
use crate::rule::wildcard::HOLE;
use crate::split::part::{Part, Role};
use crate::split::path::PathValue;
use crate::split::site::tidy;

impl Walker<'_> {
    /// The command's standard input, and the parts for the files that are opened.
    pub fn redirects(&mut self, redirects: &[Redirect], state: &mut State, stdin: &Stdin) -> (Stdin, Vec<Part>) {
        let (mut own_stdin, mut files) = (stdin.clone(), Vec::new());
        for redirect in redirects {
            if redirect.action == Action::Feed {
                let text = self.expand_whole(&redirect.target.pieces, state, stdin).text;
                own_stdin = if redirect.is_stdin { Stdin::Text(text.into()) } else { own_stdin };
                continue;
            }
            let dir = self.real_dir(state);
            for target in self.expand(&redirect.target, state, stdin) {
                let is_descriptor = target.text.trim_end_matches('-').chars().all(|c| c.is_ascii_digit());
                let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c);
                if redirect.action == Action::Copy && !target.text.chars().all(is_plain) {
                    self.doubt("bash expands the word after `>&` twice");
                }
                let tools: &[&str] = match redirect.action {
                    _ if is_free(&target.text) => &[],
                    Action::Copy if is_descriptor => &[],
                    Action::Read => &["read"],
                    Action::ReadWrite => &["read", "write"],
                    _ => &["write"],
                };
                let path = |_| self.path(&target.text, dir.as_deref());
                files.extend(tools.iter().map(|tool| Part::file(tool, path(tool), Role::Needed, dir.as_deref())));
            }
            if redirect.is_stdin {
                own_stdin = if redirect.target.raw == "/dev/null" { Stdin::Text("".into()) } else { Stdin::Unknown };
            }
        }
        (own_stdin, files)
    }

    /// A path, which is only known at run time if it leads through a name that the line has linked or moved.
    pub fn path(&self, typed: &str, dir: Option<&Path>) -> PathValue {
        let mut path = PathValue::new(typed, dir, self.site);
        if self.relinked.iter().any(|(name, _)| leads_through(&path, dir, name)) {
            path.aliases.push(std::mem::replace(&mut path.resolved, format!("{HOLE}/{typed}")));
        }
        path
    }

    pub fn add_files(&mut self, files: Vec<Part>) {
        for file in files {
            let made = file.path().and_then(PathValue::known).filter(|_| file.tool == "write");
            if let Some(made) = made.filter(|_| self.created.len() < limits::EXPANSION) {
                self.created.push(made.to_owned());
            }
            self.parts.push(file);
        }
    }

    /// A link that is made at the same time may redirect a path, even one that comes earlier in the line.
    pub fn doubt_raced_paths(&mut self) {
        for index in self.concurrent.iter().filter(|_| !self.relinked.is_empty()).flat_map(Range::clone) {
            let Some(part) = self.parts.get_mut(index) else { continue };
            let is_moved = |(name, by): &(PathBuf, usize)| {
                part.parent != Some(*by)
                    && part.path().is_some_and(|path| leads_through(path, part.dir.as_deref(), name))
            };
            if self.relinked.iter().any(is_moved) {
                part.doubt = Some("the path leads through a name that the line links or moves".to_owned());
            }
        }
    }
}

pub fn is_free(path: &str) -> bool {
    path.starts_with("/dev/") && FREE_PATHS.contains(path)
}

fn leads_through(path: &PathValue, dir: Option<&Path>, name: &Path) -> bool {
    let climbs_out = || {
        let typed = dir.unwrap_or(Path::new("/")).join(&path.typed);
        typed.ancestors().any(|start| tidy(start) == name)
    };
    path.absolute_spellings().any(|spelling| Path::new(spelling).starts_with(name))
        || (path.typed.contains("..") && climbs_out())
}
