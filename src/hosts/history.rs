//! Past calls, streamed from the ledger, from Claude Code transcripts, or from a file in `check --batch` form.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::store::ledger::{self, Record};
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
    /// The named file or folder; else the ledger; else Claude Code's transcripts.
    pub fn find(named: Option<&Path>, store: &Store) -> Result<Self> {
        let mut files = Vec::new();
        match named {
            Some(folder) if folder.is_dir() => collect(folder, 0, &mut files),
            Some(file) if file.is_file() => files.push(file.to_owned()),
            Some(other) if other.exists() => {
                return Err(Error::io("read", other, "history is read more than once, so it must be a plain file"));
            }
            Some(missing) => return Err(Error::io("read", missing, "there is no such file")),
            None => files = ledger::files(&store.ledger),
        }
        if let Some(folder) = super::Host::Claude.user_folder().filter(|_| named.is_none() && files.is_empty()) {
            collect(&folder.join("projects"), 0, &mut files);
        }
        Ok(Self { files })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    }

    /// Hands each call to `visit`, with the number of bytes read so far.
    pub fn each(&self, mut visit: impl FnMut(Call, u64)) -> Result<Tally> {
        let (mut tally, mut done) = (Tally::default(), 0);
        for path in &self.files {
            let fail = |cause| Error::io("read", path, cause);
            let mut input = BufReader::new(File::open(path).map_err(fail)?);
            while let Some(line) = next_line(&mut input).map_err(fail)? {
                done += line.as_ref().map_or(0, |line| line.len() as u64 + 1);
                let Some(calls) = line.ok().and_then(|line| calls_in(&line)) else {
                    tally.skipped_lines += 1;
                    continue;
                };
                tally.calls += calls.len();
                // A session's grants do not last, so they must not hide what the policy would ask.
                calls.into_iter().for_each(|call| visit(Call { session: None, ..call }, done));
            }
        }
        Ok(tally)
    }
}

fn collect(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() && depth < 6 {
            collect(&path, depth + 1, files);
        } else if path.is_file() && path.extension().is_some_and(|extension| extension == "jsonl") {
            files.push(path);
        }
    }
}

/// `None` for a line in none of the three forms.
fn calls_in(line: &str) -> Option<Vec<Call>> {
    if line.trim().is_empty() {
        return Some(Vec::new());
    } else if let Some(record) = Record::parse(line) {
        let is_usable = !record.repeated && !record.truncated && !record.call.tool.is_empty();
        return Some(is_usable.then(|| record.to_call()).into_iter().collect());
    } else if let Ok(call) = Call::from_json(line) {
        return Some(vec![call]);
    }
    let row: Value = serde_json::from_str(line).ok()?;
    let blocks = (row.get("type")? == "assistant").then(|| row.pointer("/message/content")?.as_array()).flatten();
    let call = |block: &Value| {
        let call = Call::new(block.get("name")?.as_str()?, block.get("input")?.as_object()?.clone());
        (block.get("type")? == "tool_use")
            .then(|| Call { cwd: row.get("cwd").and_then(Value::as_str).map(PathBuf::from), ..call })
    };
    Some(blocks.into_iter().flatten().filter_map(call).collect())
}
