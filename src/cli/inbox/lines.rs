//! `callgate inbox --json`

use serde_json::{Value, json};

use super::{Inbox, account};
use crate::agents::inbox::server::{Event, Handle, Id};
use crate::agents::inbox::wire::{Choice, Reply};
use crate::cli::output;
use crate::error::{Error, Result};
use crate::store::lines::next_line;

pub fn serve(inbox: &mut Inbox) -> Result<()> {
    let (server, has_phone) = (inbox.server.handle.clone(), inbox.phone.is_some());
    std::thread::spawn(move || {
        while let Ok(Some(line)) = next_line(&mut std::io::stdin().lock()) {
            take(line, &server);
        }
        if !has_phone {
            server.tell(Event::Closed);
        }
    });
    say!("{}", json!({"event": "ready"}));
    inbox.each(|news| {
        let event = match news {
            Event::Ask(id, ask) => json!({
                "event": "ask", "version": output::VERSION, "id": id.to_string(), "host": ask.host, "cwd": ask.cwd, "session": ask.session,
                "call": ask.call, "message": ask.message, "parts": ask.parts, "offers": ask.offers,
            }),
            Event::Done(id, answer) => json!({"event": "done", "id": id.to_string(), "answer": answer}),
            Event::Trouble(id, message) => json!({"event": "error", "id": id.map(|id| id.to_string()), "message": message}),
            Event::Closed => return Ok(()),
        };
        say!("{}", output::json(&event)?);
        Ok(())
    })
}

fn take(line: Result<String>, server: &Handle) {
    if line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
        return;
    }
    let answer = line.and_then(|line| Ok(serde_json::from_str::<Value>(&line)?));
    let id = answer
        .as_ref()
        .ok()
        .and_then(|answer| answer.get("id"))
        .and_then(|id| {
            id.as_u64()
                .or(id.as_str().and_then(|id| id.parse::<Id>().ok()))
        });
    let read = |answer: Value| {
        let by = answer
            .get("by")
            .and_then(Value::as_str)
            .map(str::to_owned)
            .or_else(account);
        let choice: Choice = serde_json::from_value(answer)?;
        Ok((
            id.ok_or_else(|| Error::new("an answer needs the `id` of an ask"))?,
            Reply {
                choice,
                place: "bot".to_owned(),
                by,
            },
        ))
    };
    match answer.and_then(read) {
        Ok((id, reply)) => server.answer(id, reply),
        Err(error) => server.tell(Event::Trouble(id, error.message().to_owned())),
    }
}
