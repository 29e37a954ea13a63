"""`protos` and `descriptor_sets` in `toolset.toml`."""

import shutil

import pytest

from support.protos import HARBOR, HARBOR_IMPORTS, OWN, protoc
from support.workspace import marks

SERVICE = "harbor.v1.Harbor"
EDITION = (OWN / "editions.proto").read_text()
UNDELIMITED_EDITION = EDITION.replace(" [features.message_encoding = DELIMITED]", "")


@pytest.fixture
def local(workspace):
    """Each way of giving the harbor's descriptors, as a setting."""
    workspace.write("protos/harbor.proto", (HARBOR / "harbor.proto").read_text())
    shutil.copytree(HARBOR_IMPORTS, workspace.root / "vendor")
    protoc(workspace.root / "harbor.binpb", "--include_imports", "--include_source_info", "harbor.proto")
    return {
        "folders": 'protos = ["protos", "vendor"]',
        "a folder without its imports": 'protos = ["protos"]',
        "a descriptor set": 'descriptor_sets = ["harbor.binpb"]',
    }


@pytest.mark.parametrize("source", ["folders", "a folder without its imports", "a descriptor set"])
def test_comments_that_reflection_lacks_reach_the_model(workspace, echo, local, source):
    workspace.toolset(SERVICE, "CreateBoat")
    assert "Registers a boat." not in workspace.tools()["Harbor_CreateBoat"]["description"]

    workspace.configure(engine=echo.url, settings=local[source])
    tool = workspace.tools()["Harbor_CreateBoat"]
    boat = tool["input_schema"]["properties"]["boat"]
    assert tool["description"].startswith("Registers a boat.")
    assert boat["properties"]["display_name"]["description"] == "What is painted on the stern."
    assert boat["required"] == ["display_name"]
    assert workspace.check() == []


def test_an_edition_file_gives_comments_unless_it_is_delimited(workspace, echo):
    workspace.write("protos/editions.proto", UNDELIMITED_EDITION)
    workspace.configure(engine=echo.url, settings='protos = ["protos"]')
    workspace.toolset("editions.v1.Editions")
    assert workspace.check() == []
    assert workspace.tools()["Editions_Echo"]["description"] == "Sends every feature back."

    workspace.write("protos/editions.proto", EDITION)
    findings = workspace.check(status=1)
    assert marks(findings) == [("local-descriptors", "protos")]
    assert "`descriptor_sets`" in findings[0]["message"]


def test_an_edition_is_called_from_its_source(workspace, serve, protos):
    server = serve(has_reflection=False)
    workspace.write("protos/editions.proto", UNDELIMITED_EDITION)
    workspace.configure(engine=server.url, settings='protos = ["protos"]')
    workspace.toolset("editions.v1.Editions")
    arguments = {"id": 0, "explicit": 0, "implicit": 0, "packed": [1, 2], "expanded": [1, 2], "rank": "RANK_MATE"}
    workspace.call("Echo", arguments)
    assert server.calls[0].request == protos.parse("editions.v1.Features", arguments)


def test_reflection_wins_over_a_stale_file(workspace, echo):
    stale = 'syntax = "proto3"; package harbor.v1; message M {} service Harbor { rpc Retired(M) returns (M); }'
    workspace.write("protos/harbor.proto", stale)
    workspace.configure(engine=echo.url, settings='protos = ["protos"]')
    workspace.toolset(SERVICE, "GetBoat", "Retired")
    assert marks(workspace.check(status=1)) == [("unknown-method", "Retired")]


@pytest.mark.parametrize("source", ["folders", "a descriptor set"])
def test_a_server_without_reflection_is_checked_and_called(workspace, serve, protos, local, source):
    server = serve(has_reflection=False)
    workspace.configure(engine=server.url, settings=local[source])
    workspace.toolset("harbor.v1.Types", "Plain")
    assert workspace.check("--deny-warnings") == []
    arguments = {"big": str(2**62 + 1), "first_mate": {"given_name": "Ada"}}
    assert workspace.call("Plain", arguments) == arguments
    assert server.calls[0].request == protos.parse("harbor.v1.PlainTypes", arguments)


def test_an_edition_is_called_from_a_descriptor_set(workspace, serve, protos):
    server = serve(has_reflection=False)
    protoc(workspace.root / "editions.binpb", "editions.proto")
    workspace.configure(engine=server.url, settings='descriptor_sets = ["editions.binpb"]')
    workspace.toolset("editions.v1.Editions")
    arguments = {"id": 0, "delimited": {"label": "a"}, "expanded": [1, 2]}
    assert workspace.call("Echo", arguments) == arguments
    assert server.calls[0].wire == protos.parse("editions.v1.Features", arguments).SerializeToString()


@pytest.mark.parametrize("source", ["folders", "a descriptor set"])
def test_an_offline_check_finds_what_a_live_one_does(workspace, serve, local, source):
    server = serve()
    workspace.configure(engine=server.url, settings=local[source], trust=False)
    workspace.toolset(SERVICE, "GetBoat", name="sound")
    assert workspace.check("--offline", "--trust", "--deny-warnings") == []

    workspace.toolset("harbor.v1.Harbour", name="a")
    workspace.toolset(SERVICE, "GetBaot", "WatchBoat", name="b")
    workspace.toolset(SERVICE, "GetBoat", name="c", schema_configuration={"field_mask": "name,colour"})
    offline = marks(workspace.check("--offline", "--trust", status=1))
    assert server.doorman.admitted == []
    assert offline == [
        ("unknown-service", "harbor.v1.Harbour"),
        ("unknown-method", "GetBaot"),
        ("streaming-method", "WatchBoat"),
        ("field-mask", "colour"),
    ]
    assert marks(workspace.check("--trust", status=1)) == offline


def test_an_offline_check_without_descriptors_does_not_pass(workspace, echo):
    workspace.toolset(SERVICE, "GetBaot")
    assert marks(workspace.check("--offline", status=2)) == [("unverified", SERVICE)]
