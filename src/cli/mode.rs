//! `callgate mode`

use super::{Shared, one_of};
use crate::error::{Error, Result};
use crate::store::save;
use crate::text::home_as_tilde;
use crate::verdict::Mode;

#[derive(clap::Args)]
pub struct Options {
    /// The mode to save
    #[arg(ignore_case = true, value_parser = one_of::<Mode>(Mode::WORDS))]
    mode: Option<Mode>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let store = shared.store()?;
    match options.mode {
        None => say!("{}", store.policy()?.mode()),
        Some(Mode::Yolo) => {
            return Err(Error::new("yolo cannot be saved").help("pass --yolo for one run, with ALLOW_AUTONOMOUS=true"));
        }
        Some(mode) => {
            shared.service()?.permit(mode)?;
            save::edit(&store.rules, |_, document| document.set_mode(mode))?;
            say!("the mode in {} is now {mode}", home_as_tilde(&store.rules));
        }
    }
    Ok(())
}
