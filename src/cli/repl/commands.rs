//! The slash commands, and those of them that change no rule.

use std::path::Path;

use super::{Repl, listing, why};
use crate::cli::{doctor, output};
use crate::error::{Error, Result};
use crate::gate::require_autonomy;
use crate::store::atomic;
use crate::text::{closest, home_as_tilde, visible};
use crate::verdict::{Mode, Verdict};
use crate::world::view::CallView;
use crate::world::with_home;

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
    ("/edit", "", "open the file in your editor"),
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
        let (name, rest) = line
            .split_once(char::is_whitespace)
            .map_or((line, ""), |(name, rest)| (name, rest.trim()));
        let outcome = match name {
            "/save" => self.save(rest),
            "/allow" => self.write(Verdict::Allow, rest),
            "/ask" => self.write(Verdict::Ask, rest),
            "/deny" => self.write(Verdict::Deny, rest),
            "/remove" => self.remove(rest),
            "/move" => self.shift(rest),
            "/undo" => self.undo(),
            "/impact" => Ok(self.impact.as_ref().map_or(
                "no change has been tried on past calls yet".to_owned(),
                |impact| impact.listing(),
            )),
            "/why" => self.why(),
            "/rules" => self
                .gate_for(&self.here())
                .map(|gate| listing::rules(&gate, rest)),
            "/approval" if rest.is_empty() => Ok(listing::modes(self.mode())),
            "/approval" => rest.parse().and_then(|mode| self.switch(Some(mode))),
            "/yolo" if self.mode() == Mode::Yolo => self.switch(self.mode_before_yolo),
            "/yolo" => self.switch(Some(Mode::Yolo)),
            "/audience" => self.set_audience(rest),
            "/cd" => self.change_directory(rest),
            "/doctor" => Ok(doctor::examine(&mut self.service.clone(), &self.here()).text()),
            "/edit" => self.open_editor(),
            "/help" | "/?" => Ok(help()),
            "/quit" | "/exit" | "/q" => {
                self.is_done = true;
                return Ok(());
            }
            _ => {
                let meant = closest(name, COMMANDS.iter().map(|(name, ..)| *name))
                    .map(|meant| format!("did you mean `{meant}`?"));
                Err(Error::new(format!("unknown command `{name}`"))
                    .help(meant.unwrap_or("/help lists the commands".to_owned()))
                    .at(line, 1, 0))
            }
        };
        // A mistake in the arguments gets its caret here.
        let is_about_arguments = |error: &Error| {
            error.line().is_none()
                && error.file().is_none()
                && !rest.is_empty()
                && !error.is_about_a_file()
        };
        say!(
            "{}",
            outcome.map_err(|error| if is_about_arguments(&error) {
                error.at_offset(line, line.len() - rest.len())
            } else {
                error
            })?
        );
        Ok(())
    }

    /// `None` is the file's mode.
    fn switch(&mut self, mode: Option<Mode>) -> Result<String> {
        if mode == Some(Mode::Yolo) && self.mode() != Mode::Yolo {
            require_autonomy("yolo")?;
            self.mode_before_yolo = self.service.settings.mode;
        }
        self.service.settings.mode = mode;
        Ok(format!("the mode is {} until you quit", self.mode()))
    }

    fn set_audience(&mut self, audience: &str) -> Result<String> {
        if !audience.is_empty() {
            self.service.settings.audience = audience.parse()?;
        }
        Ok(format!(
            "the audience is {}",
            self.service.settings.audience
        ))
    }

    fn change_directory(&mut self, folder: &str) -> Result<String> {
        let now = CallView::current(&self.here()).cwd.unwrap_or_default();
        let target = now.join(with_home(
            Path::new(folder.trim_matches(['"', '\''])),
            std::env::home_dir().as_deref(),
        ));
        let real = target.canonicalize().ok().filter(|real| real.is_dir());
        let real = real.ok_or_else(|| {
            Error::new(format!("{} is not a folder", home_as_tilde(&target)))
                .help("give a folder that exists")
        })?;
        Ok(format!(
            "calls are judged in {}",
            visible(&home_as_tilde(self.cwd.insert(real)))
        ))
    }

    fn why(&mut self) -> Result<String> {
        let (call, _) = self.last.clone().ok_or_else(|| {
            Error::new("there is no call to explain yet").help("type a call first")
        })?;
        Ok(why::trace(&self.gate_for(&call)?, &call))
    }

    fn open_editor(&mut self) -> Result<String> {
        let file = self.service.store.rules.clone();
        file.parent()
            .map(atomic::create_private_folder)
            .transpose()?;
        let editor = ["VISUAL", "EDITOR"]
            .into_iter()
            .find_map(|name| std::env::var(name).ok().filter(|editor| !editor.is_empty()));
        // The editor's name may come with flags, so a shell splits it. The file's name stays one word.
        let script = format!("{} \"$1\"", editor.as_deref().unwrap_or("vi"));
        let status = std::process::Command::new("sh")
            .args(["-c", &script, "sh"])
            .arg(&file)
            .status()?;
        if !status.success() {
            return Err(Error::new(format!("the editor failed: {status}"))
                .help("set EDITOR to your editor's command"));
        }
        let policy = self.service.base()?.policy;
        self.seen = Some(policy.source.text.clone());
        Ok(format!(
            "loaded {} from {}",
            crate::text::count(policy.entries().count(), "rule"),
            policy.source.name()
        ))
    }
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
