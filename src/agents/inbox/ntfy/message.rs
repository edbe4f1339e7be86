//! The notification for one call.

use serde_json::{Value, json};

use super::topic::bearer;
use super::{Link, random_token};
use crate::agents::inbox::server::Id;
use crate::agents::inbox::wire::{Ask, Choice};
use crate::error::Result;
use crate::text::{clip, home_as_tilde, unmistakable};

/// ntfy cuts the end off a message that takes more than this on its way through Firebase.
const FIREBASE_BYTES: usize = 4_000;
/// What ntfy adds there: ids, times and the names of fields.
const FIREBASE_OVERHEAD: usize = 800;
/// From this priority on, a sleeping phone is woken.
const HIGH_PRIORITY: u8 = 4;

/// It has an Allow button only if every phone will show the whole call.
pub fn about(id: Id, ask: &Ask, link: &Link) -> Result<Value> {
    let lines: Vec<String> = ask.call.split('\n').map(unmistakable).collect();
    let call = lines.join("\n");
    let title = clip(
        &format!("{} in {}", ask.host, home_as_tilde(ask.cwd.as_ref())),
        100,
    );
    let with = |text: &str, buttons: Value| {
        json!({
            "topic": link.topic.name,
            "title": title,
            "message": text,
            "actions": buttons,
            "priority": HIGH_PRIORITY,
        })
    };

    let allow_token = random_token()?;
    let deny_token = random_token()?;
    let allow = button("Allow", &allow_token, link);
    let deny = button("Deny", &deny_token, link);
    link.tokens()
        .insert(deny_token, (id, Choice::Deny { message: None }));
    for text in [&format!("{call}\n\n{}", clip(&ask.message, 200)), &call] {
        let message = with(text, json!([allow, deny]));
        if size_in_firebase(&message) <= FIREBASE_BYTES {
            link.tokens().insert(allow_token, (id, Choice::Allow));
            return Ok(message);
        }
    }
    let start = clip(&ask.call, 300);
    let text = format!("This call is too long to show, so it can only be denied here.\n\n{start}");
    Ok(with(&text, json!([deny])))
}

fn button(label: &str, token: &str, link: &Link) -> Value {
    // Whoever reads the topic sees these headers, so the access token is never among them.
    let headers = match bearer("NTFY_REPLY_TOKEN") {
        Some(bearer) => json!({"Authorization": bearer}),
        None => json!({}),
    };
    json!({
        "action": "http",
        "label": label,
        "url": link.topic.answers_url(),
        "method": "POST",
        "headers": headers,
        "body": token,
        "clear": true,
    })
}

/// Every field goes once for Android and once for iOS, and the buttons as JSON inside a text. iOS
/// also gets the title and the message's start as its alert.
fn size_in_firebase(message: &Value) -> usize {
    let text = |field: &str| {
        message
            .get(field)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    let buttons = message
        .get("actions")
        .map(Value::to_string)
        .unwrap_or_default();
    let mut fields = size_in_go(&buttons);
    for field in ["topic", "title", "message"] {
        fields += size_in_go(text(field));
    }
    let preview: String = text("message").chars().take(100).collect();
    2 * fields + size_in_go(text("title")) + size_in_go(&preview) + FIREBASE_OVERHEAD
}

/// Go's JSON writes `<`, `>` and `&` as six bytes each.
fn size_in_go(text: &str) -> usize {
    Value::from(text).to_string().len() + 5 * text.matches(['<', '>', '&']).count()
}
