"""The benchmark's models, in a neutral form that each product's own is written from."""

from dataclasses import dataclass, field

import yaml  # type: ignore[import-untyped]


@dataclass
class Dataset:
    """Its first field is its key. It joins each of `parents` by that one's key."""

    name: str
    fields: dict[str, str]
    parents: list[str] = field(default_factory=list)
    # An aggregate and a field, for each name.
    metrics: dict[str, tuple[str, str]] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return next(iter(self.fields))


def orders() -> list[Dataset]:
    """The datasets of examples/orders."""
    keys = {"order_id": "Integer", "customer_id": "Integer", "product_id": "Integer"}
    return [
        Dataset("customers", {"customer_id": "Integer", "region": "String", "signup_date": "Date"}),
        Dataset(
            "products",
            {"product_id": "Integer", "category": "String", "unit_cost": "Integer"},
            metrics={"cost": ("SUM", "unit_cost")},
        ),
        Dataset(
            "orders",
            keys | {"order_date": "Date", "status": "String", "amount": "Integer"},
            ["customers", "products"],
            {"revenue": ("SUM", "amount"), "order_count": ("COUNT", "order_id")},
        ),
    ]


def large() -> list[Dataset]:
    """Those and more: 200 datasets of 20 fields. With total_margin, there are 1,000 metrics.

    Each of 159 more facts joins three of 40 dimensions, customers and products among them.
    """
    *dimensions, first_fact = orders()
    dimensions += [Dataset(f"dimension_{i}", {f"dimension_{i}_id": "Integer"}) for i in range(38)]
    facts = []
    for i in range(159):
        parents = [dimensions[(i + step) % 40] for step in (0, 1, 7)]
        fields = {f"fact_{i}_id": "Integer", "happened_on": "Date"} | {parent.key: "Integer" for parent in parents}
        facts.append(Dataset(f"fact_{i}", fields, [parent.name for parent in parents]))
    datasets = [*dimensions, first_fact, *facts]
    for dataset in datasets:
        for i in range(20 - len(dataset.fields)):
            dataset.fields[f"{'value' if i < 7 else 'label'}_{i}"] = "Decimal" if i < 7 else "String"
    for i in range(996):
        fact, column = facts[i % 159], f"value_{i // 159}"
        function = ("SUM", "AVG", "MAX")[i % 3]
        fact.metrics[f"{function.lower()}_{fact.name}_{column}"] = (function, column)
    return datasets


def ossie(datasets: list[Dataset]) -> str:
    """In the format's wordiest form, with each expression under `dialects`."""

    def defined(name: str, sql: str) -> dict[str, object]:
        return {"name": name, "expression": {"dialects": [{"dialect": "ANSI_SQL", "expression": sql}]}}

    keys = {dataset.name: dataset.key for dataset in datasets}
    metrics = [
        defined(name, f"{function}({dataset.name}.{column})")
        for dataset in datasets
        for name, (function, column) in dataset.metrics.items()
    ]
    model = {
        "name": "large",
        "datasets": [
            {
                "name": dataset.name,
                "source": dataset.name,
                "primary_key": [dataset.key],
                "fields": [defined(name, name) | {"datatype": kind} for name, kind in dataset.fields.items()],
            }
            for dataset in datasets
        ],
        "relationships": [
            {"name": f"{many.name}_to_{one}", "from": many.name, "to": one}
            | {"from_columns": [keys[one]], "to_columns": [keys[one]]}
            for many in datasets
            for one in many.parents
        ],
        "metrics": [*metrics, defined("total_margin", "SUM(orders.amount) - SUM(products.unit_cost)")],
    }
    return str(yaml.safe_dump(model, sort_keys=False))
