"""Measures compiling, starting and loading beside Cube and Malloy, on Linux. Run it with bench/run."""

import dataclasses
import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb

import models

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build" / "steelyard"
SCRATCH = ROOT / "build" / "bench"
QUERIES = ROOT / "bench" / "queries.json"
EXAMPLES = {path.parent.name: path.parent for path in sorted(ROOT.glob("examples/*/model.yaml"))}
MODELS = EXAMPLES | {"large": SCRATCH / "large.yaml"}
COMPARED = ("orders", "large")
PEERS = ("cube", "malloy")
PEER_ENVIRONMENT = os.environ | {"CUBEJS_TELEMETRY": "false", "DO_NOT_TRACK": "1"}

type Command = list[str | Path]
# Seconds or bytes, by what was measured.
type Figures = dict[str, float]


def prepare() -> None:
    shutil.copy(QUERIES, SCRATCH)
    MODELS["large"].write_text(models.ossie(models.large()))
    for name, datasets in (("orders", models.orders()), ("large", models.large())):
        (SCRATCH / f"{name}.json").write_text(json.dumps([dataclasses.asdict(dataset) for dataset in datasets]))
    (SCRATCH / "orders.duckdb").unlink(missing_ok=True)
    with duckdb.connect(SCRATCH / "orders.duckdb") as database:
        database.execute((MODELS["orders"] / "seed.sql").read_text())


def output_of(command: Command) -> bytes:
    return subprocess.check_output(command, cwd=SCRATCH, env=PEER_ENVIRONMENT)


def time_to_exit(command: Command, runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        output_of(command)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_process() -> Figures:
    flags = ["--benchmark_format=json", "--benchmark_repetitions=9", "--benchmark_min_time=0.1s"]
    flags += ["--benchmark_enable_random_interleaving", *(f"{name}={path}" for name, path in MODELS.items())]
    report = json.loads(output_of([ROOT / "build" / "compile_bench", QUERIES, *flags]))
    medians = [run for run in report["benchmarks"] if run.get("aggregate_name") == "median"]
    return {run["run_name"]: run["cpu_time"] / 1e9 for run in medians}


def through_stdio(model: str, queries: list[dict[str, Any]]) -> Figures:
    """A round trip for each query, and the server's peak memory."""
    figures = {}
    command: Command = [PROGRAM, "serve", "--mcp-stdio", "--model", MODELS[model]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        for query in (query for query in queries if model in query["models"]):
            call = {"name": "compile_sql", "arguments": query["arguments"]}
            request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).encode() + b"\n"
            times = []
            for literal in range(10_000_000, 10_001_000):
                line = request.replace(b"########", b"%d" % literal)
                start = time.perf_counter()
                os.write(server.stdin.fileno(), line)
                response = server.stdout.readline()
                times.append(time.perf_counter() - start)
                assert (b"suggested_retry" if query.get("refused") else b"SELECT") in response, response
            figures[query["name"]] = statistics.median(times)
        status = Path(f"/proc/{server.pid}/status").read_text()
    return figures | {"memory": 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])}


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    value, unit = (seconds * 1e6, "µs") if seconds < 1e-3 else (seconds * 1e3, "ms")
    return f"{value:,.{1 if value < 100 else 0}f} {unit}"


def show_table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(row)} |")


def show_compiling(
    model: str, queries: list[dict[str, Any]], ours: Figures, stdio: Figures, peers: list[Figures]
) -> None:
    rows = []
    for name in (query["name"] for query in queries if model in query["models"]):
        own, theirs = ours[f"{model}/{name}"], [peer.get(name) for peer in peers]
        fastest = min(filter(None, theirs), default=None)
        lead = f"{fastest / own:,.0f}×" if fastest else ""
        growth = f"{own / ours[f'orders/{name}']:.2f}×" if f"orders/{name}" in ours else ""
        rows.append([name, duration(own), growth, duration(stdio[name]), *map(duration, theirs), lead])
    header = ["Query", "Steelyard", "Against `orders`", "Through stdio MCP", "Cube", "Malloy", "Lead over the faster"]
    if rows:
        show_table(f"Compiling on `{model}`", header, rows)


def start_up_rows() -> Iterable[list[str]]:
    query: Command = [PROGRAM, "query", "--metrics", "revenue", "--group-by", "orders.status"]
    for model in COMPARED:
        theirs = [time_to_exit(["node", "peer.mjs", peer, f"{model}.json"], 3) for peer in PEERS]
        own = time_to_exit([*query, "--model", MODELS[model]], 50)
        yield [f"Process start to SQL, `{model}`", *map(duration, (own, *theirs))]
    for source, database in (("a DuckDB file", SCRATCH / "orders.duckdb"), ("a script", MODELS["orders"] / "seed.sql")):
        own = time_to_exit([*query, "--model", MODELS["orders"], "--execute", "--db", database], 30)
        yield [f"Process start to rows, from {source}", duration(own), "", ""]


def main() -> None:
    prepare()
    queries = json.loads(QUERIES.read_text())
    ours = in_process()
    stdio = {model: through_stdio(model, queries) for model in MODELS}
    peers = {
        model: [json.loads(output_of(["node", "peer.mjs", peer, f"{model}.json", "2"])) for peer in PEERS]
        for model in COMPARED
    }
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    print(f"{processor[0]}, {os.process_cpu_count()} cores, load average {os.getloadavg()[0]:.1f}.")
    for model in MODELS:
        show_compiling(model, queries, ours, stdio[model], peers.get(model, [{}, {}]))
    loads = [ours["large/load"], *(peer["load"] for peer in peers["large"])]
    memories = [figures["memory"] for figures in (stdio["large"], *peers["large"])]
    rows = [
        *start_up_rows(),
        ["Loading `large`", *map(duration, loads)],
        ["Peak memory with `large`", *(f"{memory / 1e6:.0f} MB" for memory in memories)],
    ]
    show_table("Starting and loading", ["", "Steelyard", "Cube", "Malloy"], rows)


if __name__ == "__main__":
    main()
