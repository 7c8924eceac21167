"""An agent on the Python SDK. It makes the calls on its input, and its tool appends to the file that it is given."""

import asyncio
import contextlib
import sys
from concurrent.futures import ThreadPoolExecutor

from sayso import Sayso, SaysoError, dumps, loads

sayso = Sayso()


def tool(arguments):
    with open(sys.argv[1], "ab", buffering=0) as runs:
        runs.write(dumps(arguments).encode() + b"\n")


async def make(id, name, arguments):
    with contextlib.suppress(SaysoError):
        if id % 2:
            await sayso.aio.run(await sayso.aio.permit(name, arguments), tool)
        else:
            await asyncio.to_thread(lambda: sayso.run(sayso.permit(name, arguments), tool))
    print(dumps({"id": id}), flush=True)


async def main():
    loop, lines = asyncio.get_running_loop(), asyncio.StreamReader()
    loop.set_default_executor(ThreadPoolExecutor(64))
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
    async with asyncio.TaskGroup() as calls:
        async for line in lines:
            message = loads(line.decode())
            calls.create_task(make(message["id"], **message["params"]))


asyncio.run(main())
