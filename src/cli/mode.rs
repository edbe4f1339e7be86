//! `callgate mode`

use super::flags::{Shared, one_of};
use super::render;
use crate::call::Location;
use crate::error::Result;
use crate::store::sessions::SetBy;
use crate::verdict::Mode;

#[derive(clap::Args)]
pub struct Options {
    /// The mode to save: strict, normal or permissive
    #[arg(ignore_case = true, hide_possible_values = true, value_parser = one_of::<Mode>(Mode::WORDS))]
    mode: Option<Mode>,
    /// Only for the host session with this id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut service = shared.service()?;
    match (options.mode, &options.session) {
        (None, None) => say!("{}", service.store().policy()?.mode()),
        (None, session) => {
            let location = Location {
                session: session.clone(),
                ..shared.location()
            };
            say!("{}", service.gate_at(&location)?.mode());
        }
        (Some(mode), Some(session)) => {
            service.save_session_mode(session, mode, SetBy::Person)?;
            say!("the mode of that session is now {mode}");
        }
        (Some(mode), None) => {
            service.save_mode(mode)?;
            say!(
                "the mode in {} is now {mode}",
                render::path(&service.store().rules)
            );
        }
    }
    Ok(())
}
