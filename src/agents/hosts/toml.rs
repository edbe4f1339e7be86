//! Hosts' TOML files: read as JSON values, and edited so that comments and layout stay.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::jsonc::Object;
use crate::error::{Error, Result};
use crate::input::{read_existing, split_bom, without_bom};

pub fn document(text: &str) -> Result<DocumentMut> {
    let text = without_bom(text);
    text.parse().map_err(|cause: toml_edit::TomlError| {
        let error = Error::new(format!("bad TOML: {}", cause.message()));
        error.at_offset(text, cause.span().map_or(0, |span| span.start))
    })
}

pub fn parse(text: &str) -> Result<Object> {
    toml_edit::de::from_document(document(text)?)
        .map_err(|cause| Error::new(format!("bad TOML: {}", cause.message())))
}

/// For a look at a file that may be missing or broken.
pub fn peek(path: &Path) -> Value {
    read_existing(path)
        .and_then(|text| parse(&text))
        .map_or(Value::Null, Value::Object)
}

/// `old`, changed as little as possible to hold `new`. The result is read back and checked.
pub fn rewrite(old: &str, new: &Object) -> Result<String> {
    let mut file = document(old)?;
    sync_table(file.as_table_mut(), &parse(old)?, new, false);
    let text = in_the_style_of(old, &file);
    if parse(&text)? == *new {
        Ok(text)
    } else {
        Err(Error::new(
            "the file cannot be edited without changing something else, so it was left as it is",
        ))
    }
}

/// A new object becomes a `[table]`, unless it stands inside an inline one.
fn sync_table(table: &mut dyn TableLike, old: &Object, new: &Object, is_inline: bool) {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        table.remove(key);
    }
    for (key, value) in new
        .iter()
        .filter(|(key, value)| old.get(*key) != Some(value))
    {
        if let (Value::Object(new), None, false) = (value, old.get(key), is_inline) {
            let mut inner = Table::new();
            inner.set_implicit(!new.is_empty());
            sync_table(&mut inner, &Object::new(), new, false);
            table.insert(key, Item::Table(inner));
        } else if let (Some(Value::Object(old)), Value::Object(new)) = (old.get(key), value)
            && let Some(item) = table.get_mut(key)
        {
            let is_inline = is_inline || item.is_inline_table();
            if let Some(inner) = item.as_table_like_mut() {
                sync_table(inner, old, new, is_inline);
            }
        } else if let Ok(value) = value.serialize(toml_edit::ser::ValueSerializer::new()) {
            *table.entry(key).or_insert(Item::None) = Item::Value(value);
        }
    }
}

/// The text of `file`, with the mark, the line ends and all the comments of `old`.
pub fn in_the_style_of(old: &str, file: &DocumentMut) -> String {
    let (bom, old) = split_bom(old);
    let new = file.to_string().replace("\r\n", "\n");
    let kept: HashSet<_> = new.lines().map(str::trim).collect();
    let mut head = String::new();
    let mut tail = String::new();
    let mut is_at_the_top = true;
    // The library removes the comments above a key with the key.
    for line in old.lines().map(str::trim).filter(|line| !line.is_empty()) {
        is_at_the_top &= line.starts_with('#');
        if line.starts_with('#') && !kept.contains(line) {
            let lost = if is_at_the_top { &mut head } else { &mut tail };
            lost.extend([line, "\n"]);
        }
    }
    let text = format!("{bom}{head}{new}{tail}");
    if old.contains("\r\n") {
        text.replace('\n', "\r\n")
    } else {
        text
    }
}
