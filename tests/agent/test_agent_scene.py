"""A first day on an unknown database, in a real terminal, with every kind of tool. All but the model is real."""

import json
import shutil

from language_model import Reply, call, code_of
from program import ORDERS, PROGRAM, ROOT

SHOP = """\
CREATE TABLE shipments AS
SELECT range AS id, if(range % 4 = 0, 'courier', 'pickup') AS method,
       if(range % 4 = 0, 'T' || range, NULL) AS tracking_code
FROM range(200);
CREATE TABLE depots AS FROM (VALUES (1, 'Oslo'), (2, 'Rome')) AS depots(id, city);
"""
NULLS = "SELECT method, count(*) - count(tracking_code) FROM shipments GROUP BY 1 ORDER BY 2 DESC"
PROFILE = "python scripts/profile_table.py shipments --nulls-of tracking_code"
PROMPT, QUESTION = "\n> ", "Allow? [y/N"


def names(listed):
    return ", ".join(item["name"] for item in listed)


def add_profiler(desk):
    shutil.copytree(ROOT / "skills/data-profiler", desk.folder / "skills/data-profiler")


def script():
    """Each answer is made from what the tools really returned."""
    yield call("explore", question="Which tables are there, and what do they hold?")
    yield call("list_tables")
    yield lambda seen: [call("describe_table", table_name=table["name"]) for table in seen.last()["tables"]]
    yield lambda seen: "; ".join(
        f"{table['name']}({names(table['columns'])})" for table in map(json.loads, seen.results[1:])
    )
    yield lambda seen: f"There are {seen.results[-1]}."

    yield Reply("Let me check.", [call("search_document", query_text="tracking codes"), call("read_query", sql=NULLS)])
    yield (
        lambda seen: (
            "{} has {} NULLs. ".format(*seen.last()["rows"][0]) + json.loads(seen.results[-2])["passages"][0]["text"]
        )
    )

    yield (
        lambda seen: (
            call("load_skill", skill_name="data-profiler") if "- data-profiler:" in seen.system else "No skill."
        )
    )
    yield call("skill_execute_command", skill_name="data-profiler", command=PROFILE)
    yield lambda seen: f"The profile:\n{seen.results[-1]}"

    yield call("mcp__certified__run_query", metrics=["revenue"])
    yield lambda seen: f"Certified revenue is {seen.last()['rows'][0][0]}."

    yield lambda seen: call(
        "write_file",
        path="reports/handover.md",
        content="\n\n".join(["# Hand-over", *(step[1] for step in seen.steps if step[0] == "assistant" and step[1])]),
    )
    yield lambda seen: seen.results[-1]


def test_the_scene(any_desk):
    desk = any_desk
    desk.write("shop.sql", SHOP)
    desk.write("docs/delivery.md", "# Tracking\n\nOnly couriers issue a tracking code.\n")
    desk.configure(services={"datasources": {"shop": {"type": "duckdb", "uri": "shop.sql"}}})
    desk.model.play(*script())
    with desk.terminal() as terminal:

        def ask(words, *confirmations):
            terminal.type(words + "\n")
            for confirmation in confirmations:
                assert confirmation in terminal.expect(QUESTION)
                terminal.type("y\n")
            shown = terminal.expect(" tokens)\r" + PROMPT)
            assert QUESTION not in shown and "failed" not in shown and "warning" not in shown, shown
            return shown

        terminal.expect(PROMPT)
        overview = ask("Give me an overview of this database.")
        assert "    * describe_table shipments" in overview
        assert "There are depots(id, city); shipments(id, method, tracking_code)." in overview
        reason = ask("Why is tracking_code so often NULL?")
        assert "pickup has 150 NULLs." in reason and "Only couriers issue" in reason

        # Neither the skill nor the server was there when the program started.
        add_profiler(desk)
        assert "100" in ask("Run our profiling skill on it.", PROFILE).partition("The profile:")[2]
        server = {"command": PROGRAM, "args": ["serve", "--mcp-stdio", "--model", str(ORDERS)]}
        desk.write(".mcp.json", json.dumps({"mcpServers": {"certified": server}}))
        assert "revenue is 450." in ask(
            "What is our certified revenue?", "Use the MCP server 'certified'", "on the MCP server 'certified'"
        )

        assert "Wrote reports/handover.md" in ask("Write a hand-over.", "Create reports/handover.md")
        terminal.type("\x04")
        assert terminal.finish()[0] == 0
    report = (desk.folder / "reports/handover.md").read_text()
    assert all(fact in report for fact in ["depots(id, city)", "150 NULLs", "method", "revenue is 450"])


def test_a_node_chooses_its_servers_and_skills(desk):
    add_profiler(desk)
    server = {"command": PROGRAM, "args": ["serve", "--mcp-stdio", "--model", str(ORDERS)]}
    desk.write(".mcp.json", json.dumps({"mcpServers": {"ours": server, "dead": {"command": "false"}}}))
    rules = [{"tool": "mcp.ours", "pattern": "*", "permission": "deny"}]
    rules.append({"tool": "mcp.*", "pattern": "list_metrics", "permission": "allow"})
    nodes = {"chat": {"tools": ""}, "lean": {"tools": "", "mcp": "other-*", "skills": "report-*"}}
    desk.configure(agentic_nodes=nodes, permissions={"rules": rules})
    events = desk.events(call("mcp__ours__list_metrics"), "Done")
    assert set(desk.model.requests[0].tools) == {"load_skill", "skill_execute_command", "mcp__ours__list_metrics"}
    assert "'dead'" in events[1]["message"] and "revenue" in desk.model.requests[1].results[0]
    assert desk.tools("--node", "lean") == []


def test_a_skill_is_called_for_by_name_unless_it_is_denied(desk):
    for name in ("tidy", "admin-tidy"):
        desk.write(f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: Tidies up.\n---\nSort the columns.\n")
    desk.configure(permissions={"rules": [{"tool": "skills", "pattern": "admin-*", "permission": "deny"}]})
    desk.model.play(call("load_skill", skill_name="admin-tidy"), "Sorted.")
    with desk.terminal() as terminal:
        terminal.expect(PROMPT)
        terminal.type("/skills\n")
        listed = terminal.expect(PROMPT)
        assert "/tidy  Tidies up." in listed and "admin" not in listed
        terminal.type("/admin-tidy\n")
        assert "not a command or a skill" in terminal.expect(PROMPT)
        terminal.type("/tidy the orders\n")
        terminal.expect("Sorted.")
    first, second = desk.model.requests
    assert "the orders" in first.questions[0] and "Sort the columns." in first.questions[0]
    assert "admin" not in first.system and code_of(second.results[0]) == "unknown_skill"
