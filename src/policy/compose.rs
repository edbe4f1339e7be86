//! Following `use:` to the presets and files that a policy is made of.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::File;
use super::roles::FileRole;
use super::source::{Source, read_text};
use crate::error::{Error, Result};
use crate::limits;
use crate::text::{home_as_tilde, suggestion};
use crate::world::{
    with_home, {self},
};

pub const PRESETS: [(&str, &str); 2] = [
    ("coding", include_str!("../../rules/presets/coding.yaml")),
    (
        "read-only",
        include_str!("../../rules/presets/read-only.yaml"),
    ),
];

pub fn preset(name: &str) -> Result<&'static str> {
    let unknown = || {
        Error::new(format!("there is no preset `{name}`"))
            .help(suggestion(name, &PRESETS.map(|(name, _)| name)))
    };
    PRESETS
        .iter()
        .find(|(own, _)| *own == name)
        .map(|(_, text)| *text)
        .ok_or_else(unknown)
}

pub type Parsed = (Arc<Source>, File);

pub fn parse(mut source: Source, role: FileRole<'_>) -> Result<Parsed> {
    let checked = source
        .parse()
        .and_then(|file| role.check(&file, &source).map(|()| file));
    let file = checked.map_err(|error| error.in_file(source.path.as_deref()))?;
    Ok((Arc::new(source), file))
}

/// All that `top` uses, each once: the files, each before those that it uses, and then the presets.
pub fn used_by(top: &Parsed, role: FileRole<'_>) -> Result<Vec<Parsed>> {
    let mut walk = Walk {
        role,
        open: Vec::new(),
        seen: Vec::new(),
        found: Vec::new(),
        bytes: top.0.text.len(),
    };
    if top.1.uses.is_some() {
        walk.open.extend(
            top.0
                .path
                .as_ref()
                .and_then(|path| path.canonicalize().ok()),
        );
        walk.follow(top)?;
    }
    walk.found.sort_by_key(|(source, _)| source.path.is_none());
    Ok(walk.found)
}

struct Walk<'a> {
    role: FileRole<'a>,
    /// The files that lead to the one being read.
    open: Vec<PathBuf>,
    seen: Vec<PathBuf>,
    found: Vec<Parsed>,
    bytes: usize,
}

impl Walk<'_> {
    fn follow(&mut self, (source, file): &Parsed) -> Result<()> {
        for (index, item) in file.uses.iter().flat_map(|uses| uses.items()).enumerate() {
            let blame = |error| {
                source
                    .blame(error, "use", index, "")
                    .in_file(source.path.as_deref())
            };
            let Some((name, used)) = self.read(item, source).map_err(blame)? else {
                continue;
            };
            let parsed = parse(used, self.role.for_used_file())?;
            let place = self.found.len();
            self.open.push(name);
            self.follow(&parsed)?;
            self.open.pop();
            self.found.insert(place, parsed);
        }
        Ok(())
    }

    /// `None` for what has been read already.
    fn read(&mut self, item: &str, user: &Source) -> Result<Option<(PathBuf, Source)>> {
        let (name, source) = if item.contains(['/', '.']) {
            let path = locate(item, user)?;
            let real = path.canonicalize().map_err(|cause| {
                Error::io("use", &path, cause)
                    .help("check the path; a relative one starts at this file's folder")
            })?;
            // An error quotes the file, so a cloned project must not be able to name some secret.
            if !real.is_file()
                || self
                    .role
                    .project()
                    .is_some_and(|root| !real.starts_with(root))
            {
                let place = if self.role.project().is_some() {
                    " inside the project"
                } else {
                    ""
                };
                return Err(
                    Error::io("use", &path, format!("it is not a plain file{place}"))
                        .help("name a policy file"),
                );
            }
            (
                real,
                Source::new(&read_text(&path)?.unwrap_or_default(), Some(&path)),
            )
        } else {
            (PathBuf::from(item), Source::preset(item, preset(item)?))
        };
        self.bytes += source.text.len();
        if self.open.contains(&name) {
            Err(Error::new(format!("{} uses itself", home_as_tilde(&name)))
                .help("remove this item, or the one that leads here"))
        } else if self.seen.contains(&name) {
            Ok(None)
        } else if self.open.len() > limits::USE_DEPTH
            || self.seen.len() == limits::USED_FILES
            || self.bytes > limits::FILE_BYTES
        {
            let (depth, files, size) = (
                limits::USE_DEPTH,
                limits::USED_FILES,
                limits::FILE_BYTES >> 20,
            );
            Err(Error::new(format!(
                "`use` is past its limits of {depth} levels, {files} files and {size} MiB"
            ))
            .help("merge some of the files"))
        } else {
            self.seen.push(name.clone());
            Ok(Some((name, source)))
        }
    }
}

fn locate(item: &str, user: &Source) -> Result<PathBuf> {
    let folder = user
        .path
        .as_deref()
        .and_then(Path::parent)
        .unwrap_or(Path::new(""));
    let path = folder.join(with_home(Path::new(item), world::home().as_deref()));
    std::path::absolute(&path).map_err(|cause| Error::io("find", &path, cause))
}
