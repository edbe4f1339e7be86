//! Telling a client that its call is still waiting, so that it does not give up.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::rpc;
use super::rpc::Fields;

const INTERVAL: Duration = Duration::from_secs(5);
/// Progress must always rise, so this stays below what the server will report afterwards.
const STEP: f64 = 0.000_001;

/// What a client puts into a call for which it wants to hear of progress.
pub fn token_in(params: &Fields<'_>) -> Option<Value> {
    params.get::<Fields<'_>>("_meta")?.get("progressToken")
}

/// Runs `wait`, and meanwhile reports progress for as long as the request is open.
pub fn reported_during<T>(
    token: Option<&Value>,
    is_open: impl Fn() -> bool + Send,
    wait: impl FnOnce() -> T,
) -> T {
    let Some(token) = token else {
        return wait();
    };
    let (waiting, end) = channel::<()>();
    let report = move || {
        let mut progress = 0.0;
        while end.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) && is_open() {
            progress += STEP;
            let params = json!({"progressToken": token, "progress": progress, "message": "waiting for approval"});
            rpc::notify("notifications/progress", &params).ok();
        }
    };
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, report).ok();
        let outcome = wait();
        drop(waiting);
        outcome
    })
}
