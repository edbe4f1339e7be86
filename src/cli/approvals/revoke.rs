//! `callgate approvals revoke`

use crate::agents::own_allows;
use crate::cli::flags::Shared;
use crate::error::{Error, Result};
use crate::store::grants;
use crate::store::service::revoking::Selection;
use crate::text::visible;

const EXAMPLES: &str = "callgate approvals revoke --tool exec --all\n\
    callgate approvals revoke 'git push * anywhere'";

#[derive(clap::Args)]
pub struct Options {
    /// A label from `approvals list`, a rule, or a bare phrase such as "git push"
    #[arg(conflicts_with = "all")]
    label: Option<String>,
    /// Only this tool, under any of its names
    #[arg(long)]
    tool: Option<String>,
    /// Remove every grant for --tool
    #[arg(long)]
    all: bool,
    /// Revoke among the grants of the host session with this id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    if options.all && options.tool.is_none() {
        return Err(Error::new("--all needs --tool").help(EXAMPLES));
    }
    if !options.all && options.label.is_none() {
        return Err(Error::new("name the grant to revoke").help(EXAMPLES));
    }
    let selection = Selection {
        session: options.session.as_deref(),
        audience: shared.audience,
        tool: options.tool.as_deref(),
    };
    let service = shared.service()?;
    let revoked = service.revoke(&selection, options.label.as_deref())?;
    for grant in &revoked {
        say!(
            "revoked for {}: {}",
            grants::audience(grant),
            grants::label(grant)
        );
    }
    for line in own_allows::after_revoking(&revoked, &service, &shared.location()) {
        say!("{}", visible(&line));
    }
    Ok(())
}
