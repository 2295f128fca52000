"""How the config and the SQL change what is redacted."""

import hmac
import json

import orjson
import pytest

from gate.config.model import Pattern, Pii
from gate.errors import GateError
from gate.find import blocks
from gate.lineage.plan import Plan
from gate.redact import redact
from gate.redact.redactor import Redactor

ALIAS = "select id, upper(full_name) as n from users"
EXPRESSION = "select id, upper(full_name) from users"


@pytest.mark.parametrize(
    ("sql", "text"),
    [
        (ALIAS, '[{"id": 1, "n": "§"}]'),
        (ALIAS, '{"rows": [{"id": 1, "N": "§"}], "count": 1, "took_ms": 3}'),
        (ALIAS, '{"columns": ["id", "n"], "rows": [[1, "§"]]}'),
        (ALIAS, '{"status": {"state": "OK"}, "result": {"data_array": [["1", "§"]]}}'),
        (ALIAS, '[[1, "§"]]'),
        (ALIAS, "[(1, '§')]"),
        (ALIAS, "Timing is on.\nid\tn\n1\t§\nTime: 0.3 ms\n"),
        (ALIAS, "1,§\n2,§\n"),
        ("select * from t", "sku,surname\nA-1,§\n"),
        (ALIAS, "id = 1\n n = §\n"),
        ("select full_name || '', id from users", "full_name || ''|id\n§|7\n"),
        (EXPRESSION, "id|upper(full_name)\n1|§\n"),
        (EXPRESSION, '{"columns": ["id", "_c1"], "rows": [[1, "§"]]}'),
        ("select name from customers", "name\n§\n"),
        ("select sku from t; select full_name as n from users", "sku\na\nn\n§\n"),
        ('select sku from t; select full_name as "N" from users', "sku\na\nN\n§\n"),
        ("select * from t; select * from users", "Id\tSku\n1\ta\nId\tSurname\n1\t§\n"),
        ("select id, sku from t; " + EXPRESSION, "id\tsku\n1\ta\nid\tupper(full_name)\n1\t§\n"),
        ("select p.name, u.full_name as n from products p, users u", "name,n\nKettle,§\n"),
    ],
)
def test_lineage_is_met_in_each_format(sql, text):
    done = redact(text.replace("§", "Alice Ng12"), sql=[sql], pii=Pii(include_summary=False))
    assert done.text == text.replace("§", "[PII:name]")


@pytest.mark.parametrize(
    ("sql", "text"),
    [
        (EXPRESSION, '[{"id": 1, "upper(full_name)": "ALICE"}]'),
        (EXPRESSION, '[{"id": 1, "_c1": "ALICE"}]'),
        ("select upper(full_name), upper(sku) from users", '[{"upper": "ALICE"}]'),
        ("select json_agg(full_name) from users", '["ALICE", "BOB"]\n'),
        ("select json_object_agg(full_name, id) from users", '{"ALICE": 1}\n'),
        ("select array_agg(full_name) from users", '{"ALICE NG",BOB}\n'),
        ("select data, full_name as n from users", '{"a": 1}|ALICE\n'),
        ("select * from users", "1|ALICE|x\n"),
        ("select * from users", "ALICE|Mobile\n"),
        ("select * from users", '[[1, "ALICE"]]'),
        ("select count(*) from users; " + ALIAS, "2\n1|ALICE\n"),
        (ALIAS, "+---+-------+\n| 1 | ALICE |\n+---+-------+\n"),
        (ALIAS, "id|1\nALICE|7\n"),
        (ALIAS, "1 ALICE\n"),
        (ALIAS, "<tr><td>1</td><td>ALICE</td></tr>\n"),
        (ALIAS, " a | b | c \n---+---+---\n 1 | ALICE | 3\n"),
        ("select full_name frm users", " x \n---\n ALICE\n"),
    ],
)
def test_what_cannot_be_placed_is_redacted(sql, text):
    assert "ALICE" not in redact(text, sql=[sql]).text


def test_json_rows_with_an_unnamed_expression_stay_json():
    done = redact(json.dumps([{"case": "Al"}], indent=2), sql=["select full_name || '' from users"])
    assert json.loads(done.text) == [{"case": "[PII:unknown]"}]


def test_null_stays_null():
    assert redact('[{"n": null}]', sql=[ALIAS]).text == '[{"n": null}]'
    assert redact('[{"full_name": null}]').text == '[{"full_name": null}]'


def test_a_count_of_personal_data_stays():
    text = " email_count \n-------------\n           3\n(1 row)\n"
    assert redact(text, sql=["select count(email) as email_count from users"]).text == text


def test_numbers_become_strings_and_the_json_still_parses():
    text = '[{"ssn":123456789,"card_number":4111111111111111,"salary":91000,"h":{"X-Api-Key":12345,"n":1}}]'
    assert json.loads(redact(text).text) == [
        {
            "ssn": "[PII:ssn]",
            "card_number": "[PII:credit_card]",
            "salary": "[PII:salary]",
            "h": {"X-Api-Key": "[PII:auth_token]", "n": 1},
        }
    ]


def test_a_repr_date_goes_whole():
    assert redact("[{'dob': datetime.date(1984, 3, 9)}]").text == "[{'dob': \"[PII:dob]\"}]"


def test_redacted_keys_stay_distinct():
    done = redact('[{"a@example.com": 1, "b@example.com": 2}]')
    assert json.loads(done.text) == [{"[PII:email]": 1, "[PII:email] #2": 2}]


def test_the_lists():
    pii = Pii(column_allowlist=frozenset({"email"}), column_denylist=frozenset({"tag"}))
    text = "Email,TAG\nnone given,Al\nal@example.com,Bo\n"
    assert redact(text, pii=pii).text == "Email,TAG\nnone given,[PII:tag]\n[PII:email],[PII:tag]\n"


def test_low_confidence_is_redacted_with_one_warning_a_column():
    pii = Pii(patterns=(Pattern("staff", r"^S\d{3}$", 0.5),))
    done = redact("id,ref\n1,S123\n2,S456\n3,xS789\n", pii=pii)
    assert done.text == "id,ref\n1,[PII:staff]\n2,[PII:staff]\n3,xS789\n"
    assert done.summary.warnings == ["low confidence for staff in 'ref'"]


def test_a_hash_is_the_same_wherever_the_value_stands():
    pii = Pii(hash_values=True, hash_salt="s3")
    wanted = f"[PII:email:{hmac.new(b's3', b'al@example.com', 'sha256').hexdigest()[:8]}]"
    for text in ('[{"email": "§"}]', 'id,email\n1,"§"\n', "write to §", "email: §"):
        once = redact(text.replace("§", "al@example.com"), pii=pii).text
        assert once == text.replace("§", wanted) == redact(once, pii=pii).text


@pytest.mark.parametrize("template", ["{type}", 'a "{type}", b', "***"])
def test_any_template_redacts_and_keeps_the_format(template):
    done = redact('[{"surname": "name", "dob": "Li"}]', pii=Pii(redaction=template))
    assert list(json.loads(done.text)[0].values()) == [template.format(type=t) for t in ("name", "dob")]
    assert done.summary.redacted == 2


def test_an_earlier_summary_is_replaced():
    done = redact('{\n  "dob": "x",\n  "_gate_summary": {"redacted": 9}\n}\n').text
    assert (
        done
        == '{\n  "dob": "[PII:dob]",\n  "_gate_summary":{"redacted":1,"types":["dob"],"warnings":[]}\n}\n'
    )


def test_one_redactor_sums_up_several_parts():
    redactor = Redactor(Pii(), Plan())
    value = redactor.value({"dob": 1984, "price": orjson.Fragment("1.10"), "text": "ref\n219-09-9999"})
    assert orjson.dumps(value) == b'{"dob":"[PII:dob]","price":1.10,"text":"ref\\n[PII:ssn]"}'
    assert redactor.text('{"dob": 1}') == '{"dob": "[PII:dob]"}'
    assert redactor.summary.counts == {"dob": 2, "ssn": 1}


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_HELD", 1 << 20)
    with pytest.raises(GateError, match="longer than 1 MiB"):
        next(Redactor().stream(blocks.Incoming(read=lambda wait: "x" * 4096)).redacted())
