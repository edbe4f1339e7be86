//! `callgate inbox --json`

use std::{io, thread};

use serde_json::{Value, json};

use super::{Inbox, account};
use crate::agents::inbox::server::{Event, Handle, Id};
use crate::agents::inbox::wire::Reply;
use crate::cli::output;
use crate::error::Result;
use crate::input::next_line;
use crate::text::json_as_text;

pub fn serve(inbox: &mut Inbox) -> Result<()> {
    let server = inbox.server.handle.clone();
    let has_phone = inbox.phone.is_some();
    thread::spawn(move || {
        while let Ok(Some(line)) = next_line(&mut io::stdin().lock()) {
            take(line, &server);
        }
        if !has_phone {
            server.tell(Event::Closed);
        }
    });
    say!("{}", json!({"event": "ready"}));
    inbox.each(|event| {
        say!("{}", output::json(&to_json(event))?);
        Ok(())
    })
}

fn to_json(event: Event) -> Value {
    match event {
        Event::Ask(id, ask) => json!({
            "event": "ask",
            "version": output::VERSION,
            "id": id.to_string(),
            "host": ask.host,
            "cwd": ask.cwd,
            "session": ask.session,
            "call": ask.call,
            "message": ask.message,
            "parts": ask.parts,
            "offers": ask.offers,
        }),
        Event::Done(id, answer) => json!({"event": "done", "id": id.to_string(), "answer": answer}),
        Event::Trouble(id, message) => {
            json!({"event": "error", "id": id.map(|id| id.to_string()), "message": message})
        }
        Event::Closed => json!({"event": "closed"}),
    }
}

fn take(line: Result<String>, server: &Handle) {
    if line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
        return;
    }
    let answer: Value = match line.and_then(|line| Ok(serde_json::from_str(&line)?)) {
        Ok(answer) => answer,
        Err(error) => return server.tell(Event::Trouble(None, error.message().to_owned())),
    };
    let id = answer
        .get("id")
        .and_then(|id| json_as_text(id).parse::<Id>().ok());
    match (read_reply(answer), id) {
        (Ok(reply), Some(id)) => server.answer(id, reply),
        (Ok(_), None) => server.tell(Event::Trouble(
            None,
            "an answer needs the `id` of an ask".to_owned(),
        )),
        (Err(error), id) => server.tell(Event::Trouble(id, error.message().to_owned())),
    }
}

fn read_reply(answer: Value) -> Result<Reply> {
    let by = answer
        .get("by")
        .and_then(Value::as_str)
        .map(str::to_owned)
        .or_else(account);
    Ok(Reply {
        choice: serde_json::from_value(answer)?,
        place: "bot".to_owned(),
        by,
    })
}
