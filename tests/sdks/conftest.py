import json
import secrets
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from sayso import Sayso, loads


class Reviewer:
    """The other side of one agent: what it asked, and the decisions on that."""

    def __init__(self, api):
        self.api, self.agent = api, secrets.token_hex(4)
        policy = {"rules": [{"tool": "read_*", "mode": "run"}], "ask_timeout": "1s"}
        self.url = str(api.base_url).removesuffix("/v1/")
        self.key = api.post("agents", json={"name": self.agent, "policy": policy}).raise_for_status().json()["token"]

    def requests(self, status):
        return loads(self.api.get("requests", params={"agent": self.agent, "status": status}).content)["requests"]

    def wait_for(self, probe):
        end = time.monotonic() + 60
        while not (found := probe()):
            assert time.monotonic() < end, "timed out"
            time.sleep(0.02)
        return found

    def pending(self, **arguments):
        def matches(request):
            return arguments.items() <= request.get("arguments", {}).items()

        return self.wait_for(lambda: next(filter(matches, self.requests("pending")), None))

    def decide(self, request, action, **more):
        body = {"digest": request["digest"], "action": action, **more}
        self.api.post(f"requests/{request['id']}/decision", json=body).raise_for_status()
        return request

    def outcome(self, request):
        return self.api.get(f"requests/{request['id']}").json()["outcome"]


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    options = ["--database", f"sqlite://{tmp_path_factory.mktemp('server')}/server.db", "--json"]
    founded = subprocess.check_output(["sayso", "org", "create", "Example", "--admin", "ana@example.com", *options])
    serve = ["sayso", "serve", "--listen", "127.0.0.1:0", "--log", "error", *options]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        url = next(line for line in server.stdout if '"url"' in line).split('"url"')[1].split('"')[1]
        headers = {"authorization": f"Bearer {json.loads(founded)['token']}"}
        yield httpx2.Client(base_url=f"{url}/v1/", headers=headers, timeout=60)
        server.terminate()


@pytest.fixture
def reviewer(api):
    return Reviewer(api)


@pytest.fixture
def sayso(reviewer):
    # The timeout ends the threads of a test that has failed.
    return Sayso(reviewer.url, reviewer.key).using(timeout=90)


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor(20) as threads:
        yield threads.submit
