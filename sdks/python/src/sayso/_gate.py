"""The gate loop: submit, wait, claim, report. It does no I/O itself, so blocking and async clients share it."""

import inspect
import logging
import math
import os
import random
import secrets
import socket
import time
from collections.abc import Awaitable, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel
from simplejson import RawJSON

from ._json import dumps, loads
from ._types import NotPermitted, Permit, Refused, Request, Result, SaysoError, StillPending, Unavailable

BODY_BYTES = 8 << 20
# Shorter than the idle limit of most proxies.
POLL_SECONDS = 25
# How long a reply may take, beyond the wait that was asked for.
REPLY_SECONDS = 15
# How long to retry a call for which no reviewer's work is at stake.
BRIEFLY_SECONDS = 5
LEASE = "30s"

log = logging.getLogger("sayso")


@dataclass(frozen=True)
class Post:
    url: str
    body: bytes
    timeout: float


T = TypeVar("T")
Reply = TypeVar("Reply", bound=BaseModel)
# A call to make, a number of seconds to sleep, or a caller's callback to await.
Step = Post | float | Awaitable[object]
# Each step is sent its response, or thrown its failure.
Steps = Generator[Step, Any, T]


class Problem(BaseModel):
    code: str
    detail: str


@dataclass(frozen=True)
class Gate:
    url: str
    patience: float

    def submit(self, fields: Mapping[str, Any]) -> Steps[Request]:
        body = {"key": secrets.token_hex(16), "context": {"host": socket.gethostname(), "cwd": os.getcwd()}, **fields}
        body.pop("timeout", None)
        on_pending = body.pop("on_pending", None)
        request = yield from self._post("", body, Request, BRIEFLY_SECONDS)
        if request.status == "pending" and on_pending and inspect.isawaitable(telling := on_pending(request)):
            yield telling
        return request

    def permit(self, tool: str, arguments: Any, about: Mapping[str, Any]) -> Steps[Permit]:
        # A copy, since the caller may change its own while the reviewer reads.
        text = dumps(arguments)
        shown = loads(text)
        request = yield from self.submit({**_attended(about), "tool": tool, "arguments": RawJSON(text)})
        # A caller's own key may be sent twice, and only a claim makes sure that it runs once.
        if request.status == "allowed" and "key" not in about:
            return Permit(request.id, shown, None)
        claimant = secrets.token_hex(16)
        permit = _permit(request.id, claimant, (yield from self._attend(request.id, claimant, about.get("timeout"))))
        if permit.arguments != shown:
            raise Unavailable("Sayso's reply has other arguments than the ones that were sent. Nothing ran.")
        return permit

    def ask(self, question: Mapping[str, Any], about: Mapping[str, Any]) -> Steps[Result]:
        request = yield from self.submit({**_attended(about), "question": question})
        return (yield from self._attend(request.id, secrets.token_hex(16), about.get("timeout")))

    def claim(self, id: str, timeout: float | None) -> Steps[Permit]:
        claimant = secrets.token_hex(16)
        return _permit(id, claimant, (yield from self.result(id, timeout, claimant)))

    def result(self, id: str, timeout: float | None, claimant: str) -> Steps[Result]:
        end = time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            wait = math.ceil(min(POLL_SECONDS, max(0, end - time.monotonic())))
            path, body = f"/{quote(id, safe='')}/claim?wait={wait}", {"claimant": claimant}
            result = yield from self._post(path, body, Result, max(BRIEFLY_SECONDS, end - time.monotonic()), wait)
            if result.status != "pending":
                return result
            if time.monotonic() >= end:
                raise StillPending(result.message)
            # Only matters when something in between answers without waiting.
            yield 0.01

    def report(self, permit: Permit, error: object = None) -> Steps[None]:
        text = None if error is None else (str(error) or repr(error))[:2000].encode(errors="replace").decode()
        body = {"claimant": permit.claimant, "result": "succeeded" if error is None else "failed", "text": text}
        try:
            yield from self._post(f"/{quote(permit.id, safe='')}/outcome", body, Request, BRIEFLY_SECONDS)
        except SaysoError as failure:
            # The tool has run, and raising now would invite a retry.
            log.warning("Request %s ran, but its outcome was not recorded (%s).", permit.id, type(failure).__name__)

    def withdraw(self, id: str, retry_for: float = BRIEFLY_SECONDS) -> Steps[Request]:
        return self._post(f"/{quote(id, safe='')}/withdraw", None, Request, retry_for)

    def _attend(self, id: str, claimant: str, timeout: float | None) -> Steps[Result]:
        """Waits for a request that nobody will come back for, and so withdraws it on leaving early."""
        try:
            return (yield from self.result(id, timeout, claimant))
        except (GeneratorExit, Refused):
            raise
        except BaseException as error:
            with suppress(SaysoError):
                yield from self.withdraw(id, retry_for=0)
            if not isinstance(error, StillPending):
                raise
        message = f"Nobody decided within {timeout:g} seconds, so the request was withdrawn. Nothing ran."
        return Result(run=False, status="withdrawn", message=message)

    def _post(self, path: str, body: Any, shape: type[Reply], retry_for: float, wait: int = 0) -> Steps[Reply]:
        content = b"" if body is None else dumps(body).encode(errors="backslashreplace")
        if len(content) > BODY_BYTES:
            raise Refused("too_large", "the request is larger than the limit of 8 MiB")
        post = Post(f"{self.url}/v1/requests{path}", content, wait + min(self.patience, REPLY_SECONDS))
        give_up, pause = math.inf, 0.05
        while True:
            try:
                response: httpx2.Response = yield post
            except httpx2.HTTPError as error:
                cause = "it did not reply in time" if isinstance(error, httpx2.TimeoutException) else repr(error)
            else:
                if reply := response.is_success and _read(response, shape):
                    return reply
                problem = _read(response, Problem)
                if problem and response.is_client_error:
                    raise Refused(problem.code, problem.detail)
                cause = f"it replied {response.status_code}: {problem.detail if problem else 'unreadable'}"
            give_up = min(give_up, time.monotonic() + min(self.patience, retry_for))
            if time.monotonic() >= give_up:
                raise Unavailable(f"No answer could be had from Sayso at {self.url} ({cause}). Nothing ran.")
            yield pause * random.uniform(0.5, 1)
            pause = min(pause * 2, 2)


def _read(response: httpx2.Response, shape: type[Reply]) -> Reply | None:
    try:
        # Only a result's arguments are used, so only there do the digits matter.
        return (
            shape.model_validate(loads(response.content))
            if shape is Result
            else shape.model_validate_json(response.content)
        )
    except (ValueError, Refused):
        return None


def _attended(about: Mapping[str, Any]) -> dict[str, Any]:
    """With a lease, the request leaves the queue even when this process is killed."""
    fields = {**about, "lease": LEASE}
    if about.get("timeout") is not None and math.isfinite(about["timeout"]):
        fields["gives_up_at"] = datetime.now(UTC) + timedelta(seconds=about["timeout"])
    return fields


def _permit(id: str, claimant: str, result: Result) -> Permit:
    if not result.run or result.status not in ("allowed", "approved", "proceeded"):
        raise NotPermitted(result)
    return Permit(id, result.arguments, claimant)
