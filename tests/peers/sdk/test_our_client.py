"""Our MCP client against the official SDKs' servers and conformance scenarios."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from outside_server import MODERN, REVISIONS
from program import PROGRAM, environment, run, run_json

HERE = Path(__file__).parent
TRANSPORTS = ["stdio", "http", "sse"]
LEGACY = REVISIONS[-2]


@contextlib.contextmanager
def target_of(command, transport):
    if transport == "stdio":
        yield ["--", *command]
        return
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield [server.stdout.readline().strip() + ("/sse" if transport == "sse" else "/mcp")]
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def approvals_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def converse(folder, command, transport, revision):
    config = ["--config", folder / ".mcp.json"]
    with target_of(command, transport) as target:
        assert run("mcp", "add", *config, "peer", *target).returncode == 0
        listed = {"name": "peer", "type": transport, "status": "ok", "revision": revision, "tools": ["add"]}
        assert run_json("mcp", "list", *config)["servers"] == [listed]
        assert run("mcp", "call", *config, "peer", "add", '{"a": 2, "b": 3}').stdout == "5\n"
        assert run("mcp", "call", *config, "peer", "add", '{"a": "two"}').returncode == 1


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_typescript_1(tmp_path, transport):
    converse(tmp_path, ["node", HERE / "server.js", "1", transport], transport, LEGACY)


# This SDK has no server for SSE.
@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("revision", REVISIONS)
def test_typescript_2(tmp_path, transport, revision):
    converse(tmp_path, ["node", HERE / "server.js", "2", transport, revision], transport, revision)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_python(tmp_path, transport):
    revision = MODERN if transport == "http" else LEGACY
    converse(tmp_path, [sys.executable, HERE / "server.py", transport], transport, revision)


@pytest.mark.parametrize(
    ("scenario", "revision"),
    [
        ("initialize", LEGACY),
        *(("tools_call", revision) for revision in REVISIONS[2:]),
        ("sse-retry", LEGACY),
        ("request-metadata", MODERN),
        ("http-standard-headers", MODERN),
        ("http-custom-headers", MODERN),
        ("http-invalid-tool-headers", MODERN),
        ("json-schema-ref-no-deref", MODERN),
        ("json-schema-2020-12-preservation", MODERN),
    ],
)
def test_conformance(tmp_path, scenario, revision):
    command = [HERE / "node_modules/.bin/conformance", "client", "--scenario", scenario, "--spec-version", revision]
    command += ["--command", f"{sys.executable} {HERE / 'conformance_client.py'}", "--output-dir", tmp_path]
    done = subprocess.run(command, env=environment(STEELYARD=PROGRAM), timeout=300)
    checks = json.loads(next(tmp_path.glob("*/checks.json")).read_text())
    assert any(check["status"] == "SUCCESS" for check in checks)
    assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == []
    assert done.returncode == 0
