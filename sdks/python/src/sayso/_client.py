"""The client, and its async twin."""

import copy
import functools
import inspect
import os
import re
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any, Self, TypeVar, Unpack, cast

from ._binding import Binding
from ._gate import Gate, Steps
from ._transport import Transport
from ._types import About, Permit, Request, Result

R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])


class Sayso:
    """An agent's way to a Sayso server. It may be shared between threads; `aio` has the same calls for asyncio.

    `url` and `token` default to `SAYSO_URL` and `SAYSO_TOKEN`. `patience` is how many seconds a waiting call keeps
    trying while the server is away.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, patience: float = 300) -> None:
        url = (url or os.environ.get("SAYSO_URL") or "http://127.0.0.1:7296").strip().rstrip("/")
        token = (token or os.environ.get("SAYSO_TOKEN", "")).strip()
        if not re.fullmatch(r"(?i)https?://[^\s?#@]+", url):
            raise ValueError("Sayso's URL must look like https://sayso.example.com")
        if not re.match(r"(?i)https:|http://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/|$)", url):
            raise ValueError(f"{url} would carry the key unencrypted; plain http:// is for this computer only")
        if not re.fullmatch(r"[!-~]+", token):
            raise ValueError("Set SAYSO_TOKEN to an agent's key. `sayso agent create NAME` makes one.")
        self._gate = Gate(url, patience)
        self._transport = Transport(url, token)
        self._about: About = {}

    @property
    def aio(self) -> "AsyncSayso":
        return AsyncSayso(self)

    def using(self, **about: Unpack[About]) -> Self:
        """A client that says this of every request, such as who asked and in which chat. Connections are shared."""
        client = copy.copy(self)
        client._about = self._about | about
        return client

    def guard(
        self,
        tool: str | None = None,
        *,
        describe: Callable[..., About] | None = None,
        local: Collection[str] = (),
        **about: Unpack[About],
    ) -> Callable[[F], F]:
        """Makes a function, plain or async, wait for permission. The tool is named after it unless `tool` is given.

        `describe` is called with the same arguments, and adds what depends on them. Parameters named in `local`,
        such as a database connection, are passed on without being sent.
        """
        if callable(tool):
            raise TypeError("Write @sayso.guard(), with the parentheses.")

        def decorate(function: F) -> F:
            if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
                raise TypeError("A generator runs after its call has returned, so it cannot be guarded.")

            def begin(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Binding[Any], Steps[Permit]]:
                binding = Binding(function, local)
                said = about | describe(*args, **kwargs) if describe else about
                return binding, self._permit(tool or function.__name__, binding.take(args, kwargs), said)

            def blocking(*args: Any, **kwargs: Any) -> Any:
                binding, steps = begin(args, kwargs)
                return self.run(self._transport.drive(steps), lambda approved: binding.call_with(approved)())

            async def awaiting(*args: Any, **kwargs: Any) -> Any:
                binding, steps = begin(args, kwargs)
                permit = await self._transport.drive_async(steps)
                return await self.aio.run(permit, lambda approved: binding.call_with(approved)())

            return cast(F, functools.wraps(function)(awaiting if inspect.iscoroutinefunction(function) else blocking))

        return decorate

    def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        *,
        allow_text: bool | None = None,
        fallback: str | None = None,
        **about: Unpack[About],
    ) -> Result:
        """Waits for a person's judgement. The result's `answer` is None when there was none."""
        return self._transport.drive(self._ask(question, options, allow_text, fallback, about))

    def submit(self, tool: str, arguments: Any = None, **about: Unpack[About]) -> Request:
        """Stores a request and returns at once. Any process with this agent's key can `resume` it."""
        return self._transport.drive(self._submit(tool, arguments, about))

    def resume(self, id: str, function: Callable[..., R], *, timeout: float | None = None) -> R:
        """Waits for a submitted request, and calls `function` with its approved arguments by name."""
        if inspect.iscoroutinefunction(function):
            raise TypeError("An async function is resumed with sayso.aio.resume.")
        binding = Binding(function)
        return self.run(self.claim(id, timeout=timeout), lambda approved: binding.call_with(approved)())

    def withdraw(self, id: str) -> Request:
        return self._transport.drive(self._gate.withdraw(id))

    def permit(self, tool: str, arguments: Any = None, **about: Unpack[About]) -> Permit:
        """Submits and waits for permission. Follow it with `run` or `report`."""
        return self._transport.drive(self._permit(tool, arguments, about))

    def claim(self, id: str, *, timeout: float | None = None) -> Permit:
        """Waits for a submitted request's permission. Follow it with `run` or `report`."""
        return self._transport.drive(self._gate.claim(id, timeout))

    def run(self, permit: Permit, function: Callable[[Any], R]) -> R:
        """Calls `function` with the approved arguments as one value, and reports the outcome."""
        try:
            value = function(permit.arguments)
        except Exception as error:
            self.report(permit, error)
            raise
        self.report(permit)
        return value

    def report(self, permit: Permit, error: object = None) -> None:
        """Records that it ran, and with an `error` that it failed. If that cannot be done, a warning is logged."""
        self._transport.drive(self._gate.report(permit, error))

    def _permit(self, tool: str, arguments: Any, about: About) -> Steps[Permit]:
        return self._gate.permit(tool, arguments, self._about | about)

    def _submit(self, tool: str, arguments: Any, about: About) -> Steps[Request]:
        return self._gate.submit({**self._about, **about, "tool": tool, "arguments": arguments})

    def _ask(
        self, title: str, options: Sequence[str] | None, allow_text: bool | None, fallback: str | None, about: About
    ) -> Steps[Result]:
        question = {"options": options, "allow_text": allow_text, "fallback": fallback}
        return self._gate.ask(question, {**self._about, **about, "title": title})


class AsyncSayso:
    """The calls of `Sayso` for asyncio. Cancelling a waiting `ask`, `permit` or guarded call withdraws its request."""

    def __init__(self, client: Sayso) -> None:
        self._client, self._gate, self._drive = client, client._gate, client._transport.drive_async

    async def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        *,
        allow_text: bool | None = None,
        fallback: str | None = None,
        **about: Unpack[About],
    ) -> Result:
        return await self._drive(self._client._ask(question, options, allow_text, fallback, about))

    async def submit(self, tool: str, arguments: Any = None, **about: Unpack[About]) -> Request:
        return await self._drive(self._client._submit(tool, arguments, about))

    async def resume(self, id: str, function: Callable[..., Awaitable[R] | R], *, timeout: float | None = None) -> R:
        binding = Binding(function)
        return await self.run(await self.claim(id, timeout=timeout), lambda approved: binding.call_with(approved)())

    async def withdraw(self, id: str) -> Request:
        return await self._drive(self._gate.withdraw(id))

    async def permit(self, tool: str, arguments: Any = None, **about: Unpack[About]) -> Permit:
        return await self._drive(self._client._permit(tool, arguments, about))

    async def claim(self, id: str, *, timeout: float | None = None) -> Permit:
        return await self._drive(self._gate.claim(id, timeout))

    async def run(self, permit: Permit, function: Callable[[Any], Awaitable[R] | R]) -> R:
        try:
            returned = function(permit.arguments)
            value = cast(R, await returned if inspect.isawaitable(returned) else returned)
        except Exception as error:
            await self.report(permit, error)
            raise
        await self.report(permit)
        return value

    async def report(self, permit: Permit, error: object = None) -> None:
        await self._drive(self._gate.report(permit, error))
