//! `callgate inbox`

mod lines;
mod list;
mod view;

use std::io::Write;
use std::time::{Duration, Instant};

use crossterm::event::{Event as Input, KeyEventKind};
use list::{Act, WaitingList};
use ratatui::DefaultTerminal;
use signal_hook::iterator::Signals;

use super::flags::Shared;
use super::{output, screen};
use crate::agents::inbox::ntfy::Ntfy;
use crate::agents::inbox::server::{Event, Server};
use crate::agents::inbox::wire::Reply;
use crate::agents::signals::{STOPS, not_ignored};
use crate::error::{Error, Result};
use crate::text::{clip, visible};

#[derive(clap::Args)]
pub struct Options {
    /// Speak JSON lines on the standard streams, for a bot
    #[arg(long)]
    json: bool,
    /// Also send each call to this ntfy topic; an access token is read from NTFY_TOKEN
    #[arg(long, value_name = "URL")]
    ntfy: Option<String>,
}

/// The server, and the phone that hears of its calls too.
struct Inbox {
    server: Server,
    phone: Option<Ntfy>,
}

impl Inbox {
    fn next(&mut self, patience: Duration) -> Result<Option<Event>> {
        let event = self.server.next(patience);
        if let (Some(phone), Some(event)) = (&self.phone, &event) {
            phone.hear(event)?;
        }
        Ok(event)
    }

    /// Hands on all news until the inbox closes.
    fn each(&mut self, mut visit: impl FnMut(Event) -> Result<()>) -> Result<()> {
        loop {
            match self.next(Duration::MAX)? {
                Some(Event::Closed) | None => return Ok(()),
                Some(event) => visit(event)?,
            }
        }
    }
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let is_on_terminal = output::is_on_a_terminal();
    if !is_on_terminal && !options.json && options.ntfy.is_none() {
        return Err(Error::new("the inbox needs a terminal")
            .help("use --json for a bot, or --ntfy URL for a phone"));
    }
    let server = Server::open(&shared.store()?.folder)?;
    let phone = options
        .ntfy
        .as_ref()
        .map(|address| Ntfy::start(address, server.handle.clone()))
        .transpose()?;
    // A signal ends the loop, not the process, so that the socket goes and the terminal is
    // restored.
    let mut signals = Signals::new(not_ignored(&STOPS))?;
    let handle = server.handle.clone();
    std::thread::spawn(move || {
        for _ in signals.forever() {
            handle.tell(Event::Closed);
        }
    });
    let mut inbox = Inbox { server, phone };
    if options.json {
        lines::serve(&mut inbox)
    } else if is_on_terminal {
        screen::draw_with(|terminal| show(terminal, &mut inbox))
    } else {
        say!("the inbox is open");
        inbox.each(report)
    }
}

fn report(event: Event) -> Result<()> {
    match event {
        Event::Ask(id, ask) => say!(
            "{id}: {} asks: {}",
            clip(&ask.host, 20),
            clip(&ask.call, 200)
        ),
        Event::Done(id, end) => say!("{id}: {end}"),
        Event::Trouble(_, cause) => warn!("warning: {}", visible(&cause)),
        Event::Closed => {}
    }
    Ok(())
}

fn account() -> Option<String> {
    std::env::var("USER")
        .or_else(|_| std::env::var("LOGNAME"))
        .ok()
}

fn show(terminal: &mut DefaultTerminal, inbox: &mut Inbox) -> Result<()> {
    let mut list = WaitingList::default();
    let mut is_stale = true;
    loop {
        while let Some(event) = inbox.next(Duration::ZERO)? {
            match event {
                Event::Closed => return Ok(()),
                Event::Ask(..) => std::io::stdout().write_all(b"\x07")?,
                _ => {}
            }
            list.hear(event, Instant::now());
            is_stale = true;
        }
        if std::mem::take(&mut is_stale) {
            terminal.draw(|frame| view::draw(frame, &mut list))?;
        }
        if let Some(event) = screen::next_event(Duration::from_millis(50))? {
            is_stale = true;
            let act = match event {
                Input::Key(key) if key.kind == KeyEventKind::Press => {
                    list.press(key, Instant::now())
                }
                _ => None,
            };
            match act {
                Some(Act::Quit) => return Ok(()),
                Some(Act::Answer(id, choice)) => inbox.server.handle.answer(
                    id,
                    Reply {
                        choice,
                        place: "inbox".to_owned(),
                        by: account(),
                    },
                ),
                None => {}
            }
        }
    }
}
