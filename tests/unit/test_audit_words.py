import re

from hypothesis import given
from hypothesis import strategies as st

from gate.mask import copytext
from gate_bus.verify.hashes import cell_hashes
from gate_bus.verify.words import LONGEST, Words

WORDS = st.sampled_from(
    ["a", "A", "7", "42", "É", "é", "eightlet", "eightlets", "w" * 64, "w" * 65, "w" * 140]
)
TEXTS = st.lists(
    st.lists(WORDS | st.sampled_from([" ", "-", ", ", "—"]), max_size=24).map("".join), max_size=8
)


def words_of(text):
    return tuple(re.findall(r"\w+", text.lower()))


def column(values):
    [cells] = copytext.columns("".join(f"{cell}\n" for cell in copytext.encode(values)), 1)
    return cells


@given(TEXTS, TEXTS)
def test_a_value_is_found_exactly_where_its_words_stand_in_a_row(values, others):
    texts = [*others, *(f"so, {value.upper()}!" for value in values), *values]
    wanted = {words_of(value)[:LONGEST] for value in values}
    expected = [
        (" ".join(words[start:end]).encode(), end - start == len(words))
        for words in map(words_of, texts)
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
        if words[start:end] in wanted
    ]
    lengths, hashes = Words(copytext.decode(column([None, *values]))).values()
    haystack = Words(texts)
    found = [
        haystack.phrase(first, length)
        for length, firsts, phrases in haystack.phrases(LONGEST)
        for first, phrase in zip(firsts, phrases, strict=True)
        if phrase in hashes
    ]
    assert sorted(found) == sorted(expected)
    assert lengths == set(map(len, wanted)) - {0}


def test_a_nul_inside_a_value_is_a_space():
    [plain] = Words(["AB123 CD456"]).values()[1]
    assert Words(["AB123\0CD456", "AB123\\u0000CD456"]).values()[1].tolist() == [plain, plain]


def test_a_long_number_is_also_known_without_its_separators():
    found = Words(["224-30-8280", "", "12-34", "A 224 30 8280", "(415) 555 0134"]).numbers(9)
    assert found.tolist() == Words(["224308280", "4155550134"]).values()[1].tolist()


@given(TEXTS)
def test_a_cell_has_one_hash_whatever_else_is_in_its_page(cells):
    alone = [cell_hashes(column([cell]))[0] for cell in cells]
    assert cell_hashes(column(cells)).tolist() == cell_hashes(cells).tolist() == alone
    assert len(set(alone)) == len(set(cells))
