//! The thread that reads which buttons were tapped.

use std::io::BufReader;
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::Link;
use super::topic::Failure;
use crate::agents::inbox::wire::Reply;
use crate::input::next_line;

pub fn run(link: &Link) {
    let mut since = "all".to_owned();
    let mut failures = 0;
    while !link.topic.is_login_refused() {
        match link.topic.answers(&since) {
            Ok(stream) => {
                failures = 0;
                let mut input = BufReader::new(stream);
                while let Ok(Some(line)) = next_line(&mut input) {
                    if let Some(id) = take(&line.unwrap_or_default(), link) {
                        since = id;
                    }
                }
                thread::sleep(Duration::from_secs(1));
            }
            Err(failure) => {
                if failures == 0 || matches!(failure, Failure::Login(_)) {
                    link.report("read answers from ntfy", &failure);
                }
                failures += 1;
                thread::sleep(failure.pause(failures));
            }
        }
    }
}

/// Returns the message's id.
fn take(line: &str, link: &Link) -> Option<String> {
    let event: Value = serde_json::from_str(line).ok()?;
    if event.get("event")? != "message" {
        return None;
    }
    let tapped = link.tokens().remove(event.get("message")?.as_str()?.trim());
    if let Some((id, choice)) = tapped {
        link.forget(id);
        link.inbox.answer(
            id,
            Reply {
                choice,
                place: "ntfy".to_owned(),
                by: None,
            },
        );
    }
    event.get("id")?.as_str().map(str::to_owned)
}
