"""`toolset mcp` with the official Python client, in the protocol with a handshake and in the one without."""

import asyncio
import contextlib
import json
import tempfile

import grpc
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult, ToolListChangedNotification

from support import PATIENCE
from support.relay import Relay
from support.stall import Stall
from support.workspace import BINARY

pytestmark = pytest.mark.anyio

HANDSHAKE, STATELESS = "2025-11-25", "2026-07-28"
BOAT = {"name": "boats/1"}


@pytest.fixture(autouse=True)
def toolsets(workspace):
    workspace.toolset(
        "harbor.v1.Harbor",
        "GetBoat",
        "ScrapBoat",
        "ListBoats",
        "Ping",
        discovered_method_names=["GetBoat", "ScrapBoat"],
    )
    workspace.toolset("harbor.v1.Types", "Plain", name="types", discovered_method_names=["Plain"])


@pytest.fixture(params=[HANDSHAKE, STATELESS])
def version(request):
    return request.param


@pytest.fixture
def connect(workspace, version):
    @contextlib.asynccontextmanager
    async def connect(*flags, tools="tools", **options):
        server = StdioServerParameters(
            command=BINARY, args=["mcp", "--tool", tools, *flags], cwd=workspace.root, env=workspace.environment
        )
        mode = "legacy" if version == HANDSHAKE else "auto"
        async with asyncio.timeout(PATIENCE), Client(server, mode=mode, **options) as client:
            assert client.protocol_version == version
            yield client

    return connect


class User:
    """Gives the same answer to every question."""

    def __init__(self, action):
        self.action, self.questions = action, []

    async def __call__(self, _, question):
        self.questions.append(question.message)
        return ElicitResult(action=self.action, content={} if self.action == "accept" else None)


async def hints(client):
    """Each listed tool's `readOnlyHint`."""
    return {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}


def failure(result):
    assert result.is_error
    return result.structured_content["error"]["message"]


async def test_nothing_is_dialled_before_the_first_listing_and_once_after(workspace, serve, connect):
    with Relay(serve().port) as relay:
        workspace.configure(engine=relay.url)
        async with connect():
            pass
        assert relay.connections == 0
        async with connect(tools="tools,types") as client:
            await client.list_tools()
            assert relay.connections == 1
            await client.call_tool("Harbor_GetBoat", BOAT)
            await client.call_tool("Types_Plain", {})
            await client.list_tools()
        assert relay.connections == 1


async def test_an_engine_that_is_down_hides_no_other_and_is_listed_once_it_is_up(workspace, serve, connect):
    with tempfile.TemporaryDirectory() as folder:
        workspace.configure(engine=serve().url, late=f"unix:{folder}/late")
        workspace.toolset("legacy.v1.Legacy", name="late", engine="late", discovered_method_names=["Echo"])
        async with connect(tools="late,types") as client:
            assert list(await hints(client)) == ["Types_Plain"]
            assert "`late`" in failure(await client.call_tool("Legacy_Echo", {"id": 1}))
            serve(socket=f"{folder}/late")
            assert list(await hints(client)) == ["Legacy_Echo", "Types_Plain"]


async def test_the_listing_is_what_the_command_line_shows(workspace, echo, connect):
    async with connect("--all") as client:
        listed = (await client.list_tools()).tools
    shown = workspace.tools()
    del shown["Harbor_Discover"]
    assert {tool.name: (tool.description, tool.input_schema) for tool in listed} == {
        name: (tool["description"], tool["input_schema"]) for name, tool in shown.items()
    }


async def test_all_lists_every_method_and_only_reads_are_hinted(echo, connect):
    async with connect("--all") as client:
        assert not client.instructions
        assert await hints(client) == {
            "Harbor_GetBoat": True,
            "Harbor_ListBoats": True,
            "Harbor_ScrapBoat": False,
            "Harbor_Ping": False,
        }


async def test_discovery_announces_a_longer_list(echo, connect, version):
    announced = asyncio.Event()

    async def notice(message):
        if isinstance(message, ToolListChangedNotification):
            announced.set()

    async with connect(message_handler=notice) as client, contextlib.AsyncExitStack() as stack:
        before = list(await hints(client))
        assert before == ["Harbor_Discover", "Harbor_GetBoat", "Harbor_ScrapBoat"]
        assert "Discover" in client.instructions
        if version == STATELESS:
            subscription = await stack.enter_async_context(client.listen(tools_list_changed=True))
        assert not (await client.call_tool("Harbor_Discover", {"tools": ["Harbor_ListBoats"]})).is_error
        await (anext(subscription) if version == STATELESS else announced.wait())
        assert list(await hints(client)) == [*before, "Harbor_ListBoats"]
        assert echo.calls == []
        assert not (await client.call_tool("Harbor_ListBoats", {})).is_error


async def test_a_method_can_be_called_before_it_is_discovered(echo, connect):
    async with connect() as client:
        assert not (await client.call_tool("Harbor_ListBoats", {})).is_error
    assert [call.method for call in echo.calls] == ["ListBoats"]


async def test_read_only_neither_lists_nor_discovers_nor_calls_a_write(echo, connect):
    async with connect("--read-only", "--yes") as client:
        assert (await client.call_tool("Harbor_Discover", {"tools": ["Harbor_Ping"]})).is_error
        assert await hints(client) == {"Harbor_Discover": True, "Harbor_GetBoat": True}
        assert "no tool" in failure(await client.call_tool("Harbor_ScrapBoat", BOAT))
    assert echo.calls == []


async def test_a_read_runs_unasked_and_its_result_is_structured(echo, connect):
    user, arguments = User("decline"), {"big": str(2**63 - 1), "crew": [{"given_name": "Åse"}]}
    async with connect(tools="types", elicitation_callback=user) as client:
        result = await client.call_tool("Types_Plain", arguments)
    assert not result.is_error
    assert result.structured_content == json.loads(result.content[0].text) == arguments
    assert user.questions == []


async def test_a_write_is_shown_whole_and_each_approval_sends_it_once(echo, connect):
    user = User("accept")
    async with connect(elicitation_callback=user) as client:
        for count in (1, 2):
            assert not (await client.call_tool("Harbor_ScrapBoat", BOAT)).is_error
            assert len(user.questions) == len(echo.calls) == count
    heading, request = user.questions[0].split("\n", 1)
    assert "Harbor/ScrapBoat" in heading
    assert echo.url in heading
    assert json.loads(request) == BOAT


@pytest.mark.parametrize("action", ["decline", "cancel"])
async def test_a_write_that_is_not_accepted_is_not_sent(echo, connect, action):
    async with connect(elicitation_callback=User(action)) as client:
        assert "rejected" in failure(await client.call_tool("Harbor_ScrapBoat", BOAT))
    assert echo.calls == []


async def test_a_client_that_cannot_ask_is_refused_unless_it_asks_by_itself(echo, connect):
    async with connect() as client:
        assert "--yes" in failure(await client.call_tool("Harbor_ScrapBoat", BOAT))
    assert echo.calls == []
    async with connect("--yes") as client:
        assert not (await client.call_tool("Harbor_ScrapBoat", BOAT)).is_error
    assert len(echo.calls) == 1


@pytest.mark.parametrize("version", [STATELESS])
async def test_an_answer_counts_once_and_only_for_the_request_that_was_shown(echo, connect):
    async with connect(elicitation_callback=User("decline")) as client:

        async def scrap(arguments, **answer):
            return await client.session.call_tool("Harbor_ScrapBoat", arguments, allow_input_required=True, **answer)

        question = await scrap(BOAT)
        answer = {
            "request_state": question.request_state,
            "input_responses": {key: ElicitResult(action="accept", content={}) for key in question.input_requests},
        }
        assert (await scrap({"name": "boats/2"}, **answer)).result_type == "input_required"
        assert (await scrap(BOAT, **answer)).result_type == "complete"
        assert (await scrap(BOAT, **answer)).result_type == "input_required"
    assert [call.request.name for call in echo.calls] == ["boats/1"]


async def test_a_deny_rule_beats_yes_and_holds_from_the_moment_it_is_saved(workspace, echo, connect):
    rule = {"tool": "Harbor_ScrapBoat", "mode": "PERMISSION_MODE_DENY", "argument": "name", "pattern": "/1$"}
    async with connect("--yes") as client:
        await client.list_tools()
        workspace.configure(engine=echo.url, rules=[rule])
        assert "not permitted" in failure(await client.call_tool("Harbor_ScrapBoat", BOAT))
        assert not (await client.call_tool("Harbor_ScrapBoat", {"name": "boats/2"})).is_error
    assert [call.request.name for call in echo.calls] == ["boats/2"]


async def test_an_untrusted_repository_is_not_dialled_until_it_is_trusted(workspace, serve, connect):
    with Relay(serve().port) as relay:
        workspace.configure(engine=relay.url, trust=False)
        async with connect("--yes") as client:
            assert await hints(client) == {}
            assert "toolset trust" in failure(await client.call_tool("Harbor_GetBoat", BOAT))
            assert relay.connections == 0
            workspace.run("trust", "--yes")
            assert "Harbor_GetBoat" in await hints(client)
            workspace.run("trust", "--revoke")
            assert "toolset trust" in failure(await client.call_tool("Harbor_GetBoat", BOAT))


async def test_failures_are_tool_errors_that_a_model_can_act_on(echo, connect):
    echo.replies["GetBoat"] = lambda _, context: context.abort(grpc.StatusCode.NOT_FOUND, "no such boat")
    user = User("accept")
    async with connect(elicitation_callback=user) as client:
        assert "nmae: " in failure(await client.call_tool("Harbor_ScrapBoat", {"nmae": "boats/1"}))
        assert (user.questions, echo.calls) == ([], [])
        result = await client.call_tool("Harbor_GetBoat", BOAT)
    assert result.is_error
    assert result.structured_content == {"error": {"code": 5, "status": "NOT_FOUND", "message": "no such boat"}}


async def test_an_integer_that_the_client_may_have_rounded_is_refused(echo, connect):
    async with connect(tools="types") as client:
        # What JavaScript prints after it has parsed 1234567890123456789.
        assert "string" in failure(await client.call_tool("Types_Plain", {"big": 1234567890123456800}))
        assert not (await client.call_tool("Types_Plain", {"big": 2**53 + 1})).is_error
    assert [call.request.big for call in echo.calls] == [2**53 + 1]


async def test_cancelling_a_call_cancels_its_rpc_and_no_other(workspace, echo, connect):
    stall = echo.replies["GetBoat"] = Stall()
    # Otherwise the deadline would end the call too.
    workspace.configure(engine=echo.url, settings=f"timeout_seconds = {10 * PATIENCE}")
    async with connect(tools="tools,types") as client:
        call = asyncio.create_task(client.call_tool("Harbor_GetBoat", BOAT))
        assert await asyncio.to_thread(stall.started.wait, PATIENCE)
        assert not (await client.call_tool("Types_Plain", {})).is_error
        assert not stall.abandoned.is_set()
        call.cancel()
        assert await asyncio.to_thread(stall.abandoned.wait, PATIENCE)
        assert not (await client.call_tool("Types_Plain", {})).is_error


async def test_the_end_of_input_before_any_request_is_no_error(workspace):
    workspace.configure()
    done = workspace.run("mcp", "--tool", "tools")
    assert (done.stdout, done.stderr) == ("", "")
