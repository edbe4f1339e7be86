"""Each SDK runs a scripted model that makes four calls: one allowed, one denied, one approved and one refused."""

import asyncio
import json
from pathlib import Path

import agents
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from callgate import Gate
from callgate.claude import gated
from callgate.langchain import GateMiddleware
from callgate.openai import Approvals
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, Transport
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

LINES = ["ls", "npm publish", "npm test", "make"]


class Scene:
    def __init__(self):
        self.ran, self.asked = [], []
        self.gate = Gate(on_ask=self.on_ask)

        def shell(command: str) -> str:
            """Runs a command."""
            self.ran.append(command)
            return "done"

        self.shell = shell

    def on_ask(self, decision):
        self.asked.append(decision.input["command"])
        return decision.input["command"] == "npm test" or "not that"

    def check(self, told):
        assert (self.ran, self.asked) == (["ls", "npm test"], ["npm test", "make"])
        assert "CI publishes" in str(told) and "the user refused: not that" in str(told)


@pytest.mark.anyio
async def test_openai_agents():
    agents.set_tracing_disabled(True)
    scene = Scene()
    steps = [[function_call("shell", {"command": line}, call_id=line)] for line in LINES]
    model = ScriptedModel([*steps, [assistant_message("over")]])
    approvals = Approvals(scene.gate)
    agent = agents.Agent("coder", model=model, tools=approvals.tools([agents.function_tool(scene.shell)]))
    assert (await approvals.run(agent, "go")).final_output == "over"
    scene.check(model.last_call.input)
    with pytest.raises(TypeError):
        approvals.tools([agents.WebSearchTool()])


def ledger(home):
    return [json.loads(line) for line in (home / ".callgate/ledger.jsonl").read_text().splitlines()]


def openai_agent(lines, tool, approvals, **arguments):
    agents.set_tracing_disabled(True)
    steps = [[function_call("shell", {"command": line, **arguments}, call_id=line)] for line in lines]
    model = ScriptedModel([*steps, [assistant_message("over")]])
    return agents.Agent("coder", model=model, tools=approvals.tools([tool]))


def shell_with_a_default(scene, **options):
    """The SDK does not call `needs_approval` when it fills in or converts an argument."""

    def shell(command: str, timeout: float = 5) -> str:
        return scene.shell(command)

    return agents.function_tool(shell, strict_mode=False, **options)


@pytest.mark.anyio
@pytest.mark.parametrize("arguments", [{}, {"timeout": 3}])
async def test_openai_judges_what_the_sdk_interrupts_by_itself(arguments, home):
    scene = Scene()
    approvals = Approvals(scene.gate)
    agent = openai_agent(LINES, shell_with_a_default(scene), approvals, **arguments)
    assert (await approvals.run(agent, "go")).final_output == "over"
    scene.check(agent.model.last_call.input)
    assert len([line for line in ledger(home) if not line.get("repeated")]) == len(LINES)


@pytest.mark.anyio
@pytest.mark.parametrize("always", [False, True])
async def test_an_apps_own_approval_does_not_get_past_the_gate(always):
    scene = Scene()
    agent = openai_agent(LINES, shell_with_a_default(scene), Approvals(scene.gate))
    result = await agents.Runner.run(agent, "go")
    while result.interruptions:
        state = result.to_state()
        state.approve(result.interruptions[0], always_approve=always)
        result = await agents.Runner.run(agent, state)
    scene.check(agent.model.last_call.input)


@pytest.mark.anyio
async def test_a_tools_own_need_for_approval_is_left_to_the_app():
    scene = Scene()
    approvals = Approvals(scene.gate)
    result = await approvals.run(
        openai_agent(["ls"], shell_with_a_default(scene, needs_approval=True), approvals), "go"
    )
    assert (len(result.interruptions), scene.ran) == (1, [])


class ChatModel(GenericFakeChatModel):
    def bind_tools(self, *_, **__):
        return self


def chat_model(lines):
    calls = [AIMessage("", tool_calls=[{"name": "shell", "args": {"command": line}, "id": line}]) for line in lines]
    return ChatModel(messages=iter([*calls, "over"]))


@pytest.mark.parametrize("is_async", [False, True])
def test_langchain(is_async):
    scene = Scene()
    agent = create_agent(chat_model(LINES), [scene.shell], middleware=[GateMiddleware(scene.gate)])
    scene.check(asyncio.run(agent.ainvoke({"messages": "go"})) if is_async else agent.invoke({"messages": "go"}))


@pytest.mark.parametrize(("answer", "ran"), [("approve", ["make"]), ("reject", [])])
def test_langchain_interrupts_without_a_callback(answer, ran):
    scene, thread = Scene(), {"configurable": {"thread_id": "one"}}
    agent = create_agent(
        chat_model(["make"]), [scene.shell], middleware=[GateMiddleware(Gate())], checkpointer=InMemorySaver()
    )
    (pause,) = agent.invoke({"messages": "go"}, thread)["__interrupt__"]
    assert (pause.value["action_requests"][0]["args"], scene.ran) == ({"command": "make"}, [])
    agent.invoke(Command(resume={"decisions": [{"type": answer}]}), thread)
    assert scene.ran == ran


@pytest.mark.parametrize("is_async", [False, True])
def test_a_turns_asks_make_one_interrupt_and_a_rejection_outranks_a_new_grant(is_async, home):
    scene, thread = Scene(), {"configurable": {"thread_id": "one"}}
    calls = [{"name": "shell", "args": {"command": line}, "id": line} for line in ["make", "npm test", "npm publish"]]
    model = ChatModel(messages=iter([AIMessage("", tool_calls=calls), "over"]))
    agent = create_agent(model, [scene.shell], middleware=[GateMiddleware(Gate())], checkpointer=InMemorySaver())

    def invoke(input):
        return asyncio.run(agent.ainvoke(input, thread)) if is_async else agent.invoke(input, thread)

    (pause,) = invoke({"messages": "go"})["__interrupt__"]
    assert [action["args"]["command"] for action in pause.value["action_requests"]] == ["make", "npm test"]
    scene.gate.save(Gate(record=False).check("shell", {"command": "make"}).offers[0])
    state = invoke(Command(resume={"decisions": [{"type": "reject"}, {"type": "approve"}]}))
    assert (scene.ran, list(state)) == (["npm test"], ["messages"])
    about_make = [line for line in ledger(home) if line["call"]["input"]["command"] == "make"]
    assert [(line["verdict"], line.get("answer")) for line in about_make] == [("ask", None), ("deny", "no")]


class ScriptedClaude(Transport):
    """Claude Code's side of the SDK's control protocol."""

    def __init__(self, scene):
        self.scene, self.told = scene, []
        self.sent, self.replies = asyncio.Queue(), asyncio.Queue()

    async def write(self, data):
        message = json.loads(data)
        if message["type"] == "control_request":
            (matcher,) = message["request"]["hooks"]["PreToolUse"]
            self.hook = matcher["hookCallbackIds"][0]
            assert matcher["onFailure"] == "block"
            answer = {"hook_on_failure_supported": True}
            response = {"subtype": "success", "request_id": message["request_id"], "response": answer}
            self.sent.put_nowait({"type": "control_response", "response": response})
        elif message["type"] == "control_response":
            self.replies.put_nowait(message["response"]["response"])

    async def request(self, **request):
        self.sent.put_nowait({"type": "control_request", "request_id": "r", "request": request})
        return await asyncio.wait_for(self.replies.get(), 30)

    async def before(self, tool, input, cwd="."):
        event = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input, "cwd": cwd}
        said = await self.request(subtype="hook_callback", callback_id=self.hook, input=event, tool_use_id="one")
        return said.get("hookSpecificOutput", {}).get("permissionDecision")

    async def call(self, line):
        input = {"command": line}
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input, "cwd": "."}
        said = (await self.request(subtype="hook_callback", callback_id=self.hook, input=event, tool_use_id=line))[
            "hookSpecificOutput"
        ]
        verdict = said["permissionDecision"]
        if verdict == "ask":
            said = await self.request(subtype="can_use_tool", tool_name="Bash", input=input, tool_use_id=line)
            verdict = said["behavior"]
        self.told.append(self.scene.shell(line) if verdict == "allow" else said)

    async def read_messages(self):
        while True:
            yield await self.sent.get()

    def is_ready(self):
        return True

    async def connect(self):
        pass

    close = end_input = connect


@pytest.mark.anyio
async def test_claude_agent_sdk():
    scene = Scene()
    claude = ScriptedClaude(scene)
    async with ClaudeSDKClient(gated(ClaudeAgentOptions(), scene.gate), transport=claude):
        for line in LINES:
            await claude.call(line)
    scene.check(claude.told)


@pytest.mark.anyio
async def test_claudes_project_stays_put_and_what_lies_outside_is_left_to_claude(home):
    (home / ".callgate/approvals.yaml").write_text("""rules:\n  - deny: "read({'path': 'private/*'})"\n""")
    Path("sub").mkdir()
    claude = ScriptedClaude(Scene())
    async with ClaudeSDKClient(gated(ClaudeAgentOptions(), Gate()), transport=claude):
        assert await claude.before("Bash", {"command": "cat ../private/a"}, str(home / "app/sub")) == "deny"
        assert await claude.before("Read", {"file_path": str(home / "app/a")}) == "allow"
        outside = {"file_path": "/etc/debian_version"}
        assert await claude.before("Read", outside) is None
        said = await claude.request(subtype="can_use_tool", tool_name="Read", input=outside, tool_use_id="one")
        assert said["behavior"] == "deny"
