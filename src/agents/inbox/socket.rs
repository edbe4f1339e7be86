//! Where the inbox listens.

use std::fs::File;
use std::io;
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

pub fn listen(folder: &Path) -> Result<(UnixListener, Claim)> {
    let path = folder.join(NAME);
    let fail = |cause| Error::io("listen on", &path, cause);
    atomic::create_private_folder(folder).map_err(fail)?;
    let lock = File::create(folder.join("inbox.lock")).map_err(fail)?;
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
    Ok((listener, Claim { path, _lock: lock }))
}
