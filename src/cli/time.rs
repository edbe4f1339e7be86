//! Times and lengths of time, as people type and read them.

use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::policy::entry::Entry;
use crate::policy::time::{parse_length, parse_time};

/// A time, or a length of time before now.
pub fn past(text: &str) -> Result<Timestamp> {
    match parse_length(text) {
        Ok(length) => Ok(Timestamp::now()
            .checked_sub(length)
            .unwrap_or(Timestamp::MIN)),
        Err(error) => parse_time(text)
            .map_err(|_| Error::new(format!("{}, or a date such as 2027-01-31", error.message()))),
    }
}

/// "expires in 2h", for a grant that does.
pub fn expiry(grant: &Entry) -> Option<String> {
    let word = if grant.scope.has_expired() {
        "expired"
    } else {
        "expires"
    };
    Some(format!("{word} {}", relative(grant.scope.expires?)))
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
