# A call of each operation, for `bench/run operations`. `words` make the same call on the command line; after a last
# `--query` come the arguments. A `cold` one reads the model's files anew at each call, so it is not warmed up.
list_metrics: {arguments: {search: revenue}, words: [list, metrics, --search, revenue]}
list_dimensions: {arguments: {metric: revenue}, words: [list, dimensions, --metric, revenue]}
list_datasets: {arguments: {limit: 100}, words: [list, datasets, --limit, "100"]}
describe_metric: {arguments: {name: revenue}, words: [describe, revenue]}
list_connections: {words: [list, connections]}
check_connections: {words: [list, connections, --check]}
get_capabilities: {words: [info]}
validate_model: {arguments: {model: "{name: m, datasets: [{name: d, source: t}]}"}}
compile_sql:
  arguments: &query {metrics: [revenue, order_count], group_by: [customers.region, "orders.order_date:year"]}
  words: [query, --query]
explain_query: {arguments: *query, words: [explain, --query]}
resolve_query: {arguments: *query}
run_query: {arguments: *query, words: [query, --execute, --query]}
prepare_query: {arguments: *query, words: [query, --prepare, --query]}
rollup_sql: {words: [rollup]}
select_rows: {arguments: {metrics: [revenue], limit: 10}, words: [select, --query]}
attribute_metric:
  arguments: {metric: revenue, baseline: 2023-01-01..2024-01-01, current: 2024-01-01..2025-01-01, dimensions: [region]}
  words: [attribute, revenue, 2023-01-01..2024-01-01, 2024-01-01..2025-01-01, --dimensions, region]

plan: {arguments: {intent: top 5 regions by revenue}, words: [plan, top 5 regions by revenue]}
ask: {arguments: {intent: top 5 regions by revenue}, words: [ask, top 5 regions by revenue]}
discover: {arguments: {terms: revenue}, words: [discover, revenue]}
inspect: {arguments: {object_id: revenue}, words: [inspect, revenue]}
valid-values: {arguments: {dimension_id: region}, words: [valid-values, region]}
build-options: {arguments: {metrics: [revenue]}, words: [build-options, --query]}
execute:
  arguments: {query: *query}
  words: [execute, '{"metrics": ["revenue", "order_count"], "group_by": ["region", "order_date:year"]}']
segment: {arguments: {segment_id: regulars}, words: [segment, regulars]}
eval: {arguments: {questions: "questions: [{ask: revenue by region, query: {metrics: [revenue], group_by: [region]}}]"}}

list_tables: {words: [list, tables]}
describe_table: {arguments: {table_name: orders}, words: [describe-table, orders]}
search_table: {arguments: {query_text: region}, words: [search-table, region]}
read_query: {arguments: {sql: SELECT COUNT(*) FROM orders}, words: [read-query, SELECT COUNT(*) FROM orders]}
search_metrics: {arguments: {query_text: revenue}, words: [search-metrics, revenue]}
search_reference_sql: {arguments: {query_text: revenue}, words: [search-reference-sql, revenue]}
search_document: {arguments: {query_text: revenue}, words: [search-document, revenue]}

profile_table: {arguments: {table_name: orders}}
# Edits are dry runs, and get the model's revision.
read_model: {arguments: {kind: metric, name: revenue}, cold: true}
add_object:
  arguments: {kind: metric, name: least, definition: {expression: MIN(orders.amount)}, dry_run: true}
  cold: true
change_object: {arguments: {kind: metric, name: revenue, definition: {description: Sales.}, dry_run: true}, cold: true}
remove_object: {arguments: {kind: metric, name: largest_amount, dry_run: true}, cold: true}
preview_query: {arguments: {query: *query}, cold: true}
check_model: {arguments: {schema_only: true}, words: [check, --schema-only], cold: true}
diff_model: {words: [diff, HEAD], cold: true}
