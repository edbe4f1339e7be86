//! `check --prompt`: asking the person at the terminal.

use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, Write};

use super::{output, render, saving};
use crate::call::Call;
use crate::error::Result;
use crate::gate::decision::Decision;
use crate::gate::offer::Offer;
use crate::store::service::Service;
use crate::text::home_as_tilde;
use crate::verdict::{Keep, Reason, Verdict};

/// Standard input may belong to the agent, so only a terminal is listened to.
fn terminal() -> Option<(Box<dyn BufRead>, Box<dyn Write>)> {
    match File::options().read(true).write(true).open("/dev/tty") {
        Ok(tty) => Some((
            Box::new(BufReader::new(tty.try_clone().ok()?)),
            Box::new(tty),
        )),
        Err(_) if std::io::stdin().is_terminal() => Some((
            Box::new(std::io::stdin().lock()),
            Box::new(std::io::stderr()),
        )),
        Err(_) => None,
    }
}

pub fn ask(
    call: &Call,
    decision: &Decision,
    offers: &[Offer],
    service: &mut Service,
) -> Result<(Verdict, Reason, String)> {
    let Some((mut input, mut screen)) = terminal() else {
        return Ok((
            Verdict::Deny,
            Reason::Unattended,
            format!("there is no terminal to ask on: {}", decision.message),
        ));
    };
    writeln!(
        screen,
        "{}\n{}",
        render::with_offers(decision, offers),
        menu(call, offers)
    )?;
    loop {
        write!(screen, "choice › ")?;
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            writeln!(screen)?;
            return Ok((
                Verdict::Deny,
                Reason::Refused,
                "the user gave no answer".to_owned(),
            ));
        }
        let (word, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let mut save = || {
            let (offer, place) = saving::pick(line.trim(), offers)?;
            service.save(call, offer, place.unwrap_or(Keep::Anywhere))
        };
        match word.to_lowercase().as_str() {
            "y" | "yes" | "o" | "once" => {
                return Ok((Verdict::Allow, Reason::Approved, "approved once".to_owned()));
            }
            "n" | "no" | "d" | "deny" if rest.is_empty() => {
                return Ok((
                    Verdict::Deny,
                    Reason::Refused,
                    "the user refused".to_owned(),
                ));
            }
            "n" | "no" | "d" | "deny" => {
                return Ok((
                    Verdict::Deny,
                    Reason::Refused,
                    format!("the user refused: {}", rest.trim()),
                ));
            }
            _ if word.parse::<usize>().is_err() => writeln!(screen, "{}", menu(call, offers))?,
            _ => match save() {
                Ok(saved) => {
                    return Ok((
                        Verdict::Allow,
                        Reason::Approved,
                        format!("approved, and {saved}"),
                    ));
                }
                Err(error) => writeln!(screen, "{error}")?,
            },
        }
    }
}

fn menu(call: &Call, offers: &[Offer]) -> String {
    let mut rows = vec![["y".to_owned(), "allow once".to_owned()]];
    if let Some(first) = offers.first() {
        rows.extend(call.session.as_ref().map(|_| {
            [
                "N session".to_owned(),
                "save offer N for this session".to_owned(),
            ]
        }));
        rows.extend(first.folder.as_ref().map(|folder| {
            [
                "N here".to_owned(),
                format!("save offer N for {}", home_as_tilde(folder)),
            ]
        }));
        rows.extend(first.repo.as_ref().map(|repo| {
            [
                "N repo".to_owned(),
                format!("save offer N for the repository {}", home_as_tilde(repo)),
            ]
        }));
        rows.push(["N".to_owned(), "save offer N for anywhere".to_owned()]);
    }
    rows.push(["n [REASON]".to_owned(), "deny; so does Ctrl-D".to_owned()]);
    output::table("", &rows.into_iter().map(Vec::from).collect::<Vec<_>>())
}
