//! Past calls, streamed from the ledger, from the hosts' transcripts, or from a file in `check
//! --batch` form.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use reader::Reader;

use super::hosts::Host;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::next_line;
use crate::store::ledger::Answer;
use crate::store::{Store, ledger, paths_in};

mod reader;
pub mod recent;

/// The files that hold past calls.
#[derive(Debug, Clone, Default)]
pub struct History {
    pub files: Vec<PathBuf>,
}

/// How a pass over some files went.
#[derive(Debug, Default)]
pub struct Tally {
    pub calls: usize,
    pub skipped_lines: usize,
    /// Calls that were too long for the ledger to keep whole, and so cannot be judged again.
    pub cut_calls: usize,
}

impl History {
    /// The named file or folder; else the ledger; else the hosts' transcripts.
    pub fn find(named: Option<&Path>, store: &Store) -> Result<Self> {
        let mut files = Vec::new();
        match named {
            Some(folder) if folder.is_dir() => collect(folder, 0, &mut files),
            Some(file) if file.is_file() => files.push(file.to_owned()),
            Some(other) if other.exists() => {
                let cause = "history is read more than once, so it must be a plain file";
                return Err(Error::io("read", other, cause));
            }
            Some(missing) => return Err(Error::io("read", missing, "there is no such file")),
            None => {
                files = ledger::files(&store.ledger);
                if files.is_empty() {
                    return Ok(Self::of_hosts(&Host::ALL));
                }
            }
        }
        Ok(Self { files })
    }

    pub fn bytes(&self) -> u64 {
        self.files
            .iter()
            .filter_map(|file| file.metadata().ok())
            .map(|file| file.len())
            .sum()
    }

    /// The transcripts of these hosts.
    pub fn of_hosts(hosts: &[Host]) -> Self {
        let mut files = Vec::new();
        for host in hosts {
            if let (Some(own), Some(transcripts)) =
                (host.user_folder(), host.facts().history_folder)
            {
                collect(&own.join(transcripts), 0, &mut files);
            }
        }
        Self { files }
    }

    /// As `each`, and a call comes once more with each answer that a person gave to it.
    pub fn each_with_answers(
        &self,
        mut visit: impl FnMut(Call, Option<Answer>, u64),
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut done = 0;
        for path in &self.files {
            let fail = |cause| Error::io("read", path, cause);
            let mut input = BufReader::new(File::open(path).map_err(fail)?);
            let mut reader = Reader::default();
            while let Some(line) = next_line(&mut input).map_err(fail)? {
                done += line.as_ref().map_or(0, |line| line.len() as u64 + 1);
                let Some(calls) = line.ok().and_then(|line| reader.calls_in(&line)) else {
                    tally.skipped_lines += 1;
                    continue;
                };
                for (mut call, answer) in calls {
                    if answer.is_none() {
                        tally.calls += 1;
                    }
                    // A session's grants do not last, so they must not hide what the policy would
                    // ask.
                    call.location.session = None;
                    visit(call, answer, done);
                }
            }
            tally.cut_calls += reader.cut_calls;
        }
        Ok(tally)
    }

    /// Hands each call to `visit`, with the number of bytes read so far.
    pub fn each(&self, mut visit: impl FnMut(Call, u64)) -> Result<Tally> {
        self.each_with_answers(|call, answer, done| {
            if answer.is_none() {
                visit(call, done);
            }
        })
    }
}

fn collect(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    const DEEPEST: usize = 6;
    for path in paths_in(folder) {
        if path.is_dir() && depth < DEEPEST {
            collect(&path, depth + 1, files);
        } else if path.is_file()
            && path
                .extension()
                .is_some_and(|extension| extension == "jsonl")
        {
            files.push(path);
        }
    }
}
