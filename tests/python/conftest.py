"""These tests run against the installed wheel, in a throw-away home."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

POLICY = """
rules:
  - deny: "exec({'command': 'npm publish *'})"
    reason: CI publishes.
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CALLGATE", "APPROVAL", "USER_APPROVALS"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:/usr/bin:/bin")
    (tmp_path / ".callgate").mkdir()
    (tmp_path / ".callgate/approvals.yaml").write_text(POLICY)
    (tmp_path / "app").mkdir()
    monkeypatch.chdir(tmp_path / "app")
    return tmp_path


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Inbox:
    def __init__(self, process):
        self.process = process
        assert self.next() == {"event": "ready"}

    def next(self):
        return json.loads(self.process.stdout.readline())

    def answer_next(self, **answer):
        while (ask := self.next())["event"] != "ask":
            pass
        print(json.dumps({"id": ask["id"], **answer}), file=self.process.stdin, flush=True)
        return ask


@pytest.fixture
def inbox(home):
    with subprocess.Popen(["callgate", "inbox", "--json"], stdin=-1, stdout=-1, text=True) as process:
        yield Inbox(process)
