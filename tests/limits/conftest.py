"""The worst input on each side of each limit, against real programs whose memory and processor time are capped."""

import http.client
import json
import os
import resource
import subprocess

import pytest

MEMORY = 400 << 20
SECONDS = 60
POLICY = {
    "rules": [
        {"tool": "Bash", "command": "ls *", "mode": "run"},
        {"tool": "Bash", "command": "git push", "mode": "hold"},
        {"tool": "Edit", "path": "**/*.rs", "mode": "run"},
        {"tool": "positive", "when": "arguments[0] > 0", "mode": "run"},
        {"tool": "sum", "when": "arguments.all(a, arguments.all(b, a * b >= 0))", "mode": "run"},
    ]
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


class Server:
    def __init__(self, url, token, folder):
        self.url, self.token, self.folder = url, token, folder
        self.key = self.post("agents", {"name": "agent", "policy": POLICY}, token)[1]["token"]

    def send(self, method, path, body, token):
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=SECONDS)
        body = body if isinstance(body, str) else json.dumps(body)
        connection.request(method, f"/v1/{path}", body.encode(), {"authorization": f"Bearer {token}"})
        reply = connection.getresponse()
        return reply.status, json.load(reply, parse_int=str)

    def post(self, path, body, token=None):
        return self.send("POST", path, body, token or self.key)

    def get(self, path):
        return self.send("GET", path, "", self.token)

    def start(self, *words, token=None):
        """Starts `sayso` under the same caps, as the agent."""
        env = {"PATH": os.environ["PATH"], "HOME": self.folder, "SAYSO_URL": self.url, "SAYSO_TOKEN": token or self.key}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(["sayso", *words], env=env, cwd=self.folder, preexec_fn=cap, **pipes)

    def says(self, *words, given="", token=None):
        with self.start(*words, token=token) as program:
            return program.communicate(given, timeout=SECONDS)[0]


@pytest.fixture
def server(tmp_path):
    database = ["--database", f"sqlite://{tmp_path}/db", "--json"]
    founded = subprocess.check_output(["sayso", "org", "create", "Limits", "--admin", "ana@example.com", *database])
    serve = ["sayso", "serve", "--listen", "127.0.0.1:0", *database]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, preexec_fn=cap) as process:
        try:
            server = Server(json.loads(process.stdout.readline())["url"], json.loads(founded)["token"], tmp_path)
            yield server
            ls = {"tool": "Bash", "arguments": {"command": "ls"}}
            assert server.post("requests", ls)[1]["status"] == "allowed", "the server did not survive"
        finally:
            process.kill()
