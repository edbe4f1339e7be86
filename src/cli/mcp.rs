//! `callgate mcp`

use super::flags::{Shared, Wait};
use crate::agents::intercept::Setup;
use crate::agents::mcp::approver;
use crate::error::Result;
use crate::gate::require_autonomy;
use crate::verdict::Mode;

#[derive(clap::Args)]
pub struct Options {
    /// Allow everything, and record what the verdict would have been; needs ALLOW_AUTONOMOUS=true
    #[arg(long)]
    observe: bool,
    #[command(flatten)]
    wait: Wait,
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    if options.observe {
        require_autonomy("--observe")?;
    }
    if shared.mode() == Some(Mode::Yolo) {
        require_autonomy("yolo")?;
    }
    approver::serve(Setup {
        observes: options.observe,
        ..shared.setup("mcp", options.wait)
    })
}
