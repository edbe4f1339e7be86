//! The ledger's files: appending, rotating and reading.

use std::fs::File;
use std::io;
use std::io::{BufReader, Seek, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use super::Record;
use crate::error::{Error, Result};
use crate::input::next_line;
use crate::store::atomic;
use crate::text::home_as_tilde;
use crate::world::view::CallView;

const ROTATE_AT: u64 = 16 << 20;
const OLD_FILES: usize = 3;

/// What one line of the ledger holds.
pub enum Line {
    Record(Box<Record>),
    /// Says, for a warning, which line was skipped and why.
    Skipped(String),
}

/// Reads what is appended to the ledger from some point on.
pub struct Follower {
    path: PathBuf,
    open: Option<BufReader<File>>,
}

pub fn append(path: &Path, line: String) -> io::Result<()> {
    let mut options = File::options();
    options
        .append(true)
        .create(true)
        .mode(0o600)
        .custom_flags(OFlags::NONBLOCK.bits() as i32);
    let mut file = match options.open(path) {
        Ok(file) => file,
        Err(cause) => {
            atomic::create_private_folder(path.parent().ok_or(cause)?)?;
            options.open(path)?
        }
    };
    file.write_all((line + "\n").as_bytes())?;
    if file.metadata()?.len() > ROTATE_AT {
        rotate(&file, &behind_links(path))?;
    }
    Ok(())
}

fn rotate(file: &File, path: &Path) -> io::Result<()> {
    // Another process may be rotating, or may have done so since this one opened the file.
    if file.try_lock().is_err() || std::fs::metadata(path)?.ino() != file.metadata()?.ino() {
        return Ok(());
    }
    let names = names(path);
    for (older, newer) in names.iter().zip(names.iter().skip(1)) {
        if newer.exists() {
            std::fs::rename(newer, older)?;
        }
    }
    Ok(())
}

fn names(path: &Path) -> Vec<PathBuf> {
    let mut names: Vec<_> = (1..=OLD_FILES)
        .rev()
        .map(|age| path.with_added_extension(age.to_string()))
        .collect();
    names.push(path.to_owned());
    names
}

/// The older files of a ledger that is a link lie beside its target.
fn behind_links(path: &Path) -> PathBuf {
    let target = if path.is_symlink() {
        CallView::here().real(path)
    } else {
        None
    };
    target.unwrap_or(path.to_owned())
}

/// Fails where appending a line would, and changes nothing.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let real = behind_links(path);
    let existing = real
        .ancestors()
        .find(|place| place.exists())
        .unwrap_or(Path::new("/"));
    if existing == real {
        let mut options = File::options();
        options
            .append(true)
            .custom_flags(OFlags::NONBLOCK.bits() as i32);
        // A full device refuses even nothing.
        let _nothing = options.open(path)?.write(&[])?;
    } else if existing.is_dir() {
        rustix::fs::access(existing, rustix::fs::Access::WRITE_OK)?;
    } else {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    let disk = rustix::fs::statvfs(existing)?;
    if disk.f_blocks > 0 && disk.f_bavail == 0 {
        return Err(io::ErrorKind::StorageFull.into());
    }
    Ok(())
}

/// The ledger's files, oldest first.
pub fn files(path: &Path) -> Vec<PathBuf> {
    let mut files = names(&behind_links(path));
    files.retain(|file| file.is_file());
    files
}

/// Reads the whole ledger, oldest first.
pub fn each_line(ledger: &Path, mut visit: impl FnMut(Line) -> Result<()>) -> Result<Follower> {
    let mut follower = Follower {
        path: ledger.to_owned(),
        open: None,
    };
    for path in files(ledger) {
        let file = File::open(&path).map_err(|cause| Error::io("read", &path, cause))?;
        let mut input = BufReader::new(file);
        read_on(&mut input, &path, &mut visit)?;
        if path == behind_links(ledger) {
            follower.open = Some(input);
        }
    }
    Ok(follower)
}

/// The last records, oldest first: as many as a person would call recent, and a hook has time to
/// read.
pub fn newest(ledger: &Path) -> Vec<Record> {
    let mut records = Vec::new();
    each_recent_line(ledger, |line| records.extend(Record::parse(line)));
    records
}

pub fn last_of_session(
    ledger: &Path,
    session: &str,
    is_wanted: impl Fn(&Record) -> bool,
) -> Option<Record> {
    let needle = serde_json::Value::from(session).to_string();
    let mut last = None;
    each_recent_line(ledger, |line| {
        if line.contains(&needle)
            && let Some(record) = Record::parse(line)
                .filter(|record| record.session.as_deref() == Some(session) && is_wanted(record))
        {
            last = Some(record);
        }
    });
    last
}

fn each_recent_line(ledger: &Path, mut visit: impl FnMut(&str)) {
    const BYTES_OF_EACH_FILE: u64 = 4 << 20;
    let all = files(ledger);
    for mut file in all
        .iter()
        .skip(all.len().saturating_sub(2))
        .filter_map(|path| File::open(path).ok())
    {
        let length = file.metadata().map_or(0, |file| file.len());
        file.seek(std::io::SeekFrom::Start(
            length.saturating_sub(BYTES_OF_EACH_FILE),
        ))
        .ok();
        let mut input = BufReader::new(file);
        while let Ok(Some(line)) = next_line(&mut input) {
            visit(&line.unwrap_or_default());
        }
    }
}

fn read_on(
    input: &mut BufReader<File>,
    path: &Path,
    visit: &mut impl FnMut(Line) -> Result<()>,
) -> Result<()> {
    let mut number = 0;
    while let Some(line) = next_line(input)? {
        number += 1;
        let line = line.unwrap_or_else(|error| error.to_string());
        if line.is_empty() {
            continue;
        }
        let record = Record::parse(&line);
        let skipped =
            |what: &str| Line::Skipped(format!("{}:{number}: skipped {what}", home_as_tilde(path)));
        if serde_json::from_str::<serde::de::IgnoredAny>(&line).is_err() {
            visit(skipped("a torn line"))?;
        } else if record.is_none() {
            visit(skipped(&format!(
                "a line that is not a version {} record",
                super::VERSION
            )))?;
        }
        if let Some(record) = record {
            visit(Line::Record(Box::new(record)))?;
        }
    }
    Ok(())
}

impl Follower {
    /// Hands on the lines that have come since the last look.
    pub fn look(&mut self, mut visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
        // Looked at first, so that the old file is read to its end after a rotation.
        let current = std::fs::metadata(&self.path).ok();
        if let Some(input) = &mut self.open {
            read_on(input, &self.path, &mut visit)?;
            let open = input.get_ref().metadata()?;
            let is_current = current.is_some_and(|current| current.ino() == open.ino());
            if is_current && open.len() >= input.stream_position()? {
                return Ok(());
            }
        }
        self.open = File::open(&self.path).ok().map(BufReader::new);
        Ok(())
    }
}
