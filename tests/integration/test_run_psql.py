"""Real psql, in each of its output formats, against cells chosen to break them."""

import itertools
import shlex
import subprocess

import pytest

from gate.redact import redact

SCHEMA = r"""
create table users (id int primary key, note text, full_name text not null unique, address text, sku text);
insert into users values
    (1, 'plain', 'Alice Johnson', '12 Elm Row', 'KEEP-1'),
    (2, E'a|b, "c"\n-----\n(1 row)\n\nid,sku', 'Zoë Quill', E'9 Birch Way\n\nSpringfield, Ohio', 'KEEP-2'),
    (3, '日本語 | wide', 'Bartholomew', null, 'KEEP-3'),
    (4, 'a long note that is sure to be wrapped: wanda.wrapped@example.com', 'Quentin', 'Oak Lane', 'KEEP-4');
"""
SECRETS = ["alice", "johnson", "zoë", "quill", "barth", "quentin", "elm", "birch", "springf", "oak", "wanda"]
FORMATS = [
    *("", "-A", "-t", "-At", "-x", "-xA", "-xt", "-xAt", "--csv", "--csv -t", "--csv -x", "-H"),
    *("-P border=0", "-P border=2", "-P border=2 -x", "-P border=0 -x", "-P linestyle=unicode -P border=2"),
    *("-P format=wrapped -P columns=60", "-P format=wrapped -P columns=30 -x", "-P footer=off", "-A -F ';'"),
    *("-P format=latex", "-At -F ' '", "-e"),
]
QUERIES = [
    "select * from users",
    "select id, note, upper(full_name) as a, lower(address), sku from users",
]


@pytest.fixture
def url(database):
    return database(SCHEMA)


def leaks(done):
    return [secret for secret in SECRETS if secret in (done.stdout + done.stderr).lower()]


@pytest.mark.parametrize("query", QUERIES)
def test_no_format_leaks(url, bare_environment, query):
    for flags in FORMATS:
        done = subprocess.run(
            ["psql", "-X", url, *shlex.split(flags), "-c", query],
            env=bare_environment | {"PGCLIENTENCODING": "UTF8"},
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
        assert "quentin" in leaks(done)
        done.stdout = redact(done.stdout, sql=[query]).text
        assert leaks(done) == [], f"{flags}\n{done.stdout}"
        if flags in (
            "",
            "-A",
            "-x",
            "-xA",
            "--csv",
            "--csv -x",
            "-P border=0",
            "-P border=2",
            "-P border=2 -x",
        ):
            assert "KEEP-1" in done.stdout and "KEEP-4" in done.stdout, f"{flags}\n{done.stdout}"


@pytest.mark.parametrize("flags", ["", "--csv", "-A -P footer=off", "-x", "-xt", "-t", "-P border=0"])
def test_no_result_hides_the_header_of_the_next(database, bare_environment, flags):
    url = database(SCHEMA + "create table codes as select sku, full_name as surname from users where id > 2;")
    queries = [
        "select count(*) from users",
        "select sku, 'x' as kind from users",
        "select * from codes",
        "select * from (select surname from codes) c",
        "select upper(surname) from codes",
        "select surname as n, sku from codes",
    ]
    psql = ["psql", "-X", url, *flags.split(), "-c"]
    printed = {q: subprocess.check_output([*psql, q], env=bare_environment, text=True) for q in queries}
    for pair in itertools.product(queries, repeat=2):
        text = redact("".join(printed[query] for query in pair), sql=pair).text
        assert not any(secret in text.lower() for secret in SECRETS), text


def test_an_aligned_table_stays_aligned(gate, url):
    done = gate("run", "psql", url, "-c", "select id, full_name, sku from users where id = 1")
    assert done.stdout == (
        " id |   full_name   |  sku   \n----+---------------+--------\n"
        "  1 | [PII:name]    | KEEP-1\n(1 row)\n\n"
    )


def test_position_stands_in_for_a_header_and_null_stays(gate, url):
    done = gate("run", "psql", url, "-Atc", "select id, address as a, sku from users where id in (1, 3)")
    assert done.stdout == "1|[PII:address]|KEEP-1\n3||KEEP-3\n"


@pytest.mark.parametrize(
    "command",
    [
        'echo "$Q" | gate run -- psql "$URL"',
        'gate run -- psql "$URL" <<EOF\n$Q\nEOF',
        'echo "$Q" > q.sql; gate run -- psql "$URL" < q.sql',
        'echo "$Q" > q.sql; gate run -- timeout 60 psql "$URL" -f q.sql',
        '(echo "select 1 where false;"; sleep 0.5; echo "$Q") | gate run -- psql "$URL" -At',
        'gate run -- psql "$URL" -f <(echo "$Q")',
        "gate run -- bash -c \"psql '$URL' -c '$Q'\"",
        "gate run -- bash <<EOF\npsql '$URL' -c '$Q'\nEOF",
        "echo \"psql '$URL' -c '$Q'\" > s.sh; gate run -- env sh -s < s.sh",
        'echo "$Q" | gate run -- xargs -I{} psql "$URL" -c {}',
        "echo 'select 1' > q.sql; gate run -- sh -c \"echo '$Q' > q.sql; psql '$URL' -f q.sql\"",
        "gate run -- bash -c \"echo '$Q' | psql '$URL'\"",
    ],
)
def test_an_alias_is_followed_wherever_the_sql_comes_from(url, bare_environment, tmp_path, command):
    variables = bare_environment | {"URL": url, "Q": "select full_name as n from users;"}
    done = subprocess.run(
        ["bash", "-c", command], env=variables, cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.count("[PII:") == 4, done
    assert leaks(done) == []


@pytest.mark.parametrize(
    "query",
    [
        "insert into users values (9, '', 'Alice Johnson')",
        "update users set full_name = null where id = 2",
        "select full_name::int from users",
        "select address::json from users where id = 2",
        "select address::date from users where id = 2",
        "select full_name::text[] from users",
        "do $$ begin raise notice '%', (select max(full_name) from users); end $$",
        "do $$ begin raise exception '%', (select max(full_name) from users); end $$",
    ],
)
def test_errors_do_not_quote_cells(gate, url, query):
    done = gate("run", "psql", url, "-c", query)
    assert "[PII:" in done.stderr
    assert leaks(done) == [], done.stderr


def test_a_filter_in_a_script_cannot_move_a_name_out_of_its_column(gate, url):
    script = (
        f"psql '{url}' -Atc 'select id, full_name from users' | while IFS='|' read a b; do echo $b\\|$a; done"
    )
    done = gate("run", "sh", "-c", script)
    assert (leaks(done), done.stdout.count("\n")) == ([], 4)


# Its first row reads as a header.
LOGINS = (
    "create table logins (username text, kind text); insert into logins values ('ann', 'web'), ('bo', 'TV');"
)


@pytest.mark.parametrize(("flags", "bar"), [("-At", "|"), ("--csv -t", ","), ("-qAt -F ,", ",")])
def test_a_star_without_a_header_is_still_judged_by_name(gate, database, flags, bar):
    psql = ("run", "psql", database(LOGINS), *flags.split(), "-c")
    assert gate(*psql, "select * from logins").stdout == f"[PII:username]{bar}web\n[PII:username]{bar}TV\n"
    assert gate(*psql, "select * from logins where false").stdout == ""


def test_no_row_passes_for_a_header_that_was_switched_off(gate, database):
    url, query = database(LOGINS), "select * from logins;"
    runs = [
        gate("run", "psql", url, "-At", stdin=query),
        gate("run", "psql", url, "-Atc", query + query.replace(";", " limit 0")),
        gate("run", "psql", url, "-c", "copy logins to stdout"),
        gate("run", "sh", "-c", f"psql '{url}' -Atc '{query}'"),
    ]
    (gate.home / ".psqlrc").write_text("\\set QUIET on\n")  # it could as well change the format
    runs.append(gate("run", "psql", url, "-Atc", query))
    assert [done.stdout.count("[PII:unknown]") for done in runs] == [4] * len(runs)


def test_a_rejected_query_never_runs(gate, url, tmp_path):
    (tmp_path / "config.yaml").write_text("pii: {action: reject}\n")
    env, query = {"GATE_CONFIG": str(tmp_path / "config.yaml")}, "delete from users returning full_name;"
    for done in (
        gate("run", "psql", url, "-c", query, env=env),
        gate("run", "psql", url, stdin=query, env=env),
    ):
        assert (done.returncode, done.stdout) == (2, "")
        assert "query refused" in done.stderr
    assert gate("run", "psql", url, "-Atc", "select count(*) from users").stdout == "4\n"


def test_an_idle_stdin_does_not_hold_the_run(bare_environment, tmp_path):
    command = ["gate", "run", "psql", "-h", tmp_path]
    with subprocess.Popen(command, env=bare_environment, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 2


@pytest.mark.parametrize("flags", ["-c", "-Atc", "-tc", "-xc"])
def test_a_column_called_after_a_role_is_followed_and_keeps_its_ids(gate, database, flags):
    url = database(
        "create table visits as select 'Zelda Quill' as patient, 4711 as doctor, 'New York' as ward"
    )
    for patient in ("patient", "patient as p", "patient || ''", "min(patient)"):
        query = f"select {patient}, doctor as d, ward from visits group by patient, 2, 3"
        output = gate("run", "psql", url, flags, query).stdout
        assert "Quill" not in output and all(kept in output for kept in ("[PII:name]", "4711", "New York"))


def test_the_header_of_a_crosstab_is_made_of_cells(gate, url):
    done = gate("run", "psql", url, stdin="select sku, full_name, id from users \\crosstabview\n")
    assert not leaks(done) and "crosstabview reshapes" in done.stderr
