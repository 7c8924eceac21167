"""Agents, reviewers and inboxes work through real programs while faults strike. Then check.py reads what happened."""

import argparse
import asyncio
import json
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import actors
from check import Record, check, report
from faults import faults_for
from programs import Programs, free_port, output_of
from proxy import Proxy
from sabotage import SABOTAGE, Honest
from wire import Client

WRITE_FAILED = re.compile("disk is full|No space left|disk I/O error")
CRASHED = re.compile(r"panicked|^Traceback|^Node\.js v")


class Journal:
    def __init__(self, path):
        self.file = path.open("w")

    def add(self, event, **fields):
        self.file.write(json.dumps({"event": event, **fields}) + "\n")


class Run:
    def __init__(self, options, lie):
        self.engine, self.disk, self.options, self.lie = options.engine, options.disk, options, lie
        self.folder = Path(tempfile.mkdtemp(prefix="sayso-faults."))
        self.data = Path(tempfile.mkdtemp(dir=self.disk or self.folder))
        self.runs = self.folder / "runs.log"
        self.journal, self.programs = Journal(self.folder / "journal.jsonl"), Programs(self.folder)
        self.headless = options.inbox
        self.nodes = [free_port() for _ in range(2 if self.engine == "postgres" else 1)]
        self.proxy = Proxy(self.journal, self.nodes, lie)
        self.calls, self.struck, self.serving = 0, Counter(), asyncio.Lock()

    def stored(self):
        return len(self.proxy.requests)

    def wants_more(self):
        return self.stored() < self.options.requests or self.struck.total() < self.options.faults

    async def go(self):
        await self.proxy.start()
        self.url = f"http://127.0.0.1:{self.proxy.port}"
        self.database = f"sqlite://{self.data}/server.db"
        if self.engine == "postgres":
            instance, name = os.environ["SAYSO_TEST_POSTGRES"], f"faults_{os.getpid()}"
            await output_of("psql", instance, "-c", f"CREATE DATABASE {name}")
            self.database = f"{instance.rsplit('/', 1)[0]}/{name}"
        found = ["sayso", "org", "create", "Faults", "--admin", "admin@example.com", "--json"]
        self.admin = Client(self.nodes[0], json.loads(await output_of(*found, "--database", self.database))["token"])

        async with asyncio.TaskGroup() as group:
            background = [group.create_task(self.serve(port)) for port in self.nodes]
            inboxes = [actors.Inbox(self, *await self.invite(f"inbox{n}")) for n in (1, 2)]
            background += [group.create_task(inbox.live()) for inbox in inboxes]
            reviewers = []
            for n in (1, 2):
                email, invite = await self.invite(f"reviewer{n}")
                token = (await self.admin.call("POST", "sign-in", {"invite": invite}))["token"]
                reviewers.append(group.create_task(actors.api_reviewer(self, email, token)))
            await asyncio.wait_for(asyncio.gather(*(inbox.joined.wait() for inbox in inboxes)), 60)

            agents = [await self.start_agents(group, f"agent{n}") for n in (1, 2)]
            await self.strike()
            await asyncio.wait_for(asyncio.gather(*agents), 180)
            for task in reviewers:
                task.cancel()
            await self.collect(inboxes)
            for task in background:
                task.cancel()
        self.admin.close()
        self.proxy.server.close()
        self.journal.file.close()

    async def serve(self, port):
        options = ["--database", self.database, "--listen", f"127.0.0.1:{port}", "--public-url", self.url]
        while True:
            async with self.programs.run("server", "sayso", "serve", *options) as server:
                await server.stdout.read()
            async with self.serving:
                await asyncio.sleep(random.uniform(0.01, 0.1))

    async def invite(self, name):
        member = await self.admin.call("POST", "members", {"email": f"{name}@example.com", "role": "reviewer"})
        return member["email"], member["invite"]

    async def start_agents(self, group, name):
        key = (await self.admin.call("POST", "agents", {"name": name, "policy": actors.POLICY}))["token"]
        width = min(40, self.options.requests // 100)
        lanes = [agent(self, key) for agent in (actors.shell_agent, actors.coding_agent) for _ in range(1 + width // 7)]
        lanes += [actors.piped_agent(self, key, gate, width) for gate in actors.PIPED]
        lanes += [actors.rival_workers(self, key) for _ in range(width)]
        return asyncio.gather(*map(group.create_task, lanes))

    async def reach(self, share):
        """Waits for this share of the requests. A system that has stopped for good fails here."""
        async with asyncio.timeout(120):
            while self.stored() < self.options.requests * share:
                await asyncio.sleep(0.01)

    async def strike(self):
        faults, deck = faults_for(self), []
        while self.struck.total() < self.options.faults:
            await self.reach((self.struck.total() + 1) / (self.options.faults + 1))
            deck = deck or random.sample(list(faults), len(faults))
            name = deck.pop()
            self.struck[name] += await faults[name](self)
        await self.reach(0.5)
        self.lie.midway(self.data / "server.db")
        await self.reach(1)

    async def collect(self, inboxes):
        async with asyncio.timeout(120):
            while (await self.admin.call("GET", "requests?status=pending"))["requests"]:
                await asyncio.sleep(0.1)
        # What counts is what a new process finds on disk.
        async with self.serving:
            for server in self.programs.of_kind("server"):
                self.programs.signal(server, signal.SIGKILL)
                await server.wait()
            self.lie.afterwards(self.data / "server.db")

        waited = await self.save_requests("", "w")
        await self.save_requests("allowed", "a")
        with (self.folder / "ledger.jsonl").open("w") as ledger:
            after = 0
            while entries := (await self.admin.call("GET", f"audit?after={after}&limit=500"))["entries"]:
                ledger.writelines(
                    json.dumps(entry, separators=(",", ":"), ensure_ascii=False) + "\n" for entry in entries
                )
                after = entries[-1]["seq"]

        patience = time.monotonic() + (5 if self.lie.caught_by else 60)
        while True:
            views = {inbox.email: await inbox.statuses() for inbox in inboxes}
            if all(view == waited for view in views.values()) or time.monotonic() > patience:
                break
            await asyncio.sleep(0.2)
        (self.folder / "inboxes.json").write_text(json.dumps(views))

    async def save_requests(self, status, mode):
        page, statuses = "", {}
        with (self.folder / "requests.jsonl").open(mode) as file:
            while page is not None:
                listed = await self.admin.call("GET", f"requests?status={status}&limit=500&page={page}")
                file.writelines(json.dumps(request) + "\n" for request in listed["requests"])
                statuses |= {request["id"]: request["status"] for request in listed["requests"]}
                page = listed["next_page"]
        return statuses


def perform(options, lie):
    run, started = Run(options, lie), time.monotonic()
    print(f"{type(lie).__name__ if lie.caught_by else options.engine}: recording in {run.folder}", flush=True)
    asyncio.run(run.go())
    record = Record(run.folder)
    breaches = check(record)
    if lie.caught_by:
        found = [breach for breach in breaches[lie.caught_by] if lie.evidence in breach]
        print(f"  caught by '{lie.caught_by}': {found[0]}" if found else f"  FAILED: '{lie.caught_by}' missed it")
        passed = bool(found)
    else:
        statuses = Counter(request["status"] for request in record.requests.values())
        gates = Counter(record.sent[call]["gate"] for call, _ in record.runs)
        print(f"{options.engine}: {statuses.total()} requests in {time.monotonic() - started:.0f} s: {dict(statuses)}")
        print(f"  {gates.total()} runs: {dict(gates)}")
        print(f"  {run.struck.total()} faults: {dict(run.struck)}; {run.proxy.dropped} replies dropped")
        errors = (run.folder / "stderr.log").read_text().splitlines()
        print(f"  {sum(bool(WRITE_FAILED.search(line)) for line in errors)} complaints of a failed write")
        breaches["no program crashed"] = [line for line in errors if CRASHED.search(line)]
        breaches["every gate ran calls"] = [gate for gate in (*actors.GATES, "workers") if not gates[gate]]
        passed = report(breaches)
    if passed:
        shutil.rmtree(run.data)
        shutil.rmtree(run.folder)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["sqlite", "postgres", "sabotage"])
    parser.add_argument("--requests", type=int, default=1500)
    parser.add_argument("--faults", type=int, default=36)
    parser.add_argument("--seed", type=int, default=7296, help="It fixes the choices, though not the timing.")
    parser.add_argument("--disk", help="A tmpfs of this run's own, to keep the data on and to fill.")
    beside_sayso = Path(shutil.which("sayso") or "").parent / "examples" / "headless"
    parser.add_argument("--inbox", type=Path, default=beside_sayso, help="The inbox crate's example `headless`.")
    options = parser.parse_args()
    options.inbox = options.inbox.resolve(strict=True)
    random.seed(options.seed)
    if options.engine != "sabotage":
        return perform(options, Honest())
    options.requests, options.faults = 200, 0
    results = [perform(options, lie()) for lie in SABOTAGE]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
