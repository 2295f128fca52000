"""The audit's own machinery: letters, the store of hashes, and what it takes for a stand-in."""

import re
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.mask import copytext, mask
from gate_bus.verify import shapes, store
from gate_bus.verify.hashes import cell_hashes
from gate_bus.verify.letters import BATCH, Letters, batches
from gate_bus.verify.search import search
from gate_bus.verify.spellings import TAGS, Form, spellings
from gate_bus.verify.workers import Workers

PIECES = st.sampled_from(
    ["a", "Ab", "7", "42", "É", "é", "eightlet", "w" * 65, "w" * 140, " ", "-", ", ", "—"]
)
TEXTS = st.lists(st.lists(PIECES, max_size=12).map("".join), max_size=8)


def column(values):
    [cells] = copytext.columns("".join(f"{cell}\n" for cell in copytext.encode(values)), 1)
    return cells


def sealed(folder, entries):
    made = store.Store.create(folder / "store")
    writer = store.Writer(made)
    for tag, hashes in entries:
        writer.add(tag, hashes)
    writer.flush()
    made.seal(Workers(1, 0))
    return closing(store.Reader(made))


def knowing(folder, tag, values):
    return sealed(folder, [(TAGS.index(its), hashes) for its, hashes in spellings(tag, values)])


@given(TEXTS)
def test_a_text_has_the_hash_of_its_letters_whatever_is_beside_it(texts):
    bare = [re.sub(r"\W", "", text.lower().replace("é", "e")) for text in texts]
    together = Letters(copytext.decode(column([None, *texts]))).wholes().hashes.tolist()[1:]
    assert together == [Letters([letters]).wholes().hashes[0] for letters in bare]
    assert len(set(together)) == len(set(bare))


@given(TEXTS, TEXTS)
def test_stretches_join_as_their_texts_do(firsts, seconds):
    pairs = list(zip(firsts, seconds, strict=False))
    joined = Letters([a for a, _ in pairs]).wholes() + Letters([b for _, b in pairs]).wholes()
    assert joined.hashes.tolist() == Letters([a + b for a, b in pairs]).wholes().hashes.tolist()


def test_pieces_are_cut_at_punctuation_case_and_digits():
    letters = Letters(["CVTomaszO'Neil_v2.pdf", "a\0b\\u0000c", "张伟 Ølstad"])
    pieces = [
        letters.data[start:end].decode() for start, end in zip(letters.starts, letters.ends, strict=True)
    ]
    assert " ".join(pieces) == "CV Tomasz O Neil v 2 pdf a b c 张 伟 Olstad"
    assert letters.bounds.tolist() == [0, 7, 10, 13]


@given(TEXTS)
def test_a_cell_has_one_hash_whatever_else_is_in_its_page(cells):
    alone = [cell_hashes(column([cell]))[0] for cell in cells]
    assert cell_hashes(column(cells)).tolist() == cell_hashes(cells).tolist() == alone
    assert len(set(alone)) == len(set(cells))


def test_batches_lose_no_text():
    for texts in (["x" * (BATCH // 3)] * 10 + ["y" * BATCH * 3, ""], column(["z" * 100] * 20_000)):
        parts = list(batches(texts))
        assert len(parts) > 1 and [text for _, part in parts for text in part] == list(texts)
        assert all(part[0] == texts[start] for start, part in parts)


@pytest.mark.parametrize("filter_bytes", [store.FILTER_BYTES, 64])
def test_the_store_finds_each_tag_of_its_members_and_nothing_else(tmp_path, monkeypatch, filter_bytes):
    monkeypatch.setattr(store, "FILTER_BYTES", filter_bytes)
    monkeypatch.setattr(store, "HELD", 10_000)
    members = np.arange(30_000) * 3
    with sealed(tmp_path, [(0, members), (63, members), (5, members[:10]), (0, members[:99])]) as reader:
        found = sorted(reader.find(np.arange(100_000)))
    expected = [(n, tag) for n in members.tolist() for tag in (0, 5, 63) if tag != 5 or n < 30]
    assert found == expected


def test_an_empty_store_finds_nothing_and_every_tag_fits(tmp_path):
    with sealed(tmp_path, []) as reader:
        assert list(reader.find(np.arange(1000))) == []
    assert len(set(TAGS)) == len(TAGS) <= store.PARTS


def test_a_name_is_found_where_a_long_text_is_cut(tmp_path):
    with knowing(tmp_path, Form.FULL_NAME, ["Tomasz Wisniewski"]) as reader:
        found = search(reader, ["", "x " * (BATCH // 2 - 3) + "Tomasz Wisniewski" + " y" * BATCH])
    assert [(seen.text, seen.written) for seen in found.sightings if seen.tag == Form.FULL_NAME] == [
        (1, "Tomasz Wisniewski")
    ]


def test_a_long_value_is_known_by_all_of_it_and_not_by_its_opening(tmp_path):
    opening = "argon2$argon2id$v=19$m=102400,t=2,p=8$"
    with knowing(tmp_path, "password", [f"{opening}c2FsdA$Zmlyc3Q"]) as reader:
        found = search(reader, [f"{opening}c2FsdA$b3RoZXI", f"was {opening}c2FsdA$Zmlyc3Q, once"])
    assert [seen.text for seen in found.sightings] == [1]


@pytest.mark.parametrize(
    "kind", ["first_name", "last_name", "full_name", "street", "city", "username", "email"]
)
def test_the_audit_knows_every_word_that_mask_fake_makes(kind):
    fakes = mask(list(map(str, range(8000))), "fake", kind=kind, key="0123456789abcdef")
    assert shapes.all_stand_ins(fakes)
    assert all(shapes.may_be_fake(re.sub(r"\W", "", fake.lower())) for fake in fakes)
    assert not shapes.all_stand_ins([*fakes, "Tomasz"])
