//! `callgate proxy`

use std::ffi::OsString;

use super::flags::{Shared, Wait};
use crate::agents::mcp::proxy;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Options {
    /// The server's name in rules: its tools are NAME/tool
    #[arg(long, value_parser = server_name)]
    name: String,
    #[command(flatten)]
    wait: Wait,
    /// The server's command
    #[arg(required = true, trailing_var_arg = true, value_name = "SERVER")]
    command: Vec<OsString>,
}

fn server_name(name: &str) -> Result<String> {
    let has_plain_characters = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if name.is_empty() || !has_plain_characters || name.contains("__") {
        return Err(Error::new(
            "a name has letters, digits, `-`, `.` and single `_`",
        ));
    }
    Ok(name.to_owned())
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    proxy::serve(
        shared.setup("proxy", options.wait),
        &options.name,
        &options.command,
    )
}
