"""For the Claude Agent SDK: `ClaudeSDKClient(gated(ClaudeAgentOptions(...), gate))`."""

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


def gated(options: ClaudeAgentOptions, gate: BaseGate) -> ClaudeAgentOptions:
    """A hook judges every call, and `can_use_tool` takes the asks to the gate's `on_ask`, or else to the options' own."""
    judged: dict[str | None, Decision] = {}

    async def before(event: HookInput, call_id: str | None, _: HookContext) -> HookJSONOutput:
        if event["hook_event_name"] != "PreToolUse":
            return {}
        decision = await gate._judge_async(event["tool_name"], event["tool_input"], event["cwd"])
        if decision.verdict == "ask":
            judged[call_id] = decision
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
            # The agent's own rules ask, or another hook has changed the call. An allow of ours answers neither.
            decision = await gate._judge_async(tool, input, options.cwd)
            if decision.allowed:
                decision = replace(decision, verdict="ask", message="the agent's own settings ask about it")
        decision = await gate._resolve_async(decision)
        if decision.verdict == "ask" and options.can_use_tool:
            return await options.can_use_tool(tool, input, context)
        return PermissionResultAllow() if decision.allowed else PermissionResultDeny(message=decision.refusal)

    hooks = dict(options.hooks or {})
    # The SDK lets a call go on when a hook times out, so the gate's own deadline must come first.
    hooks["PreToolUse"] = [HookMatcher(hooks=[before], timeout=gate._seconds + 60), *hooks.get("PreToolUse", [])]
    return replace(options, hooks=hooks, can_use_tool=can_use_tool)
