//! `callgate approvals tui`: the terminal, and the loop that feeds keys to the table.

mod browser;
mod view;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use browser::Browser;
use crossterm::event::{Event, KeyEventKind};
use ratatui::DefaultTerminal;

use crate::agents::signals;
use crate::cli::screen;
use crate::error::Result;
use crate::store::service::Service;

pub fn run(service: &Service) -> Result<()> {
    let mut browser = Browser::new(service)?;
    // A signal ends the loop, not the process, so that the terminal is restored.
    let is_signalled = Arc::new(AtomicBool::new(false));
    for signal in signals::STOPS {
        signal_hook::flag::register(signal, is_signalled.clone())?;
    }
    screen::draw_with(|terminal| browse(terminal, &mut browser, &is_signalled))
}

fn browse(
    terminal: &mut DefaultTerminal,
    browser: &mut Browser<'_>,
    is_signalled: &AtomicBool,
) -> Result<()> {
    while !browser.is_done && !is_signalled.load(Ordering::Relaxed) {
        terminal.draw(|frame| view::draw(frame, browser))?;
        if let Some(Event::Key(key)) = screen::next_event(Duration::from_millis(250))?
            && key.kind == KeyEventKind::Press
        {
            browser.press(key);
        }
    }
    Ok(())
}
