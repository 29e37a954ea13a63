import os
import socket

import pytest

# The tests start programs while grpcio's threads run, and none of those programs goes on in the forked Python.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
pytest.register_assert_rewrite("support")

from support import temporal  # noqa: E402
from support.echo import Echo  # noqa: E402
from support.protos import Protos  # noqa: E402
from support.workspace import Workspace  # noqa: E402


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def protos(tmp_path_factory):
    return Protos(tmp_path_factory.mktemp("protos"))


@pytest.fixture(scope="session")
def temporal_url(tmp_path_factory):
    with temporal.serve(tmp_path_factory.mktemp("temporal")) as url:
        yield url


@pytest.fixture
def serve(protos, request):
    """Starts echo servers that last as long as the test."""

    def start(**options):
        server = Echo(protos, **options)
        request.addfinalizer(server.stop)
        return server

    return start


@pytest.fixture
def echo(serve, workspace):
    """An echo server, which the workspace knows as `engine`."""
    server = serve()
    workspace.configure(engine=server.url)
    return server


@pytest.fixture
def dead_url():
    """A port that refuses connections, held so that nothing else takes it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
