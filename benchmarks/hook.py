"""What the hook adds to a shell command and the net to a result, called the way that a harness calls them."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import GATE, medians, once, report

CALLS = [
    ("unrelated command", "git status --short && npm test", 300, "2.5x"),
    ("unrelated command, 20 kB heredoc", "cat > a.txt <<E\n" + "a line of its text.\n" * 1000 + "E", 50, ""),
    ("guarded command", "cd app && psql -c 'select * from users' | head", 15, ""),
]
ROWS = "id,full_name,email,plan\n" + "".join(
    f"{n},Ann Lee{chr(97 + n % 26)},ann{n}@kestrel.io,gold\n" for n in range(400)
)
LOG = "".join(f"tests/test_orders.py::test_refund_{n} PASSED in 0.{n}s\n" for n in range(400))
SOURCE = Path(argparse.__file__).read_text()
RESULTS = [  # work, tool, its arguments, its result, and whether that must change
    ("10 KB of test output", "Bash", {"command": "make test"}, LOG, False),
    ("10 KB of sentences", "Bash", {"command": "make help"}, argparse.__doc__ * 5, False),
    ("10 KB source file, read", "Read", {"file_path": argparse.__file__}, SOURCE, False),
    ("10 KB source file, by cat", "Bash", {"command": f"cat {argparse.__file__}"}, SOURCE, False),
    ("10 KB of people as CSV", "Bash", {"command": "python report.py"}, ROWS, True),
]


def payload(command: str) -> str:
    """Shaped and sized like Claude Code's."""
    session = "47223179-9330-4259-b66c-f2db26efb20c"
    return json.dumps(
        {
            "session_id": session,
            "transcript_path": f"/home/user/.claude/projects/-home-user-app/{session}.jsonl",
            "cwd": "/home/user/app",
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": command, "description": "Run the next step"},
            "tool_use_id": "toolu_0123456789abcdefghijklmn",
        }
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        env = {"HOME": folder, "PATH": os.defpath}
        subprocess.run([GATE, "init"], env=env, cwd=home, check=True, capture_output=True)
        # The filter relies on a config only once it is a few seconds old.
        os.utime(home / ".config/gate/config.yaml", (1e9, 1e9))
        settings = json.loads((home / ".claude/settings.json").read_text())
        registered = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        call, reply = home / "call", home / "reply"
        for work, command, runs, target in CALLS:
            call.write_text(payload(command))
            baseline, cost = medians(
                runs,
                partial(once, ["sh", "-c", "cat >/dev/null"], stdin=call, env=env),
                partial(once, ["sh", "-c", registered], stdin=call, stdout=reply, env=env),
            )
            if ("run -- psql" in reply.read_text()) != ("psql" in command):
                raise SystemExit(f"wrong reply for the {work}")
            if target:
                report("sh -c 'cat >/dev/null'", baseline)
            report(f"hook, {work}", cost, baseline, target)
        results(home, env, "net", "under 100 ms")
        config = home / ".config/gate/config.yaml"
        config.write_text(config.read_text().replace("  exempt_paths:", "  standby: false\n  exempt_paths:"))
        results(home, env, "no standby", "")


def results(home: Path, env: dict[str, str], title: str, target: str) -> None:
    call, reply = home / "call", home / "reply"
    net = ["sh", str(home / ".config/gate/hook.sh"), "claude-code", "result"]
    for work, tool, arguments, text, changes in RESULTS:
        call.write_text(json.dumps({"tool_name": tool, "tool_input": arguments, "texts": [text[:10_000]]}))
        baseline, cost = medians(
            21,
            partial(once, [sys.executable, "-c", "pass"], env=env),
            partial(once, net, stdin=call, stdout=reply, env=env),
        )
        if ("[PII:email:" in reply.read_text()) != changes or "withheld" in reply.read_text():
            raise SystemExit(f"wrong reply for {work}")
        report(f"{title}, {work}", cost, baseline, target)
    report("  baseline: python -c pass", baseline)


if __name__ == "__main__":
    main()
