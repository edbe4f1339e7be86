"""For the OpenAI Agents SDK: `Agent(tools=approvals.tools([...]))`, then `await approvals.run(agent, prompt)`."""

import copy
import inspect
import json
from collections.abc import Iterable
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    RunContextWrapper,
    Runner,
    RunResult,
    RunState,
    Tool,
    ToolApprovalItem,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)

from callgate._decision import Decision, failure
from callgate._gate import BaseGate


class Approvals:
    """Sets each tool's `needs_approval`, and answers the interruptions that follow.

    The SDK does not always call `needs_approval`, so a guardrail has the last word before each tool runs.
    """

    def __init__(self, gate: BaseGate) -> None:
        self._gate = gate
        self._decided: dict[str | None, Decision] = {}

    def tools(self, tools: Iterable[Tool]) -> list[Tool]:
        """Copies of function tools, gated. For an MCP server, put `callgate proxy` in front of it."""
        return [self._gated(tool) for tool in tools]

    async def answer(self, result: RunResult) -> RunState[Any] | None:
        """The state to go on from. `None` if the run is over, or holds only approvals that the tools ask for themselves."""
        state = None
        for item in result.interruptions:
            check = self._check_of(item)
            if check is None:
                continue
            decision = await self._take_decision(check.tool.name, item.arguments, item.call_id)
            if decision.allowed and check.tool.needs_approval is not False:
                continue
            decision = await self._gate._resolve_async(decision)
            state = state or result.to_state()
            if decision.allowed:
                self._decided[item.call_id] = decision
                state.approve(item)
            else:
                state.reject(item, rejection_message=decision.refusal)
        return state

    async def run(self, agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        """As `Runner.run`."""
        result = await Runner.run(agent, input, **options)
        while state := await self.answer(result):
            result = await Runner.run(agent, state, **options)
        return result

    def _gated(self, tool: Tool) -> Tool:
        if not isinstance(tool, FunctionTool):
            raise TypeError(f"callgate gates function tools, and {tool.name} is a {type(tool).__name__}")
        check = _Check(self, tool)
        gated = copy.copy(tool)
        gated.needs_approval = check
        gated.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), ToolInputGuardrail(check.guard, "callgate")]
        return gated

    def _check_of(self, item: ToolApprovalItem) -> "_Check | None":
        """`None` if the interruption is not for one of the gated tools."""
        for tool in item.agent.tools:
            if isinstance(tool, FunctionTool) and tool.qualified_name == item.qualified_name:
                check = tool.needs_approval
                if isinstance(check, _Check) and check.approvals is self:
                    return check
        return None

    async def _take_decision(self, tool: str, arguments: str | dict[str, Any] | None, call_id: str | None) -> Decision:
        """What an earlier step has decided about this very call, or else a new verdict."""
        decision = self._decided.pop(call_id, None)
        try:
            input = arguments if isinstance(arguments, dict) else json.loads(arguments or "{}")
        except ValueError as cause:
            return failure(tool, {}, cause)
        if decision is not None and (decision.tool, decision.input) == (tool, input):
            return decision
        return await self._gate._judge_async(tool, input)


class _Check:
    """The gate in front of one tool. Calling it is that tool's `needs_approval`."""

    def __init__(self, approvals: Approvals, tool: FunctionTool) -> None:
        self.approvals = approvals
        self.tool = tool

    async def __call__(self, context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        decision = await self.approvals._take_decision(self.tool.name, arguments, call_id)
        self.approvals._decided[call_id] = decision
        if not decision.allowed:
            return True
        own = self.tool.needs_approval
        needs = own(context, arguments, call_id) if callable(own) else own
        return bool(await needs if inspect.isawaitable(needs) else needs)

    async def guard(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        call = data.context
        decision = await self.approvals._take_decision(self.tool.name, call.tool_arguments, call.tool_call_id)
        decision = await self.approvals._gate._resolve_async(decision)
        if decision.allowed:
            return ToolGuardrailFunctionOutput.allow()
        return ToolGuardrailFunctionOutput.reject_content(decision.refusal)
