//! The newest past calls, on which the REPL tries an edit.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::path::PathBuf;

use super::History;
use crate::call::Call;
use crate::error::Result;
use crate::store::Store;

/// `callgate diff` uses all of a long history, and this only its end.
const MOST_CALLS: usize = 10_000;
const MOST_BYTES: u64 = 32 << 20;

/// The last calls of a history, read again whenever its files have grown.
pub struct Recent {
    named: Option<PathBuf>,
    bytes_read: u64,
}

impl Recent {
    /// Fails now if a history is named and cannot be found.
    pub fn new(named: Option<PathBuf>, store: &Store) -> Result<Self> {
        if let Some(path) = &named {
            History::find(Some(path), store)?;
        }
        Ok(Self {
            named,

            bytes_read: 0,
        })
    }

    /// `None` when nothing has been added since the last time.
    pub fn read_if_changed(&mut self, store: &Store) -> Result<Option<Vec<Call>>> {
        let history = History::find(self.named.as_deref(), store)?;
        if history.bytes() == self.bytes_read {
            return Ok(None);
        }
        self.bytes_read = history.bytes();
        let mut calls = VecDeque::new();
        newest_files(history).each(|call, _| {
            if calls.len() == MOST_CALLS {
                calls.pop_front();
            }
            calls.push_back(call);
        })?;
        Ok(Some(calls.into()))
    }
}

fn newest_files(mut history: History) -> History {
    history
        .files
        .sort_by_cached_key(|file| Reverse(file.metadata().and_then(|file| file.modified()).ok()));
    let mut files = Vec::new();
    let mut bytes = 0;
    for file in history.files {
        if bytes >= MOST_BYTES {
            break;
        }
        bytes += file.metadata().map_or(0, |file| file.len());
        files.push(file);
    }
    files.reverse();
    History { files }
}
