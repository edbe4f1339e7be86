//! Where a call stands, and the gate's only window on the disk.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::{World, git, tidy, with_home};
use crate::call::Call;
use crate::limits;

/// It lives for one call, so what it remembers cannot go stale.
#[derive(Debug)]
pub struct CallView {
    pub world: Arc<World>,
    pub now: Timestamp,
    /// `None` when the working directory is gone.
    pub cwd: Option<PathBuf>,
    named_root: Option<PathBuf>,
    root: std::cell::OnceCell<Option<PathBuf>>,
    links: RefCell<HashMap<OsString, Link>>,
    entries_seen: Cell<usize>,
    /// True for the view from another machine, where nothing on this disk counts.
    pub is_remote: bool,
    remote: std::cell::OnceCell<Box<CallView>>,
}

#[derive(Debug, Clone)]
enum Link {
    To(PathBuf),
    Plain,
    Missing,
}

#[derive(Debug, Default)]
pub struct Resolved {
    pub path: PathBuf,
    /// The same file, named through each link on the way.
    pub via: Vec<PathBuf>,
}

pub struct DirEntry {
    pub name: OsString,
    /// False for a link to a folder.
    pub is_dir: bool,
    pub is_link: bool,
}

impl CallView {
    pub fn new(call: &Call, world: &Arc<World>) -> Self {
        let absolute =
            |path: &Path| std::path::absolute(with_home(path, world.home.as_deref())).ok();
        Self {
            cwd: call
                .cwd
                .as_deref()
                .map_or_else(|| std::env::current_dir().ok(), absolute),
            named_root: call.root.as_deref().and_then(absolute),
            world: world.clone(),
            now: (world.clock)(),
            root: std::cell::OnceCell::new(),
            links: RefCell::default(),
            entries_seen: Cell::new(0),
            is_remote: false,
            remote: std::cell::OnceCell::new(),
        }
    }

    /// For a front end that only needs the project or a path.
    pub fn current(call: &Call) -> Self {
        Self::new(call, &Arc::new(World::current()))
    }

    pub fn remote(&self) -> &Self {
        self.remote.get_or_init(|| {
            let start = Call::shell("").with_cwd(self.home().unwrap_or(Path::new("/")));
            Box::new(Self {
                is_remote: true,
                root: None.into(),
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

    /// The root that the host names, else the Git root, else the working directory.
    pub fn root(&self) -> Option<&Path> {
        let find = || match &self.named_root {
            Some(root) => self.real(root),
            None => {
                let cwd = self.real(self.cwd.as_ref()?)?;
                Some(git::work_tree(&cwd).map(Path::to_owned).unwrap_or(cwd))
            }
        };
        self.root.get_or_init(find).as_deref()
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
        let steps = |path: &Path| {
            path.components()
                .rev()
                .map(|step| step.as_os_str().to_owned())
                .collect::<Vec<_>>()
        };
        let (mut pending, mut resolved, mut is_missing) =
            (steps(absolute), Resolved::default(), self.is_remote);
        while let Some(step) = pending.pop() {
            if step == ".." {
                resolved.path.pop();
                is_missing = false;
            } else if step != "." {
                resolved.path.push(step);
                match if is_missing {
                    Link::Missing
                } else {
                    self.link(&resolved.path)
                } {
                    Link::Plain => {}
                    Link::Missing => is_missing = true,
                    Link::To(_) if resolved.via.len() == limits::SYMLINK_HOPS => return None,
                    Link::To(target) => {
                        let whole: PathBuf = [resolved.path.as_os_str()]
                            .into_iter()
                            .chain(pending.iter().rev().map(OsString::as_os_str))
                            .collect();
                        resolved.via.push(tidy(&whole));
                        resolved.path.pop();
                        pending.extend(steps(&target));
                    }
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

    /// What `folder` holds, in order of name. `None` once the call has looked at too much.
    pub fn list(&self, folder: &Path) -> Option<Vec<DirEntry>> {
        let mut entries = Vec::new();
        for entry in std::fs::read_dir(folder)
            .into_iter()
            .filter(|_| !self.is_remote)
            .flatten()
            .flatten()
        {
            self.entries_seen.set(self.entries_seen.get() + 1);
            if self.entries_seen.get() > limits::DISK_ENTRIES {
                return None;
            }
            let (is_dir, is_link) = entry
                .file_type()
                .map_or((false, false), |kind| (kind.is_dir(), kind.is_symlink()));
            entries.push(DirEntry {
                name: entry.file_name(),
                is_dir,
                is_link,
            });
        }
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        Some(entries)
    }

    /// Everything under `folder` that is `wanted`, without following links.
    pub fn descendants(
        &self,
        folder: &Path,
        wanted: impl Fn(&DirEntry) -> bool,
    ) -> Option<Vec<PathBuf>> {
        self.pruned(folder, |_, _| false, wanted)
    }

    /// As `descendants`, without what `skips` says of a folder's entry, and all under that.
    pub fn pruned(
        &self,
        folder: &Path,
        skips: impl Fn(&Path, &DirEntry) -> bool,
        wanted: impl Fn(&DirEntry) -> bool,
    ) -> Option<Vec<PathBuf>> {
        let (mut found, mut pending) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(folder) = pending.pop() {
            for entry in self
                .list(&folder)?
                .into_iter()
                .filter(|entry| !skips(&folder, entry))
            {
                pending.extend(entry.is_dir.then(|| folder.join(&entry.name)));
                found.extend(wanted(&entry).then(|| folder.join(&entry.name)));
            }
        }
        Some(found)
    }

    pub fn links_under(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        self.descendants(folder, |entry| entry.is_link)
    }

    /// Where the links under `folder` lead when they leave it, and where the links under those places lead.
    pub fn links_out_of(
        &self,
        folder: &Path,
        skips: impl Fn(&Path, &DirEntry) -> bool,
    ) -> Option<Vec<PathBuf>> {
        let (mut reached, mut pending) = (vec![folder.to_owned()], vec![folder.to_owned()]);
        while let Some(folder) = pending.pop() {
            for target in self
                .pruned(&folder, &skips, |entry| entry.is_link)?
                .iter()
                .filter_map(|link| self.real(link))
            {
                if reached.len() > limits::FOLLOWED_LINKS {
                    return None;
                } else if !reached.iter().any(|known| target.starts_with(known)) {
                    pending.push(target.clone());
                    reached.push(target);
                }
            }
        }
        Some(reached.split_off(1))
    }
}
