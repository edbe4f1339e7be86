//! Where a server may find the files that a call names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use crate::text::json_items;
use crate::world::from_home;

const MOST_FOLDERS: usize = 64;

/// The folders at which a server may start a relative path: those in its arguments, the home
/// folder, and the client's roots.
pub struct Folders(pub Vec<PathBuf>);

impl Folders {
    pub fn of_server(command: &[OsString], cwd: &Path) -> Self {
        let mut folders = Self(Vec::new());
        folders.add(from_home(Path::new("~")));
        for argument in command.iter().skip(1) {
            folders.add(cwd.join(from_home(Path::new(argument))));
            // As in `--root=a,b`.
            for piece in argument.to_string_lossy().split(['=', ',', ':']) {
                folders.add(cwd.join(from_home(Path::new(piece))));
            }
        }
        folders
    }

    /// `result` may be the client's answer to `roots/list`.
    pub fn add_roots(&mut self, result: &Value) {
        for root in result.get("roots").map(json_items).unwrap_or_default() {
            if let Some(path) = root.get("uri").and_then(Value::as_str).and_then(path_in) {
                self.add(path.into());
            }
        }
    }

    fn add(&mut self, folder: PathBuf) {
        if self.0.len() < MOST_FOLDERS && !self.0.contains(&folder) && folder.is_dir() {
            self.0.push(folder);
        }
    }
}

/// The path of a `file:` URI. Servers read `file://a/b` as the relative path `a/b`.
pub fn path_in(uri: &str) -> Option<String> {
    let (scheme, rest) = uri.trim().split_once(':')?;
    if !scheme.eq_ignore_ascii_case("file") {
        return None;
    }
    match Url::parse(uri).ok().and_then(|url| url.to_file_path().ok()) {
        Some(path) => Some(path.to_string_lossy().into_owned()),
        None => {
            let path = rest.strip_prefix("//").unwrap_or(rest);
            Some(percent_decode_str(path).decode_utf8_lossy().into_owned())
        }
    }
}
