"""Have a person approve what your AI agent is about to do."""

from ._client import AsyncSayso, Sayso
from ._json import dumps, loads
from ._types import About, NotPermitted, Permit, Refused, Request, Result, SaysoError, Source, StillPending, Unavailable

__all__ = [
    "About",
    "AsyncSayso",
    "NotPermitted",
    "Permit",
    "Refused",
    "Request",
    "Result",
    "Sayso",
    "SaysoError",
    "Source",
    "StillPending",
    "Unavailable",
    "dumps",
    "loads",
]
