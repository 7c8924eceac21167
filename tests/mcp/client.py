"""Orders two things with the official Python client: client.py MODE WORDS_FOR_SAYSO..."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(mode, *words):
    proxy = StdioServerParameters(command="sayso", args=list(words), env=dict(os.environ))
    async with Client(proxy, mode=mode) as client:
        for item in ["gold", "tea"]:
            result = await client.call_tool("order", {"item": item})
            print(result.is_error, result.content[0].text)


asyncio.run(main(*sys.argv[1:]))
