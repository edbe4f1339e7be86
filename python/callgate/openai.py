"""For the OpenAI Agents SDK: `Agent(tools=approvals.tools([...]))`, then `await approvals.run(agent, prompt)`."""

import copy
import inspect
from collections.abc import Iterable
from typing import Any

from agents import Agent, FunctionTool, RunContextWrapper, Runner, RunResult, RunState, Tool

from callgate._decision import Decision
from callgate._gate import BaseGate


class Approvals:
    """Sets each tool's `needs_approval`, and answers the interruptions that follow."""

    def __init__(self, gate: BaseGate) -> None:
        self._gate = gate
        self._stopped: dict[str | None, Decision] = {}

    def tools(self, tools: Iterable[Tool]) -> list[Tool]:
        """Copies of function tools, gated. For an MCP server, put `callgate proxy` in front of it."""
        return [self._gated(tool) for tool in tools]

    def _gated(self, tool: Tool) -> Tool:
        if not isinstance(tool, FunctionTool):
            raise TypeError(f"callgate gates function tools, and {tool.name} is a {type(tool).__name__}")
        own = tool.needs_approval

        async def needs_approval(context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
            decision = self._stopped.get(call_id)
            if decision is None or decision.input != arguments:
                decision = await self._gate._judge_async(tool.name, arguments)
            if not decision.allowed:
                self._stopped[call_id] = decision
                return True
            needs = own(context, arguments, call_id) if callable(own) else own
            return bool(await needs if inspect.isawaitable(needs) else needs)

        gated = copy.copy(tool)
        gated.needs_approval = needs_approval
        return gated

    async def answer(self, result: RunResult) -> RunState[Any] | None:
        """The state to go on from. `None` if the run is over, or holds only approvals that the tools ask for themselves."""
        ours = [
            (item, self._stopped.pop(item.call_id)) for item in result.interruptions if item.call_id in self._stopped
        ]
        if not ours:
            return None
        state = result.to_state()
        for item, decision in ours:
            decision = await self._gate._resolve_async(decision)
            if decision.allowed:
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
