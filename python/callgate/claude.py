"""For the Claude Agent SDK: `ClaudeSDKClient(gated(ClaudeAgentOptions(...), gate))`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    HookContext,
    HookInput,
    HookJSONOutput,
    HookMatcher,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)

from callgate._decision import Decision
from callgate._gate import BaseGate

LONGEST_TIMEOUT = 2_000_000
"""Seconds. Claude Code's timers hold no more."""
MOST_REMEMBERED = 1000
"""Claude Code does not ask about every call that is left to it, so old ones are dropped."""


def gated(options: ClaudeAgentOptions, gate: BaseGate) -> ClaudeAgentOptions:
    """A hook judges every call, and `can_use_tool` takes the asks to the gate's `on_ask`, or else to the options' own."""
    judged: dict[str | None, Decision] = {}
    # The project stays where the agent started, wherever its shell goes.
    root = os.path.abspath(options.cwd or ".")

    async def judge(payload: Mapping[str, Any]) -> Decision:
        call = {**gate._call(payload["tool_name"], payload["tool_input"], payload["cwd"]), "root": root}
        request = {"host": "claude", "payload": payload, "root": root, "session": call["session"]}
        return await gate._decide_async({"hook": request}, call)

    async def before(event: HookInput, call_id: str | None, _: HookContext) -> HookJSONOutput:
        if event["hook_event_name"] != "PreToolUse":
            return {}
        decision = await judge(event)
        if decision.verdict == "ask" or decision._is_left_to_host:
            judged[call_id] = decision
        if len(judged) > MOST_REMEMBERED:
            del judged[next(iter(judged))]
        if decision._is_left_to_host:
            return {}
        why = decision.refusal if decision.verdict == "deny" else decision.message
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": decision.verdict,
                "permissionDecisionReason": why,
            }
        }

    async def can_use_tool(tool: str, input: dict[str, Any], context: ToolPermissionContext) -> PermissionResult:
        decision = judged.pop(context.tool_use_id, None)
        if decision is None or decision.input != input:
            # The agent's own rules ask, or another hook has changed the call.
            payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input, "cwd": root}
            decision = await judge(payload)
        if decision._is_left_to_host and options.can_use_tool:
            return await options.can_use_tool(tool, input, context)
        if decision.allowed:
            # An allow of ours does not answer a question that the agent has.
            decision = replace(decision, verdict="ask", message="the agent's own settings ask about it")
        decision = await gate._resolve_async(decision)
        if decision.verdict == "ask" and options.can_use_tool:
            return await options.can_use_tool(tool, input, context)
        return PermissionResultAllow() if decision.allowed else PermissionResultDeny(message=decision.refusal)

    hooks = dict(options.hooks or {})
    # The gate's own deadline comes first, since its error says more than a time-out.
    matcher = HookMatcher(hooks=[before], timeout=min(gate._seconds + 60, LONGEST_TIMEOUT), on_failure="block")
    hooks["PreToolUse"] = [matcher, *hooks.get("PreToolUse", [])]
    return replace(options, hooks=hooks, can_use_tool=can_use_tool)
