"""For LangChain: `create_agent(model, tools, middleware=[GateMiddleware(gate)])`."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command, interrupt

from callgate._decision import Decision
from callgate._gate import BaseGate

Outcome = ToolMessage | Command[Any]


class GateMiddleware(AgentMiddleware):
    """Without `on_ask`, an ask interrupts the graph as `HumanInTheLoopMiddleware` does. Put it last in the list."""

    def __init__(self, gate: BaseGate) -> None:
        self._gate = gate

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Outcome]) -> Outcome:
        decision = self._gate._resolve(self._gate.judge(request.tool_call["name"], request.tool_call["args"]))
        return self._refusal(decision, request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        decision = await self._gate._judge_async(request.tool_call["name"], request.tool_call["args"])
        return self._refusal(await self._gate._resolve_async(decision), request) or await handler(request)

    def _refusal(self, decision: Decision, request: ToolCallRequest) -> ToolMessage | None:
        if decision.verdict == "ask":
            action = {"name": decision.tool, "args": decision.input, "description": decision.message}
            review = {"action_name": decision.tool, "allowed_decisions": ["approve", "reject"]}
            (answer,) = interrupt({"action_requests": [action], "review_configs": [review]})["decisions"]
            decision = self._gate._answer(decision, answer["type"] == "approve" or answer.get("message"))
        if decision.allowed:
            return None
        return ToolMessage(decision.refusal, tool_call_id=request.tool_call["id"], name=decision.tool, status="error")
