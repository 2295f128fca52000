"""The role's tools over MCP stdio."""

import asyncio
import json
from concurrent.futures import Future
from threading import Thread

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from gate import __version__
from gate_agents.dispatcher import Dispatcher, Result
from gate_agents.roles import system_prompt


def serve(dispatcher: Dispatcher) -> None:
    tools = [types.Tool(**tool) for tool in dispatcher.tools()]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        result = await asyncio.wrap_future(_start(dispatcher, call.name, json.dumps(call.arguments or {})))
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

    asyncio.run(run())


def _start(dispatcher: Dispatcher, name: str, arguments: str) -> Future[Result]:
    """In a daemon thread: a pool's would keep a long wait, and so the server, alive after the client left."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(dispatcher.call(name, arguments))
        except Exception as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    return future
