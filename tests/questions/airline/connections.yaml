datasources:
  local: {type: duckdb, uri: seed.sql}
