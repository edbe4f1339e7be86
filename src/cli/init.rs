//! `callgate init`, `callgate preset` and `callgate schema`

use super::Shared;
use crate::error::{Error, Result};
use crate::policy::compose;
use crate::policy::file::File;
use crate::store::atomic;
use crate::text::home_as_tilde;

const STARTER: &str = include_str!("../../rules/starter.yaml");
pub const CODING: &str = "the `coding` preset lets an agent edit, build, test and commit inside the project without asking;\n\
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
    atomic::update(&file, |text| match text {
        Some(_) => Err(Error::new(format!(
            "{} already exists, and was left as it is",
            home_as_tilde(&file)
        ))),
        None => Ok((
            Some(format!(
                "# yaml-language-server: $schema=./{SCHEMA_FILE}\n{STARTER}"
            )),
            (),
        )),
    })?;
    atomic::update(&file.with_file_name(SCHEMA_FILE), |_| {
        Ok((Some(schema()? + "\n"), ()))
    })?;
    say!(
        "wrote {}\n{CODING}\nto take it, remove the # before `use: [coding]`\n\
next: try calls with `callgate`, then gate your agents with `callgate setup`",
        home_as_tilde(&file)
    );
    Ok(())
}

pub fn preset(name: Option<&str>) -> Result<()> {
    let summary = |(name, text): &(&str, &str)| {
        format!(
            "{name:10} {}",
            text.lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("# ")
        )
    };
    match name {
        Some(name) => say!("{}", compose::preset(name)?.trim_end()),
        None => say!(
            "{}",
            compose::PRESETS
                .iter()
                .map(summary)
                .collect::<Vec<_>>()
                .join("\n")
        ),
    }
    Ok(())
}
