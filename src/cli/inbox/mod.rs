//! `callgate inbox`

mod lines;
mod list;
mod view;

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyEventKind};
use ratatui::DefaultTerminal;
use signal_hook::iterator::Signals;

use super::signals::{STOPS, heeded};
use super::{Shared, screen};
use crate::error::{Error, Result};
use crate::inbox::desk::{Desk, News};
use crate::inbox::ntfy::Ntfy;
use crate::inbox::wire::Reply;
use crate::text::{clip, visible};
use list::{Act, List};

#[derive(clap::Args)]
pub struct Options {
    /// Speak JSON lines on the standard streams, for a bot
    #[arg(long)]
    json: bool,
    /// Also send each call to this ntfy topic; an access token is read from NTFY_TOKEN
    #[arg(long, value_name = "URL")]
    ntfy: Option<String>,
}

struct Inbox {
    desk: Desk,
    phone: Option<Ntfy>,
}

impl Inbox {
    fn next(&mut self, patience: Duration) -> Result<Option<News>> {
        let news = self.desk.next(patience);
        self.phone.iter().zip(&news).try_for_each(|(phone, news)| phone.hear(news))?;
        Ok(news)
    }

    /// Hands on all news until the inbox closes.
    fn each(&mut self, mut visit: impl FnMut(News) -> Result<()>) -> Result<()> {
        loop {
            match self.next(Duration::MAX)? {
                Some(News::Closed) | None => return Ok(()),
                Some(news) => visit(news)?,
            }
        }
    }
}

pub fn run(options: &Options, shared: &Shared) -> Result<()> {
    let is_on_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    if !is_on_terminal && !options.json && options.ntfy.is_none() {
        return Err(Error::new("the inbox needs a terminal").help("use --json for a bot, or --ntfy URL for a phone"));
    }
    let desk = Desk::open(&shared.store()?.folder)?;
    let phone = options.ntfy.as_ref().map(|address| Ntfy::start(address, desk.handle.clone())).transpose()?;
    // A signal ends the loop, not the process, so that the socket goes and the terminal is restored.
    let (mut signals, handle) = (Signals::new(heeded(&STOPS))?, desk.handle.clone());
    std::thread::spawn(move || signals.forever().for_each(|_| handle.tell(News::Closed)));
    let mut inbox = Inbox { desk, phone };
    if options.json {
        lines::serve(&mut inbox)
    } else if is_on_terminal {
        screen::draw_with(|terminal| show(terminal, &mut inbox))
    } else {
        say!("the inbox is open");
        inbox.each(report)
    }
}

fn report(news: News) -> Result<()> {
    match news {
        News::Ask(id, ask) => say!("{id}: {} asks: {}", clip(&ask.host, 20), clip(&ask.call, 200)),
        News::Done(id, end) => say!("{id}: {end}"),
        News::Trouble(_, cause) => warn!("warning: {}", visible(&cause)),
        News::Closed => {}
    }
    Ok(())
}

fn account() -> Option<String> {
    std::env::var("USER").or_else(|_| std::env::var("LOGNAME")).ok()
}

fn show(terminal: &mut DefaultTerminal, inbox: &mut Inbox) -> Result<()> {
    let (mut list, mut is_stale) = (List::default(), true);
    loop {
        while let Some(news) = inbox.next(Duration::ZERO)? {
            match news {
                News::Closed => return Ok(()),
                News::Ask(..) => std::io::stdout().write_all(b"\x07")?,
                _ => {}
            }
            list.hear(news, Instant::now());
            is_stale = true;
        }
        if std::mem::take(&mut is_stale) {
            terminal.draw(|frame| view::draw(frame, &mut list))?;
        }
        if let Some(event) = screen::next_event(Duration::from_millis(50))? {
            is_stale = true;
            let Event::Key(key) = event else { continue };
            match (key.kind == KeyEventKind::Press).then(|| list.press(key, Instant::now())).flatten() {
                Some(Act::Quit) => return Ok(()),
                Some(Act::Answer(id, choice)) => {
                    inbox.desk.handle.answer(id, Reply { choice, place: "inbox".to_owned(), by: account() })
                }
                None => {}
            }
        }
    }
}
