"""The Datus adapter, found as the agent finds it. test_install.py runs this where the wheel is installed."""

import asyncio
import json
import os
import shutil

import pytest
from datus_semantic_core import SemanticCoreException, semantic_adapter_registry
from datus_semantic_core.testing import make_semantic_contract_suite

import steelyard

ORDERS = steelyard.example("orders")
run = asyncio.run


def adapter(folder=ORDERS, **settings):
    """With the settings that the agent derives from its agent.yml."""
    kind = semantic_adapter_registry.list_available_adapters()["steelyard"].config_class
    database = {"type": "duckdb", "uri": f"duckdb:///{ORDERS / 'seed.sql'}"}
    given = {"type": "steelyard", "datasource": "shop", "db_config": database, "semantic_models_path": str(folder)}
    return semantic_adapter_registry.create_adapter("steelyard", kind(**given | settings, agent_home="~/.datus"))


TestContract = make_semantic_contract_suite(adapter, sample_metric_name="revenue", sample_dimension_name="status")


def test_the_catalog():
    layer = adapter()
    (second,) = run(layer.list_metrics(limit=1, offset=1))
    assert (second.name, second.path, "customers.region" in second.dimensions) == ("order_count", ["orders"], True)
    assert run(layer.list_metrics(path=["elsewhere"])) == []
    axis, *others = run(layer.get_dimensions("revenue"))
    assert (axis.name, axis.is_primary_time) == ("metric_time", True)
    assert axis.time_granularities[-3:] == ["month", "quarter", "year"]
    assert "orders.order_id" in [field.name for field in others if field.is_primary_key]
    assert "revenue" in layer.get_semantic_model("ORDERS").measures
    assert layer.get_semantic_model("absent") is None


@pytest.mark.parametrize(
    "asked",
    [
        {"time_granularity": "month"},
        {"dimensions": ["metric_time"], "time_granularity": "month"},
        {"dimensions": ["order_date"], "time_granularity": "month"},
        {"dimensions": ["metric_time__month"], "order_by": ["metric_time__month"]},
    ],
)
def test_a_grain_and_a_half_open_range(asked):
    result = run(adapter().query_metrics(["revenue"], time_start="2024-01-01", time_end="2024-03-01", **asked))
    assert [list(row.values()) for row in result.data] == [["2024-01-01", 150], ["2024-02-01", 230]]
    assert json.loads(json.dumps(result.model_dump()))["metadata"]["row_count"] == 2


def test_filters_order_and_relative_bounds():
    ask = adapter().query_metrics
    result = run(ask(["revenue"], ["region"], where="status = 'completed'", order_by=["-revenue"], limit=1))
    assert result.data == [{"region": "east", "revenue": 270}]
    for start in ("-7d", "now"):
        assert run(ask(["order_count"], time_start=start, time_end="now")).data == [{"order_count": 0}]
    assert "SUM" in run(ask(["revenue"], dry_run=True)).metadata["sql"]


def test_a_refusal_carries_a_retry_in_the_agents_own_words():
    layer = adapter()
    with pytest.raises(SemanticCoreException) as caught:
        run(layer.query_metrics(["revenu"], ["status"], time_start="2024-02-01"))
    payload = caught.value.payload
    assert (payload.error_type, payload.code) == ("semantic_validation_error", "unknown_metric")
    assert [row["revenue"] for row in run(layer.query_metrics(**payload.suggested_retry)).data] == [100, 200]


def test_a_caller_is_under_the_policies():
    governed = steelyard.example("governed")
    layer = adapter(governed, api_keys=str(governed / "keys.yaml"), caller="erin")
    result = run(layer.query_metrics(["revenue"]))
    assert (result.data, result.metadata["warnings"][0]["code"]) == ([{"revenue": 340}], "rows_restricted")


def test_an_edit_is_seen_and_validated(tmp_path):
    model = tmp_path / "model.yaml"
    shutil.copy(ORDERS / "model.yaml", model)
    os.utime(model, (0, 0))
    layer = adapter(tmp_path)
    assert not run(layer.validate_semantic(metric_names=["largest"])).valid
    text = model.read_text()
    model.write_text(text + "  - {name: largest, expression: MAX(orders.amount)}\n")
    assert run(layer.query_metrics(["largest"])).data == [{"largest": 120}]
    model.write_text(text + "  - {name: largest, expression: MAX(ordres.amount)}\n")
    verdict = run(layer.validate_semantic())
    assert (verdict.valid, verdict.issues[0].location) == (False, f"{model}:{len(text.splitlines()) + 1}")
