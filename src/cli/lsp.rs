//! `callgate lsp`

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use lsp_server::{ErrorCode, Message, Response};

use super::flags::Shared;
use crate::error::Result;
use crate::workbench::lsp::Server;

pub fn run(shared: &Shared) -> Result<ExitCode> {
    let mut server = Server::new(shared.service_for_editing()?, shared.location());
    let mut input = io::stdin().lock();
    loop {
        let message = match Message::read(&mut input) {
            Ok(Some(Message::Notification(notification))) if notification.method == "exit" => break,
            Ok(Some(message)) => message,
            Ok(None) => break,
            Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
                warn!(
                    "warning: skipped a message: {}",
                    crate::text::clip(&cause.to_string(), 200)
                );
                continue;
            }
            Err(cause) => return Err(cause.into()),
        };
        let failure = match &message {
            Message::Request(request) => Some(
                Response::new_err(
                    request.id.clone(),
                    ErrorCode::InternalError as i32,
                    "callgate failed".to_owned(),
                )
                .into(),
            ),
            _ => None,
        };
        for reply in catch_unwind(AssertUnwindSafe(|| server.handle(message)))
            .unwrap_or(Vec::from_iter(failure))
        {
            reply.write(&mut io::stdout().lock())?;
        }
    }
    Ok(if server.is_shut_down {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
