"""What `gate mcp` adds to a tool call: round trips to one server, alone and through the proxy."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from statistics import median

from measure import GATE, environment

SERVER = """
import json, sys
results = {}
for line in sys.stdin:
    request = json.loads(line)
    count = request["params"]["arguments"]["rows"]
    if count not in results:
        rows = [{"id": n, "full_name": "Ann Lee", "email": f"ann{n}@example.com", "plan": "gold"}
                for n in range(count)]
        results[count] = json.dumps({"content": [{"type": "text", "text": json.dumps(rows)}]})
    print(f'{{"jsonrpc":"2.0","id":{request["id"]},"result":{results[count]}}}', flush=True)
"""
SQL = "select id, full_name, email, plan from users where id > {}"
CASES = (  # work, rows, SQL, calls, target
    ("MCP call, 1 row", 1, "", 1000, "under 1 ms added"),
    ("MCP call, 10 rows", 10, "", 1000, "under 1 ms added"),
    ("MCP call, 10 rows, with SQL to analyse", 10, SQL, 500, ""),
    ("MCP call, 3,000 rows", 3_000, "", 20, ""),
    ("MCP call, 30,000 rows", 30_000, "", 5, ""),
)


def round_trip(server, number, arguments):
    params = {"name": "query", "arguments": arguments}
    request = json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}) + "\n"
    start = time.perf_counter()
    server.stdin.write(request.encode())
    server.stdin.flush()
    answer = server.stdout.readline()
    return time.perf_counter() - start, answer


def main():
    with ExitStack() as stack:
        env = environment(HOME=stack.enter_context(tempfile.TemporaryDirectory()))
        env = {name: value for name, value in env.items() if not name.startswith(("GATE_", "XDG_"))}
        alone, proxied = (
            stack.enter_context(
                subprocess.Popen(
                    [*prefix, sys.executable, "-c", SERVER],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=env,
                )
            )
            for prefix in ([], [GATE, "mcp", "--"])
        )
        for work, rows, sql, calls, target in CASES:
            before, after = [], []
            for number in range(calls):
                arguments = {"rows": rows, "sql": sql.format(number)} if sql else {"rows": rows}
                before.append(round_trip(alone, number, arguments)[0])
                seconds, answer = round_trip(proxied, number, arguments)
                after.append(seconds)
                if b"Ann" in answer or answer.count(b"[PII:email]") != rows or answer.count(b"gold") != rows:
                    raise SystemExit(f"{work}: the output is wrong")
            base, added = median(before) * 1000, (median(after) - median(before)) * 1000
            line = f"{work:<52}{added:>10.2f} ms added to {base:.2f} ms"
            print(f"{line}  (target: {target})" if target else line, flush=True)


if __name__ == "__main__":
    main()
