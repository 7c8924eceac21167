"""Fills a real server with a coding agent's kind of history, and times the calls that read all of it."""

import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

LANES = 32
RULES = [
    {"tool": "Edit", "path": "./**", "mode": "run"},
    {"tool": "refund", "when": "arguments.amount <= 90", "mode": "run"},
    {"tool": "*", "path": "**/.env{,.*}", "mode": "hold"},
    {"tool": "Bash", "command": "git push *", "mode": "hold"},
    *({"tool": "Bash", "command": f"{name} *", "mode": "run"} for name in ("cd", "git status", "grep", "head", "ls")),
]
DRAFT = {"rules": [*RULES, {"tool": "Bash", "command": "cargo test *", "mode": "run"}]}


def call_number(n: int) -> dict[str, Any]:
    """Half are lines of shell, of which half have several commands. No two are the same."""
    context = {"home": "/home/ana", "project": "/app", "cwd": "/app", "paths": [f"/app/src/file{n}.rs"]}
    if n % 2 == 0:
        compound = f"cd src && grep -rn 'name {n}' . 2>&1 | head -20"
        line = f"cargo test -p crate{n}" if n % 20 == 0 else f"ls -l src/file{n}.rs" if n % 4 == 0 else compound
        return {"tool": "Bash", "title": "Run a command", "arguments": {"command": line}, "context": context}
    if n % 10 == 1:
        return {"tool": "refund", "arguments": {"order": n, "amount": n % 100}}
    edit = {"file_path": f"/app/src/file{n}.rs", "old_string": "let a = 1;\n" * 10, "new_string": "let a = 2;\n" * 10}
    return {"tool": "Edit", "title": "Edit a file", "arguments": edit, "context": context}


class Caller:
    def __init__(self, url: str, token: str) -> None:
        self.connection = http.client.HTTPConnection(url.removeprefix("http://"))
        self.headers = {"authorization": f"Bearer {token}"}

    def call(self, path: str, body: object = None) -> Any:
        text = None if body is None else json.dumps(body).encode()
        self.connection.request("GET" if body is None else "POST", f"/v1/{path}", text, self.headers)
        reply = self.connection.getresponse()
        answer = json.load(reply)
        if reply.status >= 300:
            raise RuntimeError(answer)
        return answer


def fill(url: str, token: str, key: str, numbers: range) -> None:
    admin, agent = Caller(url, token), Caller(url, key)
    for n in numbers:
        request = agent.call("requests", call_number(n))
        if request["status"] == "pending":
            decision = {"digest": request["digest"], "action": "approve", "read_ms": n % 9000}
            admin.call(f"requests/{request['id']}/decision", decision)


def measure(engine: str, url: str, token: str, count: int) -> None:
    key = Caller(url, token).call("agents", {"name": "coder", "policy": {"rules": RULES}})["token"]
    with ThreadPoolExecutor(LANES) as pool:
        list(pool.map(lambda lane: fill(url, token, key, range(lane, count, LANES)), range(LANES)))
    admin = Caller(url, token)
    for name, path, body, says in [
        ("replay", "agents/coder/policy/replay", DRAFT, lambda reply: reply["summary"]),
        ("baseline replay", "baseline/replay", {"rules": RULES[2:4]}, lambda reply: reply["summary"]),
        ("suggestions", "agents/coder/suggestions", None, lambda reply: f"{len(reply['suggestions'])} offered"),
        ("insights", "insights", None, lambda reply: f"{reply['totals']['interruptions']} interruptions"),
    ]:
        times = []
        for _ in range(5):
            started = time.perf_counter()
            reply = admin.call(path, body)
            times.append((time.perf_counter() - started) * 1000)
        print(f"{name} over {count:,} requests, {engine}: median {statistics.median(times):.0f} ms ({says(reply)})")


def main(engine: str, count: str = "100000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = ["--database", f"sqlite://{folder}/db" if engine == "sqlite" else os.environ["SAYSO_TEST_POSTGRES"]]
        found = ["sayso", "org", "create", "Bench", "--admin", "admin@example.com", "--json", *database]
        token = json.loads(subprocess.check_output(found))["token"]
        serve = ["sayso", "serve", "--listen", "127.0.0.1:0", "--json", *database]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout
                measure(engine, json.loads(server.stdout.readline())["url"], token, int(count))
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
