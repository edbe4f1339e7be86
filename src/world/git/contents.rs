//! What a repository holds already: its tracked files and its tags.

use std::path::Path;

use super::{Discovery, plain_file_text};
use crate::input::read_bytes;
use crate::world::view::CallView;

impl CallView {
    /// True only when that is certain. An entry of the index has its path after the path's length,
    /// and before a NUL.
    pub fn is_tracked(&self, file: &Path) -> bool {
        let (Some(tree), Discovery::Found(folders)) = (self.work_tree(file), self.discover(file))
        else {
            return false;
        };
        let index = folders.own.join("index");
        let (Ok(path), true) = (file.strip_prefix(tree), self.is_file(&index)) else {
            return false;
        };
        let path = path.as_os_str().as_encoded_bytes();
        let (Ok(length), Ok(Some(index))) = (u16::try_from(path.len()), read_bytes(&index)) else {
            return false;
        };
        let entry = [&length.to_be_bytes(), path, b"\0"].concat();
        index.windows(entry.len()).any(|bytes| bytes == entry)
    }

    pub fn has_tag(&self, name: &str, path: &Path) -> bool {
        let Discovery::Found(folders) = self.discover(path) else {
            return false;
        };
        let full_name = format!("refs/tags/{name}");
        if self.is_file(&folders.common.join(&full_name)) {
            return true;
        }
        let packed = plain_file_text(&folders.common.join("packed-refs")).unwrap_or_default();
        packed
            .lines()
            .any(|line| line.rsplit(' ').next() == Some(&full_name))
    }

    /// True when the person's own ignore file, which holds in every repository, names the file.
    pub fn is_ignored_everywhere(&self, file: &Path) -> bool {
        let (Some(tree), Some(settings)) = (self.work_tree(file), self.push_settings(file)) else {
            return false;
        };
        let usual = self
            .world
            .path_in("XDG_CONFIG_HOME")
            .unwrap_or("~/.config".into())
            .join("git/ignore");
        let Some(text) = self
            .anchor(&settings.ignore_file().unwrap_or(usual))
            .and_then(|path| plain_file_text(&path))
        else {
            return false;
        };
        super::ignores::parse(&text, tree)
            .is_some_and(|rules| rules.matched_path_or_any_parents(file, false).is_ignore())
    }
}
