import json

import pytest

from gate.errors import GateError
from gate.mask.policy import Policy
from gate_bus.draft.update import update
from tests.rig import rows

SCHEMA = """CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE, born date, stock int, pin int);
    CREATE TABLE carts (id int PRIMARY KEY, total int); CREATE TABLE secrets (id int, x int);
    CREATE TABLE tags (id int PRIMARY KEY, word text);
    INSERT INTO users VALUES (1, 'ann@corp.test', '1980-02-03', 4, 1234)"""
POLICY = """\
# Agreed with the security team.
page_rows: 50
unless:
  carts: id = 1  # the demo cart
tables:
    users:
        id: keep
        email: {mask: token, length: 30}   # the CRM cuts at 30

        # Only the year matters.
        born:
            mask: year
        stock: keep
        pin: fpe  # four digits
    # Carts are going away.
    carts:
        id: keep
        total: keep
    secrets: skip
    tags: {id: keep, word: keep}

# The end.
"""


@pytest.fixture
def migrate(database, tmp_path):
    """Runs a migration and an update, and gives the report, the masks by column, and the file's text."""
    url, path = database(SCHEMA), tmp_path / "policy.yaml"

    def run(migration, policy=POLICY):
        path.write_bytes(policy.encode())
        rows(url, migration)
        report = update(url, str(path))
        text = path.read_bytes().decode()
        again = update(url, str(path))
        assert not (again.added or again.renamed or again.retired) and path.read_bytes().decode() == text
        tables = Policy.load(str(path)).tables
        masks = {f"{t}.{c}": rule.mask for t, rules in tables.items() for c, rule in (rules or {}).items()}
        return report, masks | {t: "skip" for t, rules in tables.items() if rules is None}, text

    return run


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip])
def test_only_the_lines_that_must_change_do(migrate, saved):
    report, _, text = migrate(
        """DROP TABLE carts; ALTER TABLE users DROP born, ADD active bool; ALTER TABLE tags ADD m int, DROP word;
        CREATE TABLE "Sent: mail" (id int, "no" int, address text REFERENCES users (email))""",
        saved(POLICY),
    )
    assert text == saved(f"""\
# Agreed with the security team.
page_rows: 50
# retired: unless:
# retired:   carts: id = 1  # the demo cart
tables:
    users:
        id: keep
        email: {{mask: token, length: 30}}   # the CRM cuts at 30

        # Only the year matters.
        # retired: born:
        # retired:     mask: year
        stock: keep
        pin: fpe  # four digits
        active: keep
    # Carts are going away.
    # retired: carts:
    # retired:     id: keep
    # retired:     total: keep
    secrets: skip
    tags: {{id: keep, m: keep}}
    "Sent: mail":
        id: keep
        "no": keep
        {"address: {mask: token, length: 30}":<40}  # as users.email

# The end.
""")
    assert report.retired == ["carts", "tags.word", "users.born", "unless: carts"] and not report.problems


def test_a_renamed_column_keeps_its_rule_and_comment(migrate):
    report, _, text = migrate(
        "ALTER TABLE users RENAME pin TO c9; ALTER TABLE users RENAME stock TO stock_left; ALTER TABLE users ADD m int"
    )
    assert text == POLICY.replace("stock:", "stock_left:").replace(
        "pin: fpe  # four digits", "c9: fpe  # four digits\n        m: keep"
    )
    assert report.renamed == {"users.stock": "users.stock_left", "users.pin": "users.c9"}


@pytest.mark.parametrize(
    ("migration", "place"),
    [
        ("ALTER TABLE users RENAME born TO d", "users.d"),
        ("ALTER TABLE users ADD d date; UPDATE users SET d = born; ALTER TABLE users DROP born", "users.d"),
        (
            "ALTER TABLE users DROP stock; ALTER TABLE users RENAME pin TO x; ALTER TABLE users ADD y int",
            "users.x",
        ),
        (
            "ALTER TABLE users RENAME born TO d; ALTER TABLE users ALTER d TYPE int USING d - '1970-01-01'",
            "users.d",
        ),
        ("ALTER TABLE users RENAME TO t", "t.pin"),
        ("ALTER TABLE users RENAME pin TO x; ALTER TABLE users RENAME TO t", "t.x"),
        ("CREATE SCHEMA s; ALTER TABLE users SET SCHEMA s", "s.users.born"),
        (
            "CREATE TABLE t AS SELECT id a, email b, born c, stock d, pin e FROM users; DROP TABLE users",
            "t.e",
        ),
        ("CREATE TABLE t AS SELECT id, born FROM users; ALTER TABLE users DROP born", "t.born"),
        ("ALTER TABLE secrets RENAME TO t; CREATE TABLE u (n int)", "t"),
    ],
)
def test_a_masked_column_never_becomes_keep_under_a_new_name(migrate, migration, place):
    report, masks, _ = migrate(migration)
    assert masks[place] not in ("keep", "scrub") and not report.problems
    assert masks.get("u.n", "keep") == "keep"


def test_a_policy_in_another_order_cannot_hand_keep_to_the_wrong_column(migrate):
    swapped = POLICY.replace("stock: keep\n        pin: fpe", "pin: fpe\n        stock: keep")
    _, masks, text = migrate(
        "ALTER TABLE users RENAME stock TO a; ALTER TABLE users RENAME pin TO b", swapped
    )
    assert masks["users.b"] == "fpe" and "REVIEW: may be users.pin under a new name" in text


def test_a_new_table_does_not_inherit_keep_from_a_dropped_one(migrate):
    _, masks, _ = migrate(
        "DROP TABLE tags; CREATE TABLE leads (id int, word text); INSERT INTO leads VALUES (1, 'bob@corp.test')"
    )
    assert masks["leads.word"] == "token"


@pytest.mark.parametrize(
    "policy",
    [
        "tables:\n  users: &u\n    id: &k keep\n    pin: &p fpe\n  a: *u\n  b: {<<: *u, n: *k}\n",
        "tables:\n  a: &u {id: keep, pin: &p fpe}\n  users: *u\n  b:\n    id: keep\n    pin: *p\n    n: keep",
        "tables:\n  a: &u {id: keep, pin: fpe}\n  users:\n    <<: *u\n  b: {id: keep, pin: fpe, n: keep}\n...\n",
        json.dumps({"tables": {t: {"id": "keep", "pin": "fpe"} for t in ("users", "a", "b")}}, indent=2),
        "tables:\n  users:\n    id: keep\n    pin:\n      mask: fpe\n      unless: |\n        id = 1\n\n  a: {id: keep, pin: fpe}",
    ],
)
def test_aliases_merges_and_json_are_edited_too(migrate, policy):
    _, masks, _ = migrate(
        """DROP TABLE users, carts, secrets, tags; CREATE TABLE users (id int, pin int, ok bool); ALTER TABLE users DROP pin;
        CREATE TABLE a (id int, pin int); CREATE TABLE b (id int, pin int, n int)""",
        policy,
    )
    kept = dict.fromkeys(("users.id", "users.ok", "a.id", "b.id", "b.n"), "keep")
    assert masks == kept | {"a.pin": "fpe", "b.pin": "fpe"}


def test_the_wrong_database_leaves_the_file_alone(database, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    with pytest.raises(GateError, match="has none of its tables"):
        update(database("CREATE TABLE other (n int)"), str(tmp_path / "policy.yaml"))
    assert (tmp_path / "policy.yaml").read_text() == POLICY


def test_the_command_reports_and_the_updated_policy_syncs(rig, gate):
    rig.set_up(
        "CREATE TABLE users (id int PRIMARY KEY, email text)", "INSERT INTO users VALUES (1, 'a@corp.test')"
    )
    migration = r"ALTER TABLE users ADD ssn text CHECK (ssn ~ '^[\d-]+$')"
    rows(rig.source, f"{migration}; UPDATE users SET ssn = '224-30-8280'")
    rows(rig.target, migration)
    done = gate("policy", "update", env=rig.producer_environment)
    assert (done.returncode, done.stdout) == (0, "added users.ssn: fpe\n")
    assert rig.moved() == {"users": 1} and "224-30-8280" not in rig.wire()

    rig.policy.write_text(rig.policy.read_text().replace("email: token", "email: tokn"))
    done = gate("policy", "update", "--json", env=rig.producer_environment)
    assert done.returncode == 2 and "unknown mask 'tokn'" in json.loads(done.stdout)["problems"][0]


def test_a_subset_entry_or_reference_that_went_stale_is_reported_and_left(migrate):
    sections = "subset: {carts: {percent: 5}}\nreferences: {tags.id: users.stock}\n"
    report, _, text = migrate(
        "ALTER TABLE carts RENAME TO baskets; ALTER TABLE users DROP stock", sections + POLICY
    )
    assert text.startswith(sections)
    assert [problem.split(":", 1)[1].split(".")[0] for problem in report.problems] == [
        "1: the source has no table carts",
        "2: users has no column stock",
    ]


def test_a_new_column_that_a_reference_names_takes_its_parents_mask(migrate):
    report, masks, _ = migrate("ALTER TABLE carts ADD c7 int", "references: {carts.c7: users.pin}\n" + POLICY)
    assert (masks["carts.c7"], report.problems) == ("fpe", [])


def test_a_rule_follows_the_columns_that_it_reads(migrate):
    policy = """tables:
  users: {id: keep, email: {mask: template, value: "{{stock}}{ stock |upper}{email}"}, born: {mask: shift, by: stock, days: 9},
          stock: keep, pin: {mask: noise, amount: 5, by: born}}
  carts: skip
  secrets: skip
  tags: skip"""
    report, masks, text = migrate("ALTER TABLE users RENAME stock TO n", policy)
    assert '"{{stock}}{n|upper}{email}"' in text and 'by: "n", days: 9' in text and report.problems == []
    report, masks, _ = migrate("ALTER TABLE users DROP born", text)
    assert masks["users.pin"] not in ("keep", "noise") and report.problems == []


def test_a_built_in_login_is_still_spared_after_a_rename(migrate):
    policy = POLICY.replace(
        "pin: fpe", """login: {mask: token, unless: "login IN ('admin')"}\n        pin: fpe"""
    )
    migrate("ALTER TABLE users ADD login text; UPDATE users SET login = 'admin'", policy)
    _, _, text = migrate("ALTER TABLE users RENAME login TO username", policy)
    assert r"""username: {mask: token, unless: "\"username\" IN ('admin')"}""" in text


def test_an_unrelated_table_is_not_called_a_rename(migrate):
    report, _, _ = migrate("DROP TABLE tags; CREATE TABLE rates (day date, percent int)")
    assert (report.renamed, report.retired) == ({}, ["tags"])
