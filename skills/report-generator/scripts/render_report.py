"""Turns a Markdown draft into a report, by putting the result of each of its queries in that query's place."""

from __future__ import annotations

import argparse
import json
import re
from datetime import datetime, timezone
from typing import Any

from steelyard_skill import Refusal, call, in_workspace, markdown_table, markdown_text, run

MOST_ROWS = 200

# Code of any other kind is matched too, so that what it holds is left alone.
PARTS = re.compile(
    r"^(?P<fence>`{3,})[ \t]*(?P<kind>[^\s`]*)[^\n`]*\n(?P<block>.*?)^(?P=fence)[ \t]*$"
    r"|`[^`\n]+`|\{\{(?P<figure>.+?)\}\}",
    re.MULTILINE | re.DOTALL,
)


def remarks(answer: dict[str, Any]) -> list[str]:
    return [*answer.get("assumptions", []), *(warning["message"] for warning in answer.get("warnings", []))]


class Report:
    def __init__(self, draft: str) -> None:
        self.draft = draft
        self.sources: list[str] = []

    def ask(self, kind: str, text: str) -> dict[str, Any]:
        if kind == "query":
            answer = call("read_query", sql=text, row_limit=MOST_ROWS)
        else:
            try:
                arguments = {**json.loads(text), "row_limit": MOST_ROWS}
            except (ValueError, TypeError) as fault:
                raise Refusal(f"A `metrics` block holds one JSON object: {fault}.") from None
            answer = call("run_query", **arguments)
        if answer.get("truncated"):
            raise Refusal(f"The query gives over {MOST_ROWS} rows. Aggregate further, or limit it.")
        code = "".join(f"    {line}\n" for line in text.splitlines())
        notes = "".join(f"\n{markdown_text(remark)}\n" for remark in remarks(answer))
        self.sources.append(f"**{len(self.sources) + 1}.** {'SQL' if kind == 'query' else 'Metrics'}\n\n{code}{notes}")
        return answer

    def table(self, kind: str, text: str) -> str:
        answer = self.ask(kind, text)
        caption = " ".join([f"Query {len(self.sources)}.", *map(markdown_text, remarks(answer))])
        return f"{markdown_table(answer['columns'], answer['rows'])}\n\n*{caption}*"

    def figure(self, text: str) -> str:
        is_sql = re.match(r"(select|with)\b", text, re.IGNORECASE)
        rows = (self.ask("query", text) if is_sql else self.ask("metrics", json.dumps({"metrics": [text]})))["rows"]
        if len(rows) != 1 or len(rows[0]) != 1:
            raise Refusal("A query between {{ and }} must give one row of one column.")
        return markdown_text(rows[0][0])

    def replacement(self, part: re.Match[str]) -> str:
        try:
            if part["figure"]:
                return self.figure(part["figure"].strip())
            if part["kind"] in ("metrics", "query"):
                return self.table(part["kind"], part["block"].strip())
            if part["kind"] == "schema":
                columns = call("describe_table", table_name=part["block"].strip())["columns"]
                rows = [[column["name"], column["type"], column.get("description", "")] for column in columns]
                return markdown_table(["Column", "Type", "Description"], rows)
        except Refusal as refusal:
            line = self.draft.count("\n", 0, part.start()) + 1
            raise Refusal(f"Line {line} of the draft: {refusal} Nothing was written.") from None
        return part[0]

    def render(self) -> str:
        body = PARTS.sub(self.replacement, self.draft).rstrip() + "\n"
        if not self.sources:
            return body
        when = f"They ran on {datetime.now(timezone.utc):%Y-%m-%d at %H:%M} UTC.\n"
        return "\n".join([body, "## Queries\n", when, *self.sources])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("draft", help="a file of the workspace, such as reports/sales.draft.md")
    parser.add_argument("--output", metavar="FILE", help="by default, the draft's name less `.draft`")
    arguments = parser.parse_args()

    draft = in_workspace(arguments.draft)
    output = in_workspace(arguments.output) if arguments.output else draft.with_name(draft.name.replace(".draft", ""))
    if output.resolve() == draft.resolve():
        raise Refusal("The report would replace its draft. Name the draft NAME.draft.md, or pass --output.")
    text = Report(draft.read_text(encoding="utf-8-sig")).render()
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, encoding="utf-8")
    print(f"Wrote {output}:\n\n{text}", end="")


if __name__ == "__main__":
    run(main)
