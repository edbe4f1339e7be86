//! The slash commands, and those of them that change no rule.

use std::path::Path;

use super::{Repl, listing, why};
use crate::agents::doctor::Report;
use crate::cli::{editor, impact, output, problems, render};
use crate::error::{Error, Result};
use crate::gate::require_autonomy;
use crate::store::atomic;
use crate::text::{closest, count, home_as_tilde};
use crate::verdict::{Mode, Verdict};
use crate::world::from_home;
use crate::world::view::CallView;

/// Name, arguments, and what it does.
pub const COMMANDS: &[(&str, &str, &str)] = &[
    (
        "/save",
        "N [session|here|repo|anywhere]",
        "save offer N for the last call",
    ),
    ("/why", "", "trace the last call, with near misses"),
    ("/allow", "RULE", "write an allow for a rule or a command"),
    ("/ask", "RULE", "write an ask"),
    ("/deny", "RULE", "write a deny"),
    ("/rules", "[TEXT]", "list the rules in order"),
    ("/remove", "N", "remove rule N"),
    ("/move", "N M", "move rule N to place M"),
    ("/undo", "", "take back the last change"),
    ("/impact", "", "list the past calls that it changed"),
    (
        "/approval",
        "[MODE]",
        "show the modes, or switch until you quit",
    ),
    ("/yolo", "", "switch to yolo, or back"),
    (
        "/audience",
        "[AUDIENCE]",
        "show or set who triggers the calls",
    ),
    ("/cd", "[DIR]", "show or set the working directory"),
    ("/doctor", "", "test the policy and look for mistakes"),
    ("/edit", "[N]", "open the file in your editor, at rule N"),
    ("/help", "", "show this"),
    ("/quit", "", "leave; so does Ctrl-D"),
];

/// `/bin/ls` is a call.
pub fn is_command(line: &str) -> bool {
    line.split_whitespace()
        .next()
        .and_then(|word| word.strip_prefix('/'))
        .is_some_and(|name| !name.contains(['/', '.']))
}

impl Repl {
    pub(super) fn command(&mut self, line: &str) -> Result<()> {
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim();
        if matches!(name, "/quit" | "/exit" | "/q") {
            self.is_done = true;
            return Ok(());
        }
        let error = match self.carry_out(name, rest) {
            Ok(said) => {
                say!("{said}");
                return Ok(());
            }
            Err(error) => error,
        };
        // A mistake in the arguments gets its caret here.
        let has_no_place =
            error.line().is_none() && error.file().is_none() && !error.is_about_a_file();
        if has_no_place && !rest.is_empty() {
            Err(error.at_offset(line, line.len() - rest.len()))
        } else {
            Err(error)
        }
    }

    fn carry_out(&mut self, name: &str, rest: &str) -> Result<String> {
        match name {
            "/save" => self.save(rest),
            "/allow" => self.write(Verdict::Allow, rest),
            "/ask" => self.write(Verdict::Ask, rest),
            "/deny" => self.write(Verdict::Deny, rest),
            "/remove" => self.remove(rest),
            "/move" => self.shift(rest),
            "/undo" => self.undo(),
            "/impact" => match &self.impact {
                Some(changes) => Ok(impact::listing(changes)),
                None => Ok("no change has been tried on past calls yet".to_owned()),
            },
            "/why" => self.why(),
            "/rules" => Ok(listing::rules(&self.gate()?, rest)),
            "/approval" if rest.is_empty() => Ok(listing::modes(self.mode())),
            "/approval" => self.switch(Some(rest.parse()?)),
            "/yolo" if self.mode() == Mode::Yolo => self.switch(self.mode_before_yolo),
            "/yolo" => self.switch(Some(Mode::Yolo)),
            "/audience" => self.set_audience(rest),
            "/cd" => self.change_directory(rest),
            "/doctor" => Ok(problems::report(&self.check_up())),
            "/edit" => self.open_editor(rest),
            "/help" | "/?" => Ok(help()),
            _ => Err(unknown_command(name, rest)),
        }
    }

    /// The grants of the REPL's own session are no part of the policy.
    fn check_up(&self) -> Report {
        let mut service = self.service.clone();
        service.set_grants_in_memory(Vec::new());
        Report::new(&mut service, &self.location)
    }

    /// `None` is the file's mode.
    fn switch(&mut self, mode: Option<Mode>) -> Result<String> {
        if mode == Some(Mode::Yolo) && self.mode() != Mode::Yolo {
            require_autonomy("yolo")?;
            self.mode_before_yolo = self.service.settings().mode;
        }
        self.service.set_mode(mode);
        Ok(format!("the mode is {} until you quit", self.mode()))
    }

    fn set_audience(&mut self, audience: &str) -> Result<String> {
        if !audience.is_empty() {
            self.service.set_audience(audience.parse()?);
        }
        Ok(format!(
            "the audience is {}",
            self.service.settings().audience
        ))
    }

    fn change_directory(&mut self, folder: &str) -> Result<String> {
        let current = CallView::current(&self.location).cwd.unwrap_or_default();
        let target = current.join(from_home(Path::new(folder.trim_matches(['"', '\'']))));
        match target.canonicalize() {
            Ok(real) if real.is_dir() => Ok(format!(
                "calls are judged in {}",
                render::path(self.location.cwd.insert(real))
            )),
            _ => Err(
                Error::new(format!("{} is not a folder", home_as_tilde(&target)))
                    .help("give a folder that exists"),
            ),
        }
    }

    fn why(&mut self) -> Result<String> {
        let Some((call, _)) = &self.last else {
            return Err(Error::new("there is no call to explain yet").help("type a call first"));
        };
        Ok(why::trace(&self.service.gate_at(&call.location)?, call))
    }

    fn open_editor(&mut self, number: &str) -> Result<String> {
        let line = if number.is_empty() {
            None
        } else {
            self.numbered(number)?.line()
        };
        if let Some(folder) = self.file().parent() {
            atomic::create_private_folder(folder)?;
        }
        editor::open(self.file(), line)?;
        let policy = self.policy()?;
        self.seen = Some(policy.source.text.clone());
        Ok(format!(
            "loaded {} from {}",
            count(policy.entries().count(), "rule"),
            policy.source.name
        ))
    }
}

fn unknown_command(name: &str, rest: &str) -> Error {
    let help = match closest(name, COMMANDS.iter().map(|(name, ..)| *name)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "/help lists the commands".to_owned(),
    };
    Error::new(format!("unknown command `{name}`"))
        .help(help)
        .at(format!("{name} {rest}").trim_end(), 1, 0)
}

fn help() -> String {
    let rows: Vec<_> = COMMANDS
        .iter()
        .map(|(name, arguments, does)| vec![format!("{name} {arguments}"), (*does).to_owned()])
        .collect();
    let forms =
        "A call is a shell line, read({'path': 'a.txt'}), or {\"tool\": ..., \"input\": ...}.";
    format!("{forms}\n{}", output::table("  ", &rows))
}
