"""Which JSON keys a column's rule reaches."""

import json

import pytest

from gate.mask import mask
from gate.mask.copies import Copies
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate.mask.schema import Column, ForeignKey, Table
from gate.mask.table import TableMask

KEY = "0123456789abcdef"
HIDE = {"mask": "constant", "value": "hidden"}
RULES = {
    "members": {
        "id": "keep",
        "title": HIDE,
        "badge_code": HIDE,
        "plan": "keep",
        "seats": "keep",
        "prefs": {"mask": "json", "paths": {"pet": HIDE}},
    },
    "pages": {"id": "keep", "title": "keep", "slug": "keep", "depth": "keep", "body": "json"},
    "search_index": {"id": "keep", "object_id": "keep", "rank": "keep", "value": HIDE, "body": HIDE},
    "widgets": {"id": "keep", "data": "json"},
    "carts": {"id": "keep", "member_id": "keep", "data": "json"},
    "imports": {"id": "keep", "data": {"mask": "json", "like": "members"}},
    "revisions": {"id": "keep", "data": "json"},
    "trail": {"id": "keep", "item_type": "keep", "data": "json"},
}
MEMBER = {"id": 1, "title": "Dame", "badge_code": "Q7", "plan": "pro", "seats": 2, "prefs": {"pet": "Rex"}}
MASKED = MEMBER | {"title": "hidden", "badge_code": "hidden", "prefs": {"pet": "hidden"}}
PAGE = {"pk": 1, "title": "Returns", "slug": "returns", "depth": 2, "body": [{"type": "h1", "value": "Hi"}]}


def masked(holder, document, rules=RULES, **cells):
    rules = {
        table: {name: Rule.model_validate(rule) for name, rule in own.items()} for table, own in rules.items()
    }
    keys = {"carts": (ForeignKey(("member_id",), "members", ("id",)),)}
    tables = {
        name: Table("public", name, tuple(map(Column, own)), foreign_keys=keys.get(name, ()))
        for name, own in rules.items()
    }
    table = TableMask(tables[holder], rules[holder], Key(KEY), Copies(tables.values(), rules))
    raw = {name: [cell] for name, cell in cells.items()} | {"data": [json.dumps(document)]}
    return json.loads(table.apply(raw)["data"][0])


@pytest.mark.parametrize(
    ("holder", "document"),
    [
        ("widgets", {"title": "Sales"}),
        ("widgets", {"id": 4, "title": "Sales", "value": "7", "body": "x", "width": 2, "height": 3, "x": 1}),
        ("widgets", [{"type": "h1", "value": "Hi"}]),
        ("carts", {"title": "Wishes", "shared": True, "colour": "red"}),
        ("revisions", PAGE),
        ("revisions", {"set_tweak": "sound", "value": "default"}),
        ("revisions", PAGE | {"body": json.dumps(PAGE["body"])}),
    ],
)
def test_a_rule_does_not_reach_an_unrelated_key(holder, document):
    assert masked(holder, document) == document


@pytest.mark.parametrize("holder", ["widgets", "carts", "imports", "revisions"])
def test_a_copied_row_is_masked_like_its_columns_wherever_it_is(holder):
    assert masked(holder, MEMBER) == MASKED
    assert masked(holder, {"old": [MEMBER], "raw": json.dumps(MEMBER)}) == {
        "old": [MASKED],
        "raw": json.dumps(MASKED),
    }


@pytest.mark.parametrize(
    ("holder", "document"),
    [
        ("revisions", {"badge_code": ["Q7", "Q7"]}),
        ("revisions", {"badgeCode": "Q7", "op": "U", "at": "noon", "by": 1}),
        ("revisions", {"title": "Q7"}),
        ("carts", {"badge_code": "Q7"}),
        ("imports", {"title": "Q7", "a": 1, "b": 2}),
        ("widgets", {"member": {"title": "Q7"}}),
        ("widgets", {"table": "public.members", "title": "Q7"}),
    ],
)
def test_part_of_a_row_is_masked_where_something_ties_it_to_its_table(holder, document):
    assert json.dumps(masked(holder, document)) == json.dumps(document).replace("Q7", "hidden")


def test_an_audit_row_that_names_its_table_settles_a_tie():
    assert masked("trail", {"title": "x"}, item_type="Page") == {"title": "x"}
    assert masked("trail", {"title": "x"}, item_type="App\\Member") == {"title": "hidden"}
    assert masked("trail", {"title": "x"}, item_type="Unknown") == {"title": "hidden"}


def test_a_copy_of_a_column_that_needs_its_row_is_hidden_too():
    people = {
        "line": "phone",
        "made": {"mask": "template", "value": "{line}"},
        "since": {"mask": "shift", "by": "line"},
        "digest": {"mask": "password", "value": "x"},
        "words": {"mask": "tsvector", "from": "made"},
        "pay": {"mask": "noise", "percent": 5, "by": "line"},
    }
    row = {
        "line": "+14155550132",
        "made": "Oak",
        "since": "2001-02-03",
        "digest": "x",
        "words": "'oak'",
        "pay": 900,
    }
    copy = masked("revisions", row, {"people": people, "revisions": RULES["revisions"]})
    assert 0 < abs(copy.pop("pay") - 900) <= 45
    assert list(copy.values()) == [
        *mask([row["line"]], "phone", key=KEY),
        *mask(["Oak"], "token", key=KEY),
        "1970-01-01",
        "[REDACTED]",
        "",
    ]
