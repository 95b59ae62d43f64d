"""From what a caller sent to a valid command, by way of one canonical JSON."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any, TypeVar, get_args, get_origin
from urllib.parse import parse_qsl

import orjson
from pydantic import BaseModel, TypeAdapter, ValidationError

from onceward.events import limits
from onceward.events.models import Command
from onceward.events.refusals import InvalidRequest

C = TypeVar("C", bound=Command)

_SURROGATE = re.compile("[\ud800-\udfff]").search
_NAME_CHARACTERS = 100
_WHOLE_NUMBERS = range(-(2**63), 2**63)


def parse(body: bytes) -> dict[str, Any]:
    """Read a body as a JSON object. An empty one has no fields."""
    try:
        value = orjson.loads(body or b"{}")
    except orjson.JSONDecodeError as error:
        try:
            # This parser lets NaN and lone surrogates through, for `canonical` to name their field.
            value = json.loads(body)
        except (ValueError, RecursionError):
            raise InvalidRequest.at("body", f"Not JSON: {error}") from None
    if not isinstance(value, dict):
        raise InvalidRequest.at("body", "Should be a JSON object")
    return value


def canonical(model: type[Command], fields: dict[str, Any]) -> dict[str, Any]:
    """Spell every field in camelCase, and refuse what no store could hold."""
    try:
        clean: dict[str, Any] = _clean(fields, _shape(model), 0)
    except _Fault as fault:
        raise InvalidRequest.at(_name(fault.path), fault.message) from None
    return clean


def validate(model: type[Command], fields: dict[str, Any]) -> tuple[Command, bytes]:
    """Return the command, and its JSON: the same bytes for any two requests that are the same."""
    text = text_of(fields)
    return from_json(model, text), text


def text_of(fields: dict[str, Any]) -> bytes:
    return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)


def from_json(model: type[C], text: bytes) -> C:
    try:
        command: C = model.__pydantic_validator__.validate_json(text, strict=True)
    except ValidationError as error:
        errors: dict[str, list[str]] = {}
        for fault in error.errors(include_url=False, include_input=False)[: limits.ERROR_FIELDS]:
            unknown = fault["type"] == "extra_forbidden"
            message = "Unknown field" if unknown else fault["msg"].removeprefix("Value error, ")
            errors.setdefault(_name(fault["loc"]), []).append(message)
        summary = "; ".join(f"{field}: {messages[0]}" for field, messages in errors.items())
        raise InvalidRequest(summary, errors=errors) from None
    return command


def from_query(model: type[Command], query: str) -> dict[str, Any]:
    try:
        return from_text(model, parse_qsl(query, keep_blank_values=True, errors="strict"))
    except UnicodeDecodeError:
        raise InvalidRequest.at("query", "Should be percent-encoded UTF-8") from None


def from_text(model: type[Command], pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Give each text its field's type. One that cannot take it is left for validation to name."""
    spellings, adapters = _shape(model).spellings, _adapters(model)
    texts: dict[str, list[str]] = {}
    for name, text in pairs:
        texts.setdefault(spellings.get(name, name), []).append(text)
    fields: dict[str, Any] = {}
    for name, given in texts.items():
        adapter, many = adapters.get(name, (None, False))
        if len(given) > 1 and not many:
            raise InvalidRequest.at(_name([name]), "Given more than once")
        fields[name] = given if many else given[0]
        if adapter:
            try:
                fields[name] = adapter.dump_python(
                    adapter.validate_python(fields[name]), mode="json"
                )
            except ValidationError as error:
                # Left as text, a number that is out of range would be called no number at all.
                if (fault := error.errors()[0])["type"].startswith(("greater_than", "less_than")):
                    raise InvalidRequest.at(name, fault["msg"]) from None
    return fields


def merge(fields: dict[str, Any], more: Mapping[str, Any]) -> None:
    for name, value in more.items():
        if fields.setdefault(name, value) != value:
            raise InvalidRequest.at(
                _name([name]), "Has one value in the URL and another in the body"
            )


@cache
def _adapters(model: type[Command]) -> dict[str, tuple[TypeAdapter[Any], bool]]:
    return {
        field.alias or name: (
            TypeAdapter(field.rebuild_annotation()),
            any(get_origin(a) is list for a in (field.annotation, *get_args(field.annotation))),
        )
        for name, field in model.model_fields.items()
    }


class _Shape:
    """The objects that may stand at one place in a command: models, or maps with free keys."""

    def __init__(self, annotations: Iterable[Any]) -> None:
        self._objects = [found for annotation in annotations for found in _objects(annotation)]
        self._fields = [
            (name, field)
            for found in self._objects
            if get_origin(found) is None
            for name, field in found.model_fields.items()
        ]
        self.spellings = {name: field.alias or name for name, field in self._fields}

    # Made on first use, since a model may contain itself.
    @cached_property
    def members(self) -> dict[str, "_Shape"]:
        return {
            alias: _Shape(field.annotation for other, field in self._fields if other == name)
            for name, alias in self.spellings.items()
        }

    @cached_property
    def others(self) -> "_Shape":
        return _Shape(get_args(found)[-1] for found in self._objects if get_origin(found))


def _objects(annotation: Any) -> Iterator[Any]:
    origin = get_origin(annotation)
    if origin in (dict, Mapping) or (
        isinstance(annotation, type) and issubclass(annotation, BaseModel)
    ):
        yield annotation
    else:
        for argument in get_args(annotation):
            yield from _objects(argument)


@cache
def _shape(model: type[Command]) -> _Shape:
    return _Shape([model])


class _Fault(Exception):
    def __init__(self, message: str) -> None:
        self.message = message
        self.path: list[str | int] = []


def _clean(value: Any, shape: _Shape, depth: int) -> Any:
    kind = type(value)
    if kind is str:
        if "\x00" in value or (not value.isascii() and _SURROGATE(value)):
            raise _Fault("Should be text with no NUL and no lone surrogate")
    elif kind is dict or kind is list:
        if depth == limits.JSON_DEPTH:
            raise _Fault(f"Nested more than {limits.JSON_DEPTH} deep")
        return _clean_members(value, shape, depth + 1)
    elif kind is float:
        if not math.isfinite(value):
            raise _Fault("Should be a finite number")
        # 5.0 and 5 are one JSON value.
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    elif kind is int and value not in _WHOLE_NUMBERS:
        raise _Fault("Too large a number")
    return value


def _clean_members(value: Any, shape: _Shape, depth: int) -> Any:
    place: Any = None
    try:
        if type(value) is list:
            items = []
            for place, item in enumerate(value):  # noqa: B007
                items.append(_clean(item, shape, depth))
            return items
        members = {}
        for name, member in value.items():
            place = shape.spellings.get(name, name)
            if place in members:
                raise _Fault("Given twice, in camelCase and in snake_case")
            if (inner := shape.members.get(place)) is None:
                _clean(name, inner := shape.others, depth)
            is_plain = type(member) is str and member.isascii() and "\x00" not in member
            members[place] = member if is_plain else _clean(member, inner, depth)
        return members
    except _Fault as fault:
        fault.path.insert(0, place)
        raise


def _name(path: Iterable[str | int]) -> str:
    name = ".".join(map(str, path))[:_NAME_CHARACTERS] or "body"
    return name.encode(errors="backslashreplace").decode()
