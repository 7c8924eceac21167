"""What an admin can send."""

import json

import pytest

HUGE = "a" * 8_000_000


def rule(**fields):
    return "POST", "agents", {"name": "new", "policy": {"rules": [{"tool": "a", "mode": "hold", **fields}]}}


def member(**fields):
    return "POST", "members", {"email": "bo@example.com", "role": "reviewer", **fields}


REFUSED = {
    "agent's name": (("POST", "agents", {"name": HUGE}), "limit of 200"),
    "key's name": (("POST", "agents/agent/keys", {"name": HUGE}), "limit of 200"),
    "organization's name": (("PATCH", "organization", {"name": HUGE}), "limit of 200"),
    "categories": (("PATCH", "organization", {"categories": [f"c{n}" for n in range(500_000)]}), "100"),
    "group's name": (member(groups=[HUGE]), "200"),
    "groups": (member(groups=[f"g{n}" for n in range(500_000)]), "100"),
    "rules": (
        ("POST", "agents", {"name": "new", "policy": {"rules": [{"tool": "a", "mode": "run"}] * 250_000}}),
        "limit of 2000",
    ),
    "rule's tool": (rule(tool=HUGE), "limit of 200"),
    "command": (rule(command=HUGE), "limit of 1000"),
    "path": (rule(path=f"/{HUGE}"), "limit of 1000"),
    "condition": (rule(when=HUGE), "limit of 1000"),
    "nested condition": (rule(when="[" * 490 + "true" + "]" * 490), "when"),
    "approvals": (rule(approvals=11), "from 1 to 10"),
    "wait": (("GET", "changes?wait=61", ""), "limit of 60"),
    "days": (("GET", "insights?days=367", ""), "limit of 366"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_input_past_a_limit_is_refused_by_name(server, name):
    call, words = REFUSED[name]
    status, problem = server.send(*call, server.token)
    assert status == 422 and words in problem["detail"] and len(problem["detail"]) < 2000, str(problem)[:300]


@pytest.mark.parametrize(
    "fields",
    [
        {"command": "a" + "*a" * 499},
        {"path": "/" + "{a,*b}" * 166},
        {"when": "tool.matches('" + "(a|b?)*" * 140 + "')"},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_pattern_at_the_limit_judges_a_long_call(server, fields):
    key = server.send(*rule(**fields), server.token)[1]["token"]
    call = {"tool": "a", "arguments": {"command": "a" * 100_000 + "b"}, "context": {"paths": ["/" + "ab" * 50_000]}}
    assert server.post("requests", call, key)[1]["status"] == "pending"


def test_a_policy_at_the_limit_is_saved_and_a_larger_one_is_not(server):
    def create(count):
        rules = [
            {"tool": f"*{n}*", "path": f"**/*{n}*/**", "when": f"tool.matches('{n}.+')", "mode": "hold"}
            for n in range(count)
        ]
        return server.post("agents", json.dumps({"name": "large", "policy": {"rules": rules}}), server.token)

    assert "limit of 2000" in create(2001)[1]["detail"]
    assert create(2000)[0] == 201


@pytest.mark.parametrize("words", [("policy", "check"), ("audit", "verify")])
def test_a_file_that_never_ends_is_refused(server, words):
    said = server.says(*words, "/dev/zero", token=server.token)
    assert "limit of 8 MiB" in said or "line 1" in said.lower(), said
