//! `callgate init`, `callgate preset` and `callgate schema`

use super::flags::Shared;
use super::render;
use crate::error::{Error, Result};
use crate::policy::compose;
use crate::store::{atomic, starter};

pub const CODING: &str = "the `coding` preset lets an agent edit, build, test and commit inside \
    the project without asking;\n\
    it stops accidents, but not a hostile agent, which could write code and run it";

#[derive(clap::Args)]
pub struct Options {
    /// Start this project's file, which a team shares
    #[arg(long)]
    project: bool,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let file = shared.policy_file(options.project)?;
    let name = render::path(&file);
    let text = if options.project {
        starter::FOR_A_PROJECT.to_owned()
    } else {
        starter::for_the_user()
    };
    atomic::update(&file, |old| match old {
        Some(_) => Err(Error::new(format!(
            "{name} already exists, and was left as it is"
        ))),
        None => Ok((Some(text.clone()), ())),
    })?;
    starter::write_schema(&file, &text)?;
    if options.project {
        say!("wrote {name}\nnext: add rules with `callgate edit --project`, and commit the file");
        return Ok(());
    }
    say!("wrote {name}\n{CODING}");
    say!("to take it, remove the # before `use: [coding]`");
    say!("next: try calls with `callgate`, then gate your agents with `callgate setup`");
    Ok(())
}

pub fn preset(name: Option<&str>) -> Result<()> {
    match name {
        Some(name) => say!("{}", compose::preset(name)?.trim_end()),
        None => say!("{}", presets()),
    }
    Ok(())
}

/// A line for each.
pub fn presets() -> String {
    let lines = compose::PRESETS.map(|(name, text)| {
        format!(
            "{name:10} {}",
            text.lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("# ")
        )
    });
    lines.join("\n")
}
