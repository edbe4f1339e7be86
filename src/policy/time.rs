//! Times and lengths of time, as files and flags give them.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use crate::error::{Error, Result};

/// A time with an offset, or a date or time in UTC.
pub fn parse_time(text: &str) -> Result<Timestamp> {
    if let Ok(time) = text.parse() {
        return Ok(time);
    }
    if let Ok(time) = text.parse::<DateTime>()
        && let Ok(time) = Offset::UTC.to_timestamp(time)
    {
        return Ok(time);
    }
    Err(Error::new(format!("`{text}` is not a time"))
        .help("write 2027-01-31 or 2027-01-31T12:00:00Z"))
}

/// `30m`, `2h`, `7d` or `1w`.
pub fn parse_length(text: &str) -> Result<SignedDuration> {
    if let Ok(span) = text.parse::<Span>()
        && let Ok(length) = span.to_duration(SpanRelativeTo::days_are_24_hours())
        && length.is_positive()
    {
        return Ok(length);
    }
    let message = format!("`{text}` is not a length of time such as 30m, 2h or 7d");
    Err(Error::new(message))
}

/// How long a call may wait for a person: a number of seconds, or a length of time.
pub fn parse_wait(text: &str) -> Result<u64> {
    const LONGEST: u64 = 24 * 60 * 60;
    let seconds = match text.parse() {
        Ok(seconds) => seconds,
        Err(_) => parse_length(text)?.as_secs_f64().ceil() as u64,
    };
    if seconds > LONGEST {
        return Err(Error::new("the longest wait is 24h"));
    }
    Ok(seconds)
}
