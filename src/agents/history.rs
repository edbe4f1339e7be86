//! Past calls, streamed from the ledger, from the hosts' transcripts, or from a file in `check --batch` form.

use std::collections::VecDeque;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hosts::Host;
use super::hosts::protocol::Row;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::store::ledger::{
    Answer, Record, {self},
};
use crate::store::lines::next_line;

#[derive(Debug, Clone, Default)]
pub struct History {
    pub files: Vec<PathBuf>,
}

/// How a pass over some files went.
#[derive(Debug, Default)]
pub struct Tally {
    pub calls: usize,
    pub skipped_lines: usize,
}

impl History {
    /// The named file or folder; else the ledger; else the hosts' transcripts.
    pub fn find(named: Option<&Path>, store: &Store) -> Result<Self> {
        let mut files = Vec::new();
        match named {
            Some(folder) if folder.is_dir() => collect(folder, 0, &mut files),
            Some(file) if file.is_file() => files.push(file.to_owned()),
            Some(other) if other.exists() => {
                return Err(Error::io(
                    "read",
                    other,
                    "history is read more than once, so it must be a plain file",
                ));
            }
            Some(missing) => return Err(Error::io("read", missing, "there is no such file")),
            None => files = ledger::files(&store.ledger),
        }
        Ok(if named.is_none() && files.is_empty() {
            Self::of_hosts(&Host::ALL)
        } else {
            Self { files }
        })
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
        for folder in hosts
            .iter()
            .filter_map(|host| Some(host.user_folder()?.join(host.history_folder()?)))
        {
            collect(&folder, 0, &mut files);
        }
        Self { files }
    }

    /// Hands each call to `visit`, with the number of bytes read so far.
    pub fn each(&self, mut visit: impl FnMut(Call, u64)) -> Result<Tally> {
        self.each_with_answers(|call, answer, done| {
            if answer.is_none() {
                visit(call, done);
            }
        })
    }

    /// As `each`, and a call comes once more with each answer that a person gave to it.
    pub fn each_with_answers(
        &self,
        mut visit: impl FnMut(Call, Option<Answer>, u64),
    ) -> Result<Tally> {
        let (mut tally, mut done) = (Tally::default(), 0);
        for path in &self.files {
            let fail = |cause| Error::io("read", path, cause);
            let (mut input, mut reader) = (
                BufReader::new(File::open(path).map_err(fail)?),
                Reader::default(),
            );
            while let Some(line) = next_line(&mut input).map_err(fail)? {
                done += line.as_ref().map_or(0, |line| line.len() as u64 + 1);
                let Some(calls) = line.ok().and_then(|line| reader.calls_in(&line)) else {
                    tally.skipped_lines += 1;
                    continue;
                };
                tally.calls += calls.iter().filter(|(_, answer)| answer.is_none()).count();
                // A session's grants do not last, so they must not hide what the policy would ask.
                calls.into_iter().for_each(|(call, answer)| {
                    visit(
                        Call {
                            session: None,
                            ..call
                        },
                        answer,
                        done,
                    )
                });
            }
        }
        Ok(tally)
    }
}

fn collect(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    let mut paths: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    for path in paths {
        if path.is_dir() && depth < 6 {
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

/// What the earlier rows of one file have said.
#[derive(Default)]
struct Reader {
    folder: Option<PathBuf>,
    recent: VecDeque<(String, Call)>,
}

impl Reader {
    /// An answer follows its call closely.
    const MOST_RECENT: usize = 64;

    /// `None` for a line in none of the three forms.
    fn calls_in(&mut self, line: &str) -> Option<Vec<(Call, Option<Answer>)>> {
        if line.trim().is_empty() {
            return Some(Vec::new());
        } else if let Some(record) = Record::parse(line) {
            let answers = [(!record.repeated).then_some(None), record.answer.map(Some)]
                .into_iter()
                .flatten();
            return Some(
                answers
                    .filter(|_| !record.truncated && !record.call.tool.is_empty())
                    .map(|answer| (record.to_call(), answer))
                    .collect(),
            );
        } else if let Ok(call) = Call::from_json(line) {
            return Some(vec![(call, None)]);
        }
        let row: Value = serde_json::from_str(line).ok().filter(|row: &Value| {
            ["type", "sessionId", "$set"]
                .iter()
                .any(|key| row.get(key).is_some())
        })?;
        Some(
            Host::ALL
                .iter()
                .find_map(|host| host.rows(&row))
                .into_iter()
                .flatten()
                .filter_map(|row| self.take(row))
                .collect(),
        )
    }

    fn take(&mut self, row: Row) -> Option<(Call, Option<Answer>)> {
        let known = |id: &str| {
            self.recent
                .iter()
                .rfind(|(own, _)| own == id && !id.is_empty())
                .map(|(_, call)| call)
        };
        match row {
            Row::Folder(folder) => self.folder.replace(folder).and(None),
            Row::Outcome(id, answer) => Some((known(&id)?.clone(), Some(answer?))),
            Row::Call(id, call) => {
                let call = Call {
                    cwd: self.folder.clone(),
                    ..call
                };
                // Gemini writes each call twice.
                (known(&id) != Some(&call)).then_some(())?;
                self.recent
                    .drain(..self.recent.len().saturating_sub(Self::MOST_RECENT));
                self.recent.push_back((id, call.clone()));
                Some((call, None))
            }
        }
    }
}
