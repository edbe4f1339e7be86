"""The gate's answer to a call."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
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

    @property
    def allowed(self) -> bool:
        return self.verdict == "allow"

    def __bool__(self) -> bool:
        """So that `if gate.check(...)` cannot let a denied call through."""
        return self.allowed

    @property
    def refusal(self) -> str:
        """What to tell the model about a call that did not run."""
        cause = f"it needs the user's approval: {self.message}" if self.verdict == "ask" else self.message
        return (
            f"callgate blocked this call ({self.reason}): {cause.rstrip('.')}.\n"
            "Do not try another route to the same result; tell the user."
        )


def parse(tool: str, input: Mapping[str, Any], answer: Any) -> Decision:
    if answer["verdict"] not in ("allow", "ask", "deny"):
        raise ValueError(f"{answer['verdict']!r} is no verdict")
    parts = (Part(it["call"], it["verdict"], it["reason"], tuple(it.get("does", ()))) for it in answer["parts"])
    offers = (Offer(it["label"], tuple(it["rules"])) for it in answer["offers"])
    verdict, reason, message = answer["verdict"], str(answer["reason"]), str(answer["message"])
    return Decision(tool, input, verdict, reason, message, tuple(parts), tuple(offers))


def answered(decision: Decision, answer: object) -> Decision:
    """Only `True` approves. A text is the reason for a refusal."""
    if answer is True:
        return replace(decision, verdict="allow", reason="approved", message="the user approved")
    said = f": {answer}" if isinstance(answer, str) and answer else ""
    return replace(decision, verdict="deny", reason="refused", message=f"the user refused{said}")
