//! Where a call stands, and the gate's only window on the disk.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::{World, tidy, with_home};
use crate::call::Location;
use crate::limits;

/// The disk and the repositories, as one call sees them.
///
/// It lives for that one call, so what it remembers cannot go stale, and it counts what the call
/// has looked at against the limits.
#[derive(Debug)]
pub struct CallView {
    pub world: Arc<World>,
    pub now: Timestamp,
    /// `None` when the working directory is gone.
    pub cwd: Option<PathBuf>,
    /// True for the view from another machine, where nothing on this disk counts.
    pub is_remote: bool,
    named_root: Option<PathBuf>,
    root: OnceCell<Option<PathBuf>>,
    remote: OnceCell<Box<CallView>>,
    links: RefCell<HashMap<OsString, Link>>,
    pub(super) entries_seen: Cell<usize>,
    pub(super) entries_surveyed: Cell<usize>,
    git_files_read: Cell<usize>,
}

/// What `readlink` says about a path.
#[derive(Debug, Clone)]
enum Link {
    To(PathBuf),
    Plain,
    Missing,
}

/// A path with its links followed.
#[derive(Debug, Default)]
pub struct Resolved {
    pub path: PathBuf,
    /// The same file, named through each link on the way.
    pub via: Vec<PathBuf>,
}

impl CallView {
    pub fn new(location: &Location, world: &Arc<World>) -> Self {
        let absolute =
            |path: &Path| std::path::absolute(with_home(path, world.home.as_deref())).ok();
        let cwd = match &location.cwd {
            Some(cwd) => absolute(cwd),
            None => std::env::current_dir().ok(),
        };
        Self {
            world: world.clone(),
            now: (world.clock)(),
            cwd,
            is_remote: false,
            named_root: location.root.as_deref().and_then(absolute),
            root: OnceCell::new(),
            remote: OnceCell::new(),
            links: RefCell::default(),
            entries_seen: Cell::new(0),
            entries_surveyed: Cell::new(0),
            git_files_read: Cell::new(0),
        }
    }

    /// For code outside the gate that needs the project, a repository or a real path.
    pub fn current(location: &Location) -> Self {
        Self::new(location, &Arc::new(World::current()))
    }

    /// As [`Self::current`], from the working directory of this process.
    pub fn here() -> Self {
        Self::current(&Location::default())
    }

    /// The view from the far side of `ssh` or `docker exec`, which starts in the home folder.
    pub fn remote(&self) -> &Self {
        self.remote.get_or_init(|| {
            let start = Location::in_folder(Some(self.home().unwrap_or(Path::new("/"))));
            Box::new(Self {
                is_remote: true,
                root: OnceCell::from(None),
                ..Self::new(&start, &self.world)
            })
        })
    }

    pub fn home(&self) -> Option<&Path> {
        self.world.home.as_deref()
    }

    /// True for a link that leads nowhere, too.
    pub fn exists(&self, path: &Path) -> bool {
        !self.is_remote && path.symlink_metadata().is_ok()
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        !self.is_remote && path.is_dir()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        !self.is_remote && path.is_file()
    }

    pub fn is_link(&self, path: &Path) -> bool {
        matches!(self.link(path), Link::To(_))
    }

    /// At most `bytes` of a plain file, as text. Opening a pipe could wait for ever.
    pub fn read_start(&self, file: &Path, bytes: usize) -> Option<String> {
        if !self.is_file(file) {
            return None;
        }
        let mut start = Vec::new();
        File::open(file)
            .ok()?
            .take(bytes as u64)
            .read_to_end(&mut start)
            .ok()?;
        Some(String::from_utf8_lossy(&start).into_owned())
    }

    /// The root that the host names, else the Git root, else the working directory.
    pub fn root(&self) -> Option<&Path> {
        self.root.get_or_init(|| self.find_root()).as_deref()
    }

    fn find_root(&self) -> Option<PathBuf> {
        if let Some(root) = &self.named_root {
            return self.real(root);
        }
        let cwd = self.real(self.cwd.as_ref()?)?;
        Some(self.work_tree(&cwd).unwrap_or(&cwd).to_owned())
    }

    /// Counts one more file of Git's. `None` once the call has read too many.
    pub(super) fn spend_git_file(&self) -> Option<()> {
        self.git_files_read.set(self.git_files_read.get() + 1);
        if self.git_files_read.get() > limits::GIT_FILES {
            None
        } else {
            Some(())
        }
    }

    /// True if `name` exists in `folder`. `None` is a folder that is only known at run time.
    pub fn exists_in(&self, folder: Option<&Path>, name: &str) -> bool {
        folder.is_some_and(|folder| self.exists(&folder.join(name)))
    }

    /// A path from a policy: `~` is the home folder, and a relative one starts at the root.
    pub fn anchor(&self, path: &Path) -> Option<PathBuf> {
        let path = with_home(path, self.home());
        if path.is_absolute() {
            Some(path)
        } else {
            Some(self.root()?.join(path))
        }
    }

    pub fn real(&self, absolute: &Path) -> Option<PathBuf> {
        self.resolve(absolute).map(|resolved| resolved.path)
    }

    /// Follows links as the kernel would, dangling ones too. `None` for a loop.
    pub fn resolve(&self, absolute: &Path) -> Option<Resolved> {
        let mut pending = steps_from_the_end(absolute);
        let mut resolved = Resolved::default();
        // Nothing under a missing folder can be a link, so the disk need not be asked.
        let mut is_missing = self.is_remote;
        while let Some(step) = pending.pop() {
            if step == "." {
                continue;
            }
            if step == ".." {
                resolved.path.pop();
                is_missing = self.is_remote;
                continue;
            }
            resolved.path.push(step);
            if is_missing {
                continue;
            }
            match self.link(&resolved.path) {
                Link::Plain => {}
                Link::Missing => is_missing = true,
                Link::To(_) if resolved.via.len() == limits::SYMLINK_HOPS => return None,
                Link::To(target) => {
                    let mut through_link = resolved.path.clone();
                    through_link.extend(pending.iter().rev());
                    resolved.via.push(tidy(&through_link));
                    resolved.path.pop();
                    pending.extend(steps_from_the_end(&target));
                }
            }
        }
        Some(resolved)
    }

    fn link(&self, path: &Path) -> Link {
        if let Some(known) = self.links.borrow().get(path.as_os_str()) {
            return known.clone();
        }
        let link = match std::fs::read_link(path) {
            Ok(target) => Link::To(target),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Link::Missing,
            Err(_) => Link::Plain,
        };
        self.links
            .borrow_mut()
            .insert(path.as_os_str().to_owned(), link.clone());
        link
    }
}

fn steps_from_the_end(path: &Path) -> Vec<OsString> {
    path.components()
        .rev()
        .map(|step| step.as_os_str().to_owned())
        .collect()
}
