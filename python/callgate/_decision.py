"""The gate's answer to a call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["allow", "ask", "deny"]


@dataclass(frozen=True)
class Part:
    """One thing that the call would do, such as a command of a shell line."""

    call: str
    verdict: Verdict
    reason: str
    does: tuple[str, ...]


@dataclass(frozen=True)
class Offer:
    """Rules that, once saved, make the call pass."""

    label: str
    rules: tuple[str, ...]
    _call: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True)
class Decision:
    """Run the call only if `allowed` is true."""

    tool: str
    input: Mapping[str, Any]
    verdict: Verdict
    reason: str
    message: str
    parts: tuple[Part, ...] = ()
    offers: tuple[Offer, ...] = ()
    _call: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    _ledger_id: str | None = field(default=None, repr=False, compare=False)
    _refusal: str | None = field(default=None, repr=False, compare=False)
    _is_left_to_host: bool = field(default=False, repr=False, compare=False)

    @property
    def allowed(self) -> bool:
        return self.verdict == "allow"

    def __bool__(self) -> bool:
        """So that `if gate.check(...)` cannot let a denied call through."""
        return self.allowed

    @property
    def refusal(self) -> str:
        """What to tell the model about a call that did not run."""
        return self._refusal or f"callgate blocked this call ({self.reason}): {self.message}. Tell the user."


def parse(call: Mapping[str, Any], answer: Any) -> Decision:
    if answer["verdict"] not in ("allow", "ask", "deny"):
        raise ValueError(f"{answer['verdict']!r} is no verdict")
    parts = (Part(it["call"], it["verdict"], it["reason"], tuple(it.get("does", ()))) for it in answer["parts"])
    offers = (Offer(it["label"], tuple(it["rules"]), call) for it in answer["offers"])
    return Decision(
        tool=call["tool"],
        input=call["input"],
        verdict=answer["verdict"],
        reason=str(answer["reason"]),
        message=str(answer["message"]),
        parts=tuple(parts),
        offers=tuple(offers),
        _call=call,
        _ledger_id=answer.get("ledger_id"),
        _refusal=answer.get("refusal"),
        _is_left_to_host=answer.get("left_to_host") is True,
    )


def failure(tool: str, input: Mapping[str, Any], cause: BaseException) -> Decision:
    return Decision(tool, input, "deny", "error", f"callgate could not judge the call: {cause}")
