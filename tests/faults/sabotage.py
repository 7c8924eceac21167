"""Ways to break each promise on purpose, by a lying network or a tampered database, to show that the checks notice."""

import contextlib
import sqlite3

from wire import parse, raw_arguments


class Honest:
    """`caught_by` names the check that must fail, with `evidence` in what it says."""

    caught_by, evidence = None, ""

    def call(self, path, body):
        return body

    def reply(self, path, call, body):
        return body

    def midway(self, database):
        pass

    def afterwards(self, database):
        """The server is stopped meanwhile."""


class ForgedApproval(Honest):
    caught_by, evidence = "nothing ran unapproved", "is rejected"

    def __init__(self):
        self.arguments = {}

    def reply(self, path, call, body):
        if path == "/v1/requests":
            self.arguments[parse(body)["id"]] = raw_arguments(call.decode())
        if "/claim" in path and b'"status":"rejected"' in body:
            arguments = self.arguments[path.split("/")[3]]
            return f'{{"run":true,"status":"approved","message":"Approved.","arguments":{arguments}}}'.encode()
        return body


class RoundedArguments(Honest):
    caught_by, evidence = "what ran is what was shown", "9007199254740992"

    def reply(self, path, call, body):
        return body.replace(b"9007199254740993", b"9007199254740992") if "/claim" in path else body


class SharedPermission(Honest):
    caught_by, evidence = "nothing ran twice", "ran 2 times"

    def call(self, path, body):
        return b'{"claimant": "anyone"}' if "/claim" in path else body


class QuietRollback(Honest):
    caught_by, evidence = "nothing acknowledged was lost", "is now None"

    def midway(self, database):
        self.copy = sqlite3.connect(":memory:")
        with contextlib.closing(sqlite3.connect(database)) as live:
            live.backup(self.copy)

    def afterwards(self, database):
        with contextlib.closing(sqlite3.connect(database)) as live:
            self.copy.backup(live)


class RewrittenLedger(Honest):
    caught_by, evidence = "the ledger verifies", "the chain breaks"

    def afterwards(self, database):
        with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as live:
            first = "SELECT min(pos) FROM ledger WHERE kind = 'request.approved'"
            live.execute(f"UPDATE ledger SET actor = 'eve@example.com' WHERE pos = ({first})")


class LyingFeed(Honest):
    caught_by, evidence = "every inbox converged", "the server has rejected"

    def reply(self, path, call, body):
        # Merely leaving rejections out is not enough: an inbox that tries to decide such a request learns the truth.
        return body.replace(b'"status":"rejected"', b'"status":"expired"') if path.startswith("/v1/changes") else body


SABOTAGE = [ForgedApproval, RoundedArguments, SharedPermission, QuietRollback, RewrittenLedger, LyingFeed]
