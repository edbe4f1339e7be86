//! The REPL. It judges calls and never runs them.

mod commands;
mod help;
mod helper;
mod hint;
mod input;
mod reports;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use helper::Helper;
use input::Input;
use signal_hook::consts::SIGINT;

use super::flags::Shared;
use super::{output, render};
use crate::agents::history::recent::Recent;
use crate::call::Location;
use crate::error::Result;
use crate::gate::require_autonomy;
use crate::store::service::{Service, Settings};
use crate::verdict::{Audience, Mode, Verdict};
use crate::workbench::repl::Bench;

/// The bench, and what is particular to its screen.
struct Repl {
    bench: Bench,
    history: Recent,
    is_interactive: bool,
    /// What `/yolo` goes back to.
    mode_before_yolo: Option<Mode>,
    /// The text of the policy as it was last seen.
    seen: Option<String>,
    /// Lines that wait on the input line, for the person to change.
    drafts: VecDeque<String>,
    /// True when the numbers on the screen are those of rules, and not of choices.
    has_listed_rules: bool,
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
        history: Recent::new(history, &store)?,
        bench: Bench::new(
            Service::new(store, settings),
            Location::in_folder(cwd.as_deref()),
        ),
        is_interactive: input.is_interactive(),
        mode_before_yolo: None,
        seen: None,
        drafts: VecDeque::new(),
        has_listed_rules: false,
        is_done: false,
    };
    if repl.is_interactive {
        // Ctrl-C stops the work at hand. A second one, while that has not stopped, ends the REPL.
        let interrupted = &repl.bench.past.interrupted;
        signal_hook::flag::register_conditional_shutdown(SIGINT, 130, interrupted.clone())?;
        signal_hook::flag::register(SIGINT, interrupted.clone())?;
        show(&format!(
            "callgate {} judges calls, and never runs them.",
            env!("CARGO_PKG_VERSION")
        ))?;
        show(&output::dim(
            "Type a call, such as `git push origin main`. /help lists the commands.",
        ))?;
    }
    if let Err(error) = repl.notice_changes() {
        show(&format!("error: {error}"))?;
    }
    if repl.is_interactive {
        repl.read_the_past();
    }
    while !repl.is_done {
        let draft = repl.drafts.pop_front().unwrap_or_default();
        let Some(line) = input.read(&repl.prompt(), &draft, |helper: &mut Helper| {
            helper.follow(&mut repl.bench)
        })?
        else {
            break;
        };
        if let Err(error) = line.and_then(|line| repl.handle(&line)) {
            show(&format!("error: {error}"))?;
        }
        repl.bench.past.interrupted.store(false, Ordering::Relaxed);
    }
    Ok(ExitCode::SUCCESS)
}

fn show(text: &str) -> Result<()> {
    say!("{}", output::wrapped(text));
    Ok(())
}

impl Repl {
    fn prompt(&mut self) -> String {
        let mut words = vec![self.bench.mode().as_str()];
        let settings = self.bench.service.settings();
        if settings.audience != Audience::Personal {
            words.push(settings.audience.as_str());
        }
        if settings.is_confined {
            words.push("confined");
        }
        format!("{} › ", words.join(" "))
    }

    /// A history that cannot be read only costs the report on past calls.
    fn read_the_past(&mut self) {
        if let Ok(Some(calls)) = self.history.read_if_changed(self.bench.service.store()) {
            self.bench.past.replace(calls);
        }
        if let Ok(gate) = self.bench.service.base() {
            self.bench.past.prepare(&gate, &self.bench.location);
        }
    }

    /// Says so when someone else has changed the file.
    fn notice_changes(&mut self) -> Result<()> {
        let policy = self.bench.policy()?;
        if self
            .seen
            .replace(policy.source.text.clone())
            .is_some_and(|seen| seen != policy.source.text)
        {
            self.bench.past.forget_the_index();
            show(&output::dim(&format!("reloaded {}", policy.source.name)))?;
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
        self.has_listed_rules = false;
        let (decision, offers) = self.bench.judge(line)?;
        show(&render::with_offers(&decision, &offers))?;
        if self.is_interactive {
            let next = match (offers.is_empty(), decision.verdict) {
                (false, _) => {
                    "A number saves that offer. /deny and /ask propose rules, and /why explains."
                }
                (true, Verdict::Allow) => {
                    "/deny and /ask propose rules, and /test keeps this verdict."
                }
                (true, _) => "/why explains, and /test keeps this verdict.",
            };
            show(&output::dim(next))?;
        }
        Ok(())
    }
}
