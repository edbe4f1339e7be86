//! Where the rules' paths lead, remembered across calls that are judged at one moment.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::anchored::Anchored;
use super::sieve::Sieve;
use crate::policy::entry::Entry;
use crate::world::view::CallView;

/// The anchored globs for each home and project.
///
/// A call usually follows the links in every rule's path afresh. Calls that are judged together,
/// such as a replay of history, can share that work. It must be dropped once time has passed, since
/// a link may have changed.
#[derive(Default)]
pub struct Anchors(Mutex<HashMap<HomeAndRoot, Arc<AnchoredGlobs>>>);

type HomeAndRoot = [Option<PathBuf>; 2];

/// The anchored globs for one home and project.
#[derive(Default)]
pub struct AnchoredGlobs {
    globs: Mutex<HashMap<String, Arc<Anchored>>>,
    /// By the address of a list's first entry, which the sieve keeps alive.
    sieves: Mutex<HashMap<usize, Arc<Sieve>>>,
}

impl std::fmt::Debug for Anchors {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Anchors")
    }
}

impl Anchors {
    pub fn seen_from(&self, view: &CallView) -> Arc<AnchoredGlobs> {
        let key = [view.home(), view.root()].map(|folder| folder.map(Path::to_owned));
        locked(&self.0).entry(key).or_default().clone()
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl AnchoredGlobs {
    pub(super) fn sieve(&self, first: &Arc<Entry>, make: impl FnOnce() -> Sieve) -> Arc<Sieve> {
        let mut known = locked(&self.sieves);
        known
            .entry(Arc::as_ptr(first).addr())
            .or_insert_with(|| Arc::new(make()))
            .clone()
    }

    pub fn get(&self, glob: &str, view: &CallView) -> Arc<Anchored> {
        let mut known = locked(&self.globs);
        if let Some(anchored) = known.get(glob) {
            return anchored.clone();
        }
        let anchored = Arc::new(Anchored::new(glob, None, view));
        known.insert(glob.to_owned(), anchored.clone());
        anchored
    }
}
