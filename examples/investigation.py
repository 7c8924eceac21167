"""A security investigation. It reads a log by itself, but every action that it proposes waits for a person."""

import asyncio
from collections import Counter

from sayso import Sayso, SaysoError

LOG = """\
02:11:04 ana 198.51.100.7 signed-in -
02:14:31 deploy 203.0.113.9 wrong-password -
02:14:33 deploy 203.0.113.9 wrong-password -
02:14:36 deploy 203.0.113.9 wrong-password -
02:14:40 deploy 203.0.113.9 signed-in -
02:15:02 deploy 203.0.113.9 created-key key-2"""

blocked: set[str] = set()
keys = {"key-1", "key-2"}
accounts = {"ana", "deploy"}

sayso = Sayso().using(
    # Whatever its impact, an action from an investigation is held.
    source={"kind": "investigation", "id": "case-17", "excerpt": LOG},
    on_pending=lambda request: print(f"Waiting on approval: {request.id}", flush=True),
)


@sayso.guard(title="Block an address", summary="It guessed a password.", impact=20)
async def block_address(address: str) -> str:
    blocked.add(address)
    return f"Blocked {address}."


@sayso.guard(title="Revoke a key", summary="The intruder made it.", impact=60, categories=["credentials"])
async def revoke_key(key: str) -> str:
    keys.remove(key)
    return f"Revoked {key}."


@sayso.guard(title="Disable an account", summary="Its password is known. Its jobs will stop.", impact=85)
async def disable_account(account: str) -> str:
    accounts.remove(account)
    return f"Disabled {account}."


async def investigate() -> None:
    events = [line.split()[1:] for line in LOG.splitlines()]
    guesses = Counter((account, address) for account, address, event, _ in events if event == "wrong-password")
    (account, intruder), tries = guesses.most_common(1)[0]
    print(f"{intruder} got into {account} after {tries} wrong passwords.")

    planted = [key for _, address, event, key in events if address == intruder and event == "created-key"]
    proposals = [block_address(intruder), *map(revoke_key, planted), disable_account(account)]
    for proposal in asyncio.as_completed(proposals):
        try:
            print(await proposal)
        except SaysoError as refusal:
            print(refusal)

    for name, values in [("Blocked addresses", blocked), ("Active keys", keys), ("Enabled accounts", accounts)]:
        print(f"{name}: {', '.join(sorted(values)) or 'none'}")


asyncio.run(investigate())
