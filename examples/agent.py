"""An agent loop that keeps `callgate check --batch` as a child process.

It prints each verdict, and runs nothing: python3 examples/agent.py
"""

import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any


class Gate:
    """One JSON line in, one JSON line out."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            ["callgate", "check", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def decide(self, tool: str, arguments: Mapping[str, object]) -> Any:
        """Raises when the gate has died, so that no call runs unjudged."""
        calls, answers = self.process.stdin, self.process.stdout
        if calls is None or answers is None:
            raise RuntimeError("callgate has no pipes")
        call = {"tool": tool, "input": arguments, "cwd": os.getcwd()}
        print(json.dumps(call), file=calls, flush=True)
        return json.loads(answers.readline())

    def close(self) -> None:
        self.process.communicate()


def main() -> None:
    gate = Gate()
    for tool, arguments in [
        ("exec", {"command": "git status | head -3"}),
        ("exec", {"command": "npm test"}),
        ("read", {"path": "~/.ssh/id_ed25519"}),
    ]:
        decision = gate.decide(tool, arguments)
        print(f"{decision['verdict']:5} {tool}: {decision['message']}")
        for offer in decision["offers"]:
            print(f"      could save {offer['label']}: {', '.join(offer['rules'])}")
    gate.close()


if __name__ == "__main__":
    main()
