"""What a coding agent or an MCP client can hand to a gate."""

import http.client
import json

import pytest

MIB = 1 << 20
ROOM = 64 * MIB - 1000


def event(tool, given):
    return f'{{"tool_name": "{tool}", "tool_input": {given}}}'


def message(arguments):
    return f'{{"id": 1, "method": "tools/call", "params": {{"name": "any", "arguments": {arguments}}}}}\n'


def keys(size):
    return "{" + ",".join(f'"{number:07x}":0' for number in range(size // 12)) + "}"


SHAPES = {
    "past the gate's limit": (lambda: '{"a": "' + "a" * 64 * MIB + '"}', "limit of 64 MiB"),
    "past the server's limit": (lambda: '{"a": "' + "a" * ROOM + '"}', "limit of 8 MiB"),
    "many keys": (lambda: keys(ROOM), "limit of 8 MiB"),
    "nesting": (lambda: '{"a": ' + "[" * MIB + "]" * MIB + "}", "limit of 100"),
    "paths": (lambda: json.dumps({"paths": [str(number) for number in range(500_000)]}), "limit of 10000"),
    "folders": (lambda: json.dumps({"command": "".join(f"cd {n}; " for n in range(900))}), "limit of 64 folders"),
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_hook_refuses_by_name(server, name):
    arguments, words = SHAPES[name]
    answer = json.loads(server.says("hook", "gemini", given=event("any", arguments())))
    assert answer["decision"] == "deny" and words in answer["reason"], answer


@pytest.mark.parametrize("name", SHAPES)
def test_the_proxy_refuses_by_name_and_goes_on(server, name):
    arguments, words = SHAPES[name]
    with server.start("mcp", "--", "cat") as proxy:
        for line, expected in ((message(arguments()), words), ('{"id": 2, "method": "ping"}\n', "ping")):
            print(line, end="", file=proxy.stdin, flush=True)
            assert expected in proxy.stdout.readline()


def test_the_proxy_starts_only_so_many_servers(server):
    # It never answers, so no session becomes idle.
    with server.start("mcp", "--listen", "127.0.0.1:0", "--", "cat") as proxy:
        try:
            _, _, host, secret, _ = proxy.stdout.readline().split("/")
            clients, replies = [http.client.HTTPConnection(host, timeout=60) for _ in range(65)], []
            for client in clients:
                client.request("POST", f"/{secret}", '{"id": 1, "method": "initialize"}')
                replies.append(client.getresponse())
            assert all(reply.getheader("mcp-session-id") for reply in replies[:64])
            assert b"limit of 64 MCP sessions" in replies[64].read()
        finally:
            proxy.terminate()
