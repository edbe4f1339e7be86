//! What the ledger keeps of a call's input.

const LONGEST_VALUE: usize = 16 << 10;
const LONGEST_LIST: usize = 256;

/// A call without its volatile fields and its secrets. Two calls that differ only in those are
/// equal here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordedCall {
    pub tool: String,
    pub input: Map<String, Value>,
}

/// Copies what lasts of one tool's input.
struct Keeper<'a> {
    tool: &'a Tool,
    has_cut: bool,
}

impl RecordedCall {
    /// Also says whether something was too long to keep.
    pub fn of(call: &Call, catalog: &Catalog) -> (Self, bool) {
        let tool = catalog.tool_or_default(&call.tool);
        let mut keeper = Keeper {
            tool: &tool,
            has_cut: false,
        };
        let mut input = keeper.lasting_fields(&call.input);
        if input
            .values()
            .filter_map(Value::as_str)
            .map(str::len)
            .sum::<usize>()
            > LONGEST_LINE
        {
            input.clear();
            keeper.has_cut = true;
        }
        mask_fields(&call.tool, &mut input);
        (
            Self {
                tool: call.tool.clone(),
                input,
            },
            keeper.has_cut,
        )
    }
}

impl Keeper<'_> {
    fn lasting_fields(&mut self, fields: &Map<String, Value>) -> Map<String, Value> {
        let has_url = fields
            .keys()
            .any(|name| self.tool.kind_of(name) == FieldKind::Url);
        let mut kept = Map::new();
        for (name, value) in fields {
            let value = match (self.tool.kind_of(name), value) {
                (FieldKind::UrlsInText, _) if has_url => continue,
                (FieldKind::UrlsInText, Value::String(prose)) => find_in(prose).join(" ").into(),
                (FieldKind::Patch, Value::String(patch)) => only_headers(patch).into(),
                (FieldKind::Env, Value::Object(env)) => only_names(env).into(),
                _ if self.tool.is_volatile(name) => continue,
                _ => self.bounded(value),
            };
            kept.insert(name.clone(), value);
        }
        kept
    }

    fn bounded(&mut self, value: &Value) -> Value {
        match value {
            Value::Object(fields) => self.lasting_fields(fields).into(),
            Value::Array(items) => {
                self.has_cut |= items.len() > LONGEST_LIST;
                items
                    .iter()
                    .take(LONGEST_LIST)
                    .map(|item| self.bounded(item))
                    .collect()
            }
            Value::String(text) if text.len() > LONGEST_VALUE => {
                self.has_cut = true;
                let (start, _) = text.split_at(text.floor_char_boundary(LONGEST_VALUE));
                // The cut must not leave half of a secret, which would no longer look like one.
                start.trim_end_matches(|c: char| !c.is_whitespace()).into()
            }
            other => other.clone(),
        }
    }
}

fn only_headers(patch: &str) -> String {
    patched_files(patch)
        .map(|file| format!("*** Update File: {file}\n"))
        .collect()
}

/// The names of variables decide a verdict, and any value but a harmless one may be a secret.
fn only_names(env: &Map<String, Value>) -> Map<String, Value> {
    let mut kept = env.clone();
    for (name, value) in &mut kept {
        let is_harmless = value
            .as_str()
            .is_some_and(|text| HARMLESS_ASSIGNMENTS.contains(&format!("{name}={text}")));
        if !is_harmless {
            *value = MASK.into();
        }
    }
    kept
}

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::LONGEST_LINE;
use crate::analysis::catalog::Catalog;
use crate::analysis::catalog::table::HARMLESS_ASSIGNMENTS;
use crate::analysis::catalog::tool::{FieldKind, Tool};
use crate::analysis::part::url::find_in;
use crate::analysis::secret::{MASK, mask_fields};
use crate::analysis::split::patched_files;
use crate::call::Call;
