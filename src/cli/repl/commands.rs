//! From a typed command to the bench, and back to text.

use std::path::Path;

use super::{Repl, help, reports, show};
use crate::agents::doctor::Report as CheckUp;
use crate::agents::own_allows;
use crate::cli::edit::Editing;
use crate::cli::{impact, init, listing, problems, render, why};
use crate::error::{Error, Result};
use crate::gate::require_autonomy;
use crate::policy::entry::Origin;
use crate::text::{count, cut_at, home_as_tilde};
use crate::verdict::{Mode, Verdict};
use crate::workbench::draft::Owner;
use crate::workbench::repl::Bench;
use crate::workbench::repl::arguments::{Arguments, Target};
use crate::workbench::repl::proposals::{self, Choice, Proposal};
use crate::workbench::repl::report::Report;
use crate::world::from_home;
use crate::world::view::CallView;

/// `/bin/ls` is a call. A number is short for `/save`, and a few words need no slash.
pub fn is_command(line: &str) -> bool {
    let (first, rest) = cut_at(line.trim(), ' ');
    match first.strip_prefix('/') {
        Some(name) => !name.contains(['/', '.']),
        None if matches!(first, "quit" | "exit" | "?") => rest.is_none(),
        None => first == "help" || first.parse::<usize>().is_ok(),
    }
}

impl Repl {
    pub(super) fn command(&mut self, line: &str) -> Result<()> {
        let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (name, rest) = if first.parse::<usize>().is_ok() {
            ("save", line)
        } else {
            (first.trim_start_matches('/'), rest.trim())
        };
        if matches!(name, "quit" | "exit" | "q") {
            self.is_done = true;
            return Ok(());
        }
        if rest == line && self.has_listed_rules {
            return Err(Error::new(
                "the numbers above are those of rules, and there is nothing to save",
            )
            .help("/remove and /move take them"));
        }
        let said = self.carry_out(name, rest);
        self.seen = self
            .bench
            .policy()
            .ok()
            .map(|policy| policy.source.text.clone())
            .or(self.seen.take());
        match said {
            Ok(said) if said.is_empty() => Ok(()),
            Ok(said) => show(&said),
            // A mistake in the arguments gets its caret here.
            Err(error)
                if error.line().is_none()
                    && error.file().is_none()
                    && !error.is_about_a_file()
                    && !rest.is_empty() =>
            {
                Err(error.at_offset(line, line.len() - rest.len()))
            }
            Err(error) => Err(error),
        }
    }

    fn carry_out(&mut self, name: &str, rest: &str) -> Result<String> {
        if let Ok(verdict) = name.parse() {
            return if rest.is_empty() {
                self.propose(verdict)
            } else {
                self.write(verdict, rest)
            };
        }
        match (name, rest) {
            ("save", "") => {
                Err(Error::new("/save needs the number of an offer").help("as in /save 1 repo"))
            }
            ("save", _) => self.save(rest),
            ("test", _) => {
                let target = if rest.is_empty() {
                    None
                } else {
                    Some(Target::named(rest)?)
                };
                self.change(|bench| bench.save_test(target))
            }
            ("use", "") => Ok(init::presets()),
            ("use", _) => self.change(|bench| bench.use_preset(rest)),
            ("remove", _) => self.change(|bench| bench.remove(rest)),
            ("move", _) => match rest.split_once(' ') {
                Some((from, to)) => self.change(|bench| bench.shift(from, to.trim())),
                None => Err(Error::new("/move needs two numbers").help("as in /move 3 1")),
            },
            ("undo", _) => self.change(Bench::undo),
            ("redo", _) => self.change(Bench::redo),
            ("impact", _) => Ok(match &self.bench.impact {
                Some(changes) => impact::listing(changes),
                None if self.bench.past.len() == 0 => {
                    "there are no past calls yet; a gated agent's calls are recorded".to_owned()
                }
                None => "no change has been tried on past calls yet".to_owned(),
            }),
            ("why", _) => {
                let call = self.bench.last()?.call;
                Ok(why::trace(
                    &self.bench.service.gate_at(&call.location)?,
                    &call,
                ))
            }
            ("rules", _) => {
                self.has_listed_rules = true;
                Ok(listing::rules(&self.bench.gate()?, rest))
            }
            ("approval", "") => Ok(listing::modes(self.bench.mode())),
            ("approval", _) => self.switch(Some(rest.parse()?)),
            ("yolo", _) if self.bench.mode() == Mode::Yolo => self.switch(self.mode_before_yolo),
            ("yolo", _) => self.switch(Some(Mode::Yolo)),
            ("confined", _) => self.switch_confinement(rest),
            ("audience", _) => self.set_audience(rest),
            ("cd", _) => self.change_directory(rest),
            ("doctor", _) => Ok(problems::report(&CheckUp::new(
                &mut self.bench.as_saved(),
                &self.bench.location,
            ))),
            ("edit", _) => self.open_editor(rest),
            ("help" | "?", _) => help::on(rest),
            _ => Err(help::unknown_command(&format!("/{name}")).at(
                format!("/{name} {rest}").trim_end(),
                1,
                0,
            )),
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Bench) -> Result<Report>) -> Result<String> {
        self.read_the_past();
        let mut report = change(&mut self.bench)?;
        report.remarks.extend(own_allows::after_revoking(
            &report.revoked,
            &self.bench.service,
            &self.bench.location,
        ));
        Ok(reports::change(&report, self.bench.impact.as_ref()))
    }

    fn propose(&mut self, verdict: Verdict) -> Result<String> {
        let call = self.bench.last()?.call;
        let gate = self.bench.service.gate_at(&call.location)?;
        self.has_listed_rules = false;
        let offers = if verdict == Verdict::Allow {
            gate.offers(&call)
        } else {
            Vec::new()
        };
        if !offers.is_empty() {
            self.bench.choices = offers.iter().cloned().map(Choice::Offer).collect();
            return Ok(format!(
                "{}\n{}",
                render::offers(&offers),
                reports::how_to_pick()
            ));
        }
        let proposed = proposals::for_call(verdict, &call, &gate);
        if proposed.is_empty() {
            return Err(Error::new("no rule can be proposed for this call")
                .help(format!("write one, as in /{verdict} git push")));
        }
        self.bench.choices = proposed.iter().cloned().map(Choice::Rule).collect();
        Ok(reports::proposals(&proposed, &gate))
    }

    /// Where the text could mean several rules, those become the numbered list.
    fn write(&mut self, verdict: Verdict, rest: &str) -> Result<String> {
        let arguments = Arguments::read(rest, &self.bench.service.catalog());
        let error = match self.change(|bench| bench.write(verdict, &arguments)) {
            Ok(said) => return Ok(said),
            Err(error)
                if error.file().is_some()
                    || arguments.target.is_some()
                    || arguments.reason.is_some() =>
            {
                return Err(error);
            }
            Err(error) => error,
        };
        let gate = self.bench.gate()?;
        let fixes = error.diagnostics().flat_map(|cause| &cause.fixes);
        let meant: Option<Vec<_>> = fixes
            .map(|fix| {
                if fix.title.starts_with('[') {
                    return None;
                }
                Proposal::read(&fix.title, verdict, &gate)
            })
            .collect();
        let Some(meant) = meant.filter(|meant| !meant.is_empty()) else {
            return Err(error);
        };
        self.has_listed_rules = false;
        self.bench.choices = meant.iter().cloned().map(Choice::Rule).collect();
        Ok(format!(
            "error: {}\n{}",
            error.without_fixes(),
            reports::proposals(&meant, &gate)
        ))
    }

    fn save(&mut self, rest: &str) -> Result<String> {
        let Some(number) = rest
            .strip_suffix(" edit")
            .filter(|number| number.parse::<usize>().is_ok())
        else {
            let arguments = Arguments::read(rest, &self.bench.service.catalog());
            return self.change(|bench| bench.save(&arguments));
        };
        let lines = match self.bench.choice(number)? {
            Choice::Offer(offer) => offer
                .rules()
                .iter()
                .map(|rule| {
                    format!(
                        "/save {}",
                        crate::policy::short::text_of(rule, Verdict::Allow)
                    )
                })
                .collect(),
            Choice::Rule(proposal) => {
                vec![format!("/{} {}", proposal.entry.verdict, proposal.text)]
            }
        };
        if !self.is_interactive {
            return Ok(lines.join("\n"));
        }
        self.drafts = lines.into();
        Ok(String::new())
    }

    /// `None` is the file's mode.
    fn switch(&mut self, mode: Option<Mode>) -> Result<String> {
        let before = self.bench.service.settings().mode;
        if let Some(mode) = mode {
            self.bench.service.check_mode(mode)?;
        }
        if mode == Some(Mode::Yolo) && before != mode {
            require_autonomy("yolo")?;
            self.mode_before_yolo = before;
        }
        self.bench.service.set_mode(mode);
        Ok(format!("the mode is {} until you quit", self.bench.mode()))
    }

    fn switch_confinement(&mut self, word: &str) -> Result<String> {
        let is_confined = match word {
            "" => !self.bench.service.settings().is_confined,
            "on" | "true" => true,
            "off" | "false" => false,
            _ => return Err(Error::new("/confined takes on, off or nothing")),
        };
        self.bench.service.set_confined(is_confined);
        Ok(format!(
            "shell commands are judged as {} a sandbox",
            if is_confined { "inside" } else { "outside" }
        ))
    }

    fn set_audience(&mut self, audience: &str) -> Result<String> {
        if !audience.is_empty() {
            self.bench.service.set_audience(audience.parse()?);
        }
        Ok(format!(
            "the audience is {}",
            self.bench.service.settings().audience
        ))
    }

    fn change_directory(&mut self, folder: &str) -> Result<String> {
        let current = CallView::current(&self.bench.location)
            .cwd
            .unwrap_or_default();
        let target = current.join(from_home(Path::new(folder.trim_matches(['"', '\'']))));
        match target.canonicalize() {
            Ok(real) if real.is_dir() => {
                self.bench.past.forget_the_index();
                Ok(format!(
                    "calls are judged in {}",
                    render::path(self.bench.location.cwd.insert(real))
                ))
            }
            _ => Err(
                Error::new(format!("{} is not a folder", home_as_tilde(&target)))
                    .help("give a folder that exists"),
            ),
        }
    }

    fn open_editor(&mut self, which: &str) -> Result<String> {
        let (file, line) = match which {
            "" => (self.bench.file_for(None)?, None),
            "project" => (self.bench.file_for(Some(Target::Project))?, None),
            number => match self.bench.rule_numbered(number)?.as_ref() {
                entry @ crate::policy::entry::Entry {
                    origin: Origin::File { source, .. },
                    ..
                } => (source.path.clone().unwrap_or_default(), entry.line()),
                _ => {
                    return Err(Error::new(
                        "that grant is for this session, and is in no file",
                    ));
                }
            },
        };
        let owner = if file == self.bench.service.store().rules {
            Owner::User
        } else {
            Owner::Project
        };
        self.change(|bench| {
            bench.change(&file, |bench| {
                let editing = Editing {
                    file: &file,
                    owner,
                    service: &bench.as_saved(),
                    here: &bench.location,
                };
                Ok(Report::saying(match editing.run(line)? {
                    Some(policy) => format!(
                        "loaded {} from {}",
                        count(policy.entries().count(), "rule"),
                        policy.source.name
                    ),
                    None => "nothing changed".to_owned(),
                }))
            })
        })
    }
}
