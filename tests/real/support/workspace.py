"""A repository and a home folder of their own, and the binary run in them."""

import json
import os
import subprocess
from pathlib import Path

from . import PATIENCE

BINARY = os.environ["TOOLSET_BIN"]
KEY_HEADER = "x-api-key"
KEY = "open-sesame-4711"
# How `toolset tools` names a method whose schema it will not build.
TOO_LARGE = r"/(\w+) is left out: .*too large"


class Workspace:
    def __init__(self, folder: Path):
        self.root = folder / "repository"
        self.root.mkdir()
        (folder / "home").mkdir()
        self.environment = {"HOME": str(folder / "home")}

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def configure(self, *, settings="", rules=(), key=KEY, trust=True, **urls):
        """Declares a client per keyword. `settings` are lines of `toolset.toml` for the one named `engine`."""
        clients = [
            {"name": name, "base_url": url, "api_key": key, "api_key_header": KEY_HEADER} for name, url in urls.items()
        ]
        self.write(".sgpt.json", json.dumps({"grpc_clients": clients, "chat": {"permissions": rules}}))
        self.write("toolset.toml", settings and f"[clients.engine]\n{settings}\n")
        if trust:
            self.run("trust", "--yes")

    def toolset(self, service, *methods, name="tools", engine="engine", **keys):
        entry = {"service_full_name": service, "method_names": methods, **keys}
        return self.write(
            f".sgpt/{name}.toolset", json.dumps({"engine_service": engine, "tool_sets": [entry]}, indent=2)
        )

    def run(self, *arguments, status=0, stdin=""):
        """Runs the binary, and insists on the exit status unless that is `None`."""
        done = subprocess.run(
            [BINARY, *arguments],
            cwd=self.root,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout[:2000]}\n{done.stderr}"
        return done

    def check(self, *flags, status=0):
        """Errors and warnings, each with the text that it marks. Infos are about SGPT, not about an engine."""
        findings = json.loads(self.run("check", "--format", "json", *flags, status=status).stdout)
        for finding in findings:
            line = (self.root / finding["path"]).read_text().splitlines()[finding["line"] - 1]
            finding["marked"] = line[finding["column"] - 1 : finding["end_column"] - 1].strip('"')
        return [finding for finding in findings if finding["severity"] != "info"]

    def tools(self, *flags, name="tools"):
        return {tool["name"]: tool for tool in json.loads(self.run("tools", name, "--format", "json", *flags).stdout)}

    def call(self, method, arguments, *, name="tools", status=0):
        return json.loads(
            self.run("call", "--yes", name, method, "-", stdin=json.dumps(arguments), status=status).stdout
        )

    def refusal(self, method, arguments):
        """Why an approved call was not made."""
        return self.run("call", "--yes", "tools", method, json.dumps(arguments), status=1).stderr


def marks(findings):
    return [(finding["code"], finding["marked"]) for finding in findings]
