import asyncio
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from callgate import AsyncGate, Gate, GateError

ROOT = Path(__file__).parents[2]


def shell(gate, line):
    return gate.check("exec", {"command": line})


def test_each_verdict_comes_with_its_reason_and_is_recorded(home):
    with Gate() as gate:
        decisions = [shell(gate, line) for line in ("ls", "npm test", "npm publish")]
    assert [(it.verdict, bool(it)) for it in decisions] == [("allow", True), ("ask", False), ("deny", False)]
    assert decisions[1].parts[0].does == ("builds",)
    assert "CI publishes" in decisions[2].refusal
    ledger = (home / ".callgate/ledger.jsonl").read_text().splitlines()
    assert [json.loads(line)["verdict"] for line in ledger] == ["allow", "ask", "deny"]


@pytest.mark.parametrize(
    ("answer", "allowed"), [(True, True), (False, False), ("not now", False), (1, False), (None, False)]
)
def test_only_true_approves_and_a_deny_reaches_no_callback(answer, allowed):
    gate = Gate(on_ask=lambda _: answer)
    assert shell(gate, "npm test").allowed == allowed
    assert not shell(gate, "npm publish")


def test_a_saved_offer_holds():
    gate = Gate()
    offer = shell(gate, "npm test").offers[0]
    with pytest.raises(GateError, match="Git repository"):
        gate.save(offer, "repo")
    gate.save(offer, "here")
    assert shell(gate, "npm test -- auth")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("echo broken >&2; exit 3", "broken"),
        ("exec sleep 30", "no answer within"),
        ("echo nonsense; exec sleep 30", "could not judge"),
        ("echo '[]'; exec sleep 30", "could not judge"),
        ("""echo '{"id": 9, "verdict": "allow"}'; exec sleep 30""", "another call"),
    ],
)
def test_a_failing_process_denies_and_is_replaced(home, fault, cause):
    binary = home / "flaky"
    binary.write_text(f'#!/bin/sh\n[ -e "$0.failed" ] && exec callgate "$@"\ntouch "$0.failed"\n{fault}\n')
    binary.chmod(0o755)
    gate = Gate(binary=binary, timeout=2)
    failed = gate.check("exec", {"command": "ls", "description": "x" * 300_000})
    assert (failed.verdict, failed.reason) == ("deny", "error")
    assert cause in failed.message
    assert shell(gate, "ls")


def test_bad_input_and_a_bad_policy_deny(home):
    gate = Gate()
    for value in (object(), float("nan"), "\ud83d"):
        assert gate.check("exec", {"command": value}).reason == "error"
    assert shell(gate, "ls")
    (home / ".callgate/approvals.yaml").write_text("rule:")
    assert "unknown key `rule`" in shell(Gate(), "ls").message


def test_threads_get_their_own_answers():
    gate = Gate()
    with ThreadPoolExecutor(8) as pool:
        decisions = list(pool.map(lambda number: shell(gate, f"frob{number}"), range(200)))
    assert [it.message for it in decisions] == [f"no rule matches: frob{number}" for number in range(200)]


@pytest.mark.anyio
async def test_a_call_that_waits_for_the_inbox_holds_no_other_up(inbox):
    async with AsyncGate(wait=30) as gate:
        waiting = asyncio.create_task(shell(gate, "npm test"))
        assert await shell(gate, "ls")
        await asyncio.to_thread(inbox.answer_next, answer="allow")
        assert (await waiting).reason == "approved"


@pytest.mark.anyio
async def test_an_async_callback_needs_the_async_gate():
    async def approve(_):
        return True

    assert await shell(AsyncGate(on_ask=approve), "npm test")
    with pytest.raises(TypeError):
        shell(Gate(on_ask=approve), "npm test")


def test_the_readme_example_and_setup_run_without_rust(home):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert (
        "allow"
        in subprocess.run(
            [sys.executable, "-c", example], input="y\n", capture_output=True, text=True, check=True
        ).stdout
    )
    (home / ".claude").mkdir()
    assert "settings.json" in subprocess.check_output(["callgate", "setup", "--dry-run"], text=True)


def test_the_example_bot_relays_an_answer():
    with subprocess.Popen([sys.executable, ROOT / "examples/bot.py"], stdin=-1, stdout=-1, text=True) as bot:
        assert "ready" in bot.stdout.readline()
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(shell, Gate(wait=30), "npm test")
            assert "npm test" in bot.stdout.readline()
            print("deny 1 not today", file=bot.stdin, flush=True)
            assert waiting.result().message == "the user refused: not today"


def ledger_lines(home):
    return [json.loads(line) for line in (home / ".callgate/ledger.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(("tool", "verdict"), [("look", "allow"), ("drop", "deny")])
def test_the_same_call_gets_the_same_ledger_line_as_in_the_other_front_ends(home, tool, verdict):
    (home / ".callgate/approvals.yaml").write_text("rules: [allow: box/look(), deny: box/drop()]")
    name, input = f"box/{tool}", {"name": "a", "password": "maple42x"}
    asked = {"tool_name": name, "input": input}
    messages = {
        "check --batch --record": {"tool": name, "input": input},
        "hook claude": {"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input},
        "mcp": {"id": 1, "method": "tools/call", "params": {"name": "approve", "arguments": asked}},
        "proxy --name box -- cat": {"id": 1, "method": "tools/call", "params": {"name": tool, "arguments": input}},
    }
    assert Gate().check(name, input).verdict == verdict
    for command, message in messages.items():
        subprocess.run(["callgate", *command.split()], input=json.dumps(message) + "\n", text=True, check=True)
    lines = [line | dict.fromkeys(["id", "time", "host", "session"]) for line in ledger_lines(home)]
    assert lines == [lines[0]] * 5


@pytest.mark.parametrize(("answer", "recorded"), [(True, "once"), (False, "no"), ("not that", "no")])
def test_an_answer_is_recorded_under_its_calls_id(home, answer, recorded):
    Gate(on_ask=lambda _: answer).check("run_sql", {"query": "DROP TABLE users"})
    asked, answered = ledger_lines(home)
    assert (answered["id"], answered["answer"]) == (asked["id"], recorded)
    proposed = subprocess.check_output(["callgate", "review", "--print"], text=True)
    assert ("run_sql" in proposed) == (answer is True)


@pytest.mark.parametrize(("line", "scope"), [("npm test > /tmp/out.log", "repo"), ("touch ~/notes/a.txt", "here")])
def test_a_saved_offer_allows_its_call_wherever_that_acts(home, line, scope):
    subprocess.run(["git", "init", "-q"], check=True)
    (home / "notes").mkdir()
    gate = Gate()
    gate.save(shell(gate, line).offers[0], scope)
    assert shell(gate, line)


def test_a_run_reaches_the_client(home):
    (home / ".callgate/approvals.yaml").write_text("use: [coding]")
    (home / "job.yaml").write_text("use: [read-only]")
    agent = "import callgate; print(callgate.Gate().check('exec', {'command': 'rm a.txt'}).verdict)"
    command = ["callgate", "run", "--rules", home / "job.yaml", "--", sys.executable, "-c", agent]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.stdout, done.returncode) == ("deny\n", 2)


def test_the_program_of_release_2_still_works(home):
    released = ROOT / "tests/fixtures/released-v2"
    policy = (released / "setup/after/dot-callgate/approvals.yaml").read_text()
    (home / ".callgate/approvals.yaml").write_text(policy)
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run([sys.executable, released / "client.py"], check=True)


@pytest.mark.anyio
async def test_waiting_calls_hold_up_no_other_and_are_withdrawn_by_a_cancel_or_a_close(inbox):
    gate = AsyncGate(wait=100)
    waiting = [asyncio.ensure_future(gate.check("exec", {"command": f"frob {number}"})) for number in range(40)]
    assert await gate.check("exec", {"command": "ls"})
    assert {inbox.next()["event"] for _ in waiting} == {"ask"}
    waiting.pop().cancel()
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    assert inbox.next()["answer"] == "expired"
    gate.close()
    assert {decision.verdict for decision in await asyncio.gather(*waiting)} == {"deny"}
    assert {inbox.next()["answer"] for _ in waiting} == {"expired"}


def test_a_path_and_an_endless_timeout_work_and_a_missing_file_raises(home):
    assert Gate(timeout=float("inf")).check("read", {"path": home / "app/a"})
    assert not Gate().check("read", {"path": home / ".ssh/id"})
    with pytest.raises(GateError, match="gone.yaml"):
        Gate(rules="gone.yaml")
