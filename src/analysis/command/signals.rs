//! The two uses of `kill` that are everyday work.

use super::arg::Arg;
use crate::rule::does::Does;

/// `None` for any other use.
pub fn classes(args: &[Arg]) -> Option<Does> {
    let (signal, targets) = match args {
        [_, flag, name, targets @ ..] if flag.text == "-s" && name.is_known() => {
            (name.text.as_str(), targets)
        }
        [_, flag, targets @ ..] if flag.text.starts_with('-') && flag.is_known() => {
            (flag.text.trim_start_matches('-'), targets)
        }
        [_, targets @ ..] => ("TERM", targets),
        [] => return None,
    };
    if targets.is_empty() {
        return None;
    }
    // Signal 0 only tests whether the process is there.
    if signal == "0"
        && !targets.iter().any(Arg::may_be_flag)
        && !targets.iter().any(|target| target.text.starts_with('-'))
    {
        return Some(Does::READS);
    }
    if signal.chars().all(|c| c.is_ascii_alphanumeric())
        && targets.iter().all(|target| target.is_own_job)
    {
        return Some(Does::BUILDS);
    }
    None
}
