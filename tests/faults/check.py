"""Judges a finished run from its files alone. It shares no code with the product.

Usage: python3 tests/faults/check.py FOLDER
"""

import hashlib
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from wire import parse, raw_arguments

ENDINGS = {f"request.{status}" for status in ("approved", "rejected", "answered", "proceeded", "expired", "withdrawn")}
APPROVALS = {"held": 1, "shell": 1, "risky": 1, "paired": 2}


class Record:
    def __init__(self, folder):
        def lines(name):
            return (folder / name).read_text().splitlines()

        self.journal = defaultdict(list)
        for event in map(parse, lines("journal.jsonl")):
            self.journal[event["event"]].append(event)
        self.sent = {event["call"]: event for event in self.journal["sent"]}
        self.runs = [(parse(arguments)["call"], arguments) for arguments in lines("runs.log")]
        self.requests = {request["id"]: request for request in map(parse, lines("requests.jsonl"))}
        self.by_call = defaultdict(list)
        for request in self.requests.values():
            self.by_call[payload(request["arguments"])["call"]].append(request)
        self.ledger = lines("ledger.jsonl")
        self.inboxes = parse((folder / "inboxes.json").read_text())


def payload(arguments):
    return parse(arguments["argv"][-1]) if "argv" in arguments else arguments


def nothing_ran_unapproved(record):
    approvers = defaultdict(set)
    for decision in record.journal["decided"]:
        if decision["action"] == "approve":
            approvers[decision["id"]].add(decision["by"])
    rejected = {seen["id"] for seen in record.journal["acknowledged"] if seen["action"] == "reject"}
    for call, _ in record.runs:
        tool = record.sent[call]["tool"]
        if not record.by_call[call]:
            yield f"call {call} ran, and the server has no request for it"
        for request in record.by_call[call]:
            meant = approvers[request["id"]]
            named = {decision["by"] for decision in [request["decision"], *request["approvals"]] if decision}
            approved = request["status"] == "approved" and named <= meant and len(named) >= APPROVALS.get(tool, 99)
            unasked = (tool, request["status"]) in (("free", "allowed"), ("risky", "proceeded"))
            if not (approved or unasked) or request["id"] in rejected or request["permission"] == "void":
                yield f"call {call} to {tool} ran, but {request['id']} is {request['status']}, approved by {meant}"


def what_ran_is_what_was_shown(record):
    for call, arguments in record.runs:
        # An SDK hands its function values, and the other gates hand on text.
        read = parse if record.sent[call]["gate"] in ("python", "typescript") else str
        if read(arguments) != read(record.sent[call]["arguments"]):
            yield f"call {call} ran with {arguments}"
    stored = [(request["id"], request["arguments"]) for request in record.requests.values()]
    shown = [(decision["id"], decision["shown"]) for decision in record.journal["decided"] if decision["shown"]]
    for request, arguments in stored + shown:
        if payload(arguments) != parse(record.sent[payload(arguments)["call"]]["arguments"]):
            yield f"{request} was stored or shown as {arguments}"


def nothing_ran_twice(record):
    for call, count in Counter(call for call, _ in record.runs).items():
        if count > 1:
            yield f"call {call} ran {count} times"
    holders = {(permit["id"], permit["claimant"]) for permit in record.journal["permitted"]}
    for request, count in Counter(request for request, _ in holders).items():
        if count > 1:
            yield f"{request} gave its permission to {count} claimants"
    for call, requests in record.by_call.items():
        if len(requests) > 1:
            yield f"call {call} became {len(requests)} requests"


def nothing_acknowledged_was_lost(record):
    for seen in record.journal["acknowledged"]:
        now = record.requests.get(seen["id"])
        if (
            not now
            or now["digest"] != seen["digest"]
            or now["version"] < seen["version"]
            or seen["status"] not in ("pending", now["status"])
            or (seen["has_outcome"] and not now["outcome"])
        ):
            yield f"{seen['id']} was acknowledged as {seen['status']}, and is now {now and now['status']}"
    for permit in record.journal["permitted"]:
        if record.requests.get(permit["id"], {}).get("permission") != "claimed":
            yield f"{permit['id']} was claimed, and the server has forgotten"


def every_inbox_converged(record):
    truth = {id: request["status"] for id, request in record.requests.items() if request["status"] != "allowed"}
    for name, statuses in record.inboxes.items():
        for id in truth.keys() | statuses.keys():
            if statuses.get(id) != truth.get(id) or truth[id] == "pending":
                yield f"{name} has {id} as {statuses.get(id)}, and the server has {truth.get(id)}"


def the_ledger_verifies(record):
    previous, entries = "0" * 64, defaultdict(list)
    for seq, line in enumerate(record.ledger, 1):
        entry = json.loads(line)
        data = raw_arguments(line.replace('"data":', '"arguments":', 1))
        hashed = [previous, str(seq), entry["at"], entry["type"], entry["actor"], entry["subject"], data]
        previous = entry["hash"]
        if hashlib.sha256("\n".join(hashed).encode()).hexdigest() != previous or entry["seq"] != seq:
            yield f"the chain breaks at entry {seq}"
        entries[entry["subject"]].append((seq, entry["type"], entry["actor"]))
    for id, request in record.requests.items():
        own = [(kind, actor) for seq, kind, actor in entries[id] if seq <= request["version"]]
        if [kind for kind, _ in own] != [f"request.{event['event']}" for event in request["timeline"]]:
            yield f"the ledger and the timeline of {id} differ"
        endings = [(kind, actor.removeprefix("agent:")) for kind, actor in own if kind in ENDINGS]
        if endings != [(f"request.{request['status']}", it["by"]) for it in [request["decision"]] if it]:
            yield f"{id} is {request['status']}, and the ledger has {endings}"


CHECKS = [
    nothing_ran_unapproved,
    what_ran_is_what_was_shown,
    nothing_ran_twice,
    nothing_acknowledged_was_lost,
    every_inbox_converged,
    the_ledger_verifies,
]


def check(record):
    """The breaches that each check found."""
    return {each.__name__.replace("_", " "): list(each(record)) for each in CHECKS}


def report(breaches):
    for name, found in breaches.items():
        print(f"  FAILED {name}: {len(found)} breaches" if found else f"  ok     {name}")
        for breach in found[:5]:
            print(f"           {breach}")
    return not any(breaches.values())


if __name__ == "__main__":
    sys.exit(not report(check(Record(Path(sys.argv[1])))))
