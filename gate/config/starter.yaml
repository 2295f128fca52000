# gate's settings. Run `gate validate` after a change.
version: 1
enabled: true

# Commands whose output is redacted before an agent sees it. Others are left alone.
# sql_arg is the flag that carries SQL, so that `select email as x` is caught too.
tools:
  psql:
    sql_arg: "-c"
  mysql:
    sql_arg: "-e"
  mariadb:
    sql_arg: "-e"
  sqlite3: {}
  databricks:
    sql_arg: "--json"
    json_sql_path: statement
  curl: {}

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
  value_allowlist: []

  # Your own kinds of value, in RE2 syntax.
  # patterns:
  #   staff_number:
  #     regex: '\bSTAFF-\d{6}\b'
  #     confidence: 0.9

  # With a secret salt, equal values get equal suffixes, so that an agent can join on them.
  hash_values: false
  hash_salt: ""
