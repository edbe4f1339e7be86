//! The whole terminal, for the commands that draw on it.

use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::time::Duration;

use crossterm::event::{
    Event, {self},
};
use ratatui::DefaultTerminal;

use crate::error::{Error, Result};

/// Restores the terminal afterwards. ratatui does the same for a panic.
pub fn draw_with(run: impl FnOnce(&mut DefaultTerminal) -> Result<()>) -> Result<()> {
    let outcome = ratatui::try_init()
        .map_err(Into::into)
        .and_then(|terminal| {
            // Its own clean-up panics once the window is closed.
            let mut terminal = ManuallyDrop::new(terminal);
            let outcome = run(&mut terminal);
            terminal.show_cursor().ok();
            outcome
        });
    ratatui::try_restore().ok();
    outcome
}

pub fn next_event(patience: Duration) -> Result<Option<Event>> {
    // Under `nohup`, no signal says so.
    if !std::io::stdout().is_terminal() {
        return Err(Error::new("the terminal was closed"));
    }
    if event::poll(patience)? {
        Ok(Some(event::read()?))
    } else {
        Ok(None)
    }
}
