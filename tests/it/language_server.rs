//! `callgate lsp`, over its protocol.

use serde_json::{Value, json};

use crate::support::{POLICY, Sandbox, assert_has};

fn framed(message: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{message}", message.len())
}

/// Opens `text` as the file `name`, sends the messages, and returns all that came back after the
/// handshake.
fn session(
    sandbox: &Sandbox,
    name: &str,
    encodings: &[&str],
    text: &str,
    messages: &[(&str, Value)],
) -> Vec<Value> {
    let uri = format!("file://{}", sandbox.path(name).display());
    let mut sent = vec![
        json!({"id": 0, "method": "initialize", "params": {"capabilities": {"general": {"positionEncodings": encodings}}}}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": {"uri": uri, "languageId": "yaml", "version": 1, "text": text}}}),
    ];
    for (method, parameters) in messages {
        let mut message = json!({"method": format!("textDocument/{method}"), "params": parameters});
        message["params"]["textDocument"] = json!({"uri": uri, "version": 2});
        if !method.starts_with("did") {
            message["id"] = 1.into();
        }
        sent.push(message);
    }
    sent.extend([
        json!({"id": 2, "method": "shutdown"}),
        json!({"method": "exit"}),
    ]);
    let input: String = sent
        .iter()
        .map(|message| framed(&message.to_string()))
        .collect();
    let output = sandbox.feed(&["lsp"], &(framed("not JSON") + &input)).ok();
    let bodies = output
        .split("Content-Length: ")
        .skip(2)
        .map(|frame| frame.split_once("\r\n\r\n").unwrap().1);
    let mut replies: Vec<Value> = bodies
        .map(|body| serde_json::from_str(body).unwrap())
        .collect();
    replies.pop();
    replies
}

fn at(line: usize, character: usize) -> Value {
    json!({"line": line, "character": character})
}

fn messages(published: &Value) -> Vec<&str> {
    published["params"]["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["message"].as_str().unwrap())
        .collect()
}

#[test]
fn an_error_has_its_range_in_the_clients_encoding_and_a_quick_fix() {
    let text = "rules:\r\n  - deny: [echo 😀é, .env]\r\n";
    for (encodings, start) in [(&[][..], 21), (&["utf-8", "utf-16"], 24), (&["utf-32"], 20)] {
        let range = json!({"start": at(1, start), "end": at(1, start + 4)});
        let wanted = json!({"range": range, "context": {"diagnostics": []}});
        let replies = session(
            &Sandbox::new(),
            POLICY,
            encodings,
            text,
            &[("codeAction", wanted)],
        );
        assert_eq!(replies[0]["params"]["diagnostics"][0]["range"], range);
        let (_, edits) = replies[1]["result"][0]["edit"]["changes"]
            .as_object()
            .unwrap()
            .iter()
            .next()
            .unwrap();
        assert_eq!(edits, &json!([{"range": range, "newText": "read(.env)"}]));
    }
}

#[test]
fn each_change_brings_the_lints_and_failed_tests_and_no_file_is_written() {
    let sandbox = Sandbox::new();
    let whole = json!({"contentChanges": [{"text": "rules:\n  - deny: git\n  - deny: git push\ntests:\n  - allow: git log\n"}]});
    let part =
        json!({"contentChanges": [{"range": {"start": at(1, 0), "end": at(2, 0)}, "text": ""}]});
    let replies = session(
        &sandbox,
        POLICY,
        &[],
        "",
        &[("didChange", whole), ("didChange", part)],
    );
    assert_eq!(
        replies
            .iter()
            .map(|reply| messages(reply).len())
            .collect::<Vec<_>>(),
        [0, 2, 0]
    );
    assert_has(messages(&replies[1])[0], "can never fire");
    assert_has(messages(&replies[1])[1], "test failed");
    assert!(!sandbox.path(POLICY).exists());
}

#[test]
fn a_projects_file_and_a_used_file_are_read_as_such() {
    let sandbox = Sandbox::with_policy("use: [team.yaml]\n");
    sandbox.write("~/.callgate/team.yaml", "");
    for (name, noun) in [
        (".callgate/approvals.yaml", "a project's file"),
        ("~/.callgate/team.yaml", "a used file"),
    ] {
        assert_has(
            messages(&session(&sandbox, name, &[], "mode: strict\n", &[])[0])[0],
            noun,
        );
    }
}

#[test]
fn hover_describes_a_rule_even_beside_an_error() {
    for (text, words) in [
        (
            "rules:\n  - deny: git push --force\n",
            "denies `git push --force`, with any further arguments",
        ),
        (
            "rules:\n  - ask: [rm, docker]\n",
            "comes before the packaged deny of `rm -rf`",
        ),
        (
            "rules:\n  - deny: read(secrets/)\n  - deny: .env\n",
            "denies reading `secrets` in any folder, and all under it",
        ),
        (
            "rules:\n  - deny: http(a.example)\n",
            "denies requests to `a.example` or subdomains of `a.example`",
        ),
    ] {
        let replies = session(
            &Sandbox::new(),
            POLICY,
            &[],
            text,
            &[("hover", json!({"position": at(1, 11)}))],
        );
        assert_has(
            replies[1]["result"]["contents"]["value"].as_str().unwrap(),
            words,
        );
    }
}

#[test]
fn completion_knows_keys_tools_fields_classes_presets_guards_and_commands() {
    for (text, label) in [
        ("dis", "disable_guards"),
        ("use: [co", "coding"),
        ("disable_guards:\n  - cre", "credentials"),
        ("rules:\n  - de", "deny"),
        ("rules:\n- deny: ls\n  re", "reason"),
        ("rules:\n  - deny: wr", "write("),
        ("rules:\n  - deny: terr", "terraform"),
        ("rules:\n  - deny:\n      - git pu", "push"),
        ("rules:\n  - ask: [docker, Bash(git reb", "rebase"),
        ("rules:\n  - ask: \"exec({'co", "command"),
        (
            "rules:\n  - ask: \"exec({'@does': ['shares', 'de",
            "destroys",
        ),
    ] {
        let position = at(text.lines().count() - 1, text.lines().last().unwrap().len());
        let replies = session(
            &Sandbox::new(),
            POLICY,
            &[],
            text,
            &[("completion", json!({"position": position}))],
        );
        let items = replies[1]["result"].as_array().unwrap();
        assert!(
            items.iter().any(|item| item["label"] == label),
            "{text}: {items:?}"
        );
    }
}

#[test]
fn it_answers_whatever_the_text_and_the_position() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = [
        "rules:", "\n", "\r", "  - ", "deny: ", "[", "]", "{", "'", "\"", "read(", ")", "😀",
        "\u{feff}", "&a ", "*a", ", ", "\t", "git",
    ];
    let mut sent = Vec::new();
    for _ in 0..300 {
        let text: String = (0..random.usize(..14))
            .map(|_| random.choice(pieces).unwrap())
            .collect();
        let position = at(random.usize(..4), random.usize(..20));
        sent.push(("didChange", json!({"contentChanges": [{"text": text}]})));
        sent.extend(["hover", "completion"].map(|method| (method, json!({"position": position}))));
    }
    let replies = session(&Sandbox::new(), POLICY, &[], "", &sent);
    assert_eq!(replies.len(), 1 + sent.len());
    assert!(replies.iter().all(|reply| reply.get("error").is_none()));
}
