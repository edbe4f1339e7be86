//! The commented file that a new policy starts as, and the schema that editors read beside it.

use std::path::Path;

use serde_json::json;

use super::atomic;
use crate::error::Result;
use crate::policy::file::File;
use crate::policy::{compose, packaged};

const SCHEMA_FILE: &str = "approvals.schema.json";

pub const FOR_A_PROJECT: &str = include_str!("../../rules/project-starter.yaml");

pub fn for_the_user() -> String {
    format!(
        "# yaml-language-server: $schema=./{SCHEMA_FILE}\n{}",
        include_str!("../../rules/starter.yaml")
    )
}

pub fn schema() -> Result<String> {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<File>();
    // A file with nothing but comments is null.
    schema.insert("type".to_owned(), json!(["object", "null"]));
    let used = json!({"anyOf": [{"enum": compose::PRESETS.map(|(name, _)| name)}, {"type": "string", "pattern": "[./]"}]});
    if let Some(uses) = schema.pointer_mut("/definitions/Uses") {
        *uses = json!({"anyOf": [used, {"type": "array", "items": used}]});
    }
    if let Some(id) = schema.pointer_mut("/properties/disable_guards/items") {
        *id = json!({"enum": packaged::guard_ids()});
    }
    Ok(serde_json::to_string_pretty(&schema)?)
}

/// Writes the schema beside a policy whose text names it.
pub fn write_schema(policy: &Path, text: &str) -> Result<()> {
    if text.contains(SCHEMA_FILE) {
        atomic::write(&policy.with_file_name(SCHEMA_FILE), schema()? + "\n")
    } else {
        Ok(())
    }
}
