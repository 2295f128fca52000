# gate's settings. Run `gate validate` after a change.
version: 1
enabled: true

# Commands whose output gate reads as they run, with their SQL. The net, below, covers the others.
# sql_arg is the flag that carries SQL, so that `select email as x` is caught too.
tools:
  psql:
    sql_arg: "-c"
  mysql:
    sql_arg: "-e"
  mariadb:
    sql_arg: "-e"
  sqlite3: {}
  duckdb:
    sql_arg: "-c"
  sqlcmd:
    sql_arg: "-Q"
  clickhouse-client:
    sql_arg: "--query"
  cqlsh:
    sql_arg: "-e"
  snowsql:
    sql_arg: "-q"
  usql:
    sql_arg: "-c"
  databricks:
    sql_arg: "--json"
    json_sql_path: statement
  mongosh: {}
  redis-cli: {}
  valkey-cli: {}
  pg_dump: {}
  pg_dumpall: {}
  pg_restore: {}
  mysqldump: {}
  mariadb-dump: {}
  mongoexport: {}
  curl: {}

# Every tool's result passes through gate, where the harness allows it.
net:
  enabled: true
  # Files that an agent may read as they are, on top of source code, as in .gitignore.
  exempt_paths: []

pii:
  # A query that selects personal data: redact, warn or reject.
  action: redact
  # A query that selects *: warn or reject.
  wildcard_policy: warn

  # Columns to redact on top of the built-in names.
  column_denylist: []
  # Columns whose name is not to count against them. Their values are still scanned.
  column_allowlist: []

  # Whether to look for people's names and street addresses in running text.
  names_in_text: true
  # What is not personal to you: types such as ip, and values such as private_ips or "@example.com".
  type_allowlist: []
  value_allowlist: [private_ips]

  # Your own kinds of value, in RE2 syntax.
  # patterns:
  #   staff_number:
  #     regex: '\bSTAFF-\d{6}\b'
  #     confidence: 0.9

  # Each value gets a placeholder of its own, and a call that holds one is refused.
  stable_placeholders: true
  # The key to those placeholders and to the net's memory. Keep it secret.
  hash_salt: "@SALT@"
