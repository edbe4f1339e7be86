//! Times and lengths of time, as people type and read them.

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use crate::error::{Error, Result};
use crate::policy::scope::parse_time;

/// `30m`, `2h`, `7d` or `1w`.
pub fn length(text: &str) -> Result<SignedDuration> {
    let length = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    length
        .ok()
        .filter(SignedDuration::is_positive)
        .ok_or_else(|| Error::new(format!("`{text}` is not a length of time such as 30m, 2h or 7d")))
}

/// A time, or a length of time before now.
pub fn past(text: &str) -> Result<Timestamp> {
    let ago = length(text).map(|length| Timestamp::now().checked_sub(length).unwrap_or(Timestamp::MIN));
    ago.or_else(|error| {
        parse_time(text).map_err(|_| Error::new(format!("{}, or a date such as 2027-01-31", error.message())))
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
