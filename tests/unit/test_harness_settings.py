import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.errors import GateError
from gate.harness import jsonc
from gate.harness.settings import Settings

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a"\\/*,é\n', max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", " // it's, }\n", " /* , ] */ "])


def spell(draw, value):
    """JSON with comments and trailing commas wherever they may stand."""
    if isinstance(value, dict):
        items, ends = [f"{json.dumps(key)}:{spell(draw, item)}" for key, item in value.items()], "{}"
    elif isinstance(value, list):
        items, ends = [spell(draw, item) for item in value], "[]"
    else:
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    trailing = "," if items and draw(st.booleans()) else ""
    return ends[0] + ",".join(draw(GAPS) + item for item in items) + trailing + draw(GAPS) + ends[1]


@given(st.data(), st.lists(VALUES, max_size=3), VALUES)
def test_an_edit_changes_only_its_value_and_keeps_every_comment(data, items, new):
    text = spell(data.draw, {"list": items})
    at = data.draw(st.integers(0, len(items)))
    for keys, wanted in [
        (("list", at), {"list": [*items[:at], new, *items[at:]]}),
        (("other",), {"list": items, "other": new}),
    ]:
        added = jsonc.add(text, keys, new)
        assert jsonc.parse(added).value == wanted
        removed = jsonc.remove(added, keys)
        assert jsonc.parse(removed).value == {"list": items}
        assert "".join(removed.split()) == "".join(text.split())
    if at < len(items):
        assert jsonc.parse(jsonc.remove(text, ("list", at))).value == {"list": items[:at] + items[at + 1 :]}


@pytest.mark.parametrize(
    "text",
    ["{", '{"a" 1}', '{"a": 1 "b": 2}', "{,}", "{a: 1}", "{} {}", "[]", '{"a": "\n"}', "[" * 5000, "/* {}"],
)
def test_a_broken_file_is_refused_by_name(tmp_path, text):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(GateError, match=r"s\.json"):
        Settings(tmp_path / "s.json")


def test_an_error_names_the_line_and_no_value(tmp_path):
    (tmp_path / "c.toml").write_text("a = 1\ntoken = hunter2\n")
    with pytest.raises(GateError, match=r"c\.toml:2: is not valid TOML") as error:
        Settings(tmp_path / "c.toml")
    assert "hunter2" not in str(error.value)


def test_a_file_that_changed_after_it_was_read_is_left_alone(tmp_path):
    path = tmp_path / "settings.json"
    settings = Settings(path)
    for key in "ab":
        settings.put((key,), 1)
        settings.save()
    path.write_text('{"theirs": 1}')
    settings.put(("c",), 1)
    with pytest.raises(GateError, match="has changed"):
        settings.save()
    assert path.read_text() == '{"theirs": 1}'
