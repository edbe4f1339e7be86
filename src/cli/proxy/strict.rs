//! Messages that another parser could read differently. Some take the first of two equal keys, and some ignore case.

use std::collections::HashSet;

use serde_json::value::RawValue;

use crate::cli::rpc::Fields;

/// As Go folds case, which takes `ſ` for `s` and the Kelvin sign for `k`.
fn folded(key: &str) -> String {
    key.to_uppercase().to_lowercase()
}

/// The key that repeats another, or that is one of `known` in another case.
pub fn ambiguous_key<'f>(fields: &'f Fields<'_>, known: &[&str]) -> Option<&'f str> {
    let mut seen = HashSet::new();
    let is_variant = |key: &str| !known.contains(&key) && known.contains(&folded(key).as_str());
    fields
        .0
        .iter()
        .map(|(key, _)| key.as_str())
        .find(|key| is_variant(key) || !seen.insert(folded(key)))
}

/// For JSON that has been parsed, which bounds its depth.
pub fn repeats_a_key(json: &str) -> bool {
    if json.starts_with('[') {
        return serde_json::from_str::<Vec<&RawValue>>(json)
            .unwrap_or_default()
            .iter()
            .any(|item| repeats_a_key(item.get()));
    }
    let (fields, mut seen) = (
        json.starts_with('{')
            .then(|| Fields::parse(json).ok())
            .flatten()
            .unwrap_or_default(),
        HashSet::new(),
    );
    fields
        .0
        .iter()
        .any(|(key, value)| !seen.insert(key) || repeats_a_key(value.get()))
}
