"""Carries out the gate loop's steps, blocking or on an event loop."""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import httpx2

from ._gate import Post, Step, Steps

T = TypeVar("T")


class Transport:
    def __init__(self, url: str, token: str) -> None:
        self._settings: dict[str, Any] = {
            "headers": {"authorization": f"Bearer {token}", "content-type": "application/json"},
            # Each waiting call holds a connection, and must not keep others from getting one.
            "limits": httpx2.Limits(max_connections=None, max_keepalive_connections=20),
            # A proxy cannot reach this computer's server, and would read the key.
            "trust_env": url.lower().startswith("https:"),
        }
        self._blocking = httpx2.Client(**self._settings)
        self._thread = threading.local()

    def drive(self, steps: Steps[T]) -> T:
        resume: Callable[[Any], Step] = steps.send
        value: object = None
        while True:
            try:
                step = resume(value)
            except StopIteration as done:
                return cast(T, done.value)
            try:
                resume, value = steps.send, None
                if isinstance(step, Post):
                    value = self._blocking.post(step.url, content=step.body, timeout=step.timeout)
                elif isinstance(step, float):
                    time.sleep(step)
                else:
                    raise TypeError("An async on_pending needs an async call: use sayso.aio.")
            except BaseException as error:
                resume, value = steps.throw, error

    async def drive_async(self, steps: Steps[T]) -> T:
        resume: Callable[[Any], Step] = steps.send
        value: object = None
        while True:
            try:
                step = resume(value)
            except StopIteration as done:
                return cast(T, done.value)
            try:
                resume, value = steps.send, None
                if isinstance(step, Post):
                    value = await self._for_this_loop().post(step.url, content=step.body, timeout=step.timeout)
                else:
                    await (asyncio.sleep(step) if isinstance(step, float) else step)
            except BaseException as error:
                resume, value = steps.throw, error

    def _for_this_loop(self) -> httpx2.AsyncClient:
        # Connections belong to the loop that made them, and a client may outlive many calls of asyncio.run.
        loop = asyncio.get_running_loop()
        if getattr(self._thread, "loop", None) is not loop:
            self._thread.loop, self._thread.client = loop, httpx2.AsyncClient(**self._settings)
        return cast(httpx2.AsyncClient, self._thread.client)
