"""Codex, Claude Code and OpenCode themselves, configured by `mcp setup` alone."""

import functools
import itertools
import json
import os
import socket
import subprocess
from pathlib import Path

import pytest
from agent_wires import ClaudeCode, Codex, OpenCode

from http_program import BY_STATUS, STATUS_ROWS, HttpServer
from language_model import LanguageModel, call
from program import ORDERS, run

PACKAGES = Path(__file__).parent / "node_modules"
QUESTION = "What is revenue by status?"
KEY = "s3cret"
SEED = {"SEED": str(ORDERS / "seed.sql")}


def installed(pattern):
    """With install scripts off, each program is only in the package for its platform."""
    return min(PACKAGES.glob(pattern), key=lambda path: len(str(path)))


def codex(model_url, home, project):
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text(
        f'model = "script"\nmodel_provider = "mock"\n\n[model_providers.mock]\nname = "mock"\n'
        f'base_url = "{model_url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n'
        f'[mcp_servers.steelyard]\nenabled_tools = ["list_metrics", "run_query"]\n'
    )
    program = installed("@openai/codex-*/vendor/*/bin/codex")
    return [program, "exec", "--json", "--skip-git-repo-check", "-s", "read-only", QUESTION], {"MOCK_KEY": "dummy"}


def claude_code(model_url, home, project):
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text('{"permissions": {"deny": ["mcp__steelyard__validate_model"]}}')
    words = [installed("@anthropic-ai/claude-code-*/claude"), "-p", QUESTION, "--mcp-config", ".mcp.json"]
    words += ["--strict-mcp-config", "--allowedTools", "mcp__steelyard__*"]
    variables = {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": "dummy", "ENABLE_TOOL_SEARCH": "false"}
    return words, variables | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def opencode(model_url, home, project):
    options = {"baseURL": f"{model_url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"script": {}}}
    allowed = {"steelyard_*": "deny", "steelyard_list_metrics": "allow", "steelyard_run_query": "allow"}
    settings = json.dumps({"model": "mock/script", "provider": {"mock": provider}, "permission": allowed}, indent=2)
    (project / "opencode.jsonc").write_text("// The stand-in model.\n" + settings)
    words = [installed("opencode-linux-*/bin/opencode"), "run", "--format", "json", QUESTION]
    return words, {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}


def json_in(text):
    """A client may put words of its own around a tool's result."""
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]


def next_step(tool, request):
    """Misspells the metric, sends the retry that the error offers, asks for a long result, and answers."""
    # With no tools, it is the client's own errand, such as naming the conversation.
    if not request.tools:
        return "A title"
    match list(map(json_in, request.results)):
        case []:
            return call(tool, **BY_STATUS | {"metrics": ["revenu"]})
        case [refusal]:
            return call(tool, **refusal["error"]["suggested_retry"])
        case [_, _]:
            return call(tool, group_by=["labels.label"])
        case [_, answer, *_]:
            return json.dumps(answer["rows"])


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    """The orders example, and a dataset whose rows overflow any response."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run these through ./check clients."
    source = "SELECT repeat('wide ', 20) || range AS label FROM range(1000)"
    labels = f'  - {{name: labels, source: "{source}", fields: [{{name: label, expression: label}}]}}\n'
    path = tmp_path_factory.mktemp("model") / "model.yaml"
    path.write_text((ORDERS / "model.yaml").read_text().replace("datasets:\n", "datasets:\n" + labels))
    # So that a client must pass a variable on, as for a warehouse's password.
    path.with_name("connections.yaml").write_text("datasources: {local: {type: duckdb, uri: '${SEED}'}}")
    return ["--model", path]


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(("client", "wire"), [(codex, Codex), (claude_code, ClaudeCode), (opencode, OpenCode)])
def test_it_recovers_from_a_misspelt_metric_and_gets_the_rows(tmp_path, flags, client, wire, transport):
    home, project = tmp_path / "home", tmp_path / "project"
    home.mkdir()
    project.mkdir()
    with LanguageModel(wire) as model, HttpServer(*flags, "--auth-token", KEY, env=SEED) as server:
        model.script = itertools.repeat(functools.partial(next_step, wire.tool_prefix + "run_query"))
        words, variables = client(model.url, home, project)
        variables |= SEED | {"HOME": str(home), "PATH": os.environ["PATH"], "METRICS_KEY": KEY}
        target = flags if transport == "stdio" else ["--url", server.url, "--token-env", "METRICS_KEY"]
        name = ["--client", client.__name__.replace("_", "-")]
        for command in (["setup", *name, *target, "--rules", "--install", "--yes"], ["doctor", *name]):
            done = run("mcp", *command, cwd=project, env=variables)
            assert done.returncode == 0, done.stdout + done.stderr
        done = subprocess.run(
            words, cwd=project, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
        )

    asked = [request for request in model.requests if request.tools]
    assert asked, (done.stdout, done.stderr)
    prompt, results = json.dumps(asked[0].body), asked[-1].results
    assert len(results) == 3, (results, done.stdout, done.stderr)
    refusal, answer, long = map(json_in, results)
    assert refusal["error"]["candidates"][0] == "revenue"
    assert answer["rows"] == STATUS_ROWS and json.dumps(STATUS_ROWS) in done.stdout.replace("\\", "")
    assert long["truncated"] and len(long["rows"]) == long["row_count"] > 20, "The client has cut nothing."
    assert "Find the defined metrics" in prompt and "validate_model" not in prompt, "The allowlist."
    assert "Never derive a metric by hand" in prompt, "It has read the rules."
