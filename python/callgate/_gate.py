"""The gate, for threads and for asyncio."""

import asyncio
import inspect
import math
import os
import weakref
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from callgate._decision import Decision, Offer, failure, parse
from callgate._pool import Pool, start_thread
from callgate._process import packaged_binary

if TYPE_CHECKING:
    from typing_extensions import Self

Approver = Callable[[Decision], bool | str | Awaitable[bool | str]]
"""Decides a call that asks. Only `True` allows it; a text refuses it, and goes to the model."""

Path = str | os.PathLike[str]

FAILURES = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What a call that JSON cannot hold raises, or a child that dies, hangs or answers nonsense."""


class GateError(Exception):
    """The rule file is missing, or a grant could not be saved. Judging never raises this: a failure there is a deny."""


def _answer_request(decision: Decision, answer: object) -> dict[str, Any]:
    """Only `True` approves; a text is a refusal's reason."""
    return {
        "answer": {
            "call": decision._call,
            "allow": answer is True,
            "message": answer if isinstance(answer, str) else None,
            "ledger_id": decision._ledger_id,
        }
    }


class BaseGate:
    def __init__(
        self,
        *,
        rules: Path | None = None,
        mode: Literal["strict", "normal", "permissive", "yolo"] | None = None,
        cwd: Path | None = None,
        session: str | None = None,
        audience: Literal["personal", "team", "public"] | None = None,
        confined: bool = False,
        on_ask: Approver | None = None,
        wait: float = 0,
        record: bool = True,
        timeout: float = 10,
        binary: Path | None = None,
    ) -> None:
        """An ask goes to the inbox for `wait` seconds, and then to `on_ask`. `record` writes the ledger.

        `confined` states that shell commands run inside a sandbox that follows the policy.
        """
        if rules and not os.path.exists(rules):
            raise GateError(f"there is no rule file {os.path.abspath(rules)}")
        self.on_ask = on_ask
        self._cwd = cwd and os.path.abspath(cwd)
        self._session = session
        self._seconds = timeout + wait
        settings = {"--rules": rules and os.path.abspath(rules), "--approval": mode, "--audience": audience}
        command = [
            os.fspath(binary or packaged_binary()),
            *(f"{flag}={value}" for flag, value in settings.items() if value),
        ]
        command += ["check", "--batch", "--can-save", f"--wait={math.ceil(wait)}"]
        if confined:
            command.append("--confined")
        if record:
            command.append("--record")
        self._pool = Pool(command, self._seconds)
        weakref.finalize(self, self._pool.close)

    def judge(self, tool: str, input: Mapping[str, Any], *, cwd: Path | None = None) -> Decision:
        """The verdict before `on_ask`. It blocks, and each call that is judged at once gets a process of its own."""
        try:
            call = self._call(tool, input, cwd)
        except FAILURES as cause:
            return failure(tool, input, cause)
        return self._decide(call, call)

    def save(self, offer: Offer, scope: Literal["session", "here", "repo", "anywhere"] | None = None) -> None:
        """Saves an offer as grants, so that its call passes. The default scope is the call's repository or folder."""
        request = {"call": {**offer._call, "session": self._session}, "offer": {"rules": offer.rules}, "scope": scope}
        try:
            is_saved, message = self._pool.exchange({"save": request}, lambda it: (it["saved"], it["message"]))
        except FAILURES as cause:
            raise GateError(f"callgate could not save the offer: {cause}") from cause
        if is_saved is not True:
            raise GateError(message)

    def close(self) -> None:
        """Ends the gate's processes. A call that still waits is withdrawn, and denied."""
        self._pool.close()

    def _call(self, tool: str, input: Mapping[str, Any], cwd: Path | None) -> dict[str, Any]:
        folder = os.path.abspath(cwd or self._cwd or ".")
        return {"tool": tool, "input": dict(input), "cwd": folder, "session": self._session}

    def _decide(self, request: Mapping[str, Any], call: Mapping[str, Any]) -> Decision:
        try:
            return self._pool.exchange(request, lambda answer: parse(call, answer))
        except FAILURES as cause:
            return failure(call["tool"], call["input"], cause)

    async def _decide_async(self, request: Mapping[str, Any], call: Mapping[str, Any]) -> Decision:
        try:
            return await self._pool.exchange_async(request, lambda answer: parse(call, answer))
        except FAILURES as cause:
            return failure(call["tool"], call["input"], cause)

    def _answer(self, decision: Decision, answer: object) -> Decision:
        """Hands a person's answer to the gate, which records it."""
        return self._decide(_answer_request(decision, answer), decision._call)

    def _resolve(self, decision: Decision) -> Decision:
        if decision.verdict != "ask" or not self.on_ask:
            return decision
        answer = self.on_ask(decision)
        if inspect.iscoroutine(answer):
            answer.close()
            raise TypeError("an async on_ask needs AsyncGate")
        return self._answer(decision, answer)

    async def _judge_async(self, tool: str, input: Mapping[str, Any], cwd: Path | None = None) -> Decision:
        try:
            call = self._call(tool, input, cwd)
        except FAILURES as cause:
            return failure(tool, input, cause)
        return await self._decide_async(call, call)

    async def _resolve_async(self, decision: Decision) -> Decision:
        on_ask = self.on_ask
        if decision.verdict != "ask" or not on_ask:
            return decision
        # A plain callback may block, as `input()` does.
        answer = await asyncio.wrap_future(start_thread(lambda: on_ask(decision)))
        if inspect.isawaitable(answer):
            answer = await answer
        return await self._decide_async(_answer_request(decision, answer), decision._call)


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
