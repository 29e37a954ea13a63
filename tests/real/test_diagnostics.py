"""The same findings from grpc-go's reflection (Temporal) and from grpcio's, which speaks only v1alpha."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from support import PATIENCE
from support.workspace import BINARY, marks

HEALTH = "grpc.health.v1.Health"


@pytest.fixture(scope="module")
def grpcio_url():
    server = grpc.server(ThreadPoolExecutor(4))
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    reflection.enable_server_reflection([HEALTH, reflection.SERVICE_NAME], server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield f"http://127.0.0.1:{port}"
    server.stop(None).wait()


@pytest.fixture(params=["temporal_url", "grpcio_url"], autouse=True)
def engine(request, workspace):
    workspace.configure(engine=request.getfixturevalue(request.param))


def test_a_correct_tool_set_is_clean(workspace):
    workspace.toolset(HEALTH, "Check", schema_configuration={"field_mask": "service"})
    assert workspace.check("--deny-warnings") == []


def test_an_unknown_service_is_marked_with_the_one_that_was_meant(workspace):
    workspace.toolset("grpc.health.v1.Helth", "Check")
    findings = workspace.check(status=1)
    assert marks(findings) == [("unknown-service", "grpc.health.v1.Helth")]
    assert HEALTH in findings[0]["message"]


def test_a_message_is_not_a_service(workspace):
    workspace.toolset("grpc.health.v1.HealthCheckRequest")
    assert marks(workspace.check(status=1)) == [("unknown-service", "grpc.health.v1.HealthCheckRequest")]


def test_an_unknown_method_is_marked_with_the_one_that_was_meant(workspace):
    workspace.toolset(HEALTH, "Chek")
    findings = workspace.check(status=1)
    assert marks(findings) == [("unknown-method", "Chek")]
    assert "`Check`" in findings[0]["message"]


def test_only_the_bad_path_of_a_mask_is_marked(workspace):
    workspace.toolset(HEALTH, "Check", schema_configuration={"field_mask": "service,colour"})
    assert marks(workspace.check(status=1)) == [("field-mask", "colour")]


def test_a_streaming_method_is_a_warning(workspace):
    workspace.toolset(HEALTH, "Check", "Watch")
    assert marks(workspace.check()) == [("streaming-method", "Watch")]


def test_a_call_and_doctor_reach_the_engine(workspace):
    workspace.toolset(HEALTH, "Check")
    assert workspace.call("Check", {}) == {"status": "SERVING"}
    assert "connected" in workspace.run("doctor").stdout


@pytest.mark.anyio
async def test_an_editor_sees_a_misspelt_method_and_completes_it(workspace):
    path = workspace.toolset(HEALTH, "Chek")
    uri, published = path.as_uri(), asyncio.Queue()
    editor = LanguageClient("editor", "1")

    @editor.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def collect(params):
        if params.uri == uri:
            published.put_nowait(params.diagnostics)

    await editor.start_io(BINARY, "lsp", env=workspace.environment)
    try:
        async with asyncio.timeout(PATIENCE):
            capabilities = types.ClientCapabilities()
            await editor.initialize_async(types.InitializeParams(capabilities, root_uri=workspace.root.as_uri()))
            editor.initialized(types.InitializedParams())
            document = types.TextDocumentItem(uri, "json", 1, path.read_text())
            editor.text_document_did_open(types.DidOpenTextDocumentParams(document))
            while not (diagnostics := await published.get()):
                pass
            assert [diagnostic.code for diagnostic in diagnostics] == ["unknown-method"]

            start = diagnostics[0].range.start
            inside = types.Position(start.line, start.character + 2)
            completion = await editor.text_document_completion_async(
                types.CompletionParams(types.TextDocumentIdentifier(uri), inside)
            )
            edit = next(item.text_edit for item in completion.items if item.label == "Check")
            change = types.TextDocumentContentChangePartial(edit.range, edit.new_text)
            editor.text_document_did_change(
                types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(2, uri), [change])
            )
            while await published.get():
                pass
            await editor.shutdown_async(None)
    finally:
        editor.exit(None)
        await editor.stop()
