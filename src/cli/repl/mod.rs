//! The REPL. It judges calls and never runs them.

mod commands;
mod completion;
mod edits;
mod input;
mod listing;
mod past;
mod why;

use std::path::PathBuf;
use std::process::ExitCode;

use input::Input;

use super::impact::Impact;
use super::{Shared, output, render};
use crate::call::Call;
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::offer::Offer;
use crate::policy::list::List;
use crate::store::service::Service;
use crate::verdict::{Audience, Mode};

struct Repl {
    service: Service,
    cwd: Option<PathBuf>,
    /// Grants that last until the REPL exits.
    session: List,
    /// What `/yolo` goes back to.
    mode_before_yolo: Option<Mode>,
    last: Option<(Call, Vec<Offer>)>,
    undo: Vec<edits::Undo>,
    past: past::Past,
    impact: Option<Impact>,
    /// The text of the policy as it was last seen.
    seen: Option<String>,
    is_done: bool,
}

pub fn run(shared: &Shared, history: Option<PathBuf>) -> Result<ExitCode> {
    let mut service = shared.service()?;
    service.settings.needs_file = false;
    Gate::new(Default::default()).with_mode(shared.mode().unwrap_or_default())?;
    let mut input = Input::new(&service.store)?;
    let past = past::Past::new(history, &service.store)?;
    let cwd = shared.cwd.as_ref().map(std::path::absolute).transpose()?;
    let mut repl = Repl {
        service,
        cwd,
        session: List::default(),
        mode_before_yolo: None,
        last: None,
        undo: Vec::new(),
        past,
        impact: None,
        seen: None,
        is_done: false,
    };
    if input.is_interactive() {
        say!(
            "callgate {} judges calls, and never runs them.",
            env!("CARGO_PKG_VERSION")
        );
        say!(
            "{}",
            output::dim("Type a shell line or tool({'field': 'value'}). /help lists the commands.")
        );
    }
    if let Err(error) = repl.notice_changes() {
        say!("error: {error}");
    }
    while !repl.is_done {
        let Some(line) = input.read(&repl.prompt(), repl.service.catalog())? else {
            break;
        };
        if let Err(error) = line.and_then(|line| repl.handle(&line)) {
            say!("error: {error}");
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Repl {
    fn mode(&mut self) -> Mode {
        self.service
            .settings
            .mode
            .or_else(|| Some(self.service.base().ok()?.mode))
            .unwrap_or_default()
    }

    fn prompt(&mut self) -> String {
        let audience = self.service.settings.audience;
        format!(
            "{}{} › ",
            self.mode(),
            if audience == Audience::Personal {
                String::new()
            } else {
                format!(" {audience}")
            }
        )
    }

    fn here(&self) -> Call {
        Call::shell("").standing_in(self.cwd.as_deref())
    }

    fn gate_for(&mut self, call: &Call) -> Result<Gate> {
        let mut gate = self.service.for_call(call)?;
        gate.session
            .entries
            .extend(self.session.entries.iter().cloned());
        Ok(gate)
    }

    /// Says so when someone else has changed the file.
    fn notice_changes(&mut self) -> Result<()> {
        let source = self.service.base()?.policy.source;
        if self
            .seen
            .replace(source.text.clone())
            .is_some_and(|seen| seen != source.text)
        {
            say!("{}", output::dim(&format!("reloaded {}", source.name())));
        }
        Ok(())
    }

    fn handle(&mut self, line: &str) -> Result<()> {
        if line.trim().is_empty() {
            return Ok(());
        }
        // A broken file is reported by whatever needs it, so that /edit and /help still work.
        self.notice_changes().ok();
        if commands::is_command(line) {
            return self.command(line.trim());
        }
        self.last = None;
        let call = line.parse::<Call>()?.standing_in(self.cwd.as_deref());
        let gate = self.gate_for(&call)?;
        let offers = gate.offers(&call);
        say!("{}", render::with_offers(&gate.decide(&call), &offers));
        self.last = Some((call, offers));
        Ok(())
    }
}
