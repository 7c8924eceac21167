"""The worst input on each side of each limit, against a real server whose memory and processor time are capped."""

import http.client
import json
import resource
import subprocess

import pytest

MIB = 1 << 20
MEMORY = 400 * MIB
SECONDS = 60
ROOM = 8 * MIB - 1000
LINE = 128 * 1024
POLICY = {
    "rules": [
        {"tool": "Bash", "command": "ls *", "mode": "run"},
        {"tool": "Bash", "command": "git push", "mode": "hold"},
        {"tool": "Edit", "path": "**/*.rs", "mode": "run"},
        {"tool": "sum", "when": "arguments.all(a, arguments.all(b, a * b >= 0))", "mode": "run"},
    ]
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


class Server:
    def __init__(self, url, token):
        self.host, self.token = url.removeprefix("http://"), token
        self.key = self.post("agents", json.dumps({"name": "agent", "policy": POLICY}), token)[1]["token"]

    def post(self, path, body, token=None):
        connection = http.client.HTTPConnection(self.host, timeout=SECONDS)
        connection.request("POST", f"/v1/{path}", body.encode(), {"authorization": f"Bearer {token or self.key}"})
        reply = connection.getresponse()
        return reply.status, json.load(reply, parse_int=str)


@pytest.fixture
def server(tmp_path):
    database = ["--database", f"sqlite://{tmp_path}/db", "--json"]
    founded = subprocess.check_output(["sayso", "org", "create", "Limits", "--admin", "ana@example.com", *database])
    serve = ["sayso", "serve", "--listen", "127.0.0.1:0", *database]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, preexec_fn=cap) as process:
        try:
            server = Server(json.loads(process.stdout.readline())["url"], json.loads(founded)["token"])
            yield server
            assert server.post("requests", bash("ls"))[1]["status"] == "allowed", "the server did not survive"
        finally:
            process.kill()


def call(arguments, tool="any"):
    return f'{{"tool": "{tool}", "arguments": {arguments}}}'


def listing(item, size=ROOM):
    return "[" + ",".join([item] * (size // (len(item) + 1))) + "]"


def bash(line):
    return call(json.dumps({"command": line}), "Bash")


def filling(piece, start=""):
    return bash((start + piece * LINE)[:LINE])


def edit(paths):
    return json.dumps({"tool": "Edit", "context": {"paths": paths}})


REFUSED = {
    "body": (lambda: call(json.dumps("a" * 8 * MIB)), 413, "8 MiB"),
    "nesting": (lambda: call("[" * (ROOM // 2) + "]" * (ROOM // 2)), 422, "limit of 100"),
    "title": (lambda: json.dumps({"title": "a" * ROOM}), 422, "limit of 1000"),
    "tool": (lambda: json.dumps({"tool": "a" * ROOM}), 422, "limit of 200"),
    "options": (lambda: '{"title": "?", "question": {"options": ' + listing('"a"') + "}}", 422, "limit of 100"),
    "categories": (lambda: '{"title": "?", "categories": ' + listing('"a"') + "}", 422, "limit of 100"),
    "keys": (lambda: call("{" + listing('"a":0')[1:-1] + "}"), 422, "duplicate key"),
}

JUDGED = {
    "one string of escapes": (lambda: call(json.dumps("\\" * (ROOM // 2))), "pending"),
    "one number": (lambda: call(f"[{'9' * ROOM}]", "sum"), "pending"),
    "many numbers in a quadratic condition": (lambda: call(listing("1"), "sum"), "pending"),
    "many objects in a condition": (lambda: call(listing('{"":0}'), "sum"), "pending"),
    "numbers that a condition can read": (lambda: call(listing("1", 190_000), "sum"), "pending"),
    "pipes at the limit": (lambda: bash("(" + "ls|" * 1999 + ")"), "pending"),
    "huge exponents": (lambda: call(listing("1e399", 10_000), "sum"), "pending"),
    "many keys": (lambda: call(json.dumps(dict.fromkeys(range(ROOM // 14), 0))), "pending"),
    "a large value deep down": (lambda: call('{"a":' * 98 + json.dumps("a" * (ROOM - 1000)) + "}" * 98), "pending"),
    "paths at the limit": (lambda: edit([f"/{'a/' * 300}{n}.rs" for n in range(10_000)]), "allowed"),
    "paths past the limit": (lambda: edit(["/a.rs"] * (ROOM // 10)), "pending"),
    "a line past the limit": (lambda: bash("ls " * (ROOM // 3)), "pending"),
    "words at the limit": (lambda: filling("a ", "ls "), "allowed"),
    "one word in many pieces": (lambda: bash("ls $(ls)" + "a''" * (LINE // 3 - 5)), "pending"),
    **{
        f"a line of {piece!r}": (lambda piece=piece: filling(piece, "x "), "pending")
        for piece in [
            "$(",
            "${a:-",
            "a|",
            "a&&",
            "`a`",
            '"$(',
            "<<A ",
            "sudo ",
            "eval ",
            "env -S ",
            "(( ",
            "[[ a =~ ",
            "a[",
            "{a,",
        ]
    },
}


@pytest.mark.parametrize("name", REFUSED)
def test_input_past_a_limit_is_refused_by_name(server, name):
    body, expected, words = REFUSED[name]
    status, problem = server.post("requests", body())
    assert status == expected and words in problem["detail"], problem


@pytest.mark.parametrize("name", JUDGED)
def test_the_worst_input_that_is_accepted_gets_its_verdict(server, name):
    body, expected = JUDGED[name]
    status, request = server.post("requests", body())
    assert (status, request["status"]) == (201, expected), request.get("because") or request


def test_a_policy_at_the_limit_is_saved_and_a_larger_one_is_not(server):
    def create(count):
        rules = [
            {"tool": f"*{n}*", "path": f"**/*{n}*/**", "when": f"tool.matches('{n}.+')", "mode": "hold"}
            for n in range(count)
        ]
        return server.post("agents", json.dumps({"name": "large", "policy": {"rules": rules}}), server.token)

    assert "limit of 2000" in create(2001)[1]["detail"]
    assert create(2000)[0] == 201
