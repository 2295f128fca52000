"""The masks that keep a form that programs parse, or that read other columns of the row."""

import base64
import hashlib
import json
import re
import struct
from datetime import date, datetime
from decimal import Decimal

import argon2
import bcrypt
import phonenumbers
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.errors import JobError
from gate.mask import mask
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate.mask.row_rules import row_misfits
from gate.mask.rules import misfits
from gate.mask.schema import Column, Table
from gate.mask.table import TableMask

KEY = "0123456789abcdef"


def masked(rules, columns=(), key=KEY, **cells):
    """Columns without a rule are kept."""
    described = {name: Column(name) for name in cells} | {column.name: column for column in columns}
    table = Table("public", "users", tuple(described.values()), key=("id",) if "id" in cells else ())
    rules = {name: Rule.model_validate(rules.get(name, "keep")) for name in cells}
    return {name: list(values) for name, values in TableMask(table, rules, Key(key)).apply(cells).items()}


def column_of(rule, values, **column):
    return masked({"c": rule}, [Column("c", **column)], c=values)["c"]


def test_a_template_is_filled_with_masked_values():
    value = "{{{id}}} {first|initial}. {last|upper} {middle}<{email|lower|md5}> {city|slug}"
    rules = {"first": {"mask": "fake", "kind": "first_name"}, "last": "token", "email": "token"}
    row = masked(
        {"line": {"mask": "template", "value": value}} | rules,
        line=["Dana Oak", None, ""],
        id=["7"] * 3,
        first=["Dana"] * 3,
        middle=[None] * 3,
        last=["Oak"] * 3,
        email=["d@corp.example"] * 3,
        city=["São Paulo"] * 3,
    )
    digest = hashlib.md5(row["email"][0].encode()).hexdigest()
    assert row["line"] == [f"{{7}} F. {row['last'][0].upper()} <{digest}> sao-paulo", None, ""]


def test_a_templates_own_name_is_a_token_of_its_value():
    [login] = column_of({"mask": "template", "value": "{c}@staging.example"}, ["dana@corp.example"])
    assert re.fullmatch(r"tok_[a-z]{14}@staging\.example", login)
    with pytest.raises(JobError, match="over 20 characters"):
        column_of({"mask": "template", "value": "someone-{c}"}, ["dana"], unique=True, length=20)


def test_a_shift_keeps_one_persons_intervals():
    people = [str(number) for number in range(300)]
    row = masked(
        {name: {"mask": "shift", "by": "id", "days": 5} for name in ("born", "seen", "stay", "all", "iso")},
        [
            Column("born", base="date"),
            Column("seen", base="timestamptz"),
            Column("stay", "daterange", "range"),
            Column("all", base="date", array=True),
        ],
        id=people,
        born=["1984-03-09"] * 300,
        seen=["2024-02-28 10:11:12.5+00"] * 300,
        stay=["[1984-03-09,9999-12-31)"] * 300,
        all=["{1984-03-09,NULL,infinity}"] * 300,
        iso=["1984-03-09T10:00:00Z"] * 300,
    )
    moves = [date.fromisoformat(day) - date(1984, 3, 9) for day in row["born"]]
    assert {move.days for move in moves} == {-5, -4, -3, -2, -1, 1, 2, 3, 4, 5}
    seen = datetime.fromisoformat("2024-02-28 10:11:12.5+00")
    assert [datetime.fromisoformat(moment) - seen for moment in row["seen"]] == moves
    assert row["stay"] == [f"[{day},9999-12-31)" for day in row["born"]]
    assert row["all"] == [f'{{"{day}",NULL,"infinity"}}' for day in row["born"]]
    assert row["iso"] == [f"{day}T10:00:00Z" for day in row["born"]]


def test_rows_that_are_nobodys_share_no_shift_and_other_text_is_hidden():
    rules = {"day": {"mask": "shift", "by": "owner"}}
    row = masked(
        rules, id=list("123456"), owner=[None] * 6, day=["1984-03-09"] * 4 + ["9 March", "1984-02-31"]
    )
    assert len(set(row["day"][:4])) == 4 and row["day"][4:] == ["[REDACTED]"] * 2


@given(st.decimals(min_value="-99999999.99", max_value="99999999.99", places=2))
def test_noise_moves_a_number_within_its_reach_and_its_type(number):
    [text] = column_of({"mask": "noise", "percent": 10}, [str(number)], base="numeric", digits=8)
    moved = Decimal(text)
    assert moved.as_tuple().exponent == -2 and abs(moved) < 10**8
    assert abs(moved - number) <= max(abs(number) / 10, Decimal("0.01"))
    assert (moved != number and moved * number > 0) or not number


def test_noise_keeps_to_its_bounds():
    values = [str(number) for number in range(0, 101)]
    moved = list(
        map(int, column_of({"mask": "noise", "amount": 5, "min": 0, "max": 100}, values, base="int4"))
    )
    assert all(0 <= new <= 100 and 0 < abs(new - old) <= 5 for old, new in enumerate(moved))
    assert {new - old for old, new in enumerate(moved)} == {-5, -4, -3, -2, -1, 1, 2, 3, 4, 5}
    assert int(column_of({"mask": "noise", "amount": 9}, ["32767"], base="int2")[0]) < 32767
    floats = column_of({"mask": "noise", "percent": 10}, ["1", "1e-07", "NaN"], base="float8")
    assert 0 < abs(float(floats[0]) - 1) <= 0.1 and 0 < abs(float(floats[1]) - 1e-7) <= 1e-8
    assert floats[2] == "NaN"


def test_noise_by_person_moves_all_of_their_numbers_alike():
    rules = dict.fromkeys("ab", Rule(mask="noise", percent=20, by="id"))
    numbers = [Column(name, base="int4") for name in "ab"]
    row = masked(rules, numbers, id=list("1234"), a=["10000"] * 4, b=["30000"] * 4)
    assert len(set(row["a"])) == 4
    assert all(abs(3 * int(a) - int(b)) <= 3 for a, b in zip(row["a"], row["b"], strict=True))


def test_every_regions_numbers_stay_valid():
    kinds = (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE)
    examples = [
        phonenumbers.example_number_for_type(r, k)
        for r in sorted(phonenumbers.SUPPORTED_REGIONS)
        for k in kinds
    ]
    examples = list(filter(None, examples))
    values = [phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) for number in examples]
    results = mask(values, "phone", key=KEY)
    assert all(old != new and re.fullmatch(r"\+\d+", new) for old, new in zip(values, results, strict=True))
    parsed = list(map(phonenumbers.parse, results))
    assert [number.country_code for number in parsed] == [number.country_code for number in examples]
    assert all(map(phonenumbers.is_valid_number, parsed))


def test_phones_stay_distinct_and_agree_however_they_are_written():
    values = [f"+1415{exchange}{line:04}" for exchange in (555, 155) for line in range(1000)]
    assert len(set(mask(values, "phone", key=KEY))) == len(values)
    written = ["+14155550132", "(415) 555-0132", "1-415-555-0132 x77", "+442079460958", "+44 (0)20 7946 0958"]
    plain, national, extension, london, spaced = mask(written, "phone", key=KEY)
    assert national == f"({plain[2:5]}) {plain[5:8]}-{plain[8:]}"
    assert re.fullmatch(rf"1-{plain[2:5]}-{plain[5:8]}-{plain[8:]} x(?!77)\d\d", extension)
    assert spaced == f"+44 (0){london[3:5]} {london[5:9]} {london[9:]}"
    assert mask(["ask Dana"], "phone", key=KEY) == mask(["ask Dana"], "token", key=KEY)


@given(st.text("0123456789+ ()-x", min_size=1, max_size=24))
def test_phone_takes_any_digits(value):
    [result] = mask([value], "phone", key=KEY)
    assert result.startswith("tok_") or re.sub(r"\d", "0", result) == re.sub(r"\d", "0", value)


def test_a_fake_phone_is_e164_where_the_real_one_was():
    international, national = mask(["+442079460958", "020 7946 0958"], "fake", kind="phone", key=KEY)
    assert re.fullmatch(r"\+1\d{3}55501\d\d", international) and re.fullmatch(r"\d{3}-555-01\d\d", national)
    assert phonenumbers.is_valid_number(phonenumbers.parse(international))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("CV_DanaOak.PDF", r"T\.PDF"),
        ("/home/dana.oak/backup.tar.gz", r"/T/T/T\.tar\.gz"),
        ("C:\\Dana\\é.docx", r"T\\T\\T\.docx"),
        ("ann.lee", "T"),
        ("https://dana.example/u/dana.png?sig=1", r"https://example\.com/T\.png"),
        ("a/b/c/d/e/dana.jpg", r"T\.jpg"),
    ],
)
def test_a_file_name_keeps_its_extension(value, expected):
    assert re.fullmatch(
        expected.replace("T", "tok_[a-z]{14}"), mask([value], "filename", key=KEY, length=80)[0]
    )


def test_a_pattern_keeps_the_fixed_parts():
    rule = {"mask": "token", "pattern": r"acct:((\w+)\.\w+)(\+\w+)?/\w+"}
    [token] = mask(["dana.oak"], "token", key=KEY)
    values = ["acct:dana.oak/emea", "dana.oak"]
    assert column_of(rule, values) == [f"acct:{token}/emea", token]
    assert column_of(rule, ["ACCT:Dana.Oak/EMEA"], base="citext") == [f"acct:{token}/emea"]
    assert re.fullmatch(r"acct:~\w{14}/emea", column_of(rule, values, length=25)[0])
    assert re.fullmatch(r"tok_\w{14}", column_of(rule, values, length=20)[0])
    assert re.fullmatch(
        r"EMP-(?!004217)\d{6}", column_of({"mask": "fpe", "pattern": "EMP-(.*)"}, ["EMP-004217"])[0]
    )


def staging_hash(stored, **options):
    return column_of({"mask": "password", "value": "pässword"} | options, [stored])[0]


PASSWORD = "pässword".encode()


@pytest.mark.parametrize("start", ["$2a$04$", "$2b$05$", "$2y$04$", "{bcrypt}$2a$04$", "bcrypt$$2b$04$"])
def test_bcrypt_verifies_the_staging_password(start):
    result = staging_hash(start + "x" * 53)
    assert result.startswith(start) and bcrypt.checkpw(PASSWORD, result[-60:].encode())


@pytest.mark.parametrize("prefix", ["", "argon2", "{argon2}"])
@pytest.mark.parametrize("variant", argon2.Type)
def test_argon2_verifies_the_staging_password(prefix, variant):
    hasher = argon2.PasswordHasher(time_cost=2, memory_cost=64, parallelism=2, type=variant)
    stored = prefix + hasher.hash("real")
    result = staging_hash(stored)
    assert result.split("$")[:4] == stored.split("$")[:4] and hasher.verify(result[len(prefix) :], PASSWORD)


def test_an_aspnet_hash_keeps_its_settings():
    stored = base64.b64encode(struct.pack(">BIII", 1, 2, 900, 16) + bytes(48)).decode()
    result = base64.b64decode(staging_hash(stored))
    *settings, size = struct.unpack(">BIII", result[:13])
    assert settings == [1, 2, 900]
    assert result[13 + size :] == hashlib.pbkdf2_hmac("sha512", PASSWORD, result[13 : 13 + size], 900, 32)


def test_a_hash_of_no_known_scheme_needs_a_kind():
    for stored in ("hunter2", "$2b$00$" + "x" * 53, "scrypt$3$salt$8$1$x"):
        with pytest.raises(JobError, match="'kind'") as refusal:
            staging_hash(stored)
        assert stored not in str(refusal.value)
    assert (staging_hash(""), staging_hash(None)) == ("", None)
    assert (
        staging_hash("hunter2", kind="bcrypt") == staging_hash("", kind="bcrypt") == staging_hash("$2a$10$x")
    )
    [in_bytes] = column_of(
        {"mask": "password", "value": "pässword"}, ["\\x" + b"$2b$04$x".hex()], base="bytea"
    )
    assert bcrypt.checkpw(PASSWORD, bytes.fromhex(in_bytes[2:]))


def test_a_value_is_masked_as_its_label_says():
    rules = {"value": {"mask": "scrub", "label": "name"}}
    names = ["theme", "billing_last_name", "extra", None]
    row = masked(rules, name=names, value=["dark", "Oak", '{"email": "d"}', "to d@corp.example"])
    assert row["value"][:2] == ["dark", *mask(["Oak"], "token", key=KEY)]
    assert json.loads(row["value"][2])["email"].startswith("tok_") and row["value"][3] == "to [PII:email]"
    row = masked(rules, [Column("value", base="jsonb")], name=names[:2], value=["1.10", '["Oak"]'])
    assert row["value"] == ["1.10", json.dumps(mask(["Oak"], "token", key=KEY))]


def test_fpe_at_a_path_keeps_numbers_distinct_numbers():
    documents = [json.dumps({"n": number}) for number in range(1000)]
    results = column_of({"mask": "json", "paths": {"n": "fpe"}}, documents, base="jsonb")
    assert sorted(json.loads(result)["n"] for result in results) == list(range(1000)) and results != documents


@pytest.mark.parametrize(
    ("rule", "column", "reason"),
    [
        ("template", {}, "without a value"),
        ({"mask": "template", "value": "{{ .Name }}"}, {}, "names no column"),
        ({"mask": "template", "value": "{id"}, {}, "lone brace"),
        ({"mask": "template", "value": "{id|lowr}"}, {}, "Did you mean 'lower'"),
        ({"mask": "template", "value": "{ownr}"}, {}, "Did you mean 'owner'"),
        ({"mask": "template", "value": "{made}"}, {}, "which has mask 'template'"),
        ({"mask": "template", "value": "{owner}"}, {"unique": True}, "may repeat"),
        ({"mask": "template", "value": "{c}"}, {"linked": True}, "foreign key"),
        ("shift", {"base": "date"}, "without 'by'"),
        ({"mask": "shift", "by": "id"}, {"base": "date", "unique": True}, "UNIQUE across people"),
        ({"mask": "shift", "by": "id"}, {"type": "int4range", "base": "range"}, "does not fit"),
        ("noise", {"base": "int4"}, "either 'percent' or 'amount'"),
        ({"mask": "noise", "amount": 1, "min": 2, "max": 1}, {"base": "int4"}, "'min' above"),
        ({"mask": "noise", "amount": 1}, {"base": "int4", "unique": True}, "is UNIQUE"),
        ({"mask": "password", "value": "x" * 73}, {}, "1 to 72 bytes"),
        ({"mask": "password", "value": "x", "kind": "bcrypd"}, {}, "Did you mean 'bcrypt'"),
        ({"mask": "password", "value": "x", "unless": "true"}, {}, "does not take"),
        ({"mask": "token", "pattern": "(a"}, {}, "not valid RE2"),
        ({"mask": "token", "pattern": "a"}, {}, "without a group"),
        ({"mask": "token", "pattern": "(a)"}, {"base": "uuid"}, "is for text"),
        ({"mask": "tsvector", "from": []}, {"base": "tsvector"}, "without 'from'"),
        ({"mask": "json", "paths": {"a": {"mask": "shift", "by": "id"}}}, {}, "whole columns only"),
        ({"mask": "json", "paths": {"a": {"mask": "token", "unless": "x"}}}, {}, "whole columns only"),
    ],
)
def test_a_rule_that_cannot_work_says_why(rule, column, reason):
    rule, column = Rule.model_validate(rule), Column("c", **column)
    columns = (Column("id"), Column("owner"), Column("made"), column)
    table = Table("public", "t", columns, key=("id",), unique_sets=(("id",), ("c", "owner")))
    rules = {"id": Rule(mask="keep"), "made": Rule(mask="template", value="{id}"), "c": rule}
    [problem] = list(misfits(rule, column)) or row_misfits(rule, column, table, rules)
    assert reason in problem
