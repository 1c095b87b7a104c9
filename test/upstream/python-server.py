"""A stdio server on the Python SDK."""

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = FastMCP("python")


class Item(BaseModel):
    price: float
    count: int = 1


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def total(items: list[Item], discount: int | None = 10) -> float:
    """Add up an order."""
    return sum(item.price * item.count for item in items) - (discount or 0)


@server.resource("notes://{name}")
def note(name: str) -> str:
    return f"Note on {name}"


server.run()
