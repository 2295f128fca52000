"""The official client and server, with the proxy between them and real Postgres behind."""

import base64
import json
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

SERVER = Path(__file__).parents[1] / "mcp_bank_server.py"
SCHEMA = """
create table users (id int, full_name text, dob date, plan text);
insert into users values (7, 'Alice Johnson', '1984-03-09', 'gold');
"""


@pytest.mark.parametrize("mode", ["auto", "legacy"], ids=["without initialize", "with initialize"])
def test_a_whole_session(mode, database, bare_environment, tmp_path, gate):
    arguments = ["mcp", "--name", "bank", "--", sys.executable, str(SERVER), database(SCHEMA)]
    parameters = StdioServerParameters(command="gate", args=arguments, env=bare_environment)

    async def session(log):
        async with Client(stdio_client(parameters, errlog=log), mode=mode) as client:
            assert client.instructions == "Ask [PII:email] for access."
            await check_tools(client)
            await check_sql(client)
            await check_resources_and_prompts(client)

    with open(tmp_path / "log", "w") as log:
        anyio.run(session, log)
    assert "looking up [PII:email]" in (tmp_path / "log").read_text()
    [tool] = json.loads(gate("retro", "--json").stdout)["tools"]
    assert (tool["tool"], tool["path"]) == ("bank", "mcp")


async def check_tools(client):
    tool = (await client.list_tools()).tools[0]
    assert "email: the address to look for" in tool.description
    assert tool.input_schema["properties"]["email"]["type"] == "string"
    result = await client.call_tool("customer", {"email": "alice@example.com"})
    summary = result.structured_content.pop("_gate_summary")
    assert summary["types"] == ["name", "ssn"]
    assert result.structured_content == {"id": 7, "full_name": "[PII:name]", "ssn": "[PII:ssn]"}
    assert [json.loads(block.text) for block in result.content] == [
        result.structured_content,
        {"_gate_summary": summary},
    ]


async def check_sql(client):
    answers = {}

    async def ask(sql, delay):
        result = await client.call_tool("query", {"sql": sql, "delay": delay})
        assert result.structured_content["result"] == result.content[0].text
        answers[sql] = result.content[0].text.replace('"', "'")

    expected = {
        "select upper(full_name) as x, id from users": "[{'x': '[PII:name]', 'id': 7}]",
        "select plan as x, id from users": "[{'x': 'gold', 'id': 7}]",
        "select max(dob) from users": "[{'max': '[PII:dob]'}]",
        "select * from users": "[{'id': 7, 'full_name': '[PII:name]', 'dob': '[PII:dob]', 'plan': 'gold'}]",
        "select full_name::int from users": "Error: invalid input syntax for type integer: '[PII:cell]'",
    }
    async with anyio.create_task_group() as group:
        for number, sql in enumerate(expected):  # the first to ask is the last to be answered
            group.start_soon(ask, sql, 0.25 - 0.05 * number)
    assert answers == expected


async def check_resources_and_prompts(client):
    [resource] = (await client.list_resources()).resources
    assert "alice" not in resource.uri
    [contents] = (await client.read_resource(resource.uri)).contents
    assert contents.uri == resource.uri
    assert base64.b64decode(contents.blob) == b"id,full_name\n7,[PII:name]\n"
    assert (await client.get_prompt("greet")).messages[0].content.text == "Write to [PII:email]"
