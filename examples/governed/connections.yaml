datasources:
  local: {type: duckdb, uri: ../orders/seed.sql}
