"""Skills as the model and the person meet them: what is found, what is allowed, and what a script can reach."""

import json
import os
import random
import shlex
import socket
import subprocess
import sys

import duckdb
import pytest

from language_model import KEY, call, code_of, of_type
from program import ORDERS
from skill_files import write_skill

ALLOW = {"tool": "skill_bash", "permission": "allow"}
SHELL = {"allowed_commands": ["sh:*"]}
ASKS = "Allow? [y/N"

# Says of each expression in its arguments what it gives, or that it failed.
PROBE = """\
import json, os, socket, sys
from pathlib import Path
from steelyard_skill import call, query
os.chdir(os.environ["SKILL_WORKSPACE"])
def attempt(expression):
    try:
        return eval(expression)
    except Exception as failure:
        return f"failed: {failure}"
print(json.dumps([attempt(expression) for expression in sys.argv[1:]], default=str))
"""


def script(command, skill="it"):
    return call("skill_execute_command", skill_name=skill, command=command)


def load(skill, **more):
    return call("load_skill", skill_name=skill, **more)


def probe(desk, *expressions, flags=(), **keys):
    write_skill(desk.folder / "skills", "it", {"probe.py": PROBE}, allowed_commands=["python:probe.py"], **keys)
    [result] = desk.results(script(shlex.join(["python", "probe.py", *expressions])), flags=flags)
    assert result.startswith("["), result
    return json.loads(result)


def failed(outcome):
    return str(outcome).startswith("failed")


def test_only_names_and_descriptions_come_first(desk):
    assert "load_skill" not in desk.tools()
    files = {"references/rules.md": "Rule one.", ".env": "A=secret", "profiles.yml": "password: secret"}
    folder = write_skill(desk.home / ".datus" / "skills", "audit", files, body="Count twice.")
    (folder / "link.md").symlink_to(desk.folder / "agent.yml")
    forbidden = [".env", "profiles.yml", "link.md", "../../../../project/agent.yml", str(desk.folder / "agent.yml")]
    loaded, rules, misspelt, *refused = desk.results(
        load("audit"),
        load("audit", file="references/rules.md"),
        load("adit"),
        *(load("audit", file=file) for file in forbidden),
    )
    request = desk.model.requests[-1]
    assert "audit: About audit." in request.system and "Count twice." not in request.system
    assert "skill_execute_command" not in request.tools
    assert "Count twice." in loaded and "references/rules.md" in loaded and rules == "Rule one."
    assert json.loads(misspelt)["error"]["candidates"] == ["audit"]
    assert set(map(code_of, refused)) == {"path_forbidden"}


def test_a_skill_that_is_denied_or_not_the_nodes_does_not_exist(desk):
    hidden = ["admin-drop", "other", "team-by-hand", "team-elsewhere"]
    for name in ("admin-drop", "other", "team-read", "team-quiet"):
        write_skill(desk.folder / "skills", name, **SHELL)
    write_skill(desk.folder / "skills", "team-by-hand", disable_model_invocation=True, **SHELL)
    write_skill(desk.folder / "skills", "team-elsewhere", allowed_agents=["ops"], **SHELL)
    rules = [ALLOW, {"tool": "skills", "pattern": "admin-*", "permission": "deny"}]
    rules.append({"tool": "skill_bash", "pattern": "team-quiet", "permission": "deny"})
    ops = {"permissions": {"rules": [{"tool": "skills", "pattern": "admin-*", "permission": "allow"}]}}
    desk.configure(permissions={"rules": rules}, agentic_nodes={"chat": {"skills": "team-*, admin-*"}, "ops": ops})

    calls = [made for name in hidden for made in (load(name), script("sh -c true", name))]
    quiet, *results = desk.results(script("sh -c true", "team-quiet"), *calls)
    assert code_of(quiet) == "permission_denied"
    for error in (json.loads(result)["error"] for result in results):
        assert error["code"] == "unknown_skill" and not set(error["candidates"]) & set(hidden)
    assert not any(f"About {name}" in desk.model.requests[-1].system for name in hidden)
    assert all("Follow" in text for text in desk.results(load("admin-drop"), load(hidden[3]), flags=["--node", "ops"]))


def test_only_declared_commands_run(sandboxed):
    desk = sandboxed
    outside = desk.write("outside.sh", "echo outside")
    files = {
        "scripts/a.sh": 'echo ran "$@"',
        "scripts/deep/b.sh": "echo deep",
        "-c.sh": "",
        "bin/tool": "#!/bin/sh\necho ran",
    }
    commands = ["sh:scripts/*.sh", "sh:*.sh"]
    tools = {"allowed-tools": "Bash(echo ran) Bash(bin/tool:*)"}
    folder = write_skill(desk.folder / "skills", "it", files, allowed_commands=commands, **tools)
    (folder / "scripts" / "link.sh").symlink_to(outside)
    (folder / "bin" / "tool").chmod(0o755)
    write_skill(desk.folder / "skills", "prose", files)

    ran = ["sh scripts/a.sh", "sh ./scripts/a.sh", "sh $SKILL_DIR/scripts/a.sh", "echo ran", "./bin/tool x"]
    undeclared = [
        "sh -c 'echo inline' scripts/a.sh",
        "sh -c 'echo inline # scripts/a.sh'",
        "sh '-c.sh'",
        "sh scripts/../../../outside.sh",
        "sh $SKILL_WORKSPACE/outside.sh",
        "sh scripts/link.sh",
        "sh scripts/deep/b.sh",
        "sh scripts/missing.sh",
        "sh",
        "bash scripts/a.sh",
        "$SKILL_WORKSPACE/sh scripts/a.sh",
        "ENV=x sh scripts/a.sh",
        "echo ran twice",
    ]
    shell = ["sh scripts/a.sh; id", "sh scripts/a.sh > x", "sh scripts/a.sh\nid", "sh 'scripts/a.sh", "", "echo ran\0"]
    results = iter(desk.results(*map(script, ran + undeclared + shell), script("sh scripts/a.sh", "prose")))
    assert [next(results) for _ in ran] == ["ran"] * len(ran)
    assert [code_of(next(results)) for _ in undeclared] == ["command_not_allowed"] * len(undeclared)
    assert [code_of(result) for result in results] == ["invalid_command"] * len(shell) + ["command_not_allowed"]


def test_any_quoted_words_reach_the_script_as_they_are(sandboxed):
    chance = random.Random(5)
    words = ["".join(chance.choices("ab '\"\\$;|*`()\n\té#~", k=chance.randrange(7))) for _ in range(300)]
    printer = {"words.py": "import json, sys; print(json.dumps(sys.argv[1:]))"}
    write_skill(sandboxed.folder / "skills", "it", printer, allowed_commands=["python:*.py"])
    [result] = sandboxed.results(script(shlex.join(["python", "words.py", *words])))
    assert json.loads(result) == words


def test_the_environment_has_only_what_is_declared(sandboxed):
    sandboxed.env |= {"PG_PASSWORD": "undeclared", "SYNC_TOKEN": "declared-secret", "SYNC_REGION": "north"}
    variables, others, is_whole = probe(
        sandboxed,
        "dict(os.environ)",
        "[path.read_text() for path in Path('/proc').glob('[0-9]*/environ') if os.access(path, os.R_OK)]",
        "os.environ['SYNC_TOKEN'] == 'declared' + '-secret'",
        env=["SYNC_TOKEN", "SYNC_REGION", "NOT_SET"],
    )
    assert (variables["SYNC_TOKEN"], variables["SYNC_REGION"], is_whole) == ("***", "north", True)
    assert (variables["SKILL_NAME"], variables["SKILL_DIR"]) == ("it", str(sandboxed.folder / "skills" / "it"))
    assert not any(secret in f"{variables}{others}" for secret in (KEY, "undeclared"))


def test_a_script_writes_only_the_workspace_and_reads_no_secret(sandboxed, tmp_path):
    desk = sandboxed
    secrets = [".env", "deploy/connections.yaml", "deploy/keys/id.pem", "renamed.yml", ".git/config"]
    for path in secrets:
        desk.write(path, "datasources: {a: {password: hunter2}}")
    (desk.home / "diary").write_text("hunter2")
    (tmp_path / "beside").write_text("hunter2")
    (desk.folder / "way-out").symlink_to(tmp_path)
    write_skill(desk.folder / "skills", "other")
    probe(desk)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*") if ".local" not in path.parts}

    reads = [*secrets, "agent.yml", desk.home / "diary", "../beside", "way-out/beside"]
    writes = [*reads, ".mcp.json", "conf/agent.yml", "skills/it/probe.py", "skills/other/run.py", "/usr/made-by-test"]
    moves = ["agent.yml", "skills", "deploy", "deploy/keys", ".mcp.json"]
    outcomes = probe(
        desk,
        *(f"Path('{path}').read_text()" for path in reads),
        *(f"Path('{path}').parent.mkdir(exist_ok=True) or Path('{path}').write_text('x')" for path in writes),
        *(f"os.rename('{path}', 'moved')" for path in moves),
        *(f"os.link('{path}', 'twin')" for path in ("agent.yml", "skills/it/probe.py")),
        "Path('deploy/notes.md').write_text('mine')",
        "[line for line in open('/proc/self/status') if line.startswith('CapEff')][0].split()[1].strip('0')",
    )
    assert all(map(failed, outcomes[: len(reads)])) and outcomes[-1] == ""
    after = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*") if ".local" not in path.parts}
    assert after == before | {desk.folder / "deploy" / "notes.md": b"mine"}
    assert not os.path.exists("/usr/made-by-test")


def test_a_skill_that_is_a_link_into_the_workspace_is_guarded_too(sandboxed):
    desk = sandboxed
    folder = write_skill(desk.folder / "vendor", "linked", {"run.sh": "echo old"})
    (desk.folder / "skills").mkdir()
    (desk.folder / "skills" / "linked").symlink_to(folder)
    assert failed(*probe(desk, "Path('vendor/linked/run.sh').write_text('new')"))
    assert code_of(*desk.results(call("write_file", path="vendor/linked/run.sh", content="new"))) == "path_forbidden"


@pytest.mark.parametrize("network", [False, True])
def test_the_network_only_if_declared(sandboxed, network):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        [outcome] = probe(sandboxed, f"socket.create_connection({ours.getsockname()}).close()", network=network)
    assert failed(outcome) != network


def test_the_data_source_only_if_declared_and_only_to_read(sandboxed):
    desk, flags = sandboxed, ["--db", "shop.duckdb", "--model", ORDERS / "model.yaml", "--audit-log", "audit.jsonl"]
    with duckdb.connect(desk.folder / "shop.duckdb") as database:
        database.execute((ORDERS / "seed.sql").read_text())
    reads = ["query('SELECT COUNT(*) FROM orders')", "call('run_query', metrics=['revenue'])['rows']"]
    reads.append("open('shop.duckdb', 'rb').read(12)[8:].decode()")
    writes = ["query('DELETE FROM orders')", "open('shop.duckdb', 'ab')", "os.remove('shop.duckdb')", "call('eval')"]
    assert all(map(failed, probe(desk, *reads, *writes, flags=flags)))
    outcomes = probe(desk, *reads, *writes, flags=flags, datasource=True)
    assert outcomes[:3] == [[[6]], [[450]], "DUCK"] and all(map(failed, outcomes[3:]))
    assert "SELECT COUNT(*) FROM orders" in (desk.folder / "audit.jsonl").read_text()

    desk.configure(permissions={"rules": [ALLOW, {"tool": "db_tools", "permission": "deny"}]})
    assert list(map(failed, probe(desk, *reads, flags=flags, datasource=True))) == [True, False, True]


def test_a_virtual_environment_outside_the_workspace_works(sandboxed):
    venv = sandboxed.home / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "team.py").write_text("NAME = 'ours'")
    sandboxed.env["PATH"] = f"{venv}/bin:/usr/bin:/bin"
    assert probe(sandboxed, "__import__('team').NAME") == ["ours"]


def test_a_link_that_one_script_makes_shows_nothing_to_the_next(sandboxed):
    desk = sandboxed
    (desk.home / "private").mkdir()
    (desk.home / "private" / "diary").write_text("hunter2")
    (desk.folder / ".venv" / "bin").mkdir(parents=True)
    desk.env["PATH"] = f"{desk.folder}/.venv/bin:{desk.folder}/tools:{os.environ['PATH']}"
    made = probe(desk, *(f"os.symlink('{desk.home}/private', '{link}')" for link in (".venv/lib", "tools")))
    assert list(map(failed, made)) == [False, True]
    assert all(map(failed, probe(desk, "open('.venv/lib/diary').read()", f"open('{desk.home}/private/diary').read()")))


def test_output_is_bounded_and_a_failure_says_why(sandboxed):
    write_skill(sandboxed.folder / "skills", "it", allowed_commands=["sh:*", "not-installed:*"])
    flood = "head -c 3000000 /dev/zero | tr '\\0' x; echo the cause >&2; exit 3"
    events = sandboxed.events([script(shlex.join(["sh", "-c", flood])), script("not-installed")], "Done")
    flooded, missing = sandboxed.model.requests[-1].results
    assert len(flooded) < 50_200 and "status 3" in flooded and "the cause" in flooded
    assert code_of(missing) == "cannot_start"
    assert all(event["is_error"] for event in of_type(events, "tool_result"))


def test_memory_is_bounded(sandboxed):
    # Pages that are never touched cost nothing, should the limit fail.
    small, large, shared, device = probe(
        sandboxed,
        *(f"len((m := __import__('mmap')).mmap(-1, {size} << 29, m.MAP_PRIVATE)) >> 29" for size in (1, 9)),
        "__import__('shutil').disk_usage('/dev/shm').total >> 29",
        "open('/dev/mine', 'w')",
    )
    assert (small, failed(large), shared, failed(device)) == (1, True, 2, True)


def test_ctrl_c_ends_a_script_and_all_that_it_started(sandboxed):
    desk = sandboxed
    write_skill(desk.folder / "skills", "it", **SHELL)
    os.mkfifo(desk.folder / "held")
    desk.model.play(script("sh -c 'setsid sleep 600 > $SKILL_WORKSPACE/held & sleep 600'"))
    with desk.terminal() as terminal:
        terminal.expect("\n> ")
        terminal.type("Go\n")
        with open(desk.folder / "held") as held:
            terminal.type("\x03")
            assert held.read() == ""
        terminal.expect("Stopped.")
    assert sorted(path.name for path in desk.folder.iterdir()) == ["agent.yml", "held", "skills"]


def test_a_new_skill_needs_no_restart_and_its_script_asks(sandboxed):
    desk = sandboxed
    desk.configure()
    desk.model.play("None.", script("sh -c 'echo ran'"), script("sh -c 'echo ran'"), "Done.")
    with desk.terminal() as terminal:
        terminal.expect("\n> ")
        terminal.type("Any skills?\n")
        terminal.expect("\n> ")
        write_skill(desk.folder / "skills", "it", network=True, env=["A_KEY"], disable_model_invocation=True, **SHELL)
        terminal.type("/it now\n")
        prompt = terminal.expect(ASKS)
        terminal.type("\n")
        terminal.expect(ASKS)
        terminal.type("y\n")
        terminal.expect("Done.")
    assert all(part in prompt for part in ('sh -c "echo ran"', "In a sandbox", "use the network", "A_KEY"))
    declined, ran = desk.model.requests[-1].results
    assert (code_of(declined), ran) == ("permission_denied", "ran")


def test_with_no_sandbox_every_script_asks_and_says_why(desk, tmp_path):
    refusing = tmp_path / "bwrap"
    refusing.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1")
    refusing.chmod(0o755)
    desk.env["STEELYARD_BWRAP"] = str(refusing)
    desk.configure(permissions={"rules": [ALLOW]})
    write_skill(desk.folder / "skills", "it", **SHELL)
    assert code_of(*desk.results(script("sh -c env"))) == "permission_denied"

    desk.model.play(script("sh -c env"), "Done.")
    with desk.terminal("Go") as terminal:
        assert "no sandbox" in (prompt := terminal.expect(ASKS + "]")) and "No permissions to create" in prompt
        terminal.type("y\n")
        terminal.expect("Done.")
    [variables] = desk.model.requests[-1].results
    assert "SKILL_NAME=it" in variables and KEY not in variables


def test_an_allowed_script_still_asks_where_the_sandbox_or_a_rule_could_be_dodged(sandboxed):
    desk = sandboxed
    write_skill(desk.folder / "skills", "it", **SHELL)
    (desk.folder / ".mcp.json").symlink_to(desk.write("servers.json", "{}"))
    assert code_of(*desk.results(script("sh -c true"))) == "permission_denied"
    (desk.folder / ".mcp.json").unlink()
    assert code_of(*desk.results(script("sh -c true"), flags=["--db", "."])) == "permission_denied"
    desk.configure(permissions={"rules": [ALLOW, {"tool": "skills", "permission": "ask"}]})
    assert code_of(*desk.results(script("sh -c true"))) == "permission_denied"
