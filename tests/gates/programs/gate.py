import asyncio
import os
import sys

from sayso import Sayso, SaysoError, dumps, loads


def act(arguments):
    with open(os.environ["RAN"], "a", encoding="utf-8") as ran:
        print(dumps(arguments), file=ran)
    if "fail" in dumps(arguments):
        raise RuntimeError("it failed")


async def act_async(arguments):
    act(arguments)


sayso = Sayso()
try:
    if sys.argv[1] == "async":
        asyncio.run(sayso.guard()(act_async)(loads(sys.argv[2])))
    else:
        sayso.guard()(act)(loads(sys.argv[2]))
except SaysoError as refusal:
    print(refusal)
