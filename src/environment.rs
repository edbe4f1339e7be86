//! The person's own variables.
//!
//! A project's settings can set any variable for an agent, and so for its hooks. An installed hook
//! is therefore given the values that the person had, each under a name of its own.

use std::path::{Path, PathBuf};

/// The name under which a hook's command holds the person's value of `variable`.
pub fn installed_name(variable: &str) -> String {
    format!("CALLGATE_USER_{}", variable.trim_start_matches("CALLGATE_"))
}

/// The path that the person had in `variable` when the hook was installed, or else has now.
pub fn users_path(variable: &str) -> Option<PathBuf> {
    let path = std::env::var_os(installed_name(variable)).or_else(|| std::env::var_os(variable))?;
    if path.is_empty() {
        None
    } else {
        Some(path.into())
    }
}

pub fn home() -> Option<PathBuf> {
    users_path("HOME")
        .or_else(std::env::home_dir)
        .filter(|home| home.is_absolute())
}

pub fn temp() -> PathBuf {
    users_path("TMPDIR").unwrap_or_else(std::env::temp_dir)
}

pub fn is_on_path(program: impl AsRef<Path>) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).any(|folder| is_a_program(&folder.join(&program)))
}

pub fn is_a_program(file: &Path) -> bool {
    file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
}
