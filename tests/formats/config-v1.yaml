# Frozen: every key of format 1. Later releases must read this file as it is.
version: 1
enabled: true
tools:
  psql:
    sql_arg: "-c"
    json_tool: psql-json
    extra_args: ["--csv", "-P", "pager=off"]
    pipe: "cat"
  databricks:
    sql_arg: "--json"
    json_sql_path: request.statement
  curl:
pii:
  column_denylist: [Badge]
  column_allowlist: [city]
  action: reject
  wildcard_policy: reject
  patterns:
    staff_number:
      regex: '\bSTAFF-\d{6}\b'
      confidence: 0.9
  confidence_threshold: 0.7
  column_name_boost: 0.2
  redaction: "<{type}>"
  include_summary: false
  hash_values: true
  hash_salt: "007"
mcp:
  redact_tool_results: false
  max_payload_bytes: 1024
stats:
  enabled: false
