"""Prints the milliseconds that each of a number of allowed calls took, for measure.ts."""

import asyncio
import json
import sys
import time

from sayso import Sayso

sayso = Sayso()
text, calls = "x" * int(sys.argv[1]), int(sys.argv[2])


@sayso.guard("read")
def read(text: str):
    return text


@sayso.guard("read")
async def read_async(text: str):
    return text


async def measure(function):
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        if asyncio.iscoroutine(result := function(text)):
            await result
        times.append((time.perf_counter() - start) * 1000)
    return times


print(json.dumps({"Python": asyncio.run(measure(read)), "Python, async": asyncio.run(measure(read_async))}))
