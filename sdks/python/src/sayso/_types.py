"""What is sent, what comes back, and how a call can fail."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Required, TypedDict

from pydantic import BaseModel, ConfigDict

Status = Literal[
    "pending", "approved", "rejected", "answered", "proceeded", "expired", "withdrawn", "denied", "allowed"
]


class Request(BaseModel):
    """A stored request. Keep its `id` to resume it later."""

    model_config = ConfigDict(strict=True, frozen=True)

    id: str
    status: Status
    because: list[str]
    deadline: str | None


class Result(BaseModel):
    """How a request ended. `message` says so in words that a model can act on."""

    model_config = ConfigDict(strict=True, frozen=True)

    run: bool
    status: Status
    message: str
    arguments: Any = None
    reason: str | None = None
    answer: str | None = None


@dataclass(frozen=True)
class Permit:
    """Permission to run once, with these arguments."""

    id: str
    arguments: Any
    claimant: str | None


class Source(TypedDict, total=False):
    """The chat, run or investigation that a request came from."""

    kind: Required[Literal["chat", "run", "investigation"]]
    id: str
    url: str
    excerpt: str


class About(TypedDict, total=False):
    """What the reviewer is told, and how to wait for them."""

    title: str
    summary: str
    details: str
    impact: int
    categories: Sequence[str]
    requested_by: str
    source: Source
    context: Mapping[str, Any]
    key: str
    timeout: float
    on_pending: Callable[[Request], object]


class SaysoError(Exception):
    """Nothing ran. The text says why, and can be given to a model."""


class NotPermitted(SaysoError):
    """It was rejected or denied, or it expired or was withdrawn."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return self.result.message


class StillPending(SaysoError):
    """Nobody has decided yet. The request is still there, and can be resumed again."""


class Unavailable(SaysoError):
    """No answer could be had from the server."""


class Refused(SaysoError):
    """The call itself is wrong. `code` is the API's, such as `unauthorized` or `already_claimed`."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    def __str__(self) -> str:
        return f"Sayso refused the call: {self.detail.rstrip('.')}. Nothing ran."
