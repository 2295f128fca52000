# The keys and spellings of the Rust gate's starter file and of its recipes for raw clients.
enabled: true
min_gate_version: "0.9.0"

tools:
  tkpsql:
    sql_arg: "--sql"   # a comment beside a value
  databricks:
    sql_arg: "--json"
    json_sql_path: "statement"
  curl:
    pipe: "jq -c ."
  mariadb:
    sql_arg: ~
  psql:
    sql_arg: "-c"
    extra_args: ["--csv"]
    pipe: "python3 -c \"import csv,json,sys; json.dump([*csv.DictReader(sys.stdin)], sys.stdout)\""

pii:
  action: redact           # redact | warn | reject
  wildcard_policy: warn
  column_names:
    - secret_token
  # column_allowlist:
  #   - city
  patterns:
    custom_id:
      regex: "\\bID-\\d{6}\\b"
      confidence: 0.9
  hash_values: false
  hash_salt: ""
