//! `callgate init`, `callgate preset` and `callgate schema`

use super::flags::Shared;
use super::render;
use crate::error::{Error, Result};
use crate::policy::compose;
use crate::policy::file::File;
use crate::store::atomic;

const STARTER: &str = include_str!("../../rules/starter.yaml");
pub const CODING: &str = "the `coding` preset lets an agent edit, build, test and commit inside \
    the project without asking;\n\
    it stops accidents, but not a hostile agent, which could write code and run it";
const SCHEMA_FILE: &str = "approvals.schema.json";

pub fn schema() -> Result<String> {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<File>();
    // A file with nothing but comments is null.
    schema.insert("type".to_owned(), serde_json::json!(["object", "null"]));
    Ok(serde_json::to_string_pretty(&schema)?)
}

pub fn run(shared: &Shared) -> Result<()> {
    let file = shared.store()?.rules;
    let name = render::path(&file);
    let starter = format!("# yaml-language-server: $schema=./{SCHEMA_FILE}\n{STARTER}");
    atomic::update(&file, |text| match text {
        Some(_) => Err(Error::new(format!(
            "{name} already exists, and was left as it is"
        ))),
        None => Ok((Some(starter), ())),
    })?;
    atomic::write(&file.with_file_name(SCHEMA_FILE), schema()? + "\n")?;
    say!("wrote {name}\n{CODING}");
    say!("to take it, remove the # before `use: [coding]`");
    say!("next: try calls with `callgate`, then gate your agents with `callgate setup`");
    Ok(())
}

pub fn preset(name: Option<&str>) -> Result<()> {
    if let Some(name) = name {
        say!("{}", compose::preset(name)?.trim_end());
        return Ok(());
    }
    for (name, text) in compose::PRESETS {
        let first_line = text.lines().next().unwrap_or_default();
        say!("{name:10} {}", first_line.trim_start_matches("# "));
    }
    Ok(())
}
