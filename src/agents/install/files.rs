//! The files of a host that callgate writes.

use std::path::{Path, PathBuf};

use crate::agents::hosts::Host;
use crate::error::{Error, Result};

pub fn hooks_file(host: Host, project: Option<&Path>) -> Result<PathBuf> {
    host.settings_file(project)
        .ok_or_else(|| Error::new("cannot find the home folder").help("set HOME"))
}

/// Further files that the user's hook needs, each with its text.
pub fn companions(host: Host) -> Vec<(PathBuf, &'static str)> {
    let Some(folder) = host.user_folder() else {
        return Vec::new();
    };
    host.facts()
        .companions
        .iter()
        .map(|(name, text)| (folder.join(name), *text))
        .collect()
}

pub fn is_our_companion(text: &str) -> bool {
    text.contains("callgate's hook")
}
