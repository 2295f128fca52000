import base64
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.config.model import Config, Pii, Stats, Tool
from gate.intercept.mcp.session import Session

EMAIL = "alice@example.com"
PERSON = {"full_name": "Alice Johnson"}


class Wires:
    def __init__(self, **pii):
        self.server, self.client, self.log = [], [], []
        self.session = Session(
            Config(tools={"psql": Tool()}, pii=Pii(**pii), stats=Stats(enabled=False)),
            "test",
            to_server=self.server.append,
            to_client=self.client.append,
            to_log=self.log.append,
        )

    def ask(self, method="tools/call", id=1, **params):
        self.session.from_client(line(id=id, method=method, params=params))

    def tell(self, **message):
        self.session.from_server(line(**message))
        return json.loads(self.client[-1])

    def call(self, result, **arguments):
        self.ask(arguments=arguments)
        return self.tell(id=1, result=result)["result"]


def line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode() + b"\n"


def text(content):
    return {"type": "text", "text": content}


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.fixture
def wires():
    return Wires()


SAMPLING = {"messages": [{"role": "user", "content": text(EMAIL)}], "systemPrompt": EMAIL, "metadata": PERSON}
FORM = {"properties": {"full_name": {"type": "string", "default": "Alice"}, "to": {"enum": [EMAIL]}}}


@pytest.mark.parametrize(
    "message",
    [
        {"result": {"content": [text(EMAIL)], "isError": True, "_meta": PERSON, "unknown": PERSON}},
        {"result": {"content": [], "structuredContent": {"ssn": 219099999, EMAIL: PERSON}}},
        {"result": {"structuredContent": [PERSON]}},
        {"result": {"structuredContent": EMAIL}},
        {"result": {"structuredContent": {"taskId": EMAIL, "type": EMAIL, "tools": PERSON}}},
        {"result": {"structuredContent": {"result": [text(repr([PERSON]))]}}},
        {"result": {"content": [text("ref\n219-09-9999")], "structuredContent": {"a": "ref\n219-09-9999"}}},
        {"result": {"content": [text('{"columns":["full_name"],"rows":[["Alice"]]}')]}},
        {"result": {"content": [{"type": "resource", "resource": {"uri": f"a://b/{EMAIL}", "text": EMAIL}}]}},
        {"result": {"content": [{"type": "resource_link", "name": EMAIL, "description": "surname: Alice"}]}},
        {"result": {"contents": [{"uri": "a://b", "text": json.dumps(PERSON)}, {"blob": EMAIL}]}},
        {"result": {"description": EMAIL, "messages": [{"role": "user", "content": text(EMAIL)}]}},
        {"result": {"completion": {"values": [EMAIL]}}},
        {"result": {"instructions": EMAIL, "serverInfo": {"name": EMAIL}}},
        {"result": {"tools": [{"name": "t", "description": EMAIL, "inputSchema": FORM, "_meta": PERSON}]}},
        {"result": {"inputRequests": {"a": {"method": "sampling/createMessage", "params": SAMPLING}}}},
        {"result": {"taskId": "t", "statusMessage": EMAIL, "result": {"content": [text(EMAIL)]}}},
        {"result": {"id": EMAIL, "status": EMAIL, "total": {"surname": "Alice"}}, "extension": PERSON},
        {"result": EMAIL},
        {"result": {"content": [{"name": "Alice Johnson", "email": EMAIL}], "cursor": [EMAIL]}},
        {"result": {"content": [{**text("x"), "annotations": PERSON}]}},
        {"result": {"resources": [{"uri": "crm://people?full_name=Alice+Johnson&page=2"}]}},
        {"result": [PERSON]},
        {"error": {"code": -1, "message": f"no {EMAIL}", "data": PERSON}},
        {"method": "notifications/message", "params": {"level": "info", "data": PERSON}},
        {"method": "notifications/progress", "params": {"progress": 1, "message": EMAIL}},
        {"method": "notifications/cancelled", "params": {"requestId": 1, "reason": EMAIL}},
        {"method": "notifications/resources/updated", "params": {"uri": "a://b/alice%40example.com"}},
        {"method": "sampling/createMessage", "params": SAMPLING},
        {"method": "elicitation/create", "params": {"message": EMAIL, "requestedSchema": FORM}},
    ],
    ids=lambda message: json.dumps(message)[:60],
)
def test_every_carrier_is_redacted(wires, message):
    wires.ask()
    sent = json.dumps(wires.tell(id=1, **message))
    assert "PII" in sent
    assert "alice" not in sent.lower()
    assert "9999" not in sent


@pytest.mark.parametrize(
    "body",
    [
        f'"id":"{EMAIL}","result":{{"nextCursor":"{EMAIL}","requestState":"219-09-9999","ttlMs":378282246310005}}',
        '"id":1,"result":{"structuredContent":{"a":1.10,"b":1e3,"c":123456789012345678901234567890,"d":"é"}}',
        '"id":1,"result":{"content":[{"type":"text","text":"fine","novel":[1]}],"novel":{"a":null}},"novel":1',
        '"id":1,"result":{"tools":[{"name":"email","inputSchema":{"properties":{"ssn":{"maxLength":9}}}}]}',
        '"id":1,"result":{"protocolVersion":"2025-11-25","serverInfo":{"name":"users","version":"1.2.3"}}',
        f'"method":"notifications/progress","params":{{"progressToken":"{EMAIL}","progress":0.5}}',
        '"id":5,"method":"sampling/createMessage","params":{"maxTokens":100,"_meta":{"progressToken":5}}',
        '"id":1,"result":{"resources":[{"uri":"email://inbox?page=2","name":"Inbox"}]}',
        '"id":1,"result":{"content":[{"type":"text","text":"a","annotations":{"audience":["user"]}}]}',
        '"id":null,"error":{"code":-32700,"message":"Parse error"}',
    ],
)
def test_protocol_and_harmless_fields_pass_as_they_are(wires, body):
    sent = f'{{"jsonrpc":"2.0",{body}}}\n'.encode()
    wires.session.from_server(sent)
    assert wires.client == [sent]


def test_the_client_is_relayed_byte_for_byte(wires):
    sent = (
        b'{"id": 1, "method": "tools/call", "params": {"arguments": {"to": "a@example.com", "n": 1.10}}}\r\n'
    )
    wires.session.from_client(sent)
    assert wires.server == [sent]


def test_a_table_keeps_its_shape(wires):
    result = wires.call({"content": [text(f"| id | note |\n|---|---|\n| 1 | ask {EMAIL} |")]})
    assert result["content"][0]["text"].split() == [
        "|",
        "id",
        "|",
        "note",
        "|",
        "|---|---|",
        "|",
        "1",
        "|",
        "ask",
        "[PII:email]",
        "|",
    ]
    assert result["_gate_summary"] == {"redacted": 1, "types": ["email"], "warnings": []}


def test_the_summary_can_be_left_out():
    assert Wires(include_summary=False).call({"content": [text(EMAIL)]}) == {"content": [text("[PII:email]")]}


@pytest.mark.parametrize("key", ["sql", "query", "input"])
def test_sql_in_any_argument_is_followed(wires, key):
    rows = [{"x": "Alice", "id": 1}]
    result = wires.call(
        {"content": [text(json.dumps(rows))], "structuredContent": {"rows": rows, "count": 1}},
        options={key: ["-- who\nselect full_name x, id from users"]},
    )
    assert json.loads(result["content"][0]["text"]) == [{"x": "[PII:name]", "id": 1}]
    assert result["structuredContent"]["rows"] == [{"x": "[PII:name]", "id": 1}]
    assert result["structuredContent"]["count"] == 1


ALIAS = "select full_name as n from users"


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": f"start transaction read only; {ALIAS}"},
        {"query": f"drop table if exists t;\n{ALIAS}"},
        {"query": f"# who\n{ALIAS}"},
        {"query": f"\ufeff{ALIAS}"},
        {"query": f"```sql\n{ALIAS}\n```"},
        {"query": "from users select full_name as n"},
        {"arguments": json.dumps({"sql": ALIAS})},
        {"command": f"cd app && psql -c '{ALIAS}'"},
    ],
)
def test_sql_is_found_however_it_starts(wires, arguments):
    assert "Alice" not in str(wires.call({"content": [text('[{"n": "Alice"}]')]}, **arguments))


@pytest.mark.parametrize(
    "result",
    [
        {"content": [text("Error: timeout|Alice")]},
        {"content": [text("note,text\nlate,Alice")]},
        {"content": [text("| note | text |\n|---|---|\n| late | Alice |")]},
        {"content": [text("Found 1 row:\n```json\n" + json.dumps([{"text": "Alice"}], indent=2) + "\n```")]},
        {"content": [text("[('late', 'Alice')]")]},
        {"content": [text("note: late\ntext: Alice")]},
        {"structuredContent": {"note": "late", "text": "Alice"}},
        {"structuredContent": {"output": "1 row", "rows": [["late", "Alice"]]}},
        {"structuredContent": {"table": "note,text\nlate,Alice"}},
    ],
)
def test_an_alias_is_followed_in_any_shape(wires, result):
    assert "Alice" not in str(wires.call(result, sql="select note, full_name as text from users"))


def test_an_error_about_the_sql_stays_readable(wires):
    error = 'Error: column "emial" does not exist\nLINE 1: select emial, dob\n               ^'
    assert wires.call({"content": [text(error)]}, sql="select emial, dob from users")["content"] == [
        text(error)
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "update email settings"},
        {"query": "show the email from Bob"},
        {"command": "which psql | head"},
        {"body": "Update the email that we send from the billing page."},
        {"problem_statement": "the email is wrong"},
    ],
)
def test_a_sentence_is_not_sql(wires, arguments):
    assert wires.call({"content": [text("saved")]}, **arguments) == {"content": [text("saved")]}


def test_a_table_argument_gives_context(wires):
    result = {"structuredContent": {"rows": [{"name": "Alice"}]}}
    assert "Alice" not in str(wires.call(result, table="customers"))
    assert "Alice" in str(wires.call(result, table="products"))


@pytest.mark.parametrize("subject", ["customers", "products"])
def test_a_tools_name_a_path_or_a_uri_says_whose_name_it_is(wires, subject):
    rows = text('[{"name":"Alice"}]')
    requests = [
        {"name": f"list_{subject}"},
        {"name": "read_file", "arguments": {"path": f"/data/{subject}.json"}},
        {"method": "resources/read", "uri": f"db://{subject}/1"},
    ]
    for request in requests:
        wires.ask(**request)
        assert ("Alice" in str(wires.tell(id=1, result={"content": [rows]}))) == (subject == "products")


def test_a_cell_in_a_database_error(wires):
    wires.ask(arguments={"sql": "select full_name::int from users"})
    error = wires.tell(id=1, error={"code": -1, "message": 'invalid input syntax for type integer: "Alice"'})
    assert error["error"]["message"] == 'invalid input syntax for type integer: "[PII:cell]"'


def test_a_rejected_query_never_reaches_the_server():
    wires = Wires(action="reject")
    wires.ask(arguments={"sql": "select email from users"})
    assert "pii.action is reject" in json.loads(wires.client[0])["error"]["message"]
    assert wires.server == []
    wires.ask(arguments={"path": "q.sql", "content": "select email from users"})
    assert len(wires.server) == 1


def test_a_task_keeps_its_querys_plan(wires):
    rows = {"content": [text('[{"x":"Alice"}]')]}
    wires.call({"task": {"taskId": "t1"}}, sql="select full_name x from users")
    wires.ask("tasks/result", id=2, taskId="t1")
    assert "Alice" not in str(wires.tell(id=2, result=rows))
    wires.ask("tasks/get", id=3, taskId="t1")
    finished = wires.tell(id=3, result={"taskId": "t1", "result": rows})["result"]["result"]
    assert finished["content"][0]["text"] == '[{"x":"[PII:name]"}]'
    assert finished["_gate_summary"]["redacted"] == 1
    assert "Alice" not in str(
        wires.tell(method="notifications/tasks", params={"taskId": "t1", "result": rows})
    )


def test_the_plan_outlasts_a_cancellation_and_a_servers_request_with_the_same_id(wires):
    wires.ask(arguments={"sql": "select full_name x from users"})
    wires.session.from_client(line(method="notifications/cancelled", params={"requestId": 1}))
    wires.tell(id=1, method="ping")
    wires.session.from_client(line(id=1, result={}))
    assert "Alice" not in str(wires.tell(id="1", result={"content": [text('[{"x":"Alice"}]')]}))


def test_an_id_in_use_is_refused(wires):
    wires.ask()
    wires.ask()
    assert (len(wires.server), json.loads(wires.client[0])["error"]["code"]) == (1, -32602)


def test_completions_are_judged_by_their_argument(wires):
    wires.ask("completion/complete", argument={"name": "surname", "value": "J"})
    result = wires.tell(id=1, result={"completion": {"values": ["Johnson"], "total": 1, "hasMore": False}})
    assert result["result"]["completion"] == {"values": ["[PII:name]"], "total": 1, "hasMore": False}


def test_masked_uris_stay_apart_and_can_be_read(wires):
    real = ["crm://people/a@example.com", "crm://people/b@example.com"]
    listed = wires.call({"resources": [{"uri": uri} for uri in real]})["resources"]
    assert [item["uri"] for item in listed] == ["crm://people/_PII1_email_", "crm://people/_PII2_email_"]
    wires.ask("resources/read", uri=listed[1]["uri"])
    assert json.loads(wires.server[-1])["params"]["uri"] == real[1]


URI = "crm://people/a@example.com/notes?surname=O%27Neil&page=2"


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("resources/subscribe", {"uri": URI}),
        ("completion/complete", {"ref": {"type": "ref/resource", "uri": URI}}),
        ("subscriptions/listen", {"notifications": {"resourceSubscriptions": [URI]}}),
        ("tools/call", {"name": "open", "arguments": {"links": [URI]}}),
        ("prompts/get", {"name": "sum_up", "arguments": {"text": f"see {URI}."}}),
    ],
)
def test_a_stand_in_is_restored_wherever_it_comes_back(wires, method, params):
    [listed] = wires.call({"resources": [{"uri": URI}]})["resources"]
    assert "example" not in listed["uri"] and "Neil" not in listed["uri"]
    wires.ask(method, **json.loads(json.dumps(params).replace(URI, listed["uri"])))
    assert json.loads(wires.server[-1])["params"] == params


def test_a_uri_built_from_a_template_can_be_read(wires):
    [listed] = wires.call({"resourceTemplates": [{"uriTemplate": f"crm://b/{EMAIL}/{{n}}"}]})[
        "resourceTemplates"
    ]
    assert "alice" not in listed["uriTemplate"]
    wires.ask("resources/read", uri=listed["uriTemplate"].format(n=3))
    assert json.loads(wires.server[-1])["params"]["uri"] == f"crm://b/{EMAIL}/3"


def test_choices_stay_apart_and_reach_the_server_as_they_were(wires):
    choices = ["nobody", EMAIL, "bob@example.com"]
    form = {
        "properties": {"email": {"enum": choices, "default": "nobody"}, "cc": {"oneOf": [{"const": EMAIL}]}}
    }
    asked = wires.tell(id=9, method="elicitation/create", params={"requestedSchema": form})
    shown = asked["params"]["requestedSchema"]["properties"]
    assert "@" not in str(shown) and shown["email"]["default"] == "nobody"
    picked = {"email": shown["email"]["enum"], "cc": shown["cc"]["oneOf"][0]["const"]}
    wires.session.from_client(line(id=9, result={"action": "accept", "content": picked}))
    assert json.loads(wires.server[-1])["result"]["content"] == {"email": choices, "cc": EMAIL}


def test_a_sign_in_link_can_still_be_opened(wires):
    link = {"mode": "url", "url": f"https://a.test/in?token=Zk3vQ9xT1mB7cW2pL8sD4&login_hint={EMAIL}"}
    assert wires.tell(id=9, method="elicitation/create", params=link)["params"] == link
    error = {"code": -32042, "message": "Sign in first", "data": {"elicitations": [link]}}
    wires.ask()
    assert wires.tell(id=1, error=error)["error"] == error


LINK = {"type": "resource_link", "uri": "db://results/41", "name": "result.json"}


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ({"content": [LINK]}, {"method": "resources/read", "uri": LINK["uri"]}),
        ({"content": [LINK]}, {"method": "resources/read", "uri": LINK["uri"] + "?page=2"}),
        ({"content": [LINK]}, {"method": "resources/read", "uri": LINK["uri"] + "#rows=2-3"}),
        ({"content": [LINK]}, {"method": "resources/read", "uri": LINK["uri"] + "/chunks/2"}),
        ({"content": []}, {"name": "get_results", "offset": 100}),
        ({"content": [], "nextCursor": "c2"}, {"name": "query", "cursor": "c2"}),
        ({"content": []}, {"name": "fetch_next_page"}),
    ],
)
def test_lineage_follows_a_result_to_its_link_and_its_later_pages(wires, first, again):
    rows = {"contents": [text('[{"n": "Zebulon"}]')]}
    wires.call(first, sql="select first_name as n from users")
    wires.ask(**again)
    assert "Zebulon" not in str(wires.tell(id=1, result=rows))
    wires.ask("resources/read", uri="db://results/42")
    assert "Xylo" in str(wires.tell(id=1, result={"contents": [text('[{"n": "Xylo"}]')]}))


@pytest.mark.parametrize("sql", ["select first_name as n from users", "fetch 9 from email_cursor"])
@pytest.mark.parametrize(
    ("key", "handle"),
    [("next_page_token", "Zq7wK2mVt9XcB4nR8sLp3HdY"), ("next_cursor", EMAIL), ("result_id", "r-77f0a1")],
)
def test_a_handle_goes_back_as_it_came_and_brings_its_lineage(wires, sql, key, handle):
    page = json.dumps({"rows": [{"n": "Zebulon"}], key: handle})
    shown = wires.call({"content": [text(page)]}, sql=sql)["content"][0]["text"]
    assert not re.search("Zebulon|alice", shown)
    later = wires.call({"content": [text('[{"n": "Xylo"}]')]}, at=json.loads(shown)[key])
    assert json.loads(wires.server[-1])["params"]["arguments"] == {"at": handle}
    assert "Xylo" not in str(later)


@pytest.mark.parametrize("has_more", [True, False])
def test_a_bare_token_is_never_shown_and_goes_back_only_if_more_is_to_come(wires, has_more):
    token = "Zq7wK2mVt9XcB4nR8sLp3HdY"
    page = json.dumps({"rows": [{"n": 1}], "token": token, "has_more": has_more})
    shown = json.loads(wires.call({"content": [text(page)]})["content"][0]["text"])["token"]
    assert shown != token
    wires.ask(name="more", arguments={"token": shown})
    assert (token.encode() in wires.server[-1]) == has_more


@pytest.mark.parametrize(
    ("key", "handle"),
    [("next", "c_8f3a9b2e"), ("id", "q_123456"), ("more_at", "/sql/01ed/chunks/1"), ("offset", 100)],
)
def test_a_handle_under_any_key_brings_its_lineage_and_a_rows_id_does_not(wires, key, handle):
    page = json.dumps({"rows": [{"id": "ord-000123", "n": "Zebulon"}], key: handle})
    wires.call({"content": [text(page)]}, sql="select id, first_name as n from users")
    later = {"content": [text('[{"id": 2, "n": "Xylo"}]')]}
    assert "Xylo" not in str(wires.call(later, **{key: handle}))
    wires.ask(name="get_order", arguments={"id": "ord-000123", "page": 2})
    assert "Xylo" in str(wires.tell(id=1, result=later))


def test_an_acknowledged_subscription_has_the_uri_that_the_client_knows(wires):
    uri = f"crm://people/{EMAIL}"
    known = wires.tell(method="notifications/resources/updated", params={"uri": uri})["params"]["uri"]
    params = {"notifications": {"resourceSubscriptions": [uri]}}
    told = wires.tell(method="notifications/subscriptions/acknowledged", params=params)["params"]
    assert told["notifications"] == {"resourceSubscriptions": [known]}


def test_an_alias_does_not_make_a_value_a_handle(wires):
    rows = {"content": [text('[{"next_token": "Zq7wK2mVt9XcB4nR8sLp3HdY"}]')]}
    assert "Zq7w" not in str(wires.call(rows, sql="select api_key as next_token from users"))


def test_a_link_keeps_its_name(wires):
    assert wires.call({"content": [LINK]}, sql="select name from customers")["content"][0] == LINK


def test_an_open_subscription_is_no_answer_to_wait_for(wires):
    wires.ask("subscriptions/listen")
    assert not wires.session.busy
    wires.ask(id=2)
    assert wires.session.busy


@pytest.mark.parametrize("pii", [{}, {"stable_placeholders": True, "hash_salt": "0123456789abcdef"}])
def test_a_file_that_was_read_redacted_is_not_written_back(pii):
    wires = Wires(**pii)
    read = wires.call({"content": [text("DB_PASSWORD=s3cr3t-Pa55\n")]}, path=".env")["content"][0]["text"]
    wires.ask(name="write_file", arguments={"path": ".env", "content": read + "DEBUG=1\n"})
    assert "its id or with a subquery" in json.loads(wires.client[-1])["error"]["message"]
    assert len(wires.server) == 1
    wires.ask(name="write_file", arguments={"path": "README.md", "content": "gate prints [PII:iban]"})
    assert len(wires.server) == 2


def test_blobs(wires):
    picture = {"type": "image", "mimeType": "image/png", "data": encoded(b"\x89PNG\0")}
    drawing = {"type": "image", "mimeType": "image/svg+xml", "data": encoded(f"<a>{EMAIL}</a>".encode())}
    latin = {"type": "resource", "resource": {"blob": encoded(b"caf\xe9 " + EMAIL.encode())}}
    binary = {"type": "resource", "resource": {"uri": "a://b", "blob": encoded(EMAIL.encode("utf-16"))}}
    result = wires.call({"content": [picture, drawing, latin, binary]})
    assert result["content"][0] == picture
    assert result["content"][1]["data"] == encoded(b"<a>[PII:email]</a>")
    assert result["content"][2]["resource"]["blob"] == encoded(b"caf\xe9 [PII:email]")
    assert set(result["content"][3]["resource"]) == {"uri", "mimeType", "text"}
    assert len(result["_gate_summary"]["warnings"]) == 2


def test_batches():
    wires = Wires(wildcard_policy="reject")
    calls = [
        {"id": n, "method": "tools/call", "params": {"arguments": {"sql": f"select {n} from t"}}}
        for n in "1*"
    ]
    wires.session.from_client(json.dumps(calls).encode())
    assert json.loads(wires.server[0]) == calls[:1]
    wires.session.from_server(json.dumps([{"id": "1", "result": {"a": EMAIL}}]).encode())
    assert json.loads(wires.client[-1]) == [{"id": "1", "result": {"a": "[PII:email]"}}]


def test_odd_spellings(wires):
    sent = rb'{"id":1,"result":{"a":"alice@example.com","a":"\ud83d \\ud83d alice\u0040example.com"}}'
    wires.session.from_server(b"\xef\xbb\xbf" + sent + b"\r\n")
    assert wires.client == ['{"id":1,"result":{"a":"\ufffd \\\\ud83d [PII:email]"}}\n'.encode()]


@pytest.mark.parametrize(
    ("broken", "failed"),
    [
        (b'{"jsonrpc":"2.0","id":2,"result":{"text":"Alice', [2]),
        (b'{"result":{"id":1,"text":"Alice\xff"},"jsonrpc":"2.0","id":2}', [2]),
        (b'{"result":{"text":"Alice', [1, 2]),
        (b'{"jsonrpc":"2.0","id":2,"rows":["Alice"]}', [2]),
        (b'{"id":2,"result":' + b"[" * 5000 + b'"Alice"' + b"]" * 5000 + b"}", [2]),
        (b'{"id":2,"result":{"a":' + b"[" * 300 + b'"Alice"' + b"]" * 300 + b"}}", [2]),
        (b'{"jsonrpc":"2.0","method":"notifications/message","params":"Alice', []),
    ],
    ids=range(7),
)
def test_a_broken_message_becomes_an_error(wires, broken, failed):
    wires.ask(id=1)
    wires.ask(id=2)
    wires.session.from_server(broken)
    answers = [json.loads(sent) for sent in wires.client]
    assert [(answer["id"], answer["error"]["code"]) for answer in answers] == [(id, -32603) for id in failed]
    assert b"Alice" not in b"".join(wires.client + wires.log)


def test_a_broken_request_is_answered_on_either_side(wires):
    wires.session.from_server(b'{"jsonrpc":"2.0","id":9,"method":"sampling/createMessage","params":{')
    wires.session.from_client(b"hello")
    [to_server], [to_client] = map(json.loads, wires.server), map(json.loads, wires.client)
    assert (to_server["id"], to_client["id"], to_client["error"]["code"]) == (9, None, -32700)


def test_a_stray_print_goes_to_the_log_and_fails_nothing(wires):
    wires.ask()
    wires.session.from_server(f"connected as {EMAIL}\n".encode())
    assert (wires.client, wires.log) == ([], [b"connected as [PII:email]\n"])


KEYS = "result params error content text data blob uri type name _meta tools default structuredContent code x"
trees = st.recursive(
    st.sampled_from([EMAIL, f"to {EMAIL}", "text", "image", "", 1, 1.5, None, True]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
)


@given(trees, st.sampled_from(["select 1", "select * from users", "select upper(email) from users"]))
def test_no_shape_lets_an_address_through(tree, sql):
    assert "alice" not in str(Wires().call(tree, sql=sql))
