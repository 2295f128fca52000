"""Whatever JSON stands on the bus, parsing it does not crash and the audit sees what is planted in it."""

import json
from contextlib import suppress
from functools import partial

from hypothesis import example, given
from hypothesis import strategies as st

from gate_bus.messages import BadMessage, parse
from gate_bus.verify import verify_bodies

LEAK = "dana@corp.example"
TEXT = st.text(st.sampled_from('ab1\t\n\\N"{}. é'), max_size=6)
FIELDS = ["v", "entity", "columns", "families", "key", "rows", "after", "where", "cursors", "text", ""]
FIELDS += ["buckets", "wanted", "bucket_sums"]
KINDS = ["query", "open", "read", "sum", "list", "note", "opened", "rows", "keys", "done", "error"]
KINDS += [7, None, []]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
PAGES = st.fixed_dictionaries(
    {
        "kind": st.just("rows"),
        "entity": TEXT,
        "columns": st.lists(TEXT, max_size=2),
        "families": st.lists(st.sampled_from(["text", "integer", "date", "bytea", "json"]), max_size=2),
        "key": st.lists(TEXT, max_size=1),
        "rows": st.lists(TEXT, max_size=3),
    }
)
BODIES = PAGES | st.builds(
    lambda kind, rest: {"kind": kind, **rest},
    st.sampled_from(KINDS),
    st.dictionaries(st.sampled_from(FIELDS), VALUES),
)


def plantings(value):
    """The value with the leak in each place in turn: each string, each key, the end of each list."""
    if isinstance(value, dict):
        yield {**value, LEAK: 1}
        yield from ({**value, key: new} for key, inner in value.items() for new in plantings(inner))
    elif isinstance(value, list):
        yield [*value, LEAK]
        yield from (
            [*value[:i], new, *value[i + 1 :]] for i, inner in enumerate(value) for new in plantings(inner)
        )
    else:
        yield f"{value} {LEAK}"


@given(BODIES)
@example({"kind": "rows", "entity": "t", "columns": ["a"], "families": ["integer"], "key": [], "rows": ["1"]})
def test_a_planted_value_is_found_and_never_repeated(body):
    with suppress(BadMessage):
        parse(json.dumps(body))
    for planted in plantings(body):
        report = verify_bodies(partial(list, [json.dumps(planted)]))
        assert [finding for finding in report.findings if finding.type == "email"], planted
        assert "dana" not in repr(report)
