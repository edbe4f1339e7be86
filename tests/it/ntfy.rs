//! `inbox --ntfy`, against a real server on loopback.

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
        let mut response = agent()
            .get(format!("{topic}/json?poll=1"))
            .header("Authorization", format!("Bearer {TOKEN}"))
            .call()
            .unwrap();
        json_lines(&response.body_mut().read_to_string().unwrap())
            .into_iter()
            .find(|event| event["message"].as_str().unwrap().contains(holding))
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
