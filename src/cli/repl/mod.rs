//! The REPL. It judges calls and never runs them.

mod commands;
mod completion;
mod edits;
mod input;
mod listing;

mod why;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use input::Input;

use super::flags::Shared;
use super::{output, render};
use crate::agents::history::recent::Recent;
use crate::call::{Call, Location};
use crate::error::Result;
use crate::gate::offer::Offer;
use crate::gate::{Gate, require_autonomy};
use crate::policy::Policy;
use crate::store::service::{Service, Settings};
use crate::verdict::{Audience, Mode};
use crate::workbench::impact::Impact;

/// What the REPL remembers from one line to the next.
struct Repl {
    service: Service,
    location: Location,
    /// What `/yolo` goes back to.
    mode_before_yolo: Option<Mode>,
    /// The last call, with the offers that were shown for it.
    last: Option<(Call, Vec<Offer>)>,
    undo: Vec<edits::Undo>,
    past: Recent,
    /// What the last edit has done to past calls.
    impact: Option<Impact>,
    /// The text of the policy as it was last seen.
    seen: Option<String>,
    is_done: bool,
}

pub fn run(shared: &Shared, history: Option<PathBuf>) -> Result<ExitCode> {
    if shared.mode() == Some(Mode::Yolo) {
        require_autonomy("yolo")?;
    }
    let store = shared.store()?;
    let mut input = Input::new(&store)?;
    let cwd = shared.cwd.as_ref().map(std::path::absolute).transpose()?;
    let settings = Settings {
        needs_file: false,
        keeps_session_in_memory: true,
        ..shared.settings()
    };
    let mut repl = Repl {
        past: Recent::new(history, &store)?,
        service: Service::new(store, settings),
        location: Location::in_folder(cwd.as_deref()),
        mode_before_yolo: None,
        last: None,
        undo: Vec::new(),
        impact: None,
        seen: None,
        is_done: false,
    };
    if input.is_interactive() {
        let hint = "Type a shell line or tool({'field': 'value'}). /help lists the commands.";
        say!(
            "callgate {} judges calls, and never runs them.",
            env!("CARGO_PKG_VERSION")
        );
        say!("{}", output::dim(hint));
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
        match self.service.settings().mode {
            Some(mode) => mode,
            None => self
                .service
                .base()
                .map(|gate| gate.mode())
                .unwrap_or_default(),
        }
    }

    fn prompt(&mut self) -> String {
        match self.service.settings().audience {
            Audience::Personal => format!("{} › ", self.mode()),
            audience => format!("{} {audience} › ", self.mode()),
        }
    }

    fn gate(&mut self) -> Result<Gate> {
        self.service.gate_at(&self.location)
    }

    fn policy(&mut self) -> Result<Policy> {
        Ok(self.service.base()?.policy().clone())
    }

    fn file(&self) -> &Path {
        &self.service.store().rules
    }

    /// Says so when someone else has changed the file.
    fn notice_changes(&mut self) -> Result<()> {
        let source = self.policy()?.source;
        if self
            .seen
            .replace(source.text.clone())
            .is_some_and(|seen| seen != source.text)
        {
            say!("{}", output::dim(&format!("reloaded {}", source.name)));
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
        let call = line.parse::<Call>()?.standing_in(&self.location);
        let gate = self.service.gate_at(&call.location)?;
        let offers = gate.offers(&call);
        say!("{}", render::with_offers(&gate.decide(&call), &offers));
        self.last = Some((call, offers));
        Ok(())
    }
}
