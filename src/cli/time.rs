//! Times and lengths of time, as people type and read them.

use jiff::Timestamp;

use crate::error::{Error, Result};
pub(crate) use crate::policy::scope::parse_length as length;
use crate::policy::scope::parse_time;

/// A time, or a length of time before now.
pub fn past(text: &str) -> Result<Timestamp> {
    let ago = length(text).map(|length| {
        Timestamp::now()
            .checked_sub(length)
            .unwrap_or(Timestamp::MIN)
    });
    ago.or_else(|error| {
        parse_time(text)
            .map_err(|_| Error::new(format!("{}, or a date such as 2027-01-31", error.message())))
    })
}

/// `3d ago`, or `in 2h`.
pub fn relative(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).as_secs();
    let units = [(365 * 86_400, 'y'), (86_400, 'd'), (3_600, 'h'), (60, 'm')];
    match units.into_iter().find(|(size, _)| seconds.abs() >= *size) {
        None if seconds >= 0 => "just now".to_owned(),
        None => "in under a minute".to_owned(),
        Some((size, unit)) if seconds > 0 => format!("{}{unit} ago", seconds / size),
        Some((size, unit)) => format!("in {}{unit}", (size / 2 - seconds) / size),
    }
}

/// `--wait`, which several commands share.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct Wait {
    /// Send a call that asks to `callgate inbox`, and wait this long for the answer: 90s, 10m, or 0
    #[arg(long = "wait", value_name = "TIME", value_parser = seconds)]
    pub seconds: Option<u64>,
}

pub fn seconds(text: &str) -> Result<u64> {
    const LONGEST: u64 = 24 * 60 * 60;
    let seconds = text
        .parse()
        .or_else(|_| length(text).map(|length| length.as_secs_f64().ceil() as u64))?;
    (seconds <= LONGEST)
        .then_some(seconds)
        .ok_or_else(|| Error::new("the longest wait is 24h"))
}
