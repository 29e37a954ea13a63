"""Temporal's development server, with its state in memory."""

import contextlib
import socket
import subprocess
import time

from . import PATIENCE

WORKFLOWS = "temporal.api.workflowservice.v1.WorkflowService"


def eventually(probe):
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


@contextlib.contextmanager
def serve(home):
    """Yields the URL once the default namespace answers."""
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    temporal = ["env", f"HOME={home}", "TEMPORAL_VERSION_CHECK_DISABLED=1", "temporal"]
    flags = f"--headless --ip 127.0.0.1 --port {port} --dynamic-config-value frontend.enableServerVersionCheck=false"
    with subprocess.Popen([*temporal, "server", "start-dev", *flags.split()]) as server:

        def is_ready():
            assert server.poll() is None, "Temporal has exited"
            listing = [*temporal, "workflow", "list", "--address", f"127.0.0.1:{port}"]
            return subprocess.run(listing, capture_output=True, timeout=PATIENCE).returncode == 0

        try:
            eventually(is_ready)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
