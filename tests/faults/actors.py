"""Agents and reviewers. Each writes down what it is about to do before doing it."""

import asyncio
import contextlib
import json
import random
import sys
from pathlib import Path

from wire import BROKEN, Client, parse, raw_arguments

POLICY = {
    "ask_timeout": "1s",
    "hold_timeout": "3s",
    "rules": [
        {"tool": "{held,shell}", "mode": "hold"},
        {"tool": "paired", "mode": "hold", "approvals": 2},
        {"tool": "free", "mode": "run"},
        {"tool": "banned", "mode": "deny"},
    ],
}
TOOLS = ["held"] * 14 + ["paired", "paired", "free", "free", "banned"]
HERE = Path(__file__).parent
PIPED = {
    "mcp": ["sayso", "mcp", "--", sys.executable, HERE / "mcp_server.py"],
    "python": [sys.executable, HERE / "sdk_agent.py"],
    "typescript": ["node", HERE / "sdk_agent.js"],
}
GATES = [*PIPED, "hook", "run"]


def new_call(run, tool, gate):
    run.calls += 1
    arguments = f'{{"call": {run.calls}, "id": 9007199254740993, "amount": 10.50, "text": "\\u0000 \\"é\\""}}'
    run.journal.add("sent", call=run.calls, tool=tool, gate=gate, arguments=arguments)
    return run.calls, arguments


async def piped_agent(run, key, gate, at_once):
    """Hands calls to a program that makes them, as an MCP client does."""
    while run.wants_more():
        async with run.programs.run(gate, *PIPED[gate], str(run.runs), SAYSO_URL=run.url, SAYSO_TOKEN=key) as program:
            waiting = 0
            while True:
                while waiting < at_once and run.wants_more() and not program.stdin.is_closing():
                    name = random.choice(TOOLS)
                    call, arguments = new_call(run, name, gate)
                    params = f'{{"name":"{name}","arguments":{arguments}}}'
                    program.stdin.write(
                        f'{{"jsonrpc":"2.0","id":{call},"method":"tools/call","params":{params}}}\n'.encode()
                    )
                    waiting += 1
                if not waiting or not (line := await program.stdout.readline()).endswith(b"\n"):
                    break
                waiting -= "id" in json.loads(line)


async def shell_agent(run, key):
    while run.wants_more():
        command = ["sh", "-c", 'printf "%s\\n" "$1" >>"$0"', str(run.runs), new_call(run, "shell", "run")[1]]
        async with run.programs.run("run", "sayso", "run", "--", *command, SAYSO_URL=run.url, SAYSO_TOKEN=key) as gate:
            await gate.wait()


async def coding_agent(run, key):
    """Runs the tool unless its hook refuses or is killed, as Claude Code does once it is connected."""

    async def hook(name, call, tool, arguments):
        event = f'{{"hook_event_name":"{name}","tool_use_id":"{call}","tool_name":"{tool}","tool_input":{arguments}}}'
        async with run.programs.run("hook", "sayso", "hook", "claude", SAYSO_URL=run.url, SAYSO_TOKEN=key) as gate:
            gate.stdin.write(event.encode())
            gate.stdin.close()
            answer = await gate.stdout.read()
            return await gate.wait() == 0 and b'"deny"' not in answer

    while run.wants_more():
        tool = random.choice(TOOLS)
        call, arguments = new_call(run, tool, "hook")
        if await hook("PreToolUse", call, tool, arguments):
            perform(run, arguments)
            await hook("PostToolUse", call, tool, arguments)


def perform(run, arguments):
    with run.runs.open("ab", buffering=0) as runs:
        runs.write(arguments.encode() + b"\n")


async def rival_workers(run, key):
    """Two workers race for each permission, as when a job is handed out twice. Some calls are withdrawn meanwhile."""
    api = Client(run.proxy.port, key)

    async def work(request, claimant):
        status = 202
        while status == 202:
            status, reply = await api.send("POST", f"requests/{request}/claim?wait=10", {"claimant": claimant})
        if status == 200 and parse(reply)["run"]:
            perform(run, raw_arguments(reply))
            await api.send("POST", f"requests/{request}/outcome", {"claimant": claimant, "result": "succeeded"})

    with contextlib.closing(api):
        while run.wants_more():
            tool = random.choice([*TOOLS, "risky", "risky", "risky"])
            call, arguments = new_call(run, tool, "workers")
            impact = 75 if tool == "risky" else 0
            sent = f'{{"key": "{call}", "tool": "{tool}", "impact": {impact}, "arguments": {arguments}}}'
            request = (await api.call("POST", "requests", sent))["id"]
            withdrawal = [api.send("POST", f"requests/{request}/withdraw")] if random.random() < 0.05 else []
            await asyncio.gather(work(request, f"{call}a"), work(request, f"{call}b"), *withdrawal)


def choose(run, email, request, digest, shown=None):
    action = "approve" if random.random() < 0.85 else "reject"
    run.journal.add("decided", id=request, by=email, action=action, shown=shown)
    return {"digest": digest, "action": action, "reason": "On reflection"}


async def api_reviewer(run, email, token):
    """Follows the feed, and decides most of what it sees, whatever colleagues do."""
    api, cursor, seen = Client(run.proxy.port, token), "", set()
    with contextlib.closing(api):
        async with asyncio.TaskGroup() as decisions:
            while True:
                changes = await api.call("GET", f"changes?wait=10&after={cursor}")
                cursor = changes["cursor"]
                for request in changes["requests"]:
                    if request["status"] == "pending" and request["id"] not in seen:
                        seen.add(request["id"])
                        if random.random() < (0.2 if request["tool"] == "risky" else 0.75):
                            decision = choose(run, email, request["id"], request["digest"], request["arguments"])
                            decisions.create_task(api.send("POST", f"requests/{request['id']}/decision", decision))
                await asyncio.sleep(0.02)


class Inbox:
    """The desktop app's inbox, with its cache and outbox, and no window."""

    def __init__(self, run, email, invite):
        self.run, self.email, self.invite = run, email, invite
        self.process, self.turn, self.joined = None, asyncio.Lock(), asyncio.Event()

    async def ask(self, command, **fields):
        async with self.turn:
            self.process.stdin.write(json.dumps({"command": command, **fields}).encode() + b"\n")
            return parse(await self.process.stdout.readuntil()).get("reply")

    async def live(self):
        while True:
            async with self.run.programs.run(
                "inbox", self.run.headless, str(self.run.data / self.email)
            ) as self.process:
                with contextlib.suppress(*BROKEN):
                    if not self.joined.is_set():
                        assert await self.ask("join", invite=self.invite), "an inbox could not join"
                        self.joined.set()
                    while True:
                        await self.review()
                        await asyncio.sleep(0.05)
            await asyncio.sleep(0.05)

    async def review(self):
        queue = await self.ask("queue", filter={}, offset=0, limit=5)
        for row in queue["rows"] if queue else []:
            opened = await self.ask("card", target=row["target"])
            if opened and opened["may_approve"] and not opened["outgoing"] and random.random() < 0.3:
                decision = choose(self.run, self.email, row["target"]["request"], opened["card"]["digest"])
                await self.ask("decide", decisions=[{"target": row["target"], "decision": decision}])

    async def statuses(self):
        found = {}
        for command in ("queue", "history"):
            offset = 0
            while rows := (await self.ask(command, filter={}, offset=offset, limit=500))["rows"]:
                found |= {row["target"]["request"]: row["glance"]["status"] for row in rows}
                offset += len(rows)
        return found
