"""The gate, for threads and for asyncio."""

import asyncio
import inspect
import math
import os
import subprocess
import threading
import weakref
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from callgate._decision import Decision, Offer, answered, parse
from callgate._process import Process, packaged_binary

if TYPE_CHECKING:
    from typing_extensions import Self

Approver = Callable[[Decision], bool | str | Awaitable[bool | str]]
"""Decides a call that asks. Only `True` allows it; a text refuses it, and goes to the model."""

Path = str | os.PathLike[str]


class GateError(Exception):
    """A grant could not be saved. Judging never raises this: a failure there is a deny."""


def _close_all(processes: list[Process]) -> None:
    while processes:
        processes.pop().close()


class BaseGate:
    def __init__(
        self,
        *,
        rules: Path | None = None,
        mode: Literal["strict", "normal", "permissive", "yolo"] | None = None,
        cwd: Path | None = None,
        session: str | None = None,
        audience: Literal["personal", "team", "public"] | None = None,
        on_ask: Approver | None = None,
        wait: float = 0,
        record: bool = True,
        timeout: float = 10,
        binary: Path | None = None,
    ) -> None:
        """An ask goes to the inbox for `wait` seconds, and then to `on_ask`. `record` writes the ledger."""
        self.on_ask = on_ask
        self._cwd, self._session, self._seconds = cwd and os.path.abspath(cwd), session, timeout + wait
        settings = {"--rules": rules and os.path.abspath(rules), "--approval": mode, "--audience": audience}
        self._command = [
            os.fspath(binary or packaged_binary()),
            *(f"{flag}={value}" for flag, value in settings.items() if value),
        ]
        self._check = ["check", "--batch", f"--wait={math.ceil(wait)}", *(["--record"] if record else [])]
        self._idle: list[Process] = []
        self._lock = threading.Lock()
        weakref.finalize(self, _close_all, self._idle)

    def judge(self, tool: str, input: Mapping[str, Any], *, cwd: Path | None = None) -> Decision:
        """The verdict before `on_ask`. It blocks, and each call that is judged at once gets a process of its own."""
        process = None
        try:
            call = {"tool": tool, "input": dict(input), "cwd": self._folder(cwd), "session": self._session}
            process = self._take_process()
            decision = parse(tool, input, process.exchange(call, self._seconds))
            with self._lock:
                self._idle.append(process)
                process = None
            return decision
        except (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as cause:
            return Decision(tool, input, "deny", "error", f"callgate could not judge the call: {cause}")
        finally:
            if process:
                process.close()

    def _folder(self, cwd: Path | None) -> str:
        return os.path.abspath(cwd or self._cwd or ".")

    def _take_process(self) -> Process:
        with self._lock:
            while self._idle:
                process = self._idle.pop()
                if process.is_usable():
                    return process
                process.close()
        return Process([*self._command, *self._check])

    def save(self, offer: Offer, scope: Literal["session", "here", "repo", "anywhere"]) -> None:
        """Saves an offer as grants. `here` and `repo` are those of the gate's `cwd`."""
        if scope == "session" and not self._session:
            raise GateError("this gate has no session")
        flags = {"session": [f"--session={self._session}"], "here": ["--in=."], "repo": ["--repo"], "anywhere": []}
        for rule in offer.rules:
            command = [*self._command, f"--cwd={self._folder(None)}", "approvals", "add", *flags[scope], "--", rule]
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
            if done.returncode:
                raise GateError(done.stderr.strip())

    def close(self) -> None:
        with self._lock:
            _close_all(self._idle)

    def _resolve(self, decision: Decision) -> Decision:
        if decision.verdict != "ask" or not self.on_ask:
            return decision
        answer = self.on_ask(decision)
        if inspect.iscoroutine(answer):
            answer.close()
            raise TypeError("an async on_ask needs AsyncGate")
        return answered(decision, answer)

    async def _judge_async(self, tool: str, input: Mapping[str, Any], cwd: Path | None = None) -> Decision:
        return await asyncio.to_thread(self.judge, tool, input, cwd=cwd)

    async def _resolve_async(self, decision: Decision) -> Decision:
        if decision.verdict != "ask" or not self.on_ask:
            return decision
        # A plain callback may block, as `input()` does.
        answer = await asyncio.to_thread(self.on_ask, decision)
        return answered(decision, await answer if inspect.isawaitable(answer) else answer)


class Gate(BaseGate):
    """Judges calls by the user's callgate policy. Threads may share one."""

    def check(self, tool: str, input: Mapping[str, Any], *, cwd: Path | None = None) -> Decision:
        """Without `on_ask`, a call that asks comes back as `ask`, which is not allowed."""
        return self._resolve(self.judge(tool, input, cwd=cwd))

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncGate(BaseGate):
    """As `Gate`, without blocking the event loop."""

    async def check(self, tool: str, input: Mapping[str, Any], *, cwd: Path | None = None) -> Decision:
        return await self._resolve_async(await self._judge_async(tool, input, cwd))

    async def __aenter__(self) -> "Self":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
