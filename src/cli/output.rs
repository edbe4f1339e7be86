//! Writing to the terminal.

use std::io;
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::error::Result;
use crate::input::next_line;
use crate::text::visible;
use crate::verdict::Verdict;

/// Prints a line. A closed pipe is an error to return, where `println!` would panic.
macro_rules! say {
    ($($argument:tt)*) => {
        $crate::cli::output::write_to_stdout(&(format!($($argument)*) + "\n"))?
    };
}

/// Prints a line to standard error, if that is still there.
macro_rules! warn {
    ($($argument:tt)*) => {
        $crate::cli::output::write_to_stderr(&(format!($($argument)*) + "\n"))
    };
}

/// Of every JSON object that a command prints.
pub const VERSION: u32 = 1;

/// A column is padded to this at most, so that one long cell does not push the rest off the screen.
const WIDEST_COLUMN: usize = 56;

/// Colours are left out where the output is no terminal, or the person wants none.
pub fn write_to_stdout(text: &str) -> io::Result<()> {
    let mut stdout = anstream::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

pub fn write_to_stderr(text: &str) {
    anstream::stderr().write_all(text.as_bytes()).ok();
}

pub fn is_on_a_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// A line of standard input, trimmed and in lower case. `None` at its end.
pub fn read_answer() -> Result<Option<String>> {
    match next_line(&mut io::stdin().lock())? {
        Some(line) => Ok(Some(line?.trim().to_lowercase())),
        None => Ok(None),
    }
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub fn in_colour(verdict: Verdict, text: &str) -> String {
    let colour = match verdict {
        Verdict::Allow => AnsiColor::Green,
        Verdict::Ask => AnsiColor::Yellow,
        Verdict::Deny => AnsiColor::Red,
    };
    paint(colour.on_default().bold(), text)
}

pub fn verdict(verdict: Verdict) -> String {
    in_colour(verdict, verdict.as_str())
}

pub fn dim(text: &str) -> String {
    paint(Style::new().dimmed(), text)
}

pub fn bold(text: &str) -> String {
    paint(Style::new().bold(), text)
}

/// For a tool or a program in a rule.
pub fn as_a_name(text: &str) -> String {
    paint(AnsiColor::Cyan.on_default(), text)
}

/// On a terminal, breaks each long line between words. What follows is indented past the line's
/// last column that leaves room.
pub fn wrapped(text: &str) -> String {
    if !io::stdout().is_terminal() {
        return text.to_owned();
    }
    let columns = crossterm::terminal::size().map_or(0, |(columns, _)| usize::from(columns));
    let width = if columns < 20 { 80 } else { columns };
    let mut lines = Vec::new();
    for line in text.split('\n') {
        let plain = anstream::adapter::strip_str(line).to_string();
        let starts = plain
            .match_indices("  ")
            .map(|(at, gap)| at + gap.len())
            .filter(|at| *at <= width / 4);
        let indent = " ".repeat(starts.max().unwrap_or(0) + 2);
        let options = textwrap::Options::new(width)
            .subsequent_indent(&indent)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        lines.extend(textwrap::wrap(line, options).into_iter().map(String::from));
    }
    lines.join("\n")
}

/// Lines up rows, with their hidden characters escaped. A cell that is a verdict is coloured.
pub fn table(indent: &str, rows: &[Vec<String>]) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns).map(|column| width_of(column, rows)).collect();
    let mut lines = Vec::new();
    for row in rows {
        let cells: Vec<_> = row
            .iter()
            .zip(&widths)
            .map(|(text, width)| cell(text, *width))
            .collect();
        lines.push(
            format!("{indent}{}", cells.join("  "))
                .trim_end()
                .to_owned(),
        );
    }
    lines.join("\n")
}

/// The last cell of a row needs no room after it.
fn width_of(column: usize, rows: &[Vec<String>]) -> usize {
    let cells = rows
        .iter()
        .filter(|row| column + 1 < row.len())
        .filter_map(|row| row.get(column));
    cells
        .map(|cell| visible(cell).width())
        .filter(|width| *width <= WIDEST_COLUMN)
        .max()
        .unwrap_or(0)
}

fn cell(text: &str, width: usize) -> String {
    let shown = visible(text);
    let padding = " ".repeat(width.saturating_sub(shown.width()));
    match text.parse::<Verdict>() {
        Ok(word) if word.as_str() == text => verdict(word) + &padding,
        _ => format!("{shown}{padding}"),
    }
}

/// JSON in which no character can act on a terminal.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(visible(&serde_json::to_string(value)?).into_owned())
}

pub fn pretty_json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)?
        .split('\n')
        .map(visible)
        .collect::<Vec<_>>()
        .join("\n"))
}

/// A share of some work, shown on standard error when that is a terminal and the work takes a
/// while.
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
            let clear = crossterm::terminal::Clear(crossterm::terminal::ClearType::CurrentLine);
            write!(io::stderr(), "\r{clear}{text}").ok();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.draw("");
    }
}
