import json

import pytest

from gate.errors import GateError
from gate.scan.listing import ListedColumn, read_listing
from gate.scan.report import rate

ROWS = [["users", "e mail"], ["año", "id"]]
RECORDS = [{"column_name": name, "TABLE_NAME": table} for table, name in ROWS]
MANIFEST = {"schema": {"columns": [{"name": "TABLE_NAME"}, {"name": "COLUMN_NAME"}]}}
FORMS = {
    "columnar": json.dumps({"columns": ["TABLE_NAME", "COLUMN_NAME"], "rows": ROWS}),
    "records": json.dumps({"rows": RECORDS, "count": 2}),
    "array": json.dumps(RECORDS, indent=2),
    "databricks": json.dumps({"manifest": MANIFEST, "result": {"data_array": ROWS}}),
    "csv": 'Columns of bank\r\n\r\n"Column Name","Table Name"\r\n"e mail","users"\r\n,\r\nid, año\r\n',
    "semicolons": "table_name;column_name;type\nusers;e mail;numeric(9,2)\naño;id;\n",
    "tabs": "table_name\tcolumn_name\nusers\te mail\naño\tid\n",
    "mysql": "+--+--+\n| TABLE_NAME | COLUMN_NAME |\n+--+--+\n| users | e mail |\n| año | id |\n+--+--+\n"
    "2 rows in set (0.00 sec)\n",
    "sqlcmd": "Changed database context to 'bank'.\r\nTABLE_NAME   COLUMN_NAME\r\n"
    "------------ -----------\r\nusers        e mail     \r\naño          id\r\n\r\n(2 rows affected)\r\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_columns(form):
    assert read_listing(FORMS[form]) == [ListedColumn("", *row) for row in ROWS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("users|email\n", "no header"),
        ("table_name,column_name\nusers,email\nuse", "line 3"),
        ('{"rows": [{"name": "email"}]}', "row 1"),
        ('{"rows": [7]}', "row 1"),
        ('{"rows": [', "not one whole JSON"),
        ('{"error": "denied"}', "neither"),
        (json.dumps({"manifest": MANIFEST, "result": {"next_chunk_index": 1}}), "first part"),
    ],
)
def test_input_that_cannot_be_read_whole_is_refused(text, message):
    with pytest.raises(GateError, match=message):
        read_listing(text)


@pytest.mark.parametrize(
    ("names", "total", "risk"),
    [
        ("", 0, "NONE"),
        ("", 5, "NONE"),
        ("ssn", 100, "HIGH"),
        ("ssn", 9, "CRITICAL"),
        ("ssn iban cvv", 100, "CRITICAL"),
        ("email", 20, "LOW"),
        ("email", 19, "HIGH"),
        ("email", 3, "CRITICAL"),
        ("gender", 4, "LOW"),
        ("gender", 1, "HIGH"),
    ],
)
def test_risk_level(names, total, risk):
    columns = [*names.split(), *(f"c{number}" for number in range(total))][:total]
    assert rate(ListedColumn("", "t", name) for name in columns).risk == risk


def test_long_lists_are_cut_unless_verbose():
    report = rate(ListedColumn("", f"t{number}", "email") for number in range(5))
    short, long = ("\n".join(report.lines(verbose=verbose)) for verbose in (False, True))
    assert "and 2 more" in short and "t4.email" not in short
    assert "t4.email" in long


def test_a_column_called_after_a_person_is_rated():
    report = rate(ListedColumn("", "t", name) for name in ("approver", "created_by", "owner_id", "member_no"))
    assert [(found.column, found.category.group) for found in report.findings] == [
        ("approver", "People by role"),
        ("created_by", "People by role"),
    ]


def test_a_name_beside_an_email_or_a_birth_date_is_a_persons():
    tables = {
        ("a", "entries"): "name title email",
        ("b", "entries"): "name title",
        ("a", "roll"): "name born_on",
        ("a", "branches"): "name email",
    }
    report = rate(ListedColumn(*table, name) for table, names in tables.items() for name in names.split())
    named = [found.label for found in report.findings if found.column in ("name", "title")]
    assert named == ["a.entries.name", "a.roll.name"]
