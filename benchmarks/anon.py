"""pg_anon's dump and restore of a rig's source, with a SQL mask on each column that gate's draft masks."""

import shutil

import yaml
from measure import Cost
from rig import Rig

# It has nothing like `scrub`, so in text and JSON it only replaces emails, which is far less work.
EMAILS = r"regexp_replace({name}::text, '[\w.]+@[\w.]+', 'x@example.com', 'g')::{type}"
BY_TYPE = {"date": "date_trunc('year', {name})::date", "inet": "'192.0.2.1'::inet"}
HASH = "left(encode(sha256({name}::bytea), 'base64'), 11)"
EMAIL = "md5({name}) || '@example.com'"
COLUMNS = (
    "SELECT table_name, column_name, udt_name FROM information_schema.columns WHERE table_schema = 'public'"
)


def pg_anon(rig: Rig, program: str) -> Cost:
    (rig.folder / "rules.py").write_text(repr({"dictionary": _rules(rig)}))
    shutil.rmtree(rig.folder / "dump", ignore_errors=True)
    login = f"--db-host {rig.server.folder} --db-user postgres"
    # It installs functions in the database that it reads, so it gets its own.
    rig.shell(f"cd {rig.folder}; createdb -T source anon; {program} init {login} --db-name anon")
    rig.empty("copy")
    cost = rig.shell(
        f"cd {rig.folder}; {program} dump {login} --db-name anon --prepared-sens-dict-file $PWD/rules.py"
        f" --output-dir $PWD/dump >&2; {program} restore {login} --db-name copy --input-dir $PWD/dump >&2"
    )
    assert rig.counts("copy") == rig.counts("source")
    assert rig.sql("copy", "SELECT count(*) FROM customers WHERE email !~ '@example.com'") == [(0,)]
    rig.shell("dropdb --force anon")
    rig.empty("copy")
    return cost


def _rules(rig: Rig) -> list[dict]:
    policy, fields = yaml.safe_load(rig.policy.read_text())["tables"], {}
    for table, name, type_ in rig.sql("source", COLUMNS):
        rule = policy[table].get(name, "keep")
        mask = rule["mask"] if isinstance(rule, dict) else rule
        if mask != "keep":
            whole = BY_TYPE.get(type_, EMAIL if "email" in name else HASH)
            expression = EMAILS if mask in ("scrub", "json") else whole
            fields.setdefault(table, {})[name] = expression.format(name=name, type=type_)
    return [{"schema": "public", "table": table, "fields": own} for table, own in fields.items()]
