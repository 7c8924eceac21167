"""Turns a call of a Python function into named arguments, and approved arguments back into a call."""

import inspect
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from simplejson import RawJSON

from ._json import dumps, loads
from ._types import Refused

R = TypeVar("R")
_adapter = lru_cache(maxsize=1024)(TypeAdapter[Any])


class Binding(Generic[R]):
    """One call of a function. Parameters named in `local` stay in this process, and the reviewer does not see them."""

    def __init__(self, function: Callable[..., R], local: Collection[str] = ()) -> None:
        self._function = function
        self._signature = inspect.signature(function)
        self._local = {"self", "cls", *local}
        self._kept: dict[str, Any] = {}
        self._hints: dict[str, Any] = {}
        # Annotations may name what is imported only for type checkers, and not every callable has any.
        with suppress(NameError, TypeError):
            self._hints = get_type_hints(function)
        for parameter in self._signature.parameters.values():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                self._hints.pop(parameter.name, None)

    def take(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> RawJSON:
        """The arguments to show, defaults included."""
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        self._kept = {name: value for name, value in bound.arguments.items() if name in self._local}
        given = {name: value for name, value in bound.arguments.items() if name not in self._local}
        for name, value in given.items():
            if value is None or name not in self._hints:
                self._hints[name] = type(value)
        text = dumps(given)
        # Find out now, and not after a person has read it, whether they can be turned back into a call.
        self.call_with(loads(text))
        return RawJSON(text)

    def call_with(self, approved: Any) -> Callable[[], R]:
        """The function, ready to be called with these arguments as the types that it declares."""
        approved = {} if approved is None else approved
        if not isinstance(approved, dict):
            raise Refused("invalid", "the arguments are not an object, so they fit no function's parameters")
        values = {name: self._restore(name, value) for name, value in approved.items()} | self._kept
        if values.keys() == self._signature.parameters.keys():
            bound = self._signature.bind_partial()
            bound.arguments.update(values)
            return partial(self._function, *bound.args, **bound.kwargs)
        return partial(self._function, **values)

    def _restore(self, name: str, value: Any) -> Any:
        if value is None or name not in self._hints:
            return value
        try:
            return _adapter(self._hints[name]).validate_python(value)
        except (ValidationError, PydanticUserError) as error:
            raise Refused("invalid", f"the argument {name} cannot be read back as {self._hints[name]}") from error
