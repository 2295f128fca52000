"""Planted values never get through, valid stays valid, and a second pass changes nothing."""

import csv
import io
import json
import random
import re
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gate
import gate_bus
from gate.config.model import Pii
from gate.find.blocks import Incoming
from gate.redact import redact
from gate.redact.redactor import Redactor

QUIET = Pii(include_summary=False)
NAME = "Zqxjohn"  # known only by its key
IDENTIFIERS = ["zqx@example.com", "219-09-9999", "4111 1111 1111 1111", "+61 412 345 678"]
AWKWARD = [
    *"|,;\t\"'\n{}[]():=\\+.- ",
    "\r\n",
    "\n\n",
    "---",
    "(1 row)",
    "日本",
    "é",
    "😀",
    "id",
    "word",
    "null",
]

noise = st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)
planted = st.builds("{} {} {}".format, noise, st.sampled_from(IDENTIFIERS), noise)
scalars = st.none() | st.booleans() | st.integers(-999, 999) | st.floats(-9, 9) | noise | planted
person = st.fixed_dictionaries({"surname": noise.map(lambda text: NAME + text + NAME)})
documents = st.recursive(
    scalars | person,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(noise | st.sampled_from(["rows", "columns", "key", "value"]), inner, max_size=4)
        | inner.map(json.dumps)
    ),
    max_leaves=12,
).map(lambda value: [{"data": value}])


def leaks(text):
    return [secret for secret in (NAME, *IDENTIFIERS) if secret in text]


@given(documents, st.sampled_from([None, 0, 2]), st.booleans())
@settings(max_examples=300)
def test_json(document, indent, ensure_ascii):
    once = redact(json.dumps(document, indent=indent, ensure_ascii=ensure_ascii)).text
    assert leaks(json.dumps(json.loads(once))) == []
    assert redact(once).text == once


@given(documents)
def test_python_repr(document):
    assert leaks(redact(repr(document)).text) == []


@given(documents, st.floats(0, 1))
def test_truncated_json(document, share):
    text = json.dumps(document)
    assert leaks(redact(text[: int(len(text) * share)]).text) == []


@given(st.lists(st.tuples(noise | planted, noise, noise), min_size=1, max_size=5), st.sampled_from(",;"))
@settings(max_examples=200)
def test_csv(rows, delimiter):
    text = io.StringIO()
    table = [["note", "surname", "memo"], *([note, NAME + name + NAME, memo] for note, name, memo in rows)]
    csv.writer(text, delimiter=delimiter).writerows(table)
    once = redact(text.getvalue()).text
    assert leaks(once) == []
    parsed = list(csv.reader(io.StringIO(once, newline=""), delimiter=delimiter))
    assert [(len(row), row[1]) for row in parsed[1:]] == [(3, "[PII:name]")] * len(rows)
    assert redact(once).text == once


@given(st.lists(noise | planted, max_size=8).map("".join), st.sampled_from([(), ("select * from t",)]))
@settings(max_examples=400)
def test_any_text(text, sql):
    done = redact(text, sql=sql, pii=QUIET)
    assert leaks(done.text) == []
    assert done.summary.redacted or done.text == text


@pytest.mark.parametrize("separator", [", ", "\n"])
@pytest.mark.parametrize("read_size", [997, 1 << 20])
def test_long_runs_of_records_with_odd_ones_among_them(separator, read_size):
    def text(name):
        chance = random.Random(3)
        shapes = [{"id": 1, "user": {"name": name}, "n": 1.5}] * 200
        shapes += [{"n": 'a"b', "surname": name}, {"id": "\\", "user": {"name": [name]}, "n": None}, {}]
        rows = separator.join(json.dumps(chance.choice(shapes)) for _ in range(6000))
        return f"[{rows}]" if "," in separator else rows

    raw = io.StringIO(text(NAME))
    assert "".join(Redactor().stream(Incoming(read=lambda wait: raw.read(read_size))).redacted()) == text(
        "[PII:name]"
    )


@pytest.mark.parametrize("read_size", [9973, 1 << 20])
def test_records_of_one_shape_whose_values_differ_in_kind(read_size):
    def text(is_hidden):
        chance = random.Random(5)
        kinds = [NAME, NAME, NAME, 'Zq"x', 4711, None, "", True]
        names = [chance.choice(kinds) for _ in range(3000)]
        shown = ["[PII:name]" if is_hidden and name not in (None, "", True) else name for name in names]
        return json.dumps([{"n": chance.choice([1, None, "x"]), "surname": name} for name in shown])

    raw = io.StringIO(text(False))
    assert "".join(Redactor().stream(Incoming(read=lambda wait: raw.read(read_size))).redacted()) == text(
        True
    )


@pytest.mark.parametrize("most_terms", [100_000, 700])
def test_a_number_or_a_name_is_known_again_in_a_long_column_of_ids(most_terms, monkeypatch):
    monkeypatch.setattr("gate.find.known.MAX_TERMS", most_terms)
    rows = [{"phone": f"415555{n:04}", "surname": NAME, "n": n, "ref": f"R-{n}"} for n in range(1000)]
    rows[600] |= {"n": 4155550007, "ref": f"R-{NAME}"}
    rows[601] |= {"ref": "\0\0R\0"}
    done = json.loads(redact(json.dumps(rows)).text)
    assert (done[600]["n"], done[600]["ref"]) == ("[PII:phone]", "R-[PII:name]")
    assert [row["ref"] for row in done[601:]] == [row["ref"] for row in rows[601:]]


@pytest.mark.parametrize("order", [1, -1])
def test_column_names_reach_rows_that_are_far_away(order):
    def text(name):
        return json.dumps(dict([("columns", ["id", "surname"]), ("rows", [[7, name]] * 20_000)][::order]))

    assert redact(text(NAME), pii=QUIET).text == text("[PII:name]")


@pytest.mark.parametrize(
    "line", ["(1, 2) " * 60_000, "('a', " + "' \\" * 60_000 + ")"], ids=["brackets", "quotes"]
)
def test_a_long_line_of_brackets_or_open_quotes_is_read_in_one_pass(line):
    text = f"Loaded ('a')\n{line}\n"
    assert redact(text, pii=QUIET).text == text


@pytest.mark.parametrize(
    "form", ['["Ann", "{}"]', '["surname", "{}"]', "(1, 'Ann', '{}')", 'body="[\\"{}\\"]"']
)
def test_a_long_string_takes_memory_in_step_with_its_length(form):
    redact(form.format("Warm up"))
    text = form.format("The parcel left the depot on time. " * 30_000)
    tracemalloc.start()
    redact(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * len(text)


def test_no_regex_has_a_possessive_group():
    """Python 3.11.2, as on Debian 12, matches (?:...)*+ wrongly. (?>(?:...)*) means the same."""
    sources = [path for package in (gate, gate_bus) for path in Path(package.__file__).parent.rglob("*.py")]
    assert sources
    assert [path.name for path in sources if re.search(r"(?<!\\)\)[*+?]\+", path.read_text())] == []
