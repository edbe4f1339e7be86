//! `check --prompt`: asking the person at the terminal.

use std::fs::File;
use std::io;
use std::io::{BufRead, BufReader, IsTerminal, Write};

use super::{output, render};
use crate::agents::inbox::wire::{Choice, Reply};
use crate::agents::intercept::question::Question;
use crate::cli::pick::pick;
use crate::error::Result;
use crate::gate::offer::Offer;
use crate::input::next_line;
use crate::store::service::saving::working_scopes;
use crate::text::{cut_at, home_as_tilde};
use crate::verdict::Keep;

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

/// Without a terminal, the call stays unanswered.
pub fn ask(question: &mut Question<'_>) -> Result<()> {
    let Some((mut input, screen)) = terminal() else {
        return Ok(());
    };
    let mut screen = anstream::AutoStream::new(screen, anstream::AutoStream::choice(&io::stdout()));
    let menu = menu(question)?;
    writeln!(
        screen,
        "{}\n{menu}",
        render::with_offers(question.decision(), question.offers())
    )?;
    loop {
        write!(screen, "choice › ")?;
        screen.flush()?;
        let Some(line) = next_line(&mut input)? else {
            writeln!(screen)?;
            question.close_with(
                question
                    .decision()
                    .clone()
                    .refused("the user gave no answer"),
            );
            return Ok(());
        };
        match line.and_then(|line| take(line.trim(), question)) {
            Ok(true) => return Ok(()),
            Ok(false) => writeln!(screen, "{menu}")?,
            Err(error) => writeln!(screen, "{error}")?,
        }
    }
}

/// False when the line is no answer.
fn take(line: &str, question: &mut Question<'_>) -> Result<bool> {
    let (word, rest) = cut_at(line, ' ');
    let choice = match word.to_lowercase().as_str() {
        "y" | "yes" | "o" | "once" => Choice::Allow,
        "n" | "no" | "d" | "deny" => Choice::Deny {
            message: rest.map(str::to_owned),
        },
        _ if word.parse::<usize>().is_ok() => {
            let picked = pick(line, question.offers())?;
            Choice::Save {
                offer: picked.number,
                scope: picked.keep,
            }
        }
        _ => return Ok(false),
    };
    question.settle(&Reply {
        choice,
        place: "terminal".to_owned(),
        by: None,
    })?;
    Ok(true)
}

fn menu(question: &mut Question<'_>) -> Result<String> {
    let gate = question.gate()?;
    let mut rows = vec![vec!["y".to_owned(), "allow once".to_owned()]];
    if let Some(offer) = question.offers().first() {
        for (index, keep) in working_scopes(offer, &gate, question.call())
            .into_iter()
            .enumerate()
        {
            let keys = if index == 0 {
                format!("N [{keep}]")
            } else {
                format!("N {keep}")
            };
            rows.push(vec![
                keys,
                format!("save offer N for {}", reach(keep, offer)),
            ]);
        }
    }
    rows.push(vec![
        "n [REASON]".to_owned(),
        "deny; so does Ctrl-D".to_owned(),
    ]);
    Ok(output::table("", &rows))
}

fn reach(keep: Keep, offer: &Offer) -> String {
    match (keep, &offer.folder, &offer.repo) {
        (Keep::Session, ..) => "this session".to_owned(),
        (Keep::Here, Some(folder), _) => home_as_tilde(folder),
        (Keep::Repo, _, Some(repo)) => format!("the repository {}", home_as_tilde(repo)),
        _ => "anywhere".to_owned(),
    }
}
