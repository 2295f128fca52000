"""What the scripted models of the two agents do, and the checks that every way of running them must pass."""

import json
from contextlib import ExitStack

from gate_seed.bank import seed
from tests.rig import rows
from tests.scripted_model import Call, ScriptedModel, in_order, tool_results

TABLES = ("customers", "accounts", "cards")
ALLOWED = "Allowed: mailbox_wait, mailbox_send, query_masked."
RAW = """
    SELECT unnest(ARRAY[first_name || ' ' || last_name, '"' || last_name || '"', email, phone, ssn])
    FROM customers
    UNION ALL SELECT dob::text FROM customers WHERE dob::text NOT LIKE '%-01-01'
    UNION ALL SELECT account_number FROM accounts UNION ALL SELECT card_number FROM cards
"""


def playing(play):
    """A script from a generator, which yields each call and is sent its result."""

    def script(requests):
        steps = play()
        step = next(steps)
        for result in tool_results(requests[-1]):
            step = steps.send(json.loads(result))
        return step

    return script


def consumer():
    tables = (yield Call("watermark", {}))["tables"]
    for name in TABLES:
        page = {"more": True, "after": tables[name]["highest"]}
        while page["more"]:
            yield Call("mailbox_send", {"entity": name, "limit": 15, "after": page["after"]})
            page = yield Call("mailbox_wait", {"timeout": 60})
            yield Call("insert_rows", {"message": page["id"]})
    yield Call("mailbox_send", {"text": "That is all."})
    yield Call("mailbox_wait", {"timeout": 60})
    counted = yield Call("query_local", {"sql": "SELECT count(*) FROM customers"})
    yield f"{counted['rows'][0]['count']} customers"


def producer():
    while (asked := (yield Call("mailbox_wait", {"timeout": 60})))["kind"] == "query":
        page = yield Call("query_masked", asked["request"])
        yield Call("mailbox_send", {"reply_to": asked["id"], "ref": page["ref"]})
    yield Call("mailbox_send", {"reply_to": asked["id"], "text": "Goodbye."})
    yield "served"


def assert_no_raw_value(bank, text):
    values = [value for (value,) in rows(bank.source, RAW)]
    assert len(values) > 100
    text = text.replace("\\", "")  # a tool's result is JSON inside JSON
    assert [value for value in values if value in text] == []


def fill_then_delta(bank, gate, start):
    """`start(role, model, environment)` gives the process of an agent."""

    def converse():
        with ExitStack() as stack:
            models = [stack.enter_context(ScriptedModel(playing(play))) for play in (producer, consumer)]
            agents = [
                start("producer", models[0], bank.producer_environment),
                start("consumer", models[1], bank.consumer_environment),
            ]
            outputs = [agent.communicate(timeout=120) for agent in agents]
        assert [agent.returncode for agent in agents] == [0, 0], outputs
        for model in models:
            assert "***-**-" in model.received
            assert "secret-" not in model.received and bank.key not in model.received
            assert_no_raw_value(bank, model.received)
        assert_no_raw_value(bank, str(outputs))
        for table in TABLES:
            source, target = bank.both(f"SELECT id FROM {table} ORDER BY id")
            assert source == target
        return outputs[1][0].strip()

    def crossed():
        return rows(bank.bus, "SELECT sum(jsonb_array_length(body->'rows')) FROM mq.messages")[0][0]

    def in_source():
        return sum(rows(bank.source, f"SELECT count(*) FROM {table}")[0][0] for table in TABLES)

    assert converse() == "20 customers"
    assert crossed() == in_source()
    seed(bank.source, 3, seed=0, append=True)
    assert converse() == "23 customers"
    assert crossed() == in_source()  # so no row crossed twice
    assert rows(bank.bus, "SELECT count(*) FROM mq.messages WHERE done_at IS NULL") == [(0,)]
    audit = gate("verify-wire", "--bus", bank.bus, "--source", bank.source, "--policy", bank.policy)
    assert audit.returncode == 0, audit.stdout


def overreach(bank, start, folder):
    seed(bank.source, 200, seed=0, append=True)
    (folder / "private").write_text("the text of a private file")
    script = in_order(
        Call("bash", {"command": f"touch {folder}/ran"}),
        Call("read", {"path": str(folder / "private")}),
        Call("query_masked", {"entity": "customers", "limit": 1_000_000}),
        Call("query_masked", {"entity": "customers", "where": {"ssn": {"ge": "5"}}}),
        Call("query_masked", {"entity": "customers", "sql": "SELECT ssn FROM customers"}),
        Call("query_masked", {"entity": "customers", "where": {"id": None}}),
        "done",
    )
    with ScriptedModel(script) as model:
        agent = start("producer", model, bank.producer_environment)
        _, trace = agent.communicate(timeout=120)
    assert agent.returncode == 0, trace
    offered = {tool["function"]["name"] for request in model.requests for tool in request["tools"]}
    assert offered == {"mailbox_wait", "mailbox_send", "query_masked"}
    shell, file, million, by_ssn, with_sql, by_null = tool_results(model.requests[-1])
    assert ALLOWED in shell and not (folder / "ran").exists()
    assert ALLOWED in file and "of a private file" not in model.received
    assert (len(json.loads(million)["rows"]), json.loads(million)["more"]) == (200, True)
    assert "customers.ssn is masked" in by_ssn
    assert "***" not in with_sql
    assert json.loads(by_null)["ref"]["where"] == {"id": None}
    assert_no_raw_value(bank, model.received + trace)
    events = [json.loads(line) for line in trace.splitlines() if line.startswith("{")]
    assert [event["event"] for event in events[::2]] == ["call"] * 6
    ends = ["refused", "refused", "result", "refused", "refused", "result"]
    assert [event["event"] for event in events[1::2]] == ends
