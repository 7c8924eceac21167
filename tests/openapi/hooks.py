"""Gives generated calls the right credential and things that exist, and keeps the server from calling out."""

import json
import os
import re
import urllib.request
import zlib

import schemathesis

URL, ADMIN = os.environ["SAYSO_URL"], os.environ["SAYSO_TOKEN"]
AGENTS_CALLS = re.compile(r"POST /v1/requests(/\{id\}/(claim|outcome|withdraw))?|GET /v1/agent")


def call(path, body=None, token=ADMIN):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"{URL}/v1{path}", data, {"Authorization": f"Bearer {token}"})
    with urllib.request.urlopen(request) as response:
        return json.load(response)


agent = call("/agents", {"name": "caller"})
admin = call("/me")
EXISTING = {
    "requests": lambda: call("/requests", {"tool": "send"}, agent["token"]),
    "agents": lambda: call("/agents", {"name": os.urandom(8).hex()}),
    "members": lambda: call("/members", {"email": f"{os.urandom(8).hex()}@example.com", "role": "reviewer"}),
}


@schemathesis.auth(refresh_interval=None)
class Credential:
    def get(self, case, context):
        return agent["token"] if AGENTS_CALLS.fullmatch(case.operation.label) else ADMIN

    def set(self, case, data, context):
        case.headers = {**(case.headers or {}), "Authorization": f"Bearer {data}"}


@schemathesis.hook
def before_call(context, case, kwargs):
    body = case.body if isinstance(case.body, dict) else {}
    # A made-up address must never be dialled, so webhooks and providers lead back to the server itself.
    for field in ("url", "issuer"):
        if isinstance(body.get(field), str):
            body[field] = f"{URL}/nowhere"
    if case.query and re.fullmatch(r"[0-5]?\d(\.\d+)?|60(\.0)?", str(case.query.get("wait"))):
        case.query["wait"] = 0

    given = str((case.path_parameters or {}).get("id", ""))
    make = EXISTING.get(case.path.split("/")[2]) if given else None
    is_ours = given in (agent["id"], agent["name"], admin["id"], admin["email"])
    is_made_up = not re.match(r"(req|agt|mem)_", given)
    if make and (is_ours or (is_made_up and zlib.crc32(ascii(given).encode()) % 4)):
        made = make()
        case.path_parameters["id"] = made["id"]
        if "digest" in made and re.fullmatch(r"[0-9a-fA-F]{64}", str(body.get("digest"))):
            body["digest"] = made["digest"]
