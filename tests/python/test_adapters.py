"""Each SDK runs a scripted model that makes four calls: one allowed, one denied, one approved and one refused."""

import asyncio
import json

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


class ScriptedClaude(Transport):
    """Claude Code's side of the SDK's control protocol."""

    def __init__(self, scene):
        self.scene, self.told = scene, []
        self.sent, self.replies = asyncio.Queue(), asyncio.Queue()

    async def write(self, data):
        message = json.loads(data)
        if message["type"] == "control_request":
            self.hook = message["request"]["hooks"]["PreToolUse"][0]["hookCallbackIds"][0]
            self.sent.put_nowait(
                {"type": "control_response", "response": {"subtype": "success", "request_id": message["request_id"]}}
            )
        elif message["type"] == "control_response":
            self.replies.put_nowait(message["response"]["response"])

    async def request(self, **request):
        self.sent.put_nowait({"type": "control_request", "request_id": "r", "request": request})
        return await asyncio.wait_for(self.replies.get(), 30)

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
