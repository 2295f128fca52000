import os
import shlex

import pytest

from gate.config.model import Tool
from gate.lineage.arguments import statements

TOOLS = {
    "psql": Tool("-c"),
    "mysql": Tool("-e"),
    "duckdb": Tool(),
    "tkpsql": Tool("--sql", json_tool="other"),
    "sqlcmd": Tool("-Q"),
    "databricks": Tool("--json", "statement"),
    "api": Tool("-d", "queries.0.sql"),
}


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("/usr/bin/psql -c A db -c B", ["A", "B"]),
        ("psql -Atc A -cB -tcC=1", ["A", "B", "C=1"]),
        ("psql --command A --command=B --comm C --csv", ["A", "B", "C"]),
        ("psql -Ucarol -d -c -hlocalhost -F, -c A", ["A"]),
        ("psql -f q.sql -c A --file=q.sql -Atf q.sql", ["Q", "A", "Q", "Q"]),
        ("duckdb -csv -c A shop.db B", ["A", "B"]),
        ("psql -f - -c", [""]),
        ("psql -f missing.sql", ["\\i missing.sql"]),
        ("psql -f pipe", ["\\i pipe"]),
        ("psql -f q.sql -v col=email", ["\\set col email", "Q"]),
        ("mysql -usteve -psecret -p -BNe A --execute=B -f db", ["A", "B"]),
        ("mariadb -e A", ["A"]),
        (
            "sqlite3 -header -separator , -cmd A -init q.sql my.db B '-- note\nC'",
            ["A", "Q", "B", "-- note\nC"],
        ),
        ("sqlite3 my.db", []),
        ("tkpsql query --sql A --sql=B -f q.sql -f json", ["A", "B", "Q"]),
        ("sqlcmd -S host -Q A", ["A"]),
        ("""databricks api post /x --json '{"statement": "A"}'""", ["A"]),
        ("databricks api post /x --json @body.json", ["J"]),
        ("""databricks jobs create --json '{"name": "n"}'""", []),
        ("databricks --json '{broken'", ["{broken"]),
        ("""api -d '{"queries": [{"sql": "A"}]}'""", ["A"]),
        ("curl -f q.sql -c jar", []),
    ],
)
def test_finds_the_sql(command, found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.sql").write_text("Q", encoding="utf-8-sig")
    (tmp_path / "body.json").write_text('{"statement": "J"}')
    os.mkfifo("pipe")
    argv = shlex.split(command)
    assert statements(TOOLS.get(os.path.basename(argv[0]), Tool()), argv) == found
