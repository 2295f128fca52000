"""Takes made-up output down the usual paths, to load and compile what they use. It reads no user's file."""

from importlib import import_module

_MODULES = (
    "yaml_file",
    "cli.hook_reply",
    "cli.run",
    "cli.edge",
    "intercept.net.sorting",
    "intercept.net.result",
    "intercept.edge.tap",
)
_LINE = "cd app && psql -c 'select id, lower(email) as e from users u join plans p on p.id = 1' | head > out"
_SQL = ["select id, upper(last_name) as last_name, email from users where id > 1 order by 1 limit 5"]
_OUTPUTS = (
    '[{"id": 1, "last_name": "Núñez", "name": "Ann Lee", "phone": "+14155550132", "note": "Ask Ann\\n"}]',
    '{"type": "user", "email": "ann@example.com", "city": null, "tags": ["a"], "password": "x1y2z3"}',
    'id,full_name,email\n1,Ann Lee,ann@example.com\n2,"Lee, Bo",bo@example.com\n',
    "id\tlast_name\n1\tLee\n\nid|last_name\n1|Lee\n",
    " id | last_name | email\n----+-----------+-------\n  1 | Lee       | ann@example.com\n(1 row)\n\n",
    "-[ RECORD 1 ]----\nlast_name | Lee\n\n   id last_name\n0   1       Lee\n1   2       Kim\n",
    "Dear Ann Lee, the parcel went to 418 Larkspur Ave, Oakland. Call Dr. Kim on 415-555-0132 (Bo's phone).\n"
    "i told ann that it’s late\nName: Ann Lee\nemail=ann@example.com user='ann' ip: 10.0.0.1\n",
    "<p>Hello</p>\nINSERT INTO users (id, last_name) VALUES (1, 'Lee');\nUser(id=1, last_name='Lee')\n"
    "tests/test_a.py::test_b PASSED [100%]\n- item: 1\n  other: [1, 2]\nYW5uQGV4YW1wbGUuY29t\n",
    "Usage, in short:\n\n    parser = Parser(\n        help='sum them', type=int)\n\nSee McKay's notes.\n",
)


def rehearse() -> None:
    for name in _MODULES:
        import_module(f"gate.{name}")
    import_module("sqlite3")
    from gate.config.model import Pii, Tool
    from gate.intercept.encoded import encoded_runs
    from gate.intercept.hook.shell import Site, rewrite
    from gate.intercept.net.call import Call
    from gate.intercept.net.files import Files
    from gate.intercept.net.margins import without_margins
    from gate.redact import redact

    pii = Pii(value_allowlist=["private_ips"], stable_placeholders=True, hash_salt="a salt of no one's")
    rewrite(_LINE, {"psql": Tool(sql_arg="-c")}, ["gate"], Site(lambda: True, keeps_shell=True))
    files, call = Files("/", ()), Call("Bash", {"command": "cat /no/such/file.py"}, "/")
    files.named(" ".join(filter(files.passes, call.shown_files)))
    for output in _OUTPUTS:
        list(encoded_runs(without_margins(output, (), str)))
        for sql in ((), _SQL):
            redact(redact(output, pii=pii, sql=sql).text, pii=pii)
