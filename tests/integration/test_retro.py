import json
from pathlib import Path

FORMATS = Path(__file__).parents[1] / "formats"


def test_tallies_format_1_and_the_rust_gates_lines(gate, tmp_path):
    ours, theirs = ((FORMATS / name).read_text() for name in ("stats-v1.jsonl", "stats-rust-0.9.jsonl"))
    log = tmp_path / "stats.jsonl"
    log.write_text(f'{theirs}\n{{"torn\n[]\n{{"v":2}}\n{ours}')
    env = {"GATE_STATS_PATH": str(log)}
    assert json.loads(gate("retro", "--json", env=env).stdout) == {
        "since": "2026-01-01",
        "queries": 5,
        "queries_with_pii": 4,
        "redacted": 11,
        "types": {"email": 5, "ssn": 4, "name": 2},
        "tools": [
            {"tool": "psql", "path": "run", "queries": 3, "redacted": 9},
            {"tool": "crm", "path": "mcp", "queries": 1, "redacted": 1},
            {"tool": "postgres", "path": "mcp", "queries": 1, "redacted": 1},
        ],
        "overhead_us": {"p50": 900, "p95": 4000, "p99": 4000},
        "low_confidence": {"notes": 2, "memo": 1, "*_ref": 1},
        "unreadable_lines": 3,
    }
    lines = [" ".join(line.split()) for line in gate("retro", env=env).stdout.splitlines()]
    assert {"queries 5", "email 5", "psql (run) 3 / 9", "p50 0.9 ms", "notes 2"} <= set(lines)


def test_tallies_the_nets_lines(gate):
    report = json.loads(
        gate("retro", "--json", env={"GATE_STATS_PATH": str(FORMATS / "stats-v1-net.jsonl")}).stdout
    )
    assert report["tools"] == [{"tool": "Read", "path": "net", "queries": 1, "redacted": 3}]


def test_without_a_log(gate):
    result = gate("retro")
    assert result.returncode == 0
    assert result.stdout.startswith(f"Nothing is recorded yet in {gate.home}")
