//! The entries of a host's settings that callgate owns: finding them, and taking them back.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents::hosts::jsonc::{Object, Syntax};
use crate::agents::hosts::{jsonc, toml};
use crate::error::Result;

/// One thing that callgate has changed. `keys` lead to it from the top of the file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OwnedEntry {
    /// An item that it has added to a list.
    Item { keys: Vec<String>, item: Value },
    /// A key that it has set or removed. A new list or object counts as an empty one, and what it
    /// holds follows.
    Key {
        keys: Vec<String>,
        was: Option<Value>,
        is: Option<Value>,
    },
}

/// A person's own hooks in the same file need it too.
const SHARED_KEY: &str = "version";

/// How `after` differs from `before`.
pub fn between(before: &Object, after: &Object) -> Vec<OwnedEntry> {
    let mut entries = Vec::new();
    compare_objects(&[], before, after, &mut entries);
    entries.retain(|entry| !matches!(entry, OwnedEntry::Key { keys, .. } if keys == &[SHARED_KEY]));
    entries
}

fn compare_objects(
    outer: &[String],
    before: &Object,
    after: &Object,
    entries: &mut Vec<OwnedEntry>,
) {
    for key in after
        .keys()
        .chain(before.keys().filter(|key| !after.contains_key(*key)))
    {
        compare(
            [outer, std::slice::from_ref(key)].concat(),
            before.get(key),
            after.get(key),
            entries,
        );
    }
}

fn compare(
    keys: Vec<String>,
    before: Option<&Value>,
    after: Option<&Value>,
    entries: &mut Vec<OwnedEntry>,
) {
    match (before, after) {
        _ if before == after => {}
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            compare_objects(&keys, before, after, entries)
        }
        (Some(Value::Array(before)), Some(Value::Array(after))) => {
            for item in after.iter().filter(|item| !before.contains(item)) {
                entries.push(OwnedEntry::Item {
                    keys: keys.clone(),
                    item: item.clone(),
                });
            }
        }
        _ => {
            let start = after.map(emptied);
            entries.push(OwnedEntry::Key {
                keys: keys.clone(),
                was: before.cloned(),
                is: start.clone(),
            });
            compare(keys, start.as_ref(), after, entries);
        }
    }
}

fn emptied(value: &Value) -> Value {
    match value {
        Value::Object(_) => json!({}),
        Value::Array(_) => json!([]),
        plain => plain.clone(),
    }
}

/// What a person has changed since is theirs, and stays.
pub fn take_back(entries: &[OwnedEntry], settings: &mut Object) {
    for entry in entries.iter().rev() {
        let (OwnedEntry::Item { keys, .. } | OwnedEntry::Key { keys, .. }) = entry;
        let Some((key, outer)) = keys.split_last() else {
            continue;
        };
        let Some(object) = object_at(outer, settings) else {
            continue;
        };
        match entry {
            OwnedEntry::Item { item, .. } => {
                if let Some(Value::Array(items)) = object.get_mut(key)
                    && let Some(at) = items.iter().position(|own| own == item)
                {
                    items.remove(at);
                }
            }
            OwnedEntry::Key { is, .. } if object.get(key) != is.as_ref() => {}
            OwnedEntry::Key { was: Some(was), .. } => {
                object.insert(key.clone(), was.clone());
            }
            OwnedEntry::Key { was: None, .. } => {
                object.shift_remove(key);
            }
        }
    }
}

fn object_at<'s>(keys: &[String], mut object: &'s mut Object) -> Option<&'s mut Object> {
    for key in keys {
        object = object.get_mut(key)?.as_object_mut()?;
    }
    Some(object)
}

/// The settings in a host's file. `None` for a file that holds none, such as a plugin.
pub fn settings_in(text: &str, path: &Path) -> Result<Option<Object>> {
    let parsed = match path.extension().and_then(|extension| extension.to_str()) {
        Some("toml") => toml::parse(text),
        Some("json") => jsonc::parse(text, Syntax::WithComments),
        _ => return Ok(None),
    };
    parsed.map(Some).map_err(|error| {
        error
            .in_file(Some(path))
            .help("the file was left as it is; mend it and try again")
    })
}

/// `text`, changed to hold `settings`.
pub fn rewrite(text: &str, settings: &Object, path: &Path) -> Result<String> {
    let is_toml = path
        .extension()
        .is_some_and(|extension| extension == "toml");
    let new = if is_toml {
        toml::rewrite(text, settings)
    } else {
        jsonc::rewrite(text, settings)
    };
    new.map_err(|error| error.in_file(Some(path)))
}
