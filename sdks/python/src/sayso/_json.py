"""JSON in which no digit is lost."""

import json
from decimal import Decimal
from typing import Any

import simplejson
from pydantic import Secret, SecretBytes, SecretStr, TypeAdapter
from pydantic_core import to_jsonable_python

from ._types import Refused

_ANY: TypeAdapter[Any] = TypeAdapter(Any)


def dumps(value: Any) -> str:
    """Writes a `Decimal` as a number, digit for digit. Also takes models, dataclasses, dates, paths and the like."""
    try:
        plain = _ANY.dump_python(value, by_alias=True, round_trip=True)
        return simplejson.dumps(plain, default=_other, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise Refused("invalid", f"this cannot be shown to a reviewer as JSON: {error}") from error


def loads(text: str | bytes) -> Any:
    """Reads a number as a `Decimal` where a `float` would change its digits. Refuses duplicate keys."""
    try:
        return json.loads(text, parse_float=_number, parse_constant=_not_a_number, object_pairs_hook=_object)
    except (ValueError, RecursionError) as error:
        raise Refused("malformed", f"this is not JSON: {error}") from error


def _other(value: Any) -> Any:
    if isinstance(value, Secret | SecretStr | SecretBytes):
        raise TypeError("a secret would be shown, and then run, as asterisks")
    return to_jsonable_python(value)


def _number(text: str) -> float | Decimal:
    number = float(text)
    return number if repr(number) == text else Decimal(text)


def _not_a_number(text: str) -> None:
    raise ValueError(f"{text} is not a number")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise Refused("invalid", f"duplicate key {name[:100]!r}: two parsers could read it differently")
        fields[name] = value
    return fields
