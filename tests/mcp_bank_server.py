"""An MCP server on the official SDK, with the kinds of result that real ones give."""

import sys

import anyio
import psycopg
from mcp.server.mcpserver import MCPServer
from psycopg.rows import dict_row
from pydantic import BaseModel, ConfigDict

server = MCPServer("bank", instructions="Ask alice@example.com for access.")


class Customer(BaseModel):
    model_config = ConfigDict(extra="forbid")
    id: int
    full_name: str
    ssn: int


@server.tool()
def customer(email: str) -> Customer:
    """Find a customer.

    email: the address to look for
    """
    print(f"looking up {email}", file=sys.stderr, flush=True)
    return Customer(id=7, full_name="Alice Johnson", ssn=219099999)


@server.tool()
async def query(sql: str, delay: float = 0) -> str:
    await anyio.sleep(delay)
    with psycopg.connect(sys.argv[1], row_factory=dict_row) as connection:
        try:
            return repr(connection.execute(sql).fetchall())
        except psycopg.Error as error:
            return f"Error: {error}"


@server.resource("bank://people/alice@example.com/export", name="export", mime_type="text/csv")
def export() -> bytes:
    return b"id,full_name\n7,Alice Johnson\n"


@server.prompt()
def greet() -> str:
    return "Write to alice@example.com"


server.run()
