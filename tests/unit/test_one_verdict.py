"""A record loses the same cells whatever its format, headings, length, chunking and door."""

import json
import random
import re

import pytest

from gate.config.model import Config, Stats
from gate.find import blocks
from gate.intercept.mcp.session import Session
from gate.mask import mask
from gate.redact import redact
from gate.redact.redactor import Redactor
from tests.layouts import LAYOUTS

# No value is in a word list or matches a pattern, so only its heading can give it away.
PERSONAL = {
    "first name": "Vrenk{}",
    "last name": "Dulgarro{}",
    "name": "Tavrin{} Quozzle",  # only beside an email
    "phone": "55501{:02}",
    "date of birth": "19{:02}-03-09",
    "street": "Zolweg{} 4a",
    "username": "krabbet{}",
}
HARMLESS = {"sku": "KT-1{:02}", "status": "shipped{}", "amount": "71.{:02}", "created at": "20{:02}-01-02"}
STYLES = [
    lambda words: words.replace(" ", "_"),
    lambda words: words.replace(" ", "_").upper(),
    lambda words: words[0] + words.title().replace(" ", "")[1:],
    str.title,
]
RECORDS, DAMAGES = 8, 20  # for each layout
FILLER = "the parcel left the depot on time "


def table(chance):
    """Its headings, its rows, the cells that must go and those that must stay."""
    columns = dict(chance.sample(sorted(PERSONAL.items()), chance.randint(1, 3)))
    columns |= {"email": "zq{}@example.com"} if "name" in columns else {}
    personal = set(columns)
    columns |= dict(chance.sample(sorted(HARMLESS.items()), chance.randint(1, 3)))
    columns["remark"] = FILLER * chance.choice([0, 1, 20, 150]) + "ok{}"
    order = chance.sample(sorted(columns), len(columns))
    rows = [
        [columns[name].format(number if "02" in columns[name] else spelt(number)) for name in order]
        for number in range(10, 10 + chance.choice([1, 2, 12]))
    ]
    cells = [(name in personal, cell) for row in rows for name, cell in zip(order, row, strict=True)]
    go, stay = ([cell for is_personal, cell in cells if is_personal == wanted] for wanted in (True, False))
    return list(map(chance.choice(STYLES), order)), rows, go, stay


def spelt(number):
    return "".join("qxzjvkwyhb"[int(digit)] for digit in str(number))


def trickled(text, size):
    """Each piece comes after a pause, so what has come is judged before the next."""
    pieces = (piece for at in range(0, len(text), size) for piece in (text[at : at + size], None))
    return "".join(Redactor().stream(blocks.Incoming(read=lambda wait: next(pieces, ""))).redacted())


def through_mcp(result):
    answers = []
    config = Config(stats=Stats(enabled=False))
    session = Session(config, "test", to_server=len, to_client=answers.append, to_log=print)
    session.from_client(b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{}}')
    session.from_server(json.dumps({"jsonrpc": "2.0", "id": 1, "result": result}).encode())
    return answers[0].decode()


def wrong(text, go, stay):
    shown = [cell for cell in go if max(cell.split(), key=len) in text]
    return shown + [f"lost {cell[-20:]}" for cell in stay if cell not in text]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_record_gets_one_verdict(layout, monkeypatch):
    chance = random.Random(layout)
    for _ in range(RECORDS):
        names, rows, go, stay = table(chance)
        text = LAYOUTS[layout](names, rows)
        results = {
            "redact": redact(text).text,
            "a trickle": trickled(text, max(chance.choice([1, 7, 61]), len(text) // 40)),
            "an MCP text": through_mcp({"content": [{"type": "text", "text": text}]}),
            "scrub": mask([text], "scrub")[0],
            "json": mask([json.dumps({"log": text})], "json")[0],
        }
        if layout in ("json", "indented json", "columnar json"):
            results["structured MCP"] = through_mcp({"structuredContent": {"result": json.loads(text)}})
            results["json itself"] = mask([text], "json")[0]
        with monkeypatch.context() as patch:
            patch.setattr(blocks, "BLOCK", chance.choice([16_384, 20_011]))
            results["small blocks"] = redact(text).text
        faults = {door: found for door, result in results.items() if (found := wrong(result, go, stay))}
        assert faults == {}, text.replace(FILLER, "")[:600]


SPLINTERS = [
    *"|,;\t\"'\n{}[]():=<>\\+- ",
    "\r\n",
    "\n\n",
    "---",
    "(1 row)",
    "日本",
    "\udce9",
    "\x1b[1m",
    "email",
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_damaged_output_is_read_without_a_crash_and_only_values_change(layout):
    chance = random.Random(layout)
    for _ in range(DAMAGES):
        text = damaged(chance, LAYOUTS[layout](*table(chance)[:2]).replace(FILLER, ""))
        sql = chance.choice([(), (), ["select * from users"], ["select id, last_name from users"]])
        done = redact(text + " ann@example.com\n", sql=sql)
        assert "ann@example.com" not in done.text, text
        # Whatever is not a placeholder, its quotes or its padding was there before, in that order.
        before = iter(text)
        kept = re.sub(r'\[PII:\w+\]|,?\s*"_gate_summary".*|#\d+|[\s"\'\\]', "", done.text)
        assert all(sign in before for sign in kept), text
        assert "ann@example.com" not in trickled(text + " ann@example.com\n", len(text) // 5 + 1), text


def damaged(chance, text):
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
        inserted = chance.choice([chance.choice(SPLINTERS), text[other : other + 30], ""])
        text = text[:at] + inserted + text[at + chance.choice([0, 0, 1, 20, len(text)]) :]
    return text
