"""Usage: agent.py threads|asyncio TOOL ROUNDS AT_ONCE < VALUE.json"""

import asyncio
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from sayso import Sayso, loads

mode, tool = sys.argv[1:3]
rounds, at_once = map(int, sys.argv[3:])
values = [loads(sys.stdin.read())] * at_once
sayso = Sayso()


@sayso.guard(tool)
def call(value):
    return value


@sayso.guard(tool)
async def call_async(value):
    return value


async def measure():
    times = []
    with ThreadPoolExecutor(at_once) as threads:
        for _ in range(rounds):
            start = time.perf_counter()
            if mode == "asyncio":
                await asyncio.gather(*map(call_async, values))
            else:
                list((threads.map if at_once > 1 else map)(call, values))
            times.append((time.perf_counter() - start) * 1000)
    return times


print(json.dumps(asyncio.run(measure())))
