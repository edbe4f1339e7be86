//! `inbox --ntfy`, against a real server on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::inbox::{open, waiting};
use crate::support::{Sandbox, Talk, json_lines};

const TOKEN: &str = "tk_aaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
/// Of a password that nobody uses.
const HASH: &str = "$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C";

fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    (0..600)
        .find_map(|_| {
            look().or_else(|| {
                std::thread::sleep(Duration::from_millis(100));
                None
            })
        })
        .unwrap()
}

/// Only the token reads and writes the topic, and anyone may post an answer.
fn serve(sandbox: &Sandbox, address: &str) -> Talk {
    let mut command = Command::new("ntfy");
    command
        .args([
            "serve",
            "--listen-http",
            address,
            "--auth-default-access",
            "deny-all",
            "--auth-file",
        ])
        .arg(sandbox.path("auth.db"));
    command.args([
        "--auth-users",
        &format!("me:{HASH}:admin"),
        "--auth-tokens",
        &format!("me:{TOKEN}"),
        "--auth-access",
        "*:asks-answers:write-only",
    ]);
    let server = Talk::start(
        command
            .env("HOME", &sandbox.home)
            .env("NTFY_VISITOR_REQUEST_LIMIT_BURST", "5000")
            .stderr(Stdio::null()),
    );
    eventually(|| TcpStream::connect(address).ok());
    server
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

fn message(topic: &str, holding: &str) -> Value {
    eventually(|| {
        events(topic).into_iter().find(|event| {
            event["message"]
                .as_str()
                .is_some_and(|text| text.contains(holding))
        })
    })
}

fn tap(button: &Value) {
    agent()
        .post(button["url"].as_str().unwrap())
        .send(button["body"].as_str().unwrap())
        .unwrap();
}

#[test]
#[ignore = "needs ntfy"]
fn a_phone_answers_once_with_the_right_token_and_the_server_may_go_away() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push(("NTFY_TOKEN", TOKEN.to_owned()));
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string();
    let (server, topic) = (serve(&sandbox, &address), format!("http://{address}/asks"));
    let _inbox = open(&sandbox, &["--ntfy", &topic]);

    let first = waiting(&sandbox, "first --password maple42x", "2m");
    let sent = message(&topic, "first");
    assert!(
        !sent.to_string().contains("maple42x") && !sent.to_string().contains(TOKEN),
        "{sent}"
    );
    tap(&sent["actions"][0]);
    assert_eq!(first.hear()["verdict"], "allow");
    eventually(|| {
        events(&topic)
            .into_iter()
            .find(|event| event["event"] == "message_delete")
    });

    let second = waiting(&sandbox, &format!("second {}", "x ".repeat(2000)), "2m");
    let long = message(&topic, "second");
    assert_eq!(
        long["actions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|button| &button["label"])
            .collect::<Vec<_>>(),
        ["Deny"]
    );
    tap(&sent["actions"][0]);
    tap(&serde_json::json!({"url": long["actions"][0]["url"], "body": "0".repeat(32)}));
    tap(&long["actions"][0]);
    assert_eq!(second.hear()["reason"], "refused");

    drop(server);
    assert_eq!(waiting(&sandbox, "third", "1s").hear()["verdict"], "ask");
    let fourth = waiting(&sandbox, "fourth", "2m");
    let _server = serve(&sandbox, &address);
    tap(&message(&topic, "fourth")["actions"][0]);
    assert_eq!(fourth.hear()["verdict"], "allow");
    assert_eq!(
        json_lines(&sandbox.read("~/.callgate/ledger.jsonl"))[0]["answered_in"],
        "ntfy"
    );
}

/// A stand-in that answers every request with `status`, and reports each one's first line.
fn refusing(status: &'static str) -> (String, std::sync::mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let topic = format!("http://{}/asks", listener.local_addr().unwrap());
    let (report, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = Vec::new();
            stream
                .set_read_timeout(Some(Duration::from_millis(200)))
                .unwrap();
            stream.read_to_end(&mut request).ok();
            let body = r#"{"error": "the server's own words"}"#;
            write!(
                stream,
                "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .ok();
            report
                .send(String::from_utf8_lossy(&request).into_owned())
                .ok();
        }
    });
    (topic, requests)
}

#[test]
fn a_refused_message_is_reported_in_the_servers_words_and_the_next_is_sent() {
    let sandbox = Sandbox::new();
    let (topic, requests) = refusing("400 Bad Request");
    let inbox = open(&sandbox, &["--ntfy", &topic]);
    let mut callers = Vec::new();
    // Few characters, but each `&` takes six bytes on its way to a phone.
    for (line, has_allow) in [
        ("first a".to_owned(), true),
        (format!("second '{}'", "&".repeat(600)), false),
    ] {
        callers.push(waiting(&sandbox, &line, "1m"));
        let sent = loop {
            let request = requests.recv_timeout(Duration::from_secs(60)).unwrap();
            if request.contains(&line[..6]) {
                break request;
            }
        };
        assert_eq!(sent.contains("\"Allow"), has_allow, "{sent}");
        assert!(sent.contains("\"priority\":4"), "{sent}");
    }
    while !inbox.line().contains("the server's own words") {}
}

#[test]
fn a_wrong_token_is_not_tried_again() {
    let sandbox = Sandbox::new();
    let (topic, requests) = refusing("401 Unauthorized");
    let _inbox = open(&sandbox, &["--ntfy", &topic]);
    requests.recv_timeout(Duration::from_secs(60)).unwrap();
    assert!(requests.recv_timeout(Duration::from_secs(7)).is_err());
}

fn events(topic: &str) -> Vec<Value> {
    let request = agent()
        .get(format!("{topic}/json?poll=1"))
        .header("Authorization", format!("Bearer {TOKEN}"));
    json_lines(&request.call().unwrap().body_mut().read_to_string().unwrap())
}
