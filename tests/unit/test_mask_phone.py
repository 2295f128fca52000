"""The phone mask's column-wise parts, each held against the library that it stands in for."""

import random

import numpy as np
import phonenumbers
import pytest
from fastfpe import ff1

from gate.mask import copytext, mask
from gate.mask.column import ColumnMask
from gate.mask.ff1 import ColumnFf1
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate.mask.schema import Column

KEY = "a key for the phone tests"


def test_ff1_of_a_column_is_the_librarys():
    chance, key = random.Random(1), bytes(range(32))
    cases = [(chance.getrandbits(bits), bits, chance.randbytes(8)) for bits in [*range(20, 63)] * 10]
    numbers, bits, tweaks = zip(*cases, strict=True)
    results = ColumnFf1(key).encrypt(
        np.array(numbers), np.array(bits), np.frombuffer(b"".join(tweaks), ">i8").astype(np.int64)
    )
    assert results.tolist() == [
        int(ff1.encrypt(key.hex(), tweak.hex(), "01", f"{number:0{width}b}"), 2)
        for number, width, tweak in cases
    ]


def judged(text):
    number = phonenumbers.parse(text)
    if not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.region_code_for_number(number), phonenumbers.number_type(number)


def test_numbers_near_every_example_keep_their_region_and_kind():
    chance, values = random.Random(2), []
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for kind in sorted(phonenumbers.supported_types_for_region(region)):
            example = phonenumbers.example_number_for_type(region, kind)
            national = phonenumbers.national_significant_number(example)
            for kept in (1, 3, len(national) - 2):
                tail = "".join(chance.choices("0123456789", k=len(national) - kept))
                values.append(f"+{example.country_code}{national[:kept]}{tail}")
    values = [value for value in values if 7 < len(value) < 19 and judged(value)]
    results = mask(values, "phone", key=KEY)
    assert len(values) > 2000
    pairs = list(zip(values, results, strict=True))
    assert [(old, new) for old, new in pairs if old == new or judged(old) != judged(new)] == []


@pytest.mark.parametrize("start", ["+49301", "+29025", "+12684"])
def test_neighbours_never_collide(start):
    values = [f"{start}{line:05}" for line in range(100_000)]
    assert len(set(mask(values, "phone", key=KEY))) == len(values)


def test_a_trunk_prefix_after_the_country_code_stays_valid():
    results = mask([f"+44 020 7946 0{line}" for line in range(900, 1000)], "phone", key=KEY)
    assert all(result.startswith("+44 02") and judged(result) for result in results)


def test_a_number_gets_one_result_whatever_else_its_page_holds():
    values = [
        "+44 (0)20 7946 0958",
        "415-555-0132 x7",
        "ask Dana",
        "112",
        "0049 30 901820",
        "é 5550132",
        "1" * 25,
    ]
    values += ["1+4155550132", "4" * 45, None, "", *(f"(415) 555-{line:04}" for line in range(50))]
    [cells] = copytext.columns("".join(f"{cell}\n" for cell in copytext.encode(values)), 1)
    packed = ColumnMask(Rule(mask="phone"), Column("phone"), Key(KEY))(copytext.decode(cells))
    assert list(packed) == [mask([value], "phone", key=KEY)[0] for value in values]
    assert all(old != new for old, new in zip(values, packed, strict=True) if old)


def test_a_number_that_the_permutation_leaves_in_place_moves_within_its_range(monkeypatch):
    monkeypatch.setattr(ColumnFf1, "permute", lambda self, numbers, sizes, tweaks: numbers)
    assert mask(["+44 20 7946 0958"], "phone", key=KEY) == ["+44 20 7946 0959"]
