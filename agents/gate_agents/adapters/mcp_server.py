"""The role's tools over MCP stdio."""

import json

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from gate import __version__
from gate_agents.dispatcher import Dispatcher
from gate_agents.roles import system_prompt


def serve(dispatcher: Dispatcher) -> None:
    tools = [types.Tool(**tool) for tool in dispatcher.tools()]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        result = await anyio.to_thread.run_sync(
            dispatcher.call, call.name, json.dumps(call.arguments or {}), abandon_on_cancel=True
        )
        return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=not result.ok)

    server = Server(
        f"gate-{dispatcher.setup.role}",
        version=__version__,
        instructions=system_prompt(dispatcher.setup.role),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
