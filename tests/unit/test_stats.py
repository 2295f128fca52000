import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.config.model import Config, Stats
from gate.stats import read_events, record


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("GATE_STATS_PATH", str(tmp_path / "new/stats.jsonl"))
    return tmp_path / "new/stats.jsonl"


def note(config=None, **fields):
    usual = {"path": "run", "tool": "/usr/bin/psql", "types": {"email": 2}, "overhead_us": 7}
    record(config or Config(), **usual | fields)


def test_a_line_is_versioned_and_private(log):
    note(low_confidence=["notes"])
    line = json.loads(log.read_text())
    assert line.pop("ts") > 1.7e12
    assert line == {
        "v": 1,
        "path": "run",
        "tool": "psql",
        "types": {"email": 2},
        "overhead_us": 7,
        "low_confidence": ["notes"],
    }
    assert log.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("key", "logged"),
    [
        ("customer_notes", "customer_notes"),
        ("orderRef", "order_ref"),
        ("alice@example.com", "*"),
        ("Alice Johnson", "*"),
        ("alice_phone", "*_phone"),
        ("415-555-0132", "*"),
        ("山田", "*"),
    ],
)
def test_a_key_that_could_be_a_value_is_not_logged(log, key, logged):
    note(low_confidence=[key])
    assert next(read_events()).low_confidence == [logged]


def test_a_tool_that_looks_like_a_value_is_not_logged(log):
    note(tool="postgres://alice:secret@db")
    assert next(read_events()).tool == "other"


def test_it_can_be_switched_off(log):
    note(Config(stats=Stats(enabled=False)))
    assert not log.exists()


def test_a_log_that_cannot_be_written_is_no_error(log):
    log.parent.write_text("a file, where the folder should be")
    note()
    assert not log.exists()


def test_parallel_writers_keep_their_lines_whole(log):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: note(overhead_us=number), range(400)))
    assert sorted(event.overhead_us for event in read_events()) == list(range(400))
