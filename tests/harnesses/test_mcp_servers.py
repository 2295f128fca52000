"""The official Python client, through the proxy, against the reference servers from npm."""

import base64
import json
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

BINARIES = Path(__file__).parent / "node_modules/.bin"
EMAIL = "alice@example.com"
SCHEMA = f"""
create table users (id bigint, full_name text, email text, dob date, balance numeric);
insert into users values (7, 'Alice Johnson', '{EMAIL}', '1984-03-09', 1.10);
"""


@pytest.fixture
def talk(bare_environment):
    """Runs `conversation(client)` against a server, through the proxy unless told otherwise."""

    def run(conversation, server, *arguments, guarded=True):
        words = [*(["gate", "mcp", "--"] if guarded else []), str(BINARIES / server), *arguments]

        async def session():
            parameters = StdioServerParameters(command=words[0], args=words[1:], env=bare_environment)
            async with Client(parameters) as client:
                return await conversation(client)

        return anyio.run(session)

    return run


def test_everything_is_described_as_it_is_without_the_proxy(talk):
    async def describe(client):
        tools = [tool.model_dump(exclude={"output_schema"}) for tool in (await client.list_tools()).tools]
        return (
            client.instructions,
            tools,
            await client.list_prompts(),
            await client.list_resources(),
            await client.list_resource_templates(),
            await client.call_tool("get-sum", {"a": 1.5, "b": 2}),
            await client.call_tool("get-resource-links", {"count": 2}),
            await client.call_tool("get-structured-content", {"location": "Chicago"}),
        )

    guarded = talk(describe, "mcp-server-everything")
    assert len(guarded[1]) > 5
    assert guarded == talk(describe, "mcp-server-everything", guarded=False)


def test_everything_is_redacted_and_still_works(talk):
    async def conversation(client):
        echo = await client.call_tool("echo", {"message": f"write to {EMAIL}"})
        assert echo.content[0].text == "Echo: write to [PII:email]"
        assert json.loads(echo.content[1].text)["_gate_summary"]["types"] == ["email"]

        prompt = await client.get_prompt("args-prompt", {"city": EMAIL})
        assert "[PII:email]" in prompt.messages[0].content.text

        picture = await client.call_tool("get-tiny-image", {})
        assert base64.b64decode(picture.content[1].data).startswith(b"\x89PNG")
        [blob] = (await client.read_resource("demo://resource/dynamic/blob/1")).contents
        assert base64.b64decode(blob.blob).startswith(b"Resource 1")

        steps = []

        async def progress(done, total, message):
            steps.append(done)

        arguments = {"duration": 0.3, "steps": 3}
        await client.call_tool("trigger-long-running-operation", arguments, progress_callback=progress)
        assert steps[:2] == [1, 2]

    talk(conversation, "mcp-server-everything")


def test_postgres(talk, database):
    async def rows(client, sql="select * from users"):
        return json.loads((await client.call_tool("query", {"sql": sql})).content[0].text)

    async def conversation(client):
        assert await rows(client) == [
            {
                "id": "7",
                "full_name": "[PII:name]",
                "email": "[PII:email]",
                "dob": "[PII:dob]",
                "balance": "1.10",
            }
        ]
        assert await rows(client, "select upper(full_name) n, id from users") == [
            {"n": "[PII:name]", "id": "7"}
        ]
        assert await rows(client, "select count(email) from users") == [{"count": "1"}]
        for sql in (
            "select full_name || '' from users",
            "select upper('a'), upper(full_name) from users",
            "select full_name::bytea as b from users",
            "select u from users u",
            "select string_agg(full_name, ',') from users",
            "select case when true then full_name end from users",
            "select array[full_name], id from users",
        ):
            found = str(await rows(client, sql))
            assert "PII" in found, sql
            assert "alice" not in found.lower(), sql
            assert "108" not in found, sql  # the l of Alice, in a Buffer
        with pytest.raises(MCPError, match=r'invalid input syntax for type integer: "\[PII:'):
            await rows(client, "select full_name::int from users")
        [resource] = (await client.list_resources()).resources
        assert "full_name" in (await client.read_resource(resource.uri)).contents[0].text

    url = database(SCHEMA)
    assert talk(rows, "mcp-server-postgres", url, guarded=False)[0]["email"] == EMAIL
    talk(conversation, "mcp-server-postgres", url)
