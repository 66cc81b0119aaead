"""What Steelyard adds to a warehouse's own time, beside that warehouse's own client.

Run it with: ./check warehouses --bench postgres mysql
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str(ROOT / "build" / "steelyard")
ORDERS = ROOT / "examples" / "orders"
QUERIES = 2000
ROUNDS = 5
COLUMNS = ["id", "label", "amount", "sold_at"]
MILLION_ROWS = f"""
CREATE TABLE thousand (n INTEGER);
INSERT INTO thousand VALUES {", ".join(f"({n})" for n in range(1000))};
CREATE TABLE million (id INTEGER PRIMARY KEY, label VARCHAR(20), amount DECIMAL(12,2), sold_at TIMESTAMP);
INSERT INTO million SELECT a.n * 1000 + b.n, CONCAT('item ', b.n), a.n * 1.25, TIMESTAMP '2024-01-31 13:05:00'
FROM thousand a CROSS JOIN thousand b;
"""


@contextmanager
def running(engine: str) -> Iterator[Path]:
    """Gives the engine's connections file, once it holds the data."""
    command = [sys.executable, str(ROOT / "tests/warehouses/engines.py"), "serve", engine]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            connections = Path(server.stdout.readline().split()[2].rstrip(";"))
            script = (ORDERS / "seed.sql").read_text() + MILLION_ROWS
            subprocess.run([connections.with_name("load")], input=script, text=True, check=True)
            yield connections
        finally:
            server.terminate()


def own_client(engine: str, connections: Path) -> list[str]:
    """It reads statements on its standard input, and writes their rows as delimited text."""
    profile = json.loads(connections.read_text())["datasources"][engine]
    programs = Path(os.environ[f"STEELYARD_HOME_OF_{engine}"]) / "bin"
    if engine == "postgres":
        uri = "postgresql://{username}:{password}@{host}:{port}/{database}?sslmode=disable".format(**profile)
        return [str(programs / "psql"), "-Xq", "--csv", uri]
    login = ["-h", profile["host"], "-P", str(profile["port"]), "-u", "root", "--ssl-mode=DISABLED"]
    return [str(programs / "mysql"), "--no-defaults", *login, "--batch", "--quick", profile["database"]]


def seconds_of(command: list[str], text: str = "") -> float:
    start = time.perf_counter()
    subprocess.run(command, input=text, text=True, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def best_of(ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[float, float]:
    """They take turns, so that both meet the same machine."""
    rounds = [(ours(), theirs()) for _ in range(ROUNDS)]
    return min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)


def sql_of(query: list[str]) -> str:
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.strip() + ";\n"


def small_result(engine: str, connections: Path) -> str:
    """A whole run_query call over MCP, from this script's write to its read."""
    flags = ["--model", str(ORDERS), "--connections", str(connections)]
    client = own_client(engine, connections)
    # A new literal in each call, so that no cache of results can answer.
    sql = sql_of([PROGRAM, "query", *flags, "--metrics", "revenue", "--group-by", "status", "--where", "amount < 7777"])
    bounds = iter(range(1000, 10**9))

    def request() -> bytes:
        query = {"metrics": ["revenue"], "group_by": ["status"], "where_sql": f"amount < {next(bounds)}"}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "run_query", "arguments": query}}
        return json.dumps(call).encode() + b"\n"

    def theirs() -> float:
        script = "".join(sql.replace("7777", str(next(bounds))) for _ in range(QUERIES))
        return (seconds_of(client, script) - seconds_of(client)) / QUERIES

    command = [PROGRAM, "serve", "--mcp-stdio", *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ours() -> float:
            assert server.stdin and server.stdout
            requests = [request() for _ in range(QUERIES)]
            start = time.perf_counter()
            for line in requests:
                os.write(server.stdin.fileno(), line)
                assert b"completed" in server.stdout.readline()
            return (time.perf_counter() - start) / QUERIES

        mine, own = best_of(ours, theirs)
    return f"small result: {mine * 1e3:.3f} ms, its own client {own * 1e3:.3f} ms, so {(mine - own) * 1e3:+.3f} ms"


def peak_megabytes(command: list[str]) -> float:
    """Read from the living process: the figure that wait4 gives starts at this script's own."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while process.stdout.read(1 << 18):
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))])
    return peak / 1024


def export(engine: str, connections: Path, folder: Path) -> str:
    fields = [{"name": name, "expression": name} for name in COLUMNS]
    model = folder / "model.json"
    model.write_text(json.dumps({"name": "m", "datasets": [{"name": "t", "source": "million", "fields": fields}]}))
    query = [
        PROGRAM,
        "query",
        "--model",
        str(model),
        "--connections",
        str(connections),
        "--group-by",
        ",".join(COLUMNS),
    ]
    to_csv = [*query, "--execute", "--format", "csv"]
    sql = sql_of(query)
    mine, own = best_of(lambda: seconds_of(to_csv), lambda: seconds_of(own_client(engine, connections), sql))
    tenth, whole = peak_megabytes([*to_csv, "--limit", "100000"]), peak_megabytes(to_csv)
    memory = f"{whole:.0f} MB, and {tenth:.0f} MB for a tenth of them"
    return f"a million rows to CSV: {mine:.2f} s, its own client {own:.2f} s; {memory}"


def main() -> None:
    for engine in sys.argv[1:]:
        with running(engine) as connections, tempfile.TemporaryDirectory() as folder:
            print(f"{engine}, {small_result(engine, connections)}", flush=True)
            print(f"{engine}, {export(engine, connections, Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
