"""What an agent can send."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

MIB = 1 << 20
ROOM = 8 * MIB - 1000
LINE = 128 * 1024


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
    "key": (lambda: {"title": "?", "key": "a" * ROOM}, 422, "limit of 1000"),
    "requester": (lambda: {"title": "?", "requested_by": "a" * ROOM}, 422, "limit of 1000"),
    "option": (lambda: {"title": "?", "question": {"options": ["a" * ROOM]}}, 422, "limit of 1000"),
    "category": (lambda: {"title": "?", "categories": ["a" * ROOM]}, 422, "200"),
    "keys": (lambda: call("{" + listing('"a":0')[1:-1] + "}"), 422, "duplicate key"),
}

JUDGED = {
    "one string of escapes": (lambda: call(json.dumps("\\" * (ROOM // 2))), "pending"),
    "one number": (lambda: call(f"[{'9' * ROOM}]", "sum"), "pending"),
    "many numbers in a quadratic condition": (lambda: call(listing("1"), "sum"), "pending"),
    "many objects in a condition": (lambda: call(listing('{"":0}'), "sum"), "pending"),
    "numbers that a condition can read": (lambda: call(listing("1", 190_000), "sum"), "pending"),
    "pipes at the limit": (lambda: bash("(" + "ls|" * 1999 + ")"), "pending"),
    "commands at the limit": (lambda: bash("ls\n" * 1000), "allowed"),
    "commands past the limit": (lambda: bash("ls\n" * 1001), "pending"),
    "here-documents at the limit": (lambda: bash(f"ls <<'A'\n{'a' * 6000}\nA\n" * 20), "allowed"),
    "here-documents past the limit": (lambda: bash("ls <<'A'\na\nA\n" * 21), "pending"),
    "digits at the limit": (lambda: call(f"[{'9' * 400}]", "positive"), "allowed"),
    "digits past the limit": (lambda: call(f"[{'9' * 401}]", "positive"), "pending"),
    "values at the limit": (lambda: call(listing("1", 199_996), "positive"), "allowed"),
    "values past the limit": (lambda: call(listing("1", 200_002), "positive"), "pending"),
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


@pytest.mark.parametrize(
    ("step", "field", "most"),
    [
        ("decision", "reason", 10_000),
        ("decision", "answer", 10_000),
        ("claim", "claimant", 1000),
        ("outcome", "text", 10_000),
    ],
)
def test_each_later_step_takes_text_up_to_its_limit(server, step, field, most):
    allowed = {"tool": "positive", "arguments": [1]}
    request = server.post("requests", {"title": "?", "question": {}} if step == "decision" else allowed)[1]
    rest = {
        "decision": {"digest": request["digest"], "action": "answer", "answer": "a"},
        "outcome": {"result": "failed"},
    }

    def send(text):
        body = rest.get(step, {}) | {field: text}
        return server.post(f"requests/{request['id']}/{step}", body, server.token if step == "decision" else None)

    for text in ("a" * ROOM, "🙂" * (most + 1)):
        assert f"limit of {most}" in send(text)[1]["detail"]
    assert send("🙂" * most)[0] == 200


def test_an_agent_has_only_so_many_requests_waiting_and_they_come_in_pages(server):
    def submit(number, **more):
        return server.post("requests", {"tool": "any", "arguments": number, **more})

    risky = [submit(-number, impact=75)[1]["because"] for number in range(1, 22)]
    assert risky[0] == risky[19] != risky[20] and "20" in risky[20][0]
    with ThreadPoolExecutor(8) as agents:
        statuses = [status for status, _ in agents.map(submit, range(10_000))]
    assert (statuses.count(201), statuses.count(429)) == (10_000 - 21, 21)
    assert len(server.get("requests?limit=500")[1]["requests"]) == 500
    assert "500" in server.get("requests?limit=501")[1]["detail"]


def test_a_page_of_the_largest_requests_ends_early(server):
    for number in range(6):
        server.post("requests", call(json.dumps([number, "a" * ROOM])))
    for route in ("requests?limit=500", "changes"):
        assert len(server.get(route)[1]["requests"]) == 1
