//! `callgate mode`

use super::{Shared, one_of};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::store::save;
use crate::store::service::Service;
use crate::text::home_as_tilde;
use crate::verdict::Mode;

#[derive(clap::Args)]
pub struct Options {
    /// The mode to save
    #[arg(ignore_case = true, value_parser = one_of::<Mode>(Mode::WORDS))]
    mode: Option<Mode>,
    /// Only for the host session with this id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut service = shared.service()?;
    match (options.mode, &options.session) {
        (None, None) => say!("{}", service.store.policy()?.mode()),
        (None, session) => say!(
            "{}",
            service
                .for_call(&Call {
                    session: session.clone(),
                    ..shared.here()
                })?
                .mode
        ),
        (Some(mode), Some(session)) => {
            set_for_session(&mut service, session, mode, false)?;
            say!("the mode of that session is now {mode}");
        }
        (Some(Mode::Yolo), None) => {
            return Err(Error::new("yolo cannot be saved")
                .help("pass --yolo for one run, with ALLOW_AUTONOMOUS=true"));
        }
        (Some(mode), None) => {
            service.permit(mode)?;
            save::edit(&service.store.rules, |_, document| document.set_mode(mode))?;
            say!(
                "the mode in {} is now {mode}",
                home_as_tilde(&service.store.rules)
            );
        }
    }
    Ok(())
}

pub fn set_for_session(
    service: &mut Service,
    session: &str,
    mode: Mode,
    only_tightens: bool,
) -> Result<()> {
    service.permit(mode)?;
    service.store.set_session_mode(session, mode, only_tightens)
}
