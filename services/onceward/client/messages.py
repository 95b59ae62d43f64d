"""Requests and answers as values, apart from any way of sending them."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from typing import Any, BinaryIO, TypeAlias
from urllib.parse import quote, urlencode

from msgspec import Struct, to_builtins

from onceward.client.errors import BadArgument

CHUNK_BYTES = 256 * 1024

Fields: TypeAlias = Mapping[str, Any]

_PARAMETER = re.compile(r"\{(\w+)\}")
# Faster encoders turn NaN into null, and a null clears a field.
_encode = json.JSONEncoder(
    ensure_ascii=False,
    allow_nan=False,
    separators=(",", ":"),
    default=lambda value: dict(value) if isinstance(value, Mapping) else to_builtins(value),
).encode


class Upload:
    """A file that every attempt reads again from its start, a chunk at a time."""

    def __init__(self, file: BinaryIO, on_sent: Callable[[int], object] | None = None) -> None:
        self.size = file.seek(0, os.SEEK_END)
        self._file = file
        self._on_sent = on_sent

    def __iter__(self) -> Iterator[bytes]:
        sent = self._file.seek(0)
        while sent < self.size:
            if not (chunk := self._file.read(min(CHUNK_BYTES, self.size - sent))):
                raise BadArgument("the file shrank while it was being sent; send it again")
            yield chunk
            sent += len(chunk)
            if self._on_sent:
                self._on_sent(sent)


class Request(Struct):
    method: str
    url: str
    headers: dict[str, str]
    body: bytes | Upload | None
    timeout_seconds: float
    """The longest silence, not the longest request."""
    streams: bool = False


class Response(Struct):
    status: int
    headers: Mapping[str, str]
    body: bytes = b""
    chunks: Any = None
    """Where a request streams and succeeds, its driver's generator in place of the body."""


class Reply(Struct):
    """A success. `data` is its JSON, with fields in camelCase."""

    status: int
    body: dict[str, Any]
    headers: Mapping[str, str]
    key: str | None

    @property
    def data(self) -> Any:
        return self.body["data"]

    @property
    def request_id(self) -> str:
        return self.headers.get("x-request-id", "")

    @property
    def replayed(self) -> bool:
        """Whether this is the stored answer to an earlier request with the same key."""
        return "idempotent-replayed" in self.headers

    @property
    def original_request_id(self) -> str:
        """The request that really ran."""
        return self.headers.get("original-request-id") or self.request_id


def given(**fields: object) -> Fields:
    """Leave out what is None. To a key, a null and an absent field are different requests."""
    return {name: value for name, value in fields.items() if value is not None}


def fill(path: str, fields: dict[str, Any]) -> str:
    """Move the fields that a path names into it."""

    def segment(match: re.Match[str]) -> str:
        name = match[1]
        snake = re.sub("[A-Z]", r"_\g<0>", name).lower()
        value = fields.pop(name if name in fields else snake, None)
        # Servers unquote a path before they route it, so these would reach another operation.
        if value in (None, "", ".", "..") or "/" in str(value):
            raise BadArgument(f"{snake} should be an id, and {value!r} is not one")
        return quote(str(value), safe="", errors="backslashreplace")

    return _PARAMETER.sub(segment, path)


def body_of(fields: Fields) -> bytes:
    try:
        return _encode(fields).encode()
    except (TypeError, ValueError) as error:
        raise BadArgument(f"a field cannot be sent as JSON: {error}") from None


def query_of(fields: Fields) -> str:
    pairs = [
        (name, _text(each))
        for name, value in fields.items()
        for each in (value if isinstance(value, list | tuple) else [value])
        if each is not None
    ]
    return f"?{urlencode(pairs, errors='backslashreplace')}" if pairs else ""


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)
