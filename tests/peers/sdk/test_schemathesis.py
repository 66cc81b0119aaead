"""Schemathesis sends what the OpenAPI document allows, and what it doesn't, and holds each reply against it."""

import json
import subprocess

from http_program import HttpServer
from program import ORDERS

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
NAMES = {
    "metrics": ["revenue", "total_margin", "avg_order_value"],
    "group_by": ["orders.status", "customers.region", "metric_time:month"],
}


def with_real_names(document):
    """Random names are all unknown, and would leave nearly everything behind the first refusal unvisited."""
    query = document["paths"]["/api/v1/query"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    query["required"] = ["query"]
    query["properties"]["query"]["required"] = ["metrics"]
    for key, names in NAMES.items():
        query["properties"]["query"]["properties"][key] = {"type": "array", "items": {"enum": names}, "minItems": 1}
    return document


def test_no_reply_is_a_server_error_or_outside_the_document(tmp_path):
    with HttpServer("--model", ORDERS, "--auth-token", "s3cret") as server:
        document = with_real_names(server.fetch("/api/v1/openapi.json", key="s3cret").json)
        (tmp_path / "openapi.json").write_text(json.dumps(document))
        options = ["--url", server.url, "--header", "Authorization: Bearer s3cret", "--checks", CHECKS]
        options += ["--phases", "coverage,fuzzing", "--max-examples", "50", "--seed", "1"]
        assert subprocess.run(["schemathesis", "run", "openapi.json", *options], cwd=tmp_path).returncode == 0
        assert server.metric('calls_total{operation="run_query",outcome="ok"}', key="s3cret") > 0
