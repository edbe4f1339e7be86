"""The official MCP client talks to the public time server, with and without the proxy."""

import asyncio

import pytest
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import ElicitResult

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("mode", ["legacy", "auto"])]

NOON = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}


def client(mode, *proxy, **options):
    command, *arguments = [*proxy, "mcp-server-time"]
    return Client(stdio_client(StdioServerParameters(command=command, args=arguments)), mode=mode, **options)


def proxied(mode, *flags, **options):
    return client(mode, "callgate", "proxy", "--name", "time", *flags, "--", **options)


def set_rules(home, *rules):
    (home / ".callgate/approvals.yaml").write_text("rules:\n" + "".join(f"  - {rule}\n" for rule in rules))


async def test_allowed_calls_give_the_same_results(home, mode):
    set_rules(home, "allow: time/*({})")
    async with client(mode) as direct, proxied(mode) as gated:
        assert await gated.list_tools() == await direct.list_tools()
        for arguments in (NOON, {**NOON, "time": "never"}):
            assert await gated.call_tool("convert_time", arguments) == await direct.call_tool("convert_time", arguments)


async def test_a_denied_tool_is_hidden_and_an_ask_with_nobody_there_is_denied(home, mode):
    set_rules(home, "deny: time/get_current_time({})")
    async with proxied(mode) as gated:
        assert [tool.name for tool in (await gated.list_tools()).tools] == ["convert_time"]
        for tool, cause in (("get_current_time", "deny_rule"), ("convert_time", "nobody is there")):
            result = await gated.call_tool(tool, NOON)
            assert result.is_error and cause in result.content[0].text


async def test_an_ask_is_elicited(mode):
    answers = [("accept", {"allow": True}), ("accept", {"allow": False}), ("decline", None), ("cancel", None)]
    left = iter(answers)

    async def elicit(_, request):
        assert "time/convert_time" in request.message
        action, content = next(left)
        return ElicitResult(action=action, content=content)

    async with proxied(mode, elicitation_callback=elicit) as gated:
        assert [(await gated.call_tool("convert_time", NOON)).is_error for _ in answers] == [False, True, True, True]


async def test_an_ask_waits_for_the_inbox_while_other_messages_pass(inbox, mode):
    async with proxied(mode, "--wait", "30s") as gated:
        waiting = asyncio.create_task(gated.call_tool("convert_time", NOON))
        assert (await gated.list_tools()).tools
        assert (await asyncio.to_thread(inbox.answer_next, answer="allow"))["host"] == "proxy"
        assert "Tokyo" in (await waiting).content[0].text
