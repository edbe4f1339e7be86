//! Where the inbox listens.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use rustix::fs::Mode;
use rustix::process::umask;

use crate::error::{Error, Result};
use crate::store::atomic;

const NAME: &str = "inbox.sock";
/// macOS has room for 104 bytes in a socket's address, and Linux for 108.
const LONGEST_ADDRESS: usize = 100;

/// While it lives, no other inbox starts.
pub struct Claim {
    path: PathBuf,
    _lock: File,
}

/// The numbers of calls. The last one stands in the lock file, so that the next inbox goes on from
/// there, and a late answer to this one cannot reach another call.
pub struct Ids {
    file: File,
    last: u64,
}

impl Ids {
    fn kept_in(file: File) -> Self {
        let text = io::read_to_string(&file).unwrap_or_default();
        Self {
            file,
            last: text.trim().parse().unwrap_or(0),
        }
    }

    pub fn take(&mut self) -> io::Result<u64> {
        self.last = self.last.saturating_add(1);
        self.file
            .write_all_at(format!("{:<20}\n", self.last).as_bytes(), 0)?;
        Ok(self.last)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        std::fs::remove_file(&self.path).ok();
    }
}

fn at_address<T>(folder: &Path, open: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    if folder.join(NAME).as_os_str().len() <= LONGEST_ADDRESS {
        return open(folder.join(NAME));
    }
    let short = tempfile::tempdir_in("/tmp")?;
    std::os::unix::fs::symlink(folder, short.path().join("f"))?;
    open(short.path().join("f").join(NAME))
}

pub fn connect(folder: &Path) -> io::Result<UnixStream> {
    at_address(folder, UnixStream::connect)
}

pub fn listen(folder: &Path) -> Result<(UnixListener, Claim, Ids)> {
    let path = folder.join(NAME);
    let fail = |cause| Error::io("listen on", &path, cause);
    atomic::create_private_folder(folder).map_err(fail)?;
    let lock = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(folder.join("inbox.lock"))
        .map_err(fail)?;
    lock.try_lock().map_err(|_| {
        Error::new("an inbox is already running").help("answer there, or quit it first")
    })?;
    // What a killed inbox left.
    std::fs::remove_file(&path).ok();
    let usual = umask(Mode::from_raw_mode(0o077));
    let listener = at_address(folder, UnixListener::bind);
    umask(usual);
    let listener = listener.map_err(fail)?;
    rustix::fs::chmod(&path, Mode::from_raw_mode(0o600)).map_err(|cause| fail(cause.into()))?;
    let ids = Ids::kept_in(lock.try_clone().map_err(fail)?);
    Ok((listener, Claim { path, _lock: lock }, ids))
}
