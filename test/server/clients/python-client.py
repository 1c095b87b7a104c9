"""Makes tool calls with the Python MCP SDK: each line of stdin is one, and each line of stdout its result."""

import json
import os
import sys

import anyio
import httpx
from mcp import ClientSession, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


def connect(transport, target):
    if transport == "stdio":
        args = ["--transport=stdio", "--config", target]
        return stdio_client(StdioServerParameters(command="sysgate", args=args, env=dict(os.environ)))
    headers = {"Authorization": f"Bearer {os.environ['SYSGATE_TOKEN']}"}
    if transport == "sse":
        return sse_client(target, headers=headers)
    return streamable_http_client(target, http_client=httpx.AsyncClient(headers=headers, timeout=60))


async def approve(_context, _form):
    return types.ElicitResult(action="accept", content={"approve": True})


async def main():
    async with connect(*sys.argv[1:]) as (read, write, *_):
        async with ClientSession(read, write, elicitation_callback=approve) as session:
            await session.initialize()
            async for line in anyio.wrap_file(sys.stdin):
                result = await session.call_tool(**json.loads(line))
                print(result.model_dump_json(by_alias=True), flush=True)


anyio.run(main)
