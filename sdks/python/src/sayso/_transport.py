"""Carries out the gate loop's steps, blocking or on an event loop."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import httpx2

from ._gate import Post, Step, Steps

T = TypeVar("T")
SPARE_CLIENTS = 20


class Transport:
    """Each call borrows a whole HTTP client, since a shared one looks at every waiting call to start or end one."""

    def __init__(self, url: str, token: str) -> None:
        # A proxy cannot reach this computer's server, and would read the key.
        trust_env = url.lower().startswith("https:")
        self._settings: dict[str, Any] = {
            "headers": {"authorization": f"Bearer {token}", "content-type": "application/json"},
            "trust_env": trust_env,
            "verify": httpx2.create_ssl_context(trust_env=trust_env),
        }
        self._spare_by_process: dict[int, list[httpx2.Client]] = {}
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
                    value = self._post(step)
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
                    value = await self._post_async(step)
                else:
                    await (asyncio.sleep(step) if isinstance(step, float) else step)
            except BaseException as error:
                resume, value = steps.throw, error

    def _post(self, post: Post) -> httpx2.Response:
        # A forked process that used its parent's connection could read the reply to another's call.
        spare = self._spare_by_process.setdefault(os.getpid(), [])
        try:
            client = spare.pop()
        except IndexError:
            client = httpx2.Client(**self._settings)
        try:
            return client.post(post.url, content=post.body, timeout=post.timeout)
        finally:
            if len(spare) < SPARE_CLIENTS:
                spare.append(client)
            else:
                client.close()

    async def _post_async(self, post: Post) -> httpx2.Response:
        # Connections belong to the loop that made them, and a client may outlive many calls of asyncio.run.
        loop = asyncio.get_running_loop()
        if getattr(self._thread, "loop", None) is not loop:
            self._thread.loop, self._thread.spare = loop, []
        spare: list[httpx2.AsyncClient] = self._thread.spare
        client = spare.pop() if spare else httpx2.AsyncClient(**self._settings)
        try:
            return await client.post(post.url, content=post.body, timeout=post.timeout)
        finally:
            if len(spare) < SPARE_CLIENTS:
                spare.append(client)
            else:
                await client.aclose()
