"""A call on its way to grpcio and back: keys, limits, headers and failures."""

import itertools
import json
import tempfile

import grpc
import pytest
from google.protobuf import any_pb2, json_format
from google.rpc import error_details_pb2, status_pb2
from grpc_status import rpc_status

from support import PATIENCE
from support.relay import Relay
from support.stall import Stall
from support.workspace import KEY, marks

HARBOR = "harbor.v1.Harbor"
TYPES = "harbor.v1.Types"
CRATE = "type.googleapis.com/cargo.v1.Crate"


def test_the_key_goes_with_reflection_lookups_and_the_call(workspace, echo):
    workspace.toolset(TYPES, "Special")
    workspace.call("Special", {"any": {"@type": CRATE}})
    assert echo.doorman.refused == []
    assert list(dict.fromkeys(echo.doorman.admitted)) == [
        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
        "/harbor.v1.Types/Special",
    ]


def test_init_reads_the_key_from_the_environment_and_writes_it_nowhere(workspace, serve):
    workspace.environment["HARBOR_KEY"] = KEY
    workspace.run("init", "harbor", serve().url, "--key-env", "HARBOR_KEY")
    assert workspace.check("--deny-warnings") == []
    assert workspace.call("Plain", {"text": "ahoy"}, name="harbor") == {"text": "ahoy"}
    files = [path for path in workspace.root.parent.rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []


def test_a_wrong_key_no_reflection_and_no_server_are_three_findings(workspace, serve, dead_url):
    workspace.toolset(HARBOR, "GetBoat")
    for code, options in {
        "engine-unauthenticated": {"engine": serve().url, "key": "a-guess-at-the-key"},
        "no-reflection": {"engine": serve(has_reflection=False).url},
        "engine-unreachable": {"engine": dead_url},
    }.items():
        workspace.configure(**options)
        findings = workspace.check(status=2)
        assert marks(findings) == [(code, "engine")]
        assert findings[0]["message"] in workspace.run("doctor", status=1).stdout


def test_a_unix_socket(workspace, serve):
    # pytest's own folders are too long for the address of a socket.
    with tempfile.TemporaryDirectory() as folder:
        workspace.configure(engine=serve(socket=f"{folder}/engine").url)
        workspace.toolset(TYPES, "Plain")
        assert workspace.call("Plain", {"text": "ahoy"}) == {"text": "ahoy"}


def test_a_gzipped_result_comes_over_the_one_connection(workspace, serve):
    arguments = {"text": "wave " * 200_000}
    with Relay(serve(compression=grpc.Compression.Gzip).port) as relay:
        workspace.configure(engine=relay.url)
        workspace.toolset(TYPES, "Plain")
        assert workspace.call("Plain", arguments) == arguments
        assert relay.bytes_returned < len(arguments["text"]) / 4
        assert relay.connections == 1


def test_a_result_of_20_megabytes_arrives_unless_the_limit_is_lower(workspace, echo):
    words = [f"{number:01000}" for number in range(20_000)]
    echo.replies["Plain"] = lambda request, _: type(request)(words=words)
    workspace.toolset(TYPES, "Plain")
    assert workspace.call("Plain", {}) == {"words": words}

    workspace.configure(engine=echo.url, settings="max_message_bytes = 1_000_000")
    message = workspace.call("Plain", {}, status=1)["error"]["message"]
    assert "1000000" in message
    assert "max_message_bytes" in message


def test_status_details_are_decoded_whether_standard_or_the_servers_own(workspace, echo, protos):
    # Reflection here knows nothing of the standard details, as is usual.
    standard = [
        error_details_pb2.BadRequest(field_violations=[{"field": "name", "description": "is sunk", "reason": "SUNK"}]),
        error_details_pb2.ErrorInfo(reason="STORM", domain="harbor.example.com", metadata={"wind": "9"}),
        error_details_pb2.RetryInfo(retry_delay={"seconds": 1, "nanos": 500_000_000}),
        error_details_pb2.QuotaFailure(violations=[{"subject": "pier", "quota_value": 2**60}]),
        error_details_pb2.PreconditionFailure(violations=[{"type": "TIDE", "subject": "pier"}]),
        error_details_pb2.ResourceInfo(resource_type="Boat", resource_name="boats/1"),
        error_details_pb2.RequestInfo(request_id="7"),
        error_details_pb2.DebugInfo(stack_entries=["moor"]),
        error_details_pb2.Help(links=[{"url": "https://harbor.example.com"}]),
        error_details_pb2.LocalizedMessage(locale="nb", message="Båten sank"),
    ]
    status = status_pb2.Status(code=9, message="Båten sank: 100%")
    for detail in standard:
        status.details.add().Pack(detail)
    expected = json_format.MessageToDict(status, preserving_proto_field_name=True)
    crate = protos.parse("cargo.v1.Crate", {"contents": "tea"})
    status.details.append(any_pb2.Any(type_url=CRATE, value=crate.SerializeToString()))
    expected["details"].append({"@type": CRATE, "contents": "tea"})

    echo.replies["GetBoat"] = lambda _, context: context.abort_with_status(rpc_status.to_status(status))
    workspace.toolset(HARBOR, "GetBoat")
    error = workspace.call("GetBoat", {"name": "boats/1"}, status=1)["error"]
    assert error == {**expected, "status": "FAILED_PRECONDITION"}


def test_an_unavailable_write_is_not_sent_again(workspace, echo):
    echo.replies["ScrapBoat"] = lambda _, context: context.abort(grpc.StatusCode.UNAVAILABLE, "try again")
    workspace.toolset(HARBOR, "ScrapBoat")
    assert workspace.call("ScrapBoat", {"name": "boats/1"}, status=1)["error"]["status"] == "UNAVAILABLE"
    assert len(echo.calls) == 1


def test_the_deadline_reaches_the_server_and_leaves_a_write_in_doubt(workspace, echo):
    stall = echo.replies["ScrapBoat"] = Stall()
    workspace.configure(engine=echo.url, settings="timeout_seconds = 2")
    workspace.toolset(HARBOR, "ScrapBoat")
    error = workspace.call("ScrapBoat", {"name": "boats/1"}, status=1)["error"]
    assert error["status"] == "DEADLINE_EXCEEDED"
    assert "outcome is unknown" in error["message"]
    assert stall.abandoned.wait(PATIENCE)
    assert echo.calls[0].seconds_left < 3


@pytest.fixture
def fleet(workspace, echo, protos):
    """A server that ignores read masks, as most do."""
    boat = {"name": "boats/1", "display_name": "Tern", "skipper": {"given_name": "Ada", "age": 40}}
    page = protos.parse("harbor.v1.ListBoatsResponse", {"boats": [boat], "next_page_token": "2"})
    echo.replies["ListBoats"] = lambda *_: page
    workspace.toolset(HARBOR, "ListBoats", schema_configuration={"with_response_read_mask": True})
    return echo


def test_a_read_mask_is_sent_as_a_header_and_applied_here(workspace, fleet):
    result = workspace.call("ListBoats", {"response_read_mask": "skipper.age, name"})
    assert result == {"boats": [{"name": "boats/1", "skipper": {"age": 40}}], "next_page_token": "2"}
    [call] = fleet.calls
    assert (call.metadata["x-read-mask-strict"], call.wire) == ("name,skipper.age", b"")


def test_a_bad_read_mask_stops_the_call(workspace, fleet):
    assert "colour" in workspace.refusal("ListBoats", {"response_read_mask": "colour"})
    assert fleet.calls == []


def test_a_stream_gives_its_messages_up_to_a_count(workspace, echo, protos):
    def boats():
        return (protos.parse("harbor.v1.Boat", {"name": str(number)}) for number in itertools.count())

    workspace.toolset(HARBOR, "WatchBoat")
    echo.replies["WatchBoat"] = lambda *_: itertools.islice(boats(), 2)
    assert workspace.call("WatchBoat", {"name": "a"}) == {"messages": [{"name": "0"}, {"name": "1"}]}

    echo.replies["WatchBoat"] = lambda *_: boats()
    result = workspace.call("WatchBoat", {"name": "a"})
    assert result["messages"] == [{"name": str(number)} for number in range(100)]
    assert "after 100 messages" in result["stopped_early"]


def test_a_stream_that_fails_keeps_what_came_before(workspace, echo, protos):
    def sink(_, context):
        yield protos.parse("harbor.v1.Boat", {"name": "afloat"})
        context.abort(grpc.StatusCode.ABORTED, "sunk")

    echo.replies["WatchBoat"] = sink
    workspace.toolset(HARBOR, "WatchBoat")
    result = workspace.call("WatchBoat", {"name": "a"}, status=1)
    assert (result["messages"], result["error"]["message"]) == ([{"name": "afloat"}], "sunk")


def test_only_a_read_runs_without_approval(workspace, echo):
    workspace.toolset(HARBOR, "GetBoat", "ScrapBoat")
    arguments = json.dumps({"name": "boats/1"})
    workspace.run("call", "tools", "GetBoat", arguments)
    assert "--yes" in workspace.run("call", "tools", "ScrapBoat", arguments, status=1).stderr
    assert "does not list" in workspace.refusal("Ping", {})
    assert [call.method for call in echo.calls] == ["GetBoat"]
