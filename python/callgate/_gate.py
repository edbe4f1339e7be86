"""The gate, for threads and for asyncio."""

import asyncio
import inspect
import math
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from callgate._decision import Decision, Offer, failure, parse
from callgate._process import Process, packaged_binary

if TYPE_CHECKING:
    from typing_extensions import Self

Approver = Callable[[Decision], bool | str | Awaitable[bool | str]]
"""Decides a call that asks. Only `True` allows it; a text refuses it, and goes to the model."""

Path = str | os.PathLike[str]
T = TypeVar("T")

FAILURES = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What a call that JSON cannot hold raises, or a child that dies, hangs or answers nonsense."""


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
        self._cwd = cwd and os.path.abspath(cwd)
        self._session = session
        self._seconds = timeout + wait
        settings = {"--rules": rules and os.path.abspath(rules), "--approval": mode, "--audience": audience}
        self._command = [
            os.fspath(binary or packaged_binary()),
            *(f"{flag}={value}" for flag, value in settings.items() if value),
        ]
        self._command += ["check", "--batch", "--can-save", f"--wait={math.ceil(wait)}"]
        if record:
            self._command.append("--record")
        self._idle: list[Process] = []
        self._lock = threading.Lock()
        weakref.finalize(self, _close_all, self._idle)

    def judge(self, tool: str, input: Mapping[str, Any], *, cwd: Path | None = None) -> Decision:
        """The verdict before `on_ask`. It blocks, and each call that is judged at once gets a process of its own."""
        try:
            folder = os.path.abspath(cwd or self._cwd or ".")
            call = {"tool": tool, "input": dict(input), "cwd": folder, "session": self._session}
            return self._exchange(call, lambda answer: parse(call, answer))
        except FAILURES as cause:
            return failure(tool, input, cause)

    def _answer(self, decision: Decision, answer: object) -> Decision:
        """Hands a person's answer to the gate, which records it. Only `True` approves; a text is a refusal's reason."""
        request = {
            "call": decision._call,
            "allow": answer is True,
            "message": answer if isinstance(answer, str) else None,
            "ledger_id": decision._ledger_id,
        }
        try:
            return self._exchange({"answer": request}, lambda reply: parse(decision._call, reply))
        except FAILURES as cause:
            return failure(decision.tool, decision.input, cause)

    def _exchange(self, request: Mapping[str, Any], read: Callable[[Any], T]) -> T:
        """A process is used again only if `read` has made sense of its answer."""
        process = self._take_process()
        try:
            outcome = read(process.exchange(request, self._seconds))
        except BaseException:
            process.close()
            raise
        with self._lock:
            self._idle.append(process)
        return outcome

    def _take_process(self) -> Process:
        with self._lock:
            while self._idle:
                process = self._idle.pop()
                if process.is_usable():
                    return process
                process.close()
        return Process(self._command)

    def save(self, offer: Offer, scope: Literal["session", "here", "repo", "anywhere"] | None = None) -> None:
        """Saves an offer as grants, so that its call passes. The default scope is the call's repository or folder."""
        request = {"call": {**offer._call, "session": self._session}, "offer": {"rules": offer.rules}, "scope": scope}
        try:
            is_saved, message = self._exchange({"save": request}, lambda reply: (reply["saved"], reply["message"]))
        except FAILURES as cause:
            raise GateError(f"callgate could not save the offer: {cause}") from cause
        if is_saved is not True:
            raise GateError(message)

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
        return self._answer(decision, answer)

    async def _judge_async(self, tool: str, input: Mapping[str, Any], cwd: Path | None = None) -> Decision:
        return await asyncio.to_thread(self.judge, tool, input, cwd=cwd)

    async def _resolve_async(self, decision: Decision) -> Decision:
        if decision.verdict != "ask" or not self.on_ask:
            return decision
        # A plain callback may block, as `input()` does.
        answer = await asyncio.to_thread(self.on_ask, decision)
        if inspect.isawaitable(answer):
            answer = await answer
        return await asyncio.to_thread(self._answer, decision, answer)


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
