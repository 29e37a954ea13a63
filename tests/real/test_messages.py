"""What is sent and what is shown, with protoc's descriptors and Python's protobuf as the judge."""

import base64
import re

import grpc
import pytest
from jsonschema import Draft202012Validator

from support.workspace import TOO_LARGE

PLAIN = ("harbor.v1.Types", "Plain", "harbor.v1.PlainTypes")
SPECIAL = ("harbor.v1.Types", "Special", "harbor.v1.SpecialTypes")
EDITIONS = ("editions.v1.Editions", "Echo", "editions.v1.Features")
INHERITED = ("inherited.v1.Inherited", "Echo", "inherited.v1.Outer")
LEGACY = ("legacy.v1.Legacy", "Echo", "legacy.v1.Order")

CRATE = {"@type": "type.googleapis.com/cargo.v1.Crate", "contents": "tea", "grams": "9007199254740993"}
INNER = {"implicit": 0, "explicit": 0, "expanded": [1, 2], "packed": [1, 2]}

# Protobuf JSON. No map has two entries, since their order on the wire is free.
CANONICAL = {
    "nothing": (PLAIN, {}),
    "defaults": (PLAIN, {"flag": False, "text": "", "small": 0, "tide": "TIDE_UNSPECIFIED", "maybe": 0, "buoy": 0}),
    "64-bit limits": (PLAIN, {"big": str(-(2**63)), "huge": str(2**64 - 1), "fixed": str(2**64 - 1)}),
    "64-bit numbers": (PLAIN, {"big": 2**53 + 1, "huge": 2**64 - 1}),
    "32-bit limits": (PLAIN, {"small": -(2**31), "count": 2**32 - 1, "zigzag": -(2**31)}),
    "floats": (PLAIN, {"ratio": 0.1, "precise": 1.7976931348623157e308}),
    "floats that are no numbers": (PLAIN, {"ratio": "NaN", "precise": "-Infinity"}),
    "negative zero": (PLAIN, {"precise": -0.0}),
    "text": (PLAIN, {"text": 'å "⛵" \U0001f6a2\n\0\\', "words": ["", "a"]}),
    "every byte": (PLAIN, {"blob": base64.b64encode(bytes(range(256))).decode()}),
    "URL-safe bytes": (PLAIN, {"blob": "-_8"}),
    "enums": (PLAIN, {"tide": 99, "tides": ["TIDE_EBB", 1, "TIDE_UNSPECIFIED"]}),
    "maps": (PLAIN, {"by_number": {"-7": "west"}, "by_flag": {"true": str(2**63 - 1)}}),
    "JSON names": (PLAIN, {"alias": "x", "firstMate": {"givenName": "Ada"}, "crew": [{}, {"age": 3}]}),
    "times": (SPECIAL, {"time": "2030-01-31T09:00:00.120+02:00", "times": ["0001-01-01T00:00:00Z"], "span": "-0.5s"}),
    "nanoseconds": (SPECIAL, {"time": "1969-12-31T23:59:59.000000001Z", "spans": {"leg": "3.000001s"}}),
    "a field mask": (SPECIAL, {"mask": "displayName,skipper.givenName"}),
    "free JSON": (SPECIAL, {"object": {"a": [1.5, None, {"b": True}]}, "list": ["x", []], "value": None}),
    "an empty wrapper": (SPECIAL, {"wrapped": ""}),
    "an Any of an imported type": (SPECIAL, {"any": {"@type": "type.googleapis.com/harbor.v1.Sailor", "age": 40}}),
    "an Any of a type to look up": (SPECIAL, {"any": CRATE}),
    "an Any in an Any": (SPECIAL, {"any": {"@type": "type.googleapis.com/google.protobuf.Any", "value": CRATE}}),
    "edition presence": (EDITIONS, {"id": 0, "explicit": 0, "implicit": 0, "motto": "onward"}),
    "edition absence": (EDITIONS, {"id": 1, "implicit": 5}),
    "edition delimited": (EDITIONS, {"id": 1, "delimited": {"label": "a"}, "delimited_list": [{}, {}], "prefixed": {}}),
    "edition expanded": (EDITIONS, {"id": 1, "packed": [1, 2], "expanded": [1, 2]}),
    "edition enums": (EDITIONS, {"id": 1, "rank": "RANK_MATE", "ranks": ["RANK_CAPTAIN", 1], "mood": 42}),
    "features of the file": (INHERITED, {"delimited": INNER, "by_name": {"a": INNER}}),
    "proto2 presence": (LEGACY, {"id": 0, "quantity": 12, "speed": "SLOW"}),
    "proto2 groups": (LEGACY, {"id": 1, "address": {"street": "Quay"}, "line": [{"item": "rope"}, {}]}),
    "proto2 packing": (LEGACY, {"id": 1, "expanded": [1, 2], "packed": [1, 2]}),
}


@pytest.mark.parametrize(("target", "arguments"), CANONICAL.values(), ids=CANONICAL)
def test_the_bytes_and_the_result_are_those_of_protobuf(workspace, echo, protos, target, arguments):
    service, method, message = target
    workspace.toolset(service, method)
    result = workspace.call(method, arguments)
    expected = protos.parse(message, arguments)
    assert [call.wire for call in echo.calls] == [expected.SerializeToString()]
    assert result == protos.canonical(expected)


def test_maps_keep_every_entry_default_ones_too(workspace, echo, protos):
    arguments = {"by_number": {"0": "", "-1": "a", "2147483647": "b"}, "by_flag": {"false": "0", "true": "-1"}}
    workspace.toolset("harbor.v1.Types", "Plain")
    assert workspace.call("Plain", arguments) == arguments
    assert echo.calls[0].request == protos.parse("harbor.v1.PlainTypes", arguments)


def test_the_short_forms_that_the_schema_offers_arrive_as_their_messages(workspace, echo, protos):
    written = {
        "span": "1h30m",
        "mask": "display_name, skipper.age",
        "day": "2028-02-29",
        "clock": "23:59:01",
        "window": "2030-01-01T00:00:00Z/",
        "fee": "EUR -1.75",
        "weight": "12.50",
    }
    meant = {
        "span": "5400s",
        "mask": "displayName,skipper.age",
        "day": {"year": 2028, "month": 2, "day": 29},
        "clock": {"hours": 23, "minutes": 59, "seconds": 1},
        "window": {"start_time": "2030-01-01T00:00:00Z"},
        "fee": {"currency_code": "EUR", "units": "-1", "nanos": -750_000_000},
        "weight": {"value": "12.50"},
    }
    workspace.toolset("harbor.v1.Types", "Special")
    Draft202012Validator(workspace.tools()["Types_Special"]["input_schema"]).validate(written)
    assert workspace.call("Special", written) == meant
    assert echo.calls[0].request == protos.parse("harbor.v1.SpecialTypes", meant)


def test_an_any_of_an_unknown_type_keeps_its_bytes_and_the_rest_of_the_result(workspace, echo):
    def stow(request, _):
        request.any.type_url, request.any.value = "type.googleapis.com/nowhere.Stowaway", b"\x08\x07"
        return request

    echo.replies["Special"] = stow
    workspace.toolset("harbor.v1.Types", "Special")
    assert workspace.call("Special", {"wrapped": "kept"}) == {
        "any": {"@type": "type.googleapis.com/nowhere.Stowaway", "value": "CAc="},
        "wrapped": "kept",
    }


REFUSED = {
    "zero for a closed enum": (EDITIONS, {"id": 1, "rank": 0}, "rank"),
    "a proto2 extension": (LEGACY, {"id": 1, "[legacy.v1.gift_note]": "for Ada"}, "[legacy.v1.gift_note]"),
    "a stranger in a proto2 enum": (LEGACY, {"id": 1, "speed": 4}, "speed"),
    "too large a number": (PLAIN, {"big": 2**63}, "big"),
    "a fraction": (PLAIN, {"crew": [{"age": 1.5}]}, "crew[0].age"),
    "two of a oneof": (PLAIN, {"slip": "a", "buoy": 1}, "buoy"),
    "an unknown field": (PLAIN, {"first_mate": {"rank": 1}}, "first_mate.rank"),
    "an Any of an unknown type": (SPECIAL, {"any": {"@type": "type.googleapis.com/nowhere.Stowaway", "a": 1}}, "any"),
}


@pytest.mark.parametrize(("target", "arguments", "path"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_sent_as_written_is_refused_by_its_path(workspace, echo, target, arguments, path):
    service, method, _ = target
    workspace.toolset(service, method)
    assert f"{path}: " in workspace.refusal(method, arguments)
    assert echo.calls == []


@pytest.mark.parametrize(
    ("target", "arguments", "missing"),
    [(EDITIONS, {"explicit": 1}, "id"), (LEGACY, {}, "id"), (LEGACY, {"id": 1, "address": {}}, "address.street")],
)
def test_a_missing_required_field_is_not_made_up_but_left_to_the_server(workspace, echo, target, arguments, missing):
    def insist(request, context):
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, " ".join(request.FindInitializationErrors()))

    service, method, _ = target
    echo.replies[method] = insist
    workspace.toolset(service, method)
    error = workspace.call(method, arguments, status=1)["error"]
    assert (error["status"], error["message"]) == ("INVALID_ARGUMENT", missing)


def test_a_result_leaves_out_its_proto2_extensions(workspace, echo, protos):
    echo.replies["Echo"] = lambda *_: protos.parse("legacy.v1.Order", {"id": 2, "[legacy.v1.gift_note]": "for Ada"})
    workspace.toolset("legacy.v1.Legacy")
    assert workspace.call("Echo", {"id": 1}) == {"id": 2}


def test_an_edition_shapes_the_schema(workspace, echo):
    workspace.toolset("editions.v1.Editions")
    schema = workspace.tools()["Editions_Echo"]["input_schema"]
    assert schema["required"] == ["id"]
    assert schema["properties"]["rank"]["enum"] == ["RANK_MATE", "RANK_CAPTAIN"]
    assert list(schema["properties"]["delimited"]["properties"]) == ["label"]


def test_custom_options_survive_reflection(workspace, echo):
    workspace.toolset("harbor.v1.Harbor", "CreateBoat", "GetBoat")
    tools = workspace.tools()
    boat = tools["Harbor_CreateBoat"]["input_schema"]["properties"]["boat"]
    assert boat["required"] == ["display_name"]
    assert not {"name", "create_time"} & set(boat["properties"])
    assert (tools["Harbor_GetBoat"]["read_only"], tools["Harbor_CreateBoat"]["read_only"]) == (True, False)


def test_a_schema_of_millions_of_fields_is_refused_not_built(workspace, echo):
    workspace.toolset("tangle.v1.Tangle", "Pull", schema_configuration={"with_max_depth": 10})
    assert re.findall(TOO_LARGE, workspace.run("tools", "tools", status=1).stderr) == ["Pull"]
    assert [finding["code"] for finding in workspace.check()] == ["schema-too-large"]
