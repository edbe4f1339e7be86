//! An inbox for a bot, and calls that wait for it.

use serde_json::{Value, json};

use super::{Sandbox, Talk, batch};

pub fn open(sandbox: &Sandbox, flags: &[&str]) -> Talk {
    let inbox = Talk::start(&mut sandbox.command(&[&["inbox", "--json"], flags].concat()));
    assert_eq!(inbox.hear(), json!({"event": "ready"}));
    inbox
}

pub fn waiting(sandbox: &Sandbox, line: &str, wait: &str) -> Talk {
    let caller =
        Talk::start(&mut sandbox.command(&["check", "--batch", "--record", "--wait", wait]));
    caller.say(batch(&[line]).trim_end());
    caller
}

pub fn answer(inbox: &Talk, ask: &Value, mut answer: Value) -> Value {
    answer["id"] = ask["id"].clone();
    inbox.say(answer);
    inbox.hear()
}
