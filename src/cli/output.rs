//! Writing to the terminal.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use crate::text::visible;
use crate::verdict::Verdict;

/// Prints a line. A closed pipe is an error to return, where `println!` would panic.
macro_rules! say {
    ($($argument:tt)*) => {
        std::io::Write::write_all(&mut std::io::stdout(), (format!($($argument)*) + "\n").as_bytes())?
    };
}

/// Prints a line to standard error, if that is still there.
macro_rules! warn {
    ($($argument:tt)*) => {
        drop(std::io::Write::write_all(&mut std::io::stderr(), (format!($($argument)*) + "\n").as_bytes()))
    };
}

/// Of every JSON object that a command prints.
pub const VERSION: u32 = 1;

/// A column is padded to this at most, so that one long cell does not push the rest off the screen.
const WIDEST_COLUMN: usize = 56;

fn paint(code: &str, text: &str) -> String {
    let is_wanted = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    if is_wanted && std::io::stdout().is_terminal() {
        format!("\x1b[{code}m{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}

pub fn in_colour(verdict: Verdict, text: &str) -> String {
    paint(
        match verdict {
            Verdict::Allow => "1;32",
            Verdict::Ask => "1;33",
            Verdict::Deny => "1;31",
        },
        text,
    )
}

pub fn dim(text: &str) -> String {
    paint("2", text)
}

/// Lines up rows, with their hidden characters escaped. A cell that is a verdict is coloured.
pub fn table(indent: &str, rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let cells = rows
            .iter()
            .filter(|row| column + 1 < row.len())
            .filter_map(|row| row.get(column));
        cells
            .map(|cell| visible(cell).chars().count())
            .filter(|width| *width <= WIDEST_COLUMN)
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0))
        .map(width)
        .collect();
    let line = |row: &Vec<String>| {
        let cell = |(text, width): (&String, &usize)| {
            let padded = format!("{:width$}", visible(text));
            if Verdict::WORDS.contains(&text.as_str()) {
                text.parse()
                    .map_or(padded.clone(), |verdict| in_colour(verdict, &padded))
            } else {
                padded
            }
        };
        format!(
            "{indent}{}",
            row.iter()
                .zip(&widths)
                .map(cell)
                .collect::<Vec<_>>()
                .join("  ")
        )
        .trim_end()
        .to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// JSON in which no character can act on a terminal.
pub fn json(value: &impl serde::Serialize) -> crate::error::Result<String> {
    Ok(visible(&serde_json::to_string(value)?).into_owned())
}

pub fn pretty_json(value: &impl serde::Serialize) -> crate::error::Result<String> {
    Ok(serde_json::to_string_pretty(value)?
        .split('\n')
        .map(visible)
        .collect::<Vec<_>>()
        .join("\n"))
}

/// A share of some work, shown on standard error when that is a terminal and the work takes a while.
pub struct Progress {
    total: u64,
    last: Instant,
    is_shown: bool,
}

impl Progress {
    pub fn new(total: u64) -> Self {
        Self {
            total: total.max(1),
            last: Instant::now(),
            is_shown: false,
        }
    }

    pub fn reach(&mut self, done: u64) {
        if self.last.elapsed() > Duration::from_millis(150) {
            self.last = Instant::now();
            self.is_shown = std::io::stderr().is_terminal();
            let percent = (100 * done / self.total).min(100);
            self.draw(&format!(
                "judging past calls [{:20}] {percent}%",
                "#".repeat(percent as usize / 5)
            ));
        }
    }

    fn draw(&self, text: &str) {
        if self.is_shown {
            std::io::Write::write_all(&mut std::io::stderr(), format!("\r\x1b[K{text}").as_bytes())
                .ok();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.draw("");
    }
}
