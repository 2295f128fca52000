import json
import re
from urllib.parse import quote

import pytest

from gate.errors import ConfigError
from gate.redact import Pii, redact
from gate.redact.placeholders import Placeholders

STABLE = Pii(stable_placeholders=True, hash_salt="0123456789abcdef")
ISSUED = Placeholders(STABLE).make("email", "ann@corp.example")


def test_two_charges_on_one_card_show_as_one_card():
    rows = [
        {"card_number": number} for number in ("4111111111111111", "5555555555554444", "4111111111111111")
    ]
    text = redact(json.dumps(rows), pii=STABLE).text
    first, second, third = (row["card_number"] for row in json.loads(text))
    assert first == third != second
    assert re.fullmatch(r"\[PII:credit_card:[0-9a-f]{16}\]", first)
    assert redact(text, pii=STABLE).text == text


def test_300_000_values_do_not_collide():
    make = Placeholders(STABLE).make
    assert len({make("email", f"user{number}@corp.example") for number in range(300_000)}) == 300_000


@pytest.mark.parametrize("text", [f"a='{ISSUED}'", quote(ISSUED), re.escape(ISSUED), ISSUED[1:-1]])
def test_an_issued_placeholder_is_known_however_it_is_spelt(text):
    assert Placeholders(STABLE).issued_in(text) == ISSUED


def test_one_from_a_manual_or_another_salt_was_not_issued():
    other = Placeholders(STABLE._replace(hash_salt="another secret salt")).make("email", "ann@corp.example")
    text = f"[PII:email] [PII:email:0123456789abcdef] {other}"
    assert Placeholders(STABLE).issued_in(text) is None


def test_the_short_suffix_is_what_the_first_release_gave():
    assert (
        Placeholders(Pii(hash_values=True, hash_salt="s3")).make("email", "a@b.example")
        == "[PII:email:67cd0373]"
    )


def test_stable_placeholders_need_a_salt():
    with pytest.raises(ConfigError, match="hash_salt"):
        Pii(stable_placeholders=True)
