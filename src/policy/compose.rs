//! Following `use:` to the presets and files that a policy is made of.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{File, expanded_size};
use super::roles::FileRole;
use super::source::Source;
use crate::error::{Error, Result};
use crate::input::read_existing;
use crate::limits;
use crate::text::home_as_tilde;
use crate::world::from_home;

pub const PRESETS: [(&str, &str); 2] = [
    ("coding", include_str!("../../rules/presets/coding.yaml")),
    (
        "read-only",
        include_str!("../../rules/presets/read-only.yaml"),
    ),
];

pub fn preset(name: &str) -> Result<&'static str> {
    if let Some((_, text)) = PRESETS.iter().find(|(own, _)| *own == name) {
        return Ok(text);
    }
    let error = Error::new(format!("there is no preset `{name}`"));
    Err(error.suggesting(name, &PRESETS.map(|(name, _)| name)))
}

/// Any other item of `use` is a file.
pub fn names_a_preset(item: &str) -> bool {
    !item.contains(['/', '.'])
}

/// A file's text, and what YAML makes of it.
pub struct Parsed {
    pub source: Arc<Source>,
    pub file: File,
}

pub fn parse(source: Arc<Source>, role: FileRole<'_>) -> Result<Parsed> {
    let in_file = |error: Error| error.in_file(source.path.as_deref());
    let file = File::parse(&source.text).map_err(in_file)?;
    role.check(&file, &source).map_err(in_file)?;
    Ok(Parsed { source, file })
}

/// All that `top` uses, each once: the files, each before those that it uses, and then the presets.
pub fn used_by(top: &Parsed, role: FileRole<'_>) -> Result<Vec<Parsed>> {
    if top.file.uses.is_none() {
        return Ok(Vec::new());
    }
    let real_path = top
        .source
        .path
        .as_ref()
        .and_then(|path| path.canonicalize().ok());
    let mut walk = Walk {
        role,
        open: Vec::from_iter(real_path),
        seen: Vec::new(),
        found: Vec::new(),
        bytes: expanded_size(&top.source.text)?,
        entries: top.file.count_entries(),
    };
    walk.follow(top)?;
    walk.found.sort_by_key(|used| used.source.preset.is_some());
    Ok(walk.found)
}

/// The way through the files that use one another. Each is known by its real path, and a preset by
/// its name.
struct Walk<'a> {
    role: FileRole<'a>,
    /// The files that lead to the one being read.
    open: Vec<PathBuf>,
    seen: Vec<PathBuf>,
    found: Vec<Parsed>,
    /// Of all the files so far.
    bytes: usize,
    entries: usize,
}

impl Walk<'_> {
    fn follow(&mut self, user: &Parsed) -> Result<()> {
        let Some(uses) = &user.file.uses else {
            return Ok(());
        };
        for (index, item) in uses.items().iter().enumerate() {
            let blame = |error| user.source.blame(error, "use", index, "");
            let (name, source) = self.read(item, &user.source).map_err(blame)?;
            if !self.is_new(&name).map_err(blame)? {
                continue;
            }
            self.bytes += expanded_size(&source.text)
                .map_err(|error| error.in_file(source.path.as_deref()))?;
            self.check_limits().map_err(blame)?;
            let parsed = parse(Arc::new(source), self.role.for_used_file())?;
            self.entries += parsed.file.count_entries();
            self.check_limits().map_err(blame)?;
            let place = self.found.len();
            self.seen.push(name.clone());
            self.open.push(name);
            self.follow(&parsed)?;
            self.open.pop();
            self.found.insert(place, parsed);
        }
        Ok(())
    }

    fn read(&self, item: &str, user: &Source) -> Result<(PathBuf, Source)> {
        if names_a_preset(item) {
            return Ok((PathBuf::from(item), Source::of_preset(item, preset(item)?)));
        }
        let path = locate(item, user)?;
        let real = path.canonicalize().map_err(|cause| {
            let help = "check the path; a relative one starts at this file's folder";
            Error::io("use", &path, cause).help(help)
        })?;
        // An error quotes the file, so a cloned project must not be able to name some secret.
        let project = self.role.project();
        if !real.is_file() || project.is_some_and(|root| !real.starts_with(root)) {
            let place = if project.is_some() {
                " inside the project"
            } else {
                ""
            };
            let error = Error::io("use", &path, format!("it is not a plain file{place}"));
            return Err(error.help("name a policy file"));
        }
        Ok((real, Source::new(&read_existing(&path)?, Some(&path))))
    }

    /// False for what has been read already. Fails for a cycle.
    fn is_new(&self, name: &PathBuf) -> Result<bool> {
        if self.open.contains(name) {
            let error = Error::new(format!("{} uses itself", home_as_tilde(name)));
            return Err(error.help("remove this item, or the one that leads here"));
        }
        Ok(!self.seen.contains(name))
    }

    /// They hold for a file with all that it uses.
    fn check_limits(&self) -> Result<()> {
        let depth = limits::USE_DEPTH;
        let files = limits::USED_FILES;
        let rules = limits::RULES;
        let is_too_large = self.bytes > limits::FILE_BYTES || self.entries > rules;
        if self.open.len() > depth || self.seen.len() == files || is_too_large {
            let size = limits::FILE_BYTES >> 20;
            let limits = format!("{depth} levels, {files} files, {rules} rules and {size} MiB");
            let error = Error::new(format!("`use` is past its limits of {limits}"));
            return Err(error.help("use fewer or smaller files"));
        }
        Ok(())
    }
}

/// Beside the file that uses it or, if that is a link and has none beside it, beside its target.
fn locate(item: &str, user: &Source) -> Result<PathBuf> {
    let file = user.path.as_deref().unwrap_or(Path::new(""));
    let beside = |file: &Path| {
        file.parent()
            .unwrap_or(Path::new(""))
            .join(from_home(Path::new(item)))
    };
    let mut path = beside(file);
    if !path.exists()
        && let Ok(target) = file.canonicalize()
        && beside(&target).exists()
    {
        path = beside(&target);
    }
    std::path::absolute(&path).map_err(|cause| Error::io("find", &path, cause))
}
