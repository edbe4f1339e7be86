//! `callgate mode`

use super::flags::{Shared, one_of};
use super::render;
use crate::agents::hosts::Host;
use crate::agents::status;
use crate::call::Location;
use crate::error::Result;
use crate::store::sessions::SetBy;
use crate::text::visible;
use crate::verdict::Mode;

#[derive(clap::Args)]
pub struct Options {
    /// The mode to save: strict, normal or permissive
    #[arg(ignore_case = true, hide_possible_values = true, value_parser = one_of::<Mode>(Mode::WORDS))]
    mode: Option<Mode>,
    /// Only for one session of an agent: its id, the start of that, or `last` for this project's
    /// newest
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let mut service = shared.service()?;
    let here = shared.location();
    let seen = options
        .session
        .as_deref()
        .map(|given| status::find_session(given, &here, service.store()))
        .transpose()?
        .flatten();
    let session = seen
        .as_ref()
        .map(|seen| seen.id.clone())
        .or(options.session.clone());
    match (options.mode, session) {
        (None, None) => say!("{}", service.store().policy()?.mode()),
        (None, session) => say!("{}", service.gate_at(&Location { session, ..here })?.mode()),
        (Some(mode), Some(session)) => {
            service.save_session_mode(&session, mode, SetBy::Person)?;
            let Some(seen) = seen else {
                warn!(
                    "warning: callgate has seen no session with that id; `callgate status` lists recent ones"
                );
                say!("the mode of that session is now {mode}");
                return Ok(());
            };
            if let Some(project) = &seen.project {
                service.store().note_last_session(project, &session)?;
            }
            match status::mode_of_the_hook(&seen.host, seen.project.as_deref())
                .filter(|own| *own < mode)
            {
                Some(own) => say!(
                    "the mode of that session stays {own}, since its hook was installed with `--approval {own}`"
                ),
                None => say!(
                    "the mode of that session is now {mode} ({} {})",
                    visible(&seen.host),
                    visible(&session)
                ),
            }
        }
        (Some(mode), None) => {
            service.save_mode(mode)?;
            say!(
                "the mode in {} is now {mode}",
                render::path(&service.store().rules)
            );
            for name in Host::ALL.map(Host::name) {
                if let Some(own) =
                    status::mode_of_the_hook(name, shared.project_root().ok().as_deref())
                        .filter(|own| *own != mode)
                {
                    warn!(
                        "warning: {name} stays {own}, since its hook was installed with `--approval {own}`"
                    );
                }
            }
        }
    }
    Ok(())
}
