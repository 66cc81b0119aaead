"""The limits of the agent, its skills and its MCP client, met and passed as in test_limits.py."""

import itertools
import json
import os

import pytest
from bridges.loopback import http_server, running

from language_model import Desk, LanguageModel, OpenAI, call
from outside_server import MODERN, text
from program import ORDERS, cap
from skill_files import skill_text, write_skill

MIB = 1 << 20


class CappedDesk(Desk):
    def run(self, *words, **options):
        return super().run(*words, preexec_fn=cap, **options)


@pytest.fixture
def desk(tmp_path):
    with LanguageModel(OpenAI) as model:
        desk = CappedDesk(tmp_path, model)
        desk.configure(permissions={"default": "allow"})
        yield desk


def after_events(desk, count, size):
    desk.model.frame = lambda body: [*[b'data: {"x":"%s"}\n\n' % (b"x" * size)] * count, body]
    return desk.events("Hello")[-1]


def event(desk, size):
    return after_events(desk, 1, size)


def stream(desk, mebibytes):
    return after_events(desk, mebibytes, MIB)


def turns(desk, count):
    desk.configure(model={"context_window": 4_000}, agentic_nodes={"chat": {"max_turns": 10**9, "tools": "glob"}})
    return desk.events(*[call("glob", pattern="x")] * (count - 1), "Hello")[-1]


def turns_of_explore(desk, count):
    desk.events(call("explore", question="Where?"), *[call("glob", pattern="x")] * (count - 1), "Hello", "Done")
    return desk.model.requests[-1].results


def file_to_read(desk, size):
    desk.write("file", "Hello".ljust(size, "\n"))
    return desk.results(call("read_file", path="file", limit=1))


def pattern(desk, size):
    desk.write("file", "Hello")
    return desk.results(call("grep", pattern="Hello|".ljust(size, "z"), path="file"))


def conversation(desk, size):
    """It ends in half a line, as after a crash."""
    desk.events("Before")
    saved = max(desk.home.rglob("*.jsonl"), key=os.path.getmtime)
    os.truncate(saved, size)
    desk.model.play("Hello")
    done = desk.run("agent", "--resume", saved.stem, "Go on")
    return done.stdout + done.stderr


def skill_file(desk, size):
    desk.write("skills/it/SKILL.md", skill_text("it", description="Hello").ljust(size))
    done = desk.run("skill", "list")
    return done.stdout + done.stderr


def reference_file(desk, size):
    write_skill(desk.folder / "skills", "it", {"notes.md": "Hello".ljust(size, "x")})
    [result] = desk.results(call("load_skill", skill_name="it", file="notes.md"))
    assert len(result) <= 64_000
    return result


def installed(desk, files):
    folder = write_skill(desk.home / "shared", "it", files, description="Hello")
    return desk.run("skill", "install", folder, "--yes", "--force").stderr + desk.run("skill", "list").stdout


def files_of_skill(desk, count):
    return installed(desk, {str(number): "" for number in range(count - 1)})


def bytes_of_skill(desk, size):
    return installed(desk, {"data": "x" * size})


def outside_server(desk, results, *words):
    """What `mcp WORDS` shows of a server that has these results for a method, and the last of them from then on."""
    results = {"server/discover": [{"supportedVersions": [MODERN]}], "tools/list": [tools(1)]} | results
    replies = {method: itertools.chain(some, itertools.repeat(some[-1])) for method, some in results.items()}

    def answer(request):
        reply = {"jsonrpc": "2.0", "id": request.json["id"], "result": next(replies[request.json["method"]])}
        return 200, reply, {"Content-Type": "application/json"}

    with running(http_server(answer)) as server:
        entry = {"type": "http", "url": f"http://127.0.0.1:{server.server_port}/"}
        desk.write(".mcp.json", json.dumps({"mcpServers": {"s": entry}}))
        return desk.run("mcp", *words, "--format", "json").stdout


def tools(count):
    return {"tools": [{"name": f"t{number}", "description": "Hello", "inputSchema": {}} for number in range(count)]}


def message(desk, size):
    return outside_server(desk, {"tools/call": [text("Hello".ljust(size))]}, "call", "s", "t0")


def tools_of_server(desk, count):
    return outside_server(desk, {"tools/list": [tools(count)]}, "list", "s")


def pages_of_tools(desk, count):
    return outside_server(desk, {"tools/list": [{"nextCursor": "more"}] * (count - 1) + [tools(1)]}, "list", "s")


# What tries a size, one at which it says Hello, one that is refused, and what the refusal says.
LIMITS = [
    (event, 16 * MIB - 100, 16 * MIB, "16 MiB"),
    (stream, 255, 256, "does not end"),
    (turns, 1_000, 1_001, "1000 turns"),
    (turns_of_explore, 15, 16, "15 turns"),
    (file_to_read, 16 * MIB, 16 * MIB + 1, "16 MiB"),
    (pattern, 1_000, 1_001, "1000 bytes"),
    (conversation, 256 * MIB, 256 * MIB + 1, "256 MiB"),
    (skill_file, MIB, MIB + 1, "1 MiB"),
    (reference_file, MIB, MIB + 1, "1 MiB"),
    (files_of_skill, 2_000, 2_001, "2000 files"),
    (bytes_of_skill, 32 * MIB - 100, 32 * MIB, "32 MiB"),
    (message, 16 * MIB - 100, 16 * MIB, "result_too_large"),
    (tools_of_server, 2_000, 2_001, "2000 tools"),
    (pages_of_tools, 200, 201, "200 pages"),
]


@pytest.mark.parametrize(("attempt", "within", "past", "says"), LIMITS, ids=[row[0].__name__ for row in LIMITS])
def test_a_limit_of_the_agent(desk, attempt, within, past, says):
    assert "Hello" in str(attempt(desk, within))[:2_000]
    assert says in str(attempt(desk, past))[:2_000]


SCRIPT = """\
from steelyard_skill import call
rows = "SELECT * FROM range(200000)"
print(call("read_query", sql=rows)["row_count"], call("read_query", sql=rows, row_limit=10**9)["row_count"])
for size in (2 << 20) - 100, 2 << 20:
    try:
        print(call("list_metrics", search="revenue".ljust(size))["metrics"][0]["name"])
    except Exception as refusal:
        print(refusal)
print("x" * 10**7)
"""


def test_what_a_script_reads_and_writes(desk, sandbox):
    write_skill(desk.folder / "skills", "it", {"it.py": SCRIPT}, allowed_commands=["python:it.py"], datasource=True)
    command = call("skill_execute_command", skill_name="it", command="python it.py")
    [output] = desk.results(command, flags=["--model", ORDERS])
    rows, within, past, *_ = output.splitlines()
    assert (rows, within) == ("10000 100000", "revenue") and "2 MiB" in past
    assert len(output) < 50_200 and "cut at 50000" in output


def test_a_workspace_that_is_too_large_to_sandbox(desk, sandbox):
    write_skill(desk.folder / "skills", "it", allowed_commands=["echo:*"])
    command = call("skill_execute_command", skill_name="it", command="echo Hello")

    def add_files(batch, count):
        first = str(desk.write(f"{batch}/file", ""))
        for number in range(count):
            os.link(first, f"{first}{number}")

    for batch in range(10):
        add_files(batch, 19_990)
    assert "Hello" in desk.results(command)[0]
    add_files("last", 100)
    assert "200000 files" in desk.results(command)[0]
