//! The calls in one line of a history file, whichever of the three forms it has.

use std::collections::VecDeque;
use std::path::PathBuf;

use serde_json::Value;

use crate::agents::hosts::Host;
use crate::agents::hosts::transcript::Row;
use crate::call::Call;
use crate::store::ledger::{Answer, Record};

/// An answer follows its call closely.
const MOST_RECENT: usize = 64;

/// A call, or a person's answer to it.
type Item = (Call, Option<Answer>);

/// What the earlier rows of one file have said.
#[derive(Default)]
pub struct Reader {
    folder: Option<PathBuf>,
    /// Calls by the host's id for them.
    recent: VecDeque<(String, Call)>,
    pub cut_calls: usize,
}

impl Reader {
    /// `None` for a line in none of the forms.
    pub fn calls_in(&mut self, line: &str) -> Option<Vec<Item>> {
        if line.trim().is_empty() {
            return Some(Vec::new());
        }
        if let Some(record) = Record::parse(line) {
            if record.truncated && !record.repeated {
                self.cut_calls += 1;
            }
            return Some(in_record(&record));
        }
        if let Ok(call) = Call::from_json(line) {
            return Some(vec![(call, None)]);
        }
        let row: Value = serde_json::from_str(line).ok()?;
        if ["type", "sessionId", "$set"]
            .iter()
            .all(|key| row.get(key).is_none())
        {
            return None;
        }
        let rows = Host::ALL
            .iter()
            .find_map(|host| host.rows(&row))
            .unwrap_or_default();
        Some(rows.into_iter().filter_map(|row| self.take(row)).collect())
    }

    fn take(&mut self, row: Row) -> Option<Item> {
        match row {
            Row::Folder(folder) => {
                self.folder = Some(folder);
                None
            }
            Row::Outcome(id, answer) => Some((self.call_with(&id)?.clone(), Some(answer?))),
            Row::Call(id, mut call) => {
                call.location.cwd.clone_from(&self.folder);
                // Some hosts write each call twice.
                if self.call_with(&id) == Some(&call) {
                    return None;
                }
                if self.recent.len() > MOST_RECENT {
                    self.recent.pop_front();
                }
                self.recent.push_back((id, call.clone()));
                Some((call, None))
            }
        }
    }

    fn call_with(&self, id: &str) -> Option<&Call> {
        let (_, call) = self
            .recent
            .iter()
            .rfind(|(own, _)| own == id && !id.is_empty())?;
        Some(call)
    }
}

fn in_record(record: &Record) -> Vec<Item> {
    let mut items = Vec::new();
    if record.truncated || record.call.tool.is_empty() {
        return items;
    }
    if !record.repeated {
        items.push((record.to_call(), None));
    }
    if record.answer.is_some() {
        items.push((record.to_call(), record.answer));
    }
    items
}
