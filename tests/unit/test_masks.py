import ast
import hashlib
import json
import re
from base64 import b64encode
from datetime import date, timedelta
from functools import reduce
from pathlib import Path
from string import ascii_lowercase, digits
from types import SimpleNamespace
from uuid import UUID

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import algorithms
from cryptography.hazmat.primitives.cmac import CMAC
from fastfpe import ff1
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.errors import ConfigError, JobError
from gate.mask import copytext, fake, mask
from gate.mask.cmac import FEW, ColumnMac
from gate.mask.fpe import Cipher
from gate.mask.key import Key, looks_like_passphrase
from gate.mask.packed import WIDEST, Packed
from gate.mask.policy import Rule
from gate.mask.rules import MASKS
from gate.mask.schema import Column, Table
from gate.mask.table import TableMask

KEY = "0123456789abcdef"


def masked_row(rules, columns=(), key=KEY, **cells):
    described = {name: Column(name) for name in rules} | {column.name: column for column in columns}
    table = Table("public", "users", tuple(described.values()))
    rules = {name: Rule.model_validate(rule) for name, rule in rules.items()}
    result = TableMask(table, rules, key and Key(key)).apply({name: [cell] for name, cell in cells.items()})
    return {name: values[0] for name, values in result.items()}


def masked_json(document, rule="json", key=KEY):
    return masked_row({"data": rule}, [Column("data", base="jsonb")], key, data=document)["data"]


def test_names_in_text_can_be_switched_off_for_a_column():
    text, off = "By Mary Shelley, ann@corp.test", {"mask": "scrub", "names_in_text": "false"}
    assert masked_row({"blurb": "scrub"}, blurb=text) == {"blurb": "By [PII:name], [PII:email]"}
    assert masked_row({"blurb": off}, blurb=text) == {"blurb": "By Mary Shelley, [PII:email]"}
    assert masked_json(f'["{text}"]', off | {"mask": "json"}) == '["By Mary Shelley, [PII:email]"]'


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("partial_name", "Johnson", "J***"),
        ("partial_name", "Li", "L***"),
        ("partial_name", "王", "****"),
        ("partial_name", " J. ", "****"),
        ("partial_ssn", "224-30-8280", "***-**-8280"),
        ("partial_ssn", "224308280", "***-**-8280"),
        ("partial_ssn", "8280", "***-**-****"),
        ("partial_card", "4111111111111234", "4111 **** **** 1234"),
        ("partial_card", "4111-1111-1111-1234", "4111 **** **** 1234"),
        ("partial_card", "41111234", "**** **** **** ****"),
        ("partial_email", "dana.li@yahoo.com", "d***@yahoo.com"),
        ("partial_email", "d@yahoo.com", "****@yahoo.com"),
        ("partial_email", "a@x.org, bob@y.org", "a***"),
        ("last_four", "415-555-0132", "***-***-0132"),
        ("last_four", "123456789", "*****6789"),
        ("last_four", "1234", "****"),
        ("year", "1984-03-09", "1984-01-01"),
        ("year", "0044-03-15 BC", "0044-01-01 BC"),
        ("year", "infinity", "infinity"),
        ("year", "9 March 1984", "[REDACTED]"),
        ("redact", "12 Elm Street", "[REDACTED]"),
        ("keep", "Austin", "Austin"),
        ("null", "Austin", None),
        ("scrub", "Write to dana@corp.example today", "Write to [PII:email] today"),
        ("scrub", "ref 4111000000000002 and 000-00-0000", "ref [PII:credit_card] and [PII:ssn]"),
        ("scrub", "first_name: Ann Marie\nplan: pro", "first_name: [PII:name]\nplan: pro"),
        ("scrub", "{'last_name': 'O'Neil', 'n': 1}", "{'last_name': '[PII:name]', 'n': 1}"),
        ("scrub", '{\\"surname\\":\\"Lee\\", "x', '{\\"surname\\":\\"[PII:name]\\", "x'),
        ("scrub", "<LastName>Lee</LastName> ok", "<LastName>[PII:name]</LastName> ok"),
        ("scrub", "a=1&last_name=Lee&b=2", "a=1&last_name=[PII:name]&b=2"),
        ("scrub", 's:9:"last_name";s:3:"Lee";', 's:9:"last_name";s:3:"[PII:name]";'),
        ("scrub", "0.4111111111111111 of order 17", "0.4111111111111111 of order 17"),
    ],
)
def test_exact_results(name, value, expected):
    assert mask([value], name) == [expected]


OPTIONS = {"fake": {"kind": "street"}, "constant": {"value": "x"}}


ON_TEXT_ALONE = [name for name in MASKS if name not in ("template", "shift", "noise", "password", "tsvector")]


@pytest.mark.parametrize("name", ON_TEXT_ALONE)
@given(values=st.lists(st.none() | st.text(st.characters(codec="ascii"), max_size=19), max_size=5))
def test_null_stays_null_and_results_fit(name, values):
    length = max(19, MASKS[name].length)
    results = mask(values, name, key=KEY, length=length, **OPTIONS.get(name, {}))
    for value, result in zip(values, results, strict=True):
        assert (result is None) == (value is None or (name == "null"))
        assert len(result or "") <= length


@pytest.mark.parametrize("name", ["token", "fake", "fpe"])
def test_keyed_masks_depend_on_value_and_key_alone(name):
    def run(values, key=KEY):
        return mask(values, name, key=key, **OPTIONS.get(name, {}))

    assert run(["224-30-8280", "other", "224-30-8280"])[::2] == run(["224-30-8280"]) * 2
    assert run(["224-30-8280"]) != run(["224-30-8280"], key=KEY[::-1])
    with pytest.raises(ConfigError, match="needs a key"):
        run(["x"], key=None)


def library_tags(key, messages):
    states = [CMAC(algorithms.AES(key)) for _ in messages]
    for state, message in zip(states, messages, strict=True):
        state.update(message)
    return b"".join(state.finalize() for state in states)


@pytest.mark.parametrize("longest", [0, 1, 15, 16, 17, 32, 33, WIDEST])
@given(key=st.binary(min_size=32, max_size=32), text=st.binary(min_size=WIDEST, max_size=WIDEST))
@settings(max_examples=10)
def test_the_array_code_is_the_librarys_cmac(longest, key, text):
    messages = [text[: size % (longest + 1)] for size in range(WIDEST + 1)]
    without_nuls = [message.replace(b"\0", b"a") for message in messages]
    mac = ColumnMac(key)
    mac._one = None  # so that only the array code can answer
    assert mac(messages) == library_tags(key, messages)
    assert mac(Packed(np.array(without_nuls))) == library_tags(key, without_nuls)


@pytest.mark.parametrize("messages", [[b"", b"a" * 16], [b"x" * (WIDEST + 1), *[b"a"] * FEW]])
def test_few_or_long_messages_get_the_librarys_cmac(messages):
    assert ColumnMac(bytes(32))(messages) == library_tags(bytes(32), messages)


@pytest.mark.parametrize(
    "secret",
    [
        "correct horse battery staple",
        "correct-horse-battery-staple",
        "MySuperSecretMaskKey2026!",
        "staging_mask_key_do_not_share",
        "CHANGE_THIS_BEFORE_PRODUCTION",
        "Tr0ub4dor&3xyz123",
        "0123456789abcdef" * 4,
        "1234567890987654321012345",
    ],
)
def test_a_made_up_key_looks_like_a_passphrase(secret):
    assert looks_like_passphrase(secret)


def test_a_generated_key_does_not():
    for seed in range(300):
        noise = hashlib.sha256(b"%d" % seed).digest()
        keys = [noise.hex(), noise[:16].hex(), b64encode(noise).decode(), str(UUID(bytes=noise[:16]))]
        assert not any(map(looks_like_passphrase, keys))


def test_a_short_key_is_refused():
    with pytest.raises(ConfigError, match="fewer than 16"):
        mask(["x"], "token", key="short")


def test_tokens_are_plainly_synthetic_and_fit():
    email, name = mask(["dana@corp.example", "Dana"], "token", key=KEY)
    assert re.fullmatch(r"tok_[a-z]{14}@example\.com", email)
    assert re.fullmatch(r"tok_[a-z]{14}", name)
    assert re.fullmatch(r"~[A-Za-z]{10}", mask(["224-30-8280"], "token", key=KEY, length=11)[0])


def test_a_million_narrow_tokens_stay_unique():
    values = [f"{number:09}" for number in range(1_000_000)]
    assert len(set(mask(values, "token", key=KEY, length=11))) == len(values)


@pytest.mark.parametrize("kind", fake.KINDS)
def test_a_fake_is_never_the_real_value(kind):
    values = list(set(mask(list(map(str, range(3000))), "fake", kind=kind, key=KEY)))
    assert len(values) > 10
    masked = mask(values, "fake", kind=kind, key=KEY)
    assert all(masked) and not any(map(str.__eq__, values, masked))
    [packed] = copytext.columns("\n".join([*values, ""]), 1)
    assert mask(packed, "fake", kind=kind, key=KEY) == masked


NIST_KEY = "2B7E151628AED2A6ABF7158809CF4F3CEF4359D8D580AA4F7F036D6F04FC6A94"
NIST_TWEAKS = ["", "9876543210", "7777pqrs777"]
NIST_SAMPLES = {
    128: ["2433477484", "6124200773", "a9tv40mll9kdu509eum"],
    192: ["2830668132", "2496655549", "xbj3kv35jrawxv32ysr"],
    256: ["6657667009", "1001623463", "xs8a0azh2avyalyzuwd"],
}


@pytest.mark.parametrize("bits", NIST_SAMPLES)
def test_ff1_gives_all_nine_nist_samples(bits):
    for tweak, expected in zip(NIST_TWEAKS, NIST_SAMPLES[bits], strict=True):
        alphabet = digits if expected.isdigit() else digits + ascii_lowercase
        plain = alphabet[: len(expected)]
        assert ff1.encrypt(NIST_KEY[: bits // 4], tweak.encode().hex(), alphabet, plain) == expected


def test_the_cipher_passes_key_and_tweak_as_nist_does():
    cipher = Cipher(SimpleNamespace(derive=lambda purpose: bytes.fromhex(NIST_KEY)))
    results = [f"{cipher.permute(123456789, 10**10, tweak):010}" for tweak in NIST_TWEAKS[:2]]
    assert results == NIST_SAMPLES[256][:2]


def test_ff1_never_runs_on_fewer_than_a_million_values(monkeypatch):
    domains, encrypt = set(), ff1.encrypt

    def watched(key, tweak, alphabet, text):
        domains.add(len(alphabet) ** len(text))
        return encrypt(key, tweak, alphabet, text)

    monkeypatch.setattr("gate.mask.fpe.ff1", SimpleNamespace(encrypt=watched))
    cipher = Cipher(Key(KEY))
    for size in range(1, 9):
        cipher.text("7" * size), cipher.text("a" * size), cipher.number("7" * size)
    assert min(domains) == 1_000_000


def test_one_known_date_says_nothing_of_that_day_in_other_years():
    cipher = Cipher(Key(KEY))
    assert len({cipher.date(f"{year}-03-09")[5:] for year in range(1950, 2000)}) > 40


@pytest.mark.parametrize("start", [100, 1_234_500])
def test_a_known_number_says_nothing_of_its_negative_or_of_its_digits_with_a_point(start):
    encrypt = Cipher(Key(KEY)).number
    numbers = range(start, start + 100)
    assert sum(encrypt(f"{n}") == encrypt(f"-{n}")[1:] for n in numbers) < 5
    assert sum(encrypt(f"{n}") == encrypt(f"{n / 10:.1f}").replace(".", "") for n in numbers) < 5


@pytest.mark.parametrize(("one", "other"), [("a00", "00a"), ("aaa000", "000aaa")])
def test_texts_of_different_forms_do_not_share_a_permutation(one, other):
    def rank(text):
        return reduce(lambda n, s: n * 10 + int(s) if s.isdigit() else n * 26 + ord(s) - ord("a"), text, 0)

    encrypt = Cipher(Key(KEY)).text
    assert rank(one) == rank(other) and rank(encrypt(one)) != rank(encrypt(other))


def test_fpe_agrees_across_columns_case_and_punctuation():
    row = masked_row(dict.fromkeys("ab", "fpe"), a="AB-12345", b="ab 123 45")
    assert row["a"].lower().replace("-", "") == row["b"].replace(" ", "")


def test_fpe_on_digits_is_plain_ff1():
    expected = ff1.encrypt(Key(KEY).derive("fpe").hex(), "", "0123456789", "224308280")
    assert mask(["224-30-8280"], "fpe", key=KEY) == [f"{expected[:3]}-{expected[3:5]}-{expected[5:]}"]


@pytest.mark.parametrize("form", ["{:03}", "7{:04}", "AB-{:03}", "{:03}-55-0000"])
def test_fpe_keeps_the_format_and_is_a_permutation(form):
    values = [form.format(number) for number in range(1000)]
    results = mask(values, "fpe", key=KEY)
    shape = re.sub("[A-Z]", "[A-Z]", re.sub(r"\d", r"\\d", values[0]))
    assert len(set(results)) == 1000
    assert all(re.fullmatch(shape, new) and new != old for old, new in zip(values, results, strict=True))


@pytest.mark.parametrize("limit", [2**15, 2**31, 2**63])
def test_fpe_numbers_stay_inside_their_type(limit):
    cipher = Cipher(Key(KEY))
    values = [*range(-limit, -limit + 200), *range(-20, 20), *range(limit - 200, limit)]
    results = [int(cipher.number(str(value))) for value in values]
    assert len(set(results)) == len(values)
    assert -limit <= min(results) and max(results) < limit
    assert [len(str(result)) for result in results] == [len(str(value)) for value in values]


def test_fpe_decimals_keep_their_scale():
    results = [Cipher(Key(KEY)).number(value) for value in ("91000.50", "0.07", "NaN")]
    assert re.fullmatch(r"\d{5}\.\d\d 0\.\d\d NaN", " ".join(results)) and results[0] != "91000.50"


def test_fpe_refuses_letters_that_it_would_leave_showing():
    with pytest.raises(JobError, match="takes ASCII") as refusal:
        mask(["Núñez"], "fpe", key=KEY)
    assert "ez" not in str(refusal.value)


def test_scrub_removes_the_rows_own_masked_values():
    rules = {"full_name": "token", "last_name": "token", "state": "redact", "note": "scrub"}
    note = "DANA and Li live in Lisbon, IN. İİ 王先生 o'neil_1"
    row = masked_row(rules, full_name="Dana O'Neil 王", last_name="Li", state="IN", note=note)
    assert row["note"].startswith("[PII:name] and [PII:name] live in Lisbon, [PII:")
    assert "neil" not in row["note"]
    assert "王" not in masked_row(rules, full_name="x", last_name="王", state="", note=note)["note"]


@pytest.mark.parametrize(
    ("column", "value", "written"),
    [
        ("address", "507 Kenmore Avenue, Apt 2", "507 Kenmore Avenue,  Apt 2"),
        ("address", "507 Kenmore Avenue, Apt 2", "507 kenmore avenue"),
        ("first_name", "José", "Jose"),
        ("last_name", "Smith-Brien", "Brien"),
        ("last_name", "O'Brien", "O’Brien"),
    ],
)
def test_scrub_knows_the_rows_values_as_people_type_them(column, value, written):
    row = masked_row({column: "token", "note": "scrub"}, note=f"see {written}, 507 times", **{column: value})
    assert re.fullmatch(r"see \[PII:\w+\], 507 times", row["note"])


def test_fpe_on_dates_is_a_permutation_of_the_year():
    days = [str(date(1980, 1, 1) + timedelta(n)) for n in range(366)]
    results = list(map(Cipher(Key(KEY)).date, days))
    assert sorted(results) == days and not any(map(str.__eq__, days, results))


def test_scrub_keeps_a_unique_column_unique():
    column = Column("slug", unique=True)
    slugs = [masked_row({"slug": "scrub"}, [column], slug=s)["slug"] for s in ("a@b.org", "c@d.org", "news")]
    assert slugs[0] != slugs[1] and slugs[0].startswith("tok_") and slugs[2] == "news"


def test_values_that_postgres_takes_as_equal_get_equal_tokens():
    columns = [Column("a", base="citext"), Column("b", base="bpchar"), Column("c")]
    row = masked_row(dict.fromkeys("abc", "token"), columns, a="DANA", b="dana  ", c="dana")
    assert row["a"] == row["b"] == row["c"]


def test_arrays_are_masked_inside():
    array = r'[0:1][1:2]={{Dana,NULL},{"NULL","a \"b\", c"}}'
    row = masked_row({"names": "partial_name"}, [Column("names", array=True)], names=array)
    assert row["names"] == '[0:1][1:2]={{"D***",NULL},{"N***","a***"}}'


def test_json_with_nothing_to_mask_is_untouched():
    document = '{"a":1.10, "a":123456789012345678901234567890, "b":[1e3,"\\u00e9", null, 0.4111111111111111]}'
    assert masked_json(document) == document


@pytest.mark.parametrize("key", [KEY, None])
@pytest.mark.parametrize(
    "document",
    [
        {"contacts": [{"first_name": "Wilhelmina"}, {"first_name": "Wilhelmina"}]},
        {"address": {"line1": "Wilhelmina", "more": ["Wilhelmina"]}},
        {"note": "mail wilhelmina@corp.example"},
        {"first_name": "Wilhelmina", "greeting": "Dear Wilhelmina,"},
        {"payload": json.dumps({"last_name": "Wilhelmina"})},
        [{"field": "last_name", "old": "Wilhelmina", "new": "Wilhelmina"}],
        {"name": "Wilhelmina Oak", "email": "w@corp.example"},
        {"ssn": 224308280},
        {"paid": 4111111111111111},
    ],
)
def test_json_is_masked_by_key_and_by_value(document, key):
    result = masked_json(json.dumps(document), key=key)
    assert not re.search("(?i)wilhelmina|224308280|4111", result)
    assert type(json.loads(result)) is type(document)


def test_json_tells_a_language_from_a_longitude():
    language = '{"lng": "en", "locale": "en", "fallback": {"lng": "pt-BR"}}'
    assert masked_json(language) == language and "122.4194" not in masked_json('{"lng": "-122.4194"}')


def test_json_keys_that_are_personal_stay_distinct():
    result = json.loads(masked_json('{"a@corp.example": 1, "b@corp.example": 2}'))
    assert list(result.values()) == [1, 2] and all(key.startswith("tok_") for key in result)


def test_json_paths_come_first():
    paths = {"items[*].who": "partial_name", "$.email": "keep", "*.secret": "null", "flag": "redact"}
    document = (
        '{"items":[{"who":"Dana"},{"who":"Omar"}],"email":"help@corp.example","x":{"secret":5},"flag":true}'
    )
    assert json.loads(masked_json(document, {"mask": "json", "paths": paths})) == {
        "items": [{"who": "D***"}, {"who": "O***"}],
        "email": "help@corp.example",
        "x": {"secret": None},
        "flag": False,
    }


DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["email", "a", '"', "key", "value"]), inner)
    ),
    max_leaves=10,
)


@given(DOCUMENTS)
def test_json_stays_valid_and_hides_a_planted_value(document):
    result = masked_json(json.dumps({"x": document, "y": [document, "to dana@corp.example"]}))
    assert "dana@" not in result and set(json.loads(result)) == {"x", "y"}


@given(st.lists(st.none() | st.text(st.sampled_from('a\\N\t\n\r",{} ')), min_size=1))
def test_copy_text_and_arrays_round_trip(values):
    cells = copytext.encode(values)
    [first, second] = copytext.columns("".join(line + "\n" for line in copytext.lines([cells, cells])), 2)
    assert list(copytext.decode(first)) == list(copytext.decode(second)) == values
    assert copytext.array_elements(copytext.array_literal(values)) == [v for v in values if v is not None]


CELLS = st.sampled_from([None, "", " ", "N", "Wren", "a@b", "é" * 8, "x" * 16, "y" * 127 + "@"]) | st.text(
    st.sampled_from("ab @é山\x01"), max_size=40
)
UNPACKABLE = st.lists(st.sampled_from(["\\N", "a\tb", "z" * 129]), max_size=1)


@pytest.mark.parametrize("length", [None, 7, 20])
@pytest.mark.parametrize(
    "rule", [Rule(mask="token"), Rule(mask="last_four"), Rule(mask="fake", kind="first_name")], ids=str
)
@settings(max_examples=40)
@given(short=st.lists(CELLS, min_size=1, max_size=40), other=UNPACKABLE)
def test_a_page_is_masked_like_each_of_its_values_alone(rule, length, short, other):
    values = short + other
    table = Table("public", "t", (Column("c", length=length),))
    page = "".join(f"{cell}\t{cell}\n" for cell in copytext.encode(values))
    kept, cells = copytext.columns(page, 2)
    assert isinstance(copytext.decode(cells), Packed) == (not other)
    masked = TableMask(table, {"c": rule}, Key(KEY)).apply({"c": copytext.decode(cells)})["c"]
    rows = [
        list(copytext.decode(line.split("\t"))) for line in copytext.lines([kept, copytext.encode(masked)])
    ]
    assert rows == [[v, *mask([v], rule.mask, kind=rule.kind, key=KEY, length=length)] for v in values]


@pytest.mark.parametrize("page", ["a\tb\tc\nd\n", "a\n", "a\tb\nc\t", "a\nb\tc\td\n"])
def test_a_page_with_a_row_of_another_width_is_refused(page):
    with pytest.raises(ValueError, match="too few or too many"):
        copytext.columns(page, 2)


def test_the_order_in_which_columns_are_given_changes_nothing():
    rules = {"last_name": "token", "account": "token", "notes": "scrub"}
    cells = {"last_name": "Quuxley", "account": "QUUXLEY", "notes": "see Quuxley"}
    assert masked_row(rules, **cells) == masked_row(rules, **dict(sorted(cells.items())))


def test_only_the_reader_makes_pages_of_rows():
    root = Path(__file__).parents[2]
    makers = {
        path.name
        for folder in ("gate", "bus", "agents", "seed")
        for path in (root / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("MaskedPage")
    }
    assert makers == {"reader.py"}
