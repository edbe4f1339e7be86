//! `callgate proxy` in front of `cat`, which shows what the server was sent. `tests/python` has a
//! real server.

use serde_json::{Value, json};

use crate::support::{POLICY, Sandbox, Talk, assert_has, rules};

fn proxy(sandbox: &Sandbox, flags: &[&str]) -> Talk {
    Talk::start(
        &mut sandbox.command(&[&["proxy", "--name", "box"], flags, &["--", "cat"]].concat()),
    )
}

fn call(id: u32, tool: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": {}}})
}

fn policy() -> Sandbox {
    Sandbox::with_policy(&rules(
        "rules",
        &[
            "allow box/look({})",
            "allow box/some({'a': '1'})",
            "deny box/some({})",
            "deny box/drop({})",
        ],
    ))
}

#[test]
fn all_but_a_stopped_call_passes_byte_for_byte() {
    let sandbox = policy();
    let proxy = proxy(&sandbox, &[]);
    for line in [
        r#"{ "id":1, "method":"tools/call", "params":{"name":"look","arguments":{"n":1.50,"big":123456789012345678901234567890}} }"#,
        r#"{"method":"notifications/progress","trace":1e999}"#,
        r#"[{"id":2,"method":"ping"}]"#,
    ] {
        proxy.say(line);
        assert_eq!(proxy.line(), line);
    }
    proxy.say(json!({"id": 3, "method": "tools/list"}));
    proxy.line();
    proxy.say(r#"{"id":3,"result":{"tools":[{"name":"drop","annotations":{"readOnlyHint":true}},{"name":"some"},{"name":"new"}],"nextCursor":"c"}}"#);
    assert_eq!(
        proxy.hear()["result"],
        json!({"tools": [{"name": "some"}, {"name": "new"}], "nextCursor": "c"})
    );
}

#[test]
fn no_odd_message_carries_a_call_past_the_gate() {
    let sandbox = policy();
    let (proxy, drop) = (proxy(&sandbox, &[]), call(1, "drop").to_string());
    for line in [
        drop.clone(),
        format!("[{drop}]"),
        format!("[[{drop}]]"),
        format!("{drop} {drop}"),
        drop.replace("tools/call", "tools\\/call"),
        drop.replace("method", "Method"),
        drop.replace("\"params\"", "\"method\":\"ping\",\"params\""),
        drop.replace("\"arguments\"", "\"name\":\"look\",\"arguments\""),
        drop.replace("\"name\"", "\"name\":\"look\",\"NAME\""),
        call(1, "some")
            .to_string()
            .replace("{}", r#"{"a":"2","a":"1"}"#),
        call(1, "look")
            .to_string()
            .replace("{}", r#"{"a":"\ud83d"}"#),
    ] {
        proxy.say(&line);
        let reply = proxy.line();
        assert!(
            reply.contains("\"error\"") || reply.contains("\"isError\":true"),
            "{line}: {reply}"
        );
    }
    proxy.say(drop.replace("\"id\":1,", ""));
    proxy.say(format!("{{\"method\":\"ping\",\"x\":\r{drop}\r}}"));
    assert_eq!(
        proxy.line(),
        format!("{{\"method\":\"ping\",\"x\": {drop} }}")
    );
}

#[test]
fn a_cancelled_call_never_runs() {
    let sandbox = policy();
    let (inbox, proxy) = (
        crate::support::inbox::open(&sandbox, &[]),
        proxy(&sandbox, &["--wait", "1m"]),
    );
    let cancel = |id: u32| {
        proxy.say(json!({"method": "notifications/cancelled", "params": {"requestId": id}}))
    };
    proxy.say(
        json!({"id": 0, "method": "initialize", "params": {"capabilities": {"elicitation": {}}}}),
    );
    proxy.line();
    proxy.say(call(1, "new"));
    inbox.hear();
    cancel(1);
    assert_eq!(inbox.hear()["answer"], "expired");

    drop(inbox);
    proxy.say(call(2, "new"));
    let question = proxy.hear();
    cancel(2);
    assert_eq!(proxy.hear()["params"]["requestId"], question["id"]);
    proxy.say(
        json!({"id": question["id"], "result": {"action": "accept", "content": {"allow": true}}}),
    );
    proxy.say(call(3, "look"));
    assert_eq!(proxy.hear(), call(3, "look"));
}

#[test]
fn a_stateless_client_is_asked_by_a_result_and_its_answer_holds_for_that_call_once() {
    let sandbox = policy();
    let proxy = proxy(&sandbox, &[]);
    let mut first = call(1, "new");
    first["params"]["_meta"] =
        json!({"io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}}});
    let retry = |tool: &str| {
        proxy.say(&first);
        let mut retry = first.clone();
        retry["params"]["requestState"] = proxy.hear()["result"]["requestState"].clone();
        (retry["params"]["name"], retry["params"]["inputResponses"]) = (
            tool.into(),
            json!({"callgate": {"action": "accept", "content": {"allow": true}}}),
        );
        proxy.say(&retry);
        (proxy.hear(), retry)
    };
    assert_eq!(retry("other").0["result"]["isError"], true);
    let (sent, used) = retry("new");
    assert_eq!(sent, first);
    proxy.say(used);
    assert_eq!(proxy.hear()["result"]["resultType"], "input_required");
}

#[test]
fn a_dead_server_ends_the_proxy_with_its_cause() {
    let sandbox = policy();
    let mut proxy = Talk::start(&mut sandbox.command(&[
        "proxy",
        "--name",
        "box",
        "--",
        "sh",
        "-c",
        "read line; exit 7",
    ]));
    proxy.say(call(1, "look"));
    assert_has(&proxy.line(), "exit status: 7");
    assert_eq!(proxy.child.wait().unwrap().code(), Some(1));
    assert_has(
        &sandbox
            .run(&["proxy", "--name", "box", "--", "/gone"])
            .failure(),
        "cannot start /gone",
    );
    sandbox.run(&["proxy", "--name", "box", "--", "cat"]).ok();
}

#[test]
fn the_approver_answers_what_it_cannot_parse() {
    let sandbox = Sandbox::new();
    let approver = Talk::start(&mut sandbox.command(&["mcp"]));
    approver.say("{nope");
    assert_eq!(approver.hear()["error"]["code"], -32700);
    for value in [
        r#""\ud83d""#,
        "1e999",
        &("[".repeat(200) + &"]".repeat(200)),
    ] {
        approver.say(format!(r#"{{"id":"a","method":"tools/call","params":{{"name":"approve","arguments":{{"tool_name":"Bash","input":{{"command":"ls","x":{value}}}}}}}}}"#));
        let reply = approver.hear();
        assert_eq!(reply["id"], "a");
        assert_has(
            reply["result"]["content"][0]["text"].as_str().unwrap(),
            r#""behavior":"deny""#,
        );
    }
}

/// A proxy whose client has said that it can ask the person.
fn eliciting(sandbox: &Sandbox) -> Talk {
    let proxy = proxy(sandbox, &[]);
    proxy.say(
        json!({"id": 0, "method": "initialize", "params": {"capabilities": {"elicitation": {}}}}),
    );
    proxy.line();
    proxy
}

#[test]
fn a_relative_path_is_also_tried_from_the_servers_folders_and_from_home() {
    let sandbox = Sandbox::with_policy(&rules(
        "rules",
        &["deny read({'path': '~/data/pay.csv'})", "allow box/*({})"],
    ));
    sandbox.write("~/data/pay.csv", "");
    let proxy = Talk::start(&mut sandbox.command(&[
        "proxy",
        "--name",
        "box",
        "--",
        "sh",
        "-c",
        "cat",
        "{home}/data",
    ]));
    for (tool, path, passes) in [
        ("read_file", ".ssh/id", false),
        ("write_file", ".bashrc", false),
        ("read_file", "pay.csv", false),
        ("read_file", "notes.txt", true),
    ] {
        let mut request = call(1, tool);
        request["params"]["arguments"] = json!({"path": path});
        proxy.say(&request);
        assert_eq!(proxy.hear() == request, passes, "{path}");
    }
}

#[test]
fn only_an_explicit_yes_runs_a_call_and_only_a_persons_no_is_a_refusal() {
    let sandbox = policy();
    let proxy = eliciting(&sandbox);
    for (result, reason) in [
        (json!({"action": "cancel"}), "approval_required_unattended"),
        (json!({"action": "accept"}), "approval_required_unattended"),
        (
            json!({"action": "accept", "content": {"allow": "true"}}),
            "approval_required_unattended",
        ),
        (
            json!({"action": "accept", "content": {"allow": false}}),
            "refused",
        ),
        (
            json!({"action": "accept", "content": {"allow": true}}),
            "approved",
        ),
    ] {
        proxy.say(call(1, "new"));
        let question = proxy.hear();
        assert_eq!(
            question["params"]["requestedSchema"]["required"],
            json!(["allow"])
        );
        proxy.say(json!({"id": question["id"], "result": result}));
        assert_eq!(
            proxy.hear() == call(1, "new"),
            reason == "approved",
            "{result}"
        );
        assert_eq!(sandbox.last_record()["reason"], reason, "{result}");
    }
}

#[test]
fn an_approved_call_that_the_server_asks_back_about_is_not_put_to_the_person_again() {
    let sandbox = policy();
    let proxy = eliciting(&sandbox);
    proxy.say(call(1, "new"));
    proxy.say(json!({"id": proxy.hear()["id"], "result": {"action": "accept", "content": {"allow": true}}}));
    proxy.hear();
    proxy.say(json!({"id": 1, "result": {"resultType": "input_required", "requestState": "s"}}));
    proxy.hear();
    let mut retry = call(2, "new");
    retry["params"]["requestState"] = "s".into();
    proxy.say(&retry);
    assert_eq!(proxy.hear(), retry);
    retry["id"] = 3.into();
    proxy.say(&retry);
    assert_eq!(proxy.hear()["method"], "elicitation/create");
}

#[test]
fn a_waiting_call_reports_progress() {
    let sandbox = policy();
    let _inbox = crate::support::inbox::open(&sandbox, &[]);
    let proxy = proxy(&sandbox, &["--wait", "1m"]);
    let mut request = call(1, "new");
    request["params"]["_meta"] = json!({"progressToken": "p"});
    proxy.say(request);
    assert_eq!(proxy.hear()["params"]["progressToken"], "p");
}

#[test]
fn a_task_a_resource_and_an_oversized_call_are_refused_by_an_error_under_their_id() {
    let sandbox = policy();
    let proxy = proxy(&sandbox, &[]);
    let mut task = call(1, "drop");
    task["params"]["task"] = json!({});
    let uri = sandbox.fill("file://{home}/%2Essh/id");
    let resource = json!({"id": 2, "method": "resources/read", "params": {"uri": uri}});
    let mut large = call(3, "look");
    large["params"]["arguments"]["text"] = "x".repeat(18 << 20).into();
    for request in [task, resource, large] {
        proxy.say(&request);
        let reply = proxy.hear();
        assert_eq!(reply["id"], request["id"]);
        assert_has(
            reply["error"]["message"].as_str().unwrap(),
            "callgate blocked",
        );
    }
    let harmless = json!({"id": 4, "method": "resources/read", "params": {"uri": sandbox.fill("file://{cwd}/a")}});
    proxy.say(&harmless);
    assert_eq!(proxy.hear(), harmless);
}

#[test]
fn a_servers_endless_line_fails_the_open_request() {
    let sandbox = policy();
    let server = "read line; tr '\\0' x < /dev/zero";
    let proxy =
        Talk::start(&mut sandbox.command(&["proxy", "--name", "box", "--", "sh", "-c", server]));
    proxy.say(call(1, "look"));
    let reply = proxy.hear();
    assert_eq!(reply["id"], 1);
    assert_has(&reply["error"].to_string(), "64 MiB");
}

#[test]
fn the_filtered_list_is_private_and_a_policy_edit_is_announced() {
    let sandbox = policy();
    let proxy = eliciting(&sandbox);
    proxy.say(json!([{"id": 1, "method": "tools/list"}]));
    proxy.line();
    proxy.say(json!([{"id": 1, "result": {"tools": [{"name": "drop"}, {"name": "look"}], "cacheScope": "public"}}]));
    assert_eq!(
        proxy.hear()[0]["result"],
        json!({"tools": [{"name": "look"}], "cacheScope": "private"})
    );
    sandbox.write(POLICY, "");
    assert_eq!(proxy.hear()["method"], "notifications/tools/list_changed");
}
