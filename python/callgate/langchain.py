"""For LangChain: `create_agent(model, tools, middleware=[GateMiddleware(gate)])`."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from typing import Annotated, Any

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse, ToolCallRequest
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt
from typing_extensions import NotRequired

from callgate._decision import Decision
from callgate._gate import BaseGate

Outcome = ToolMessage | Command[Any]
Stored = dict[str, dict[str, Any]]
"""The decisions on one turn's calls by their ids, in a form that a checkpoint can hold."""


class GateState(AgentState[Any]):
    callgate_decisions: NotRequired[Annotated[Stored, PrivateStateAttr]]


class GateMiddleware(AgentMiddleware[GateState]):
    """Without `on_ask`, a turn's asks interrupt the graph as `HumanInTheLoopMiddleware` does. Put it last in the list.

    LangGraph runs an interrupted step again, so calls are judged in the step before, and the decisions are stored.
    """

    state_schema = GateState

    def __init__(self, gate: BaseGate) -> None:
        self._gate = gate

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ExtendedModelResponse:
        response = handler(request)
        calls = self._to_judge_now(response)
        return _with_decisions(response, calls, [self._gate.judge(call["name"], call["args"]) for call in calls])

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ExtendedModelResponse:
        response = await handler(request)
        calls = self._to_judge_now(response)
        decisions = await asyncio.gather(*(self._gate._judge_async(call["name"], call["args"]) for call in calls))
        return _with_decisions(response, calls, decisions)

    def after_model(self, state: GateState, runtime: Runtime) -> dict[str, Any] | None:
        stored = state.get("callgate_decisions", {})
        asks = {id: Decision(**fields) for id, fields in stored.items() if fields["verdict"] == "ask"}
        if not asks:
            return None
        actions = [{"name": it.tool, "args": it.input, "description": it.message} for it in asks.values()]
        reviews = [{"action_name": it.tool, "allowed_decisions": ["approve", "reject"]} for it in asks.values()]
        answers = interrupt({"action_requests": actions, "review_configs": reviews})["decisions"]
        if len(answers) != len(asks):
            raise ValueError(f"{len(asks)} calls wait for a decision, and {len(answers)} came")
        # An allow from before the pause may have been revoked since, so it is dropped and judged again.
        decided = {id: fields for id, fields in stored.items() if fields["verdict"] == "deny"}
        for (id, decision), answer in zip(asks.items(), answers, strict=True):
            decided[id] = _to_store(self._gate._answer(decision, answer["type"] == "approve" or answer.get("message")))
        return {"callgate_decisions": decided}

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Outcome]) -> Outcome:
        decision = _stored_for(request)
        if decision is None:
            decision = self._gate._resolve(self._gate.judge(request.tool_call["name"], request.tool_call["args"]))
        return handler(request) if decision.allowed else _refusal(decision, request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        decision = _stored_for(request)
        if decision is None:
            decision = await self._gate._judge_async(request.tool_call["name"], request.tool_call["args"])
            decision = await self._gate._resolve_async(decision)
        return await handler(request) if decision.allowed else _refusal(decision, request)

    def _to_judge_now(self, response: ModelResponse) -> list[ToolCall]:
        """With `on_ask` nothing is interrupted, and each call is judged just before it runs."""
        if self._gate.on_ask:
            return []
        # A call that only carries structured output comes with its result.
        answered = {message.tool_call_id for message in response.result if isinstance(message, ToolMessage)}
        calls = [call for message in response.result if isinstance(message, AIMessage) for call in message.tool_calls]
        return [call for call in calls if call["id"] not in answered]


def _to_store(decision: Decision) -> dict[str, Any]:
    return asdict(replace(decision, parts=(), offers=()))


def _with_decisions(response: ModelResponse, calls: list[ToolCall], decisions: list[Decision]) -> ExtendedModelResponse:
    stored = {str(call["id"]): _to_store(decision) for call, decision in zip(calls, decisions, strict=True)}
    return ExtendedModelResponse(response, Command(update={"callgate_decisions": stored}))


def _stored_for(request: ToolCallRequest) -> Decision | None:
    """`None` too if another middleware has changed the call since."""
    call = request.tool_call
    fields = request.state.get("callgate_decisions", {}).get(str(call["id"]))
    if fields is None or (fields["tool"], fields["input"]) != (call["name"], call["args"]):
        return None
    return Decision(**fields)


def _refusal(decision: Decision, request: ToolCallRequest) -> ToolMessage:
    return ToolMessage(decision.refusal, tool_call_id=request.tool_call["id"], name=decision.tool, status="error")
