"""Finding fields that the log could not give back, or that an erasure would miss."""

from collections.abc import Callable, Iterator, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin
from uuid import UUID

from pydantic import BaseModel, PydanticUserError, SecretBytes, SecretStr
from pydantic.fields import FieldInfo

from onceward.events.models import Command, Model, Personal

_MARK = get_args(Personal)[1]
_WRITTEN_AS_TEXT = (str, date, time, timedelta, Decimal, UUID, Enum)
_SET = "a set has no fixed order: use a sorted list"
_ANYTHING = "its value would not be read back as the same type: name one, or pydantic.JsonValue"
_SECRET = "a secret is stored as asterisks: use Personal[str]"
_UNSTORABLE: dict[Any, str] = {
    Any: _ANYTHING,
    object: _ANYTHING,
    set: _SET,
    frozenset: _SET,
    Set: _SET,
    bytes: "JSON holds only text: use str, in hex or base64",
    SecretStr: _SECRET,
    SecretBytes: _SECRET,
    Callable: "a function cannot be stored: keep its name",
}


@cache
def stored_faults(model: type[Model]) -> tuple[str, ...]:
    """Check an event, a record or a row, and the models inside it."""
    faults = list(_unbuildable(model))
    for part in _models(model):
        for name, field in part.model_fields.items():
            if not (part is model and name == "record_id"):
                reasons = _reasons(field, is_nested=part is not model)
                faults += [f"{part.__name__}.{name} {reason}" for reason in reasons]
        for name in part.__private_attributes__:
            faults.append(f"{part.__name__}.{name} is private and so is not stored: rename it")
    if model.personal_fields:
        for name in model.model_computed_fields:
            faults.append(
                f"{model.__name__}.{name} is computed, and would keep Personal data past an "
                f"erasure: make it a plain property, or a Personal field"
            )
    return tuple(faults)


@cache
def command_faults(command: type[Command]) -> tuple[str, ...]:
    lax = (part for part in _models(command) if part.model_config.get("extra") != "forbid")
    return *_unbuildable(command), *(
        f"{part.__name__} is part of {command.__name__}, and would drop a misspelt field "
        f"without a word: derive it from Command"
        for part in lax
    )


def _unbuildable(model: type[Model]) -> Iterator[str]:
    try:
        model.model_rebuild()
    except (PydanticUserError, NameError) as error:
        reason = str(error).partition("\n")[0].partition(". ")[0]
        yield f"{model.__name__} has a field that JSON cannot hold ({reason}): change its type"


def _reasons(field: FieldInfo, is_nested: bool) -> Iterator[str]:
    types = list(_types(field.annotation))
    marked_inside = any(get_origin(t) is Annotated and _MARK in t.__metadata__ for t in types)
    if _MARK in field.metadata and is_nested:
        yield "is Personal inside another model, where erasure cannot see it: mark the outer field"
    elif marked_inside and _MARK not in field.metadata:
        yield "has Personal inside its type: put it outermost, as in Personal[str | None]"
    if _MARK in field.metadata and field.is_required():
        yield "is Personal: give it the default to have once erased"
    if field.exclude:
        yield "is excluded from JSON and so is not stored: remove exclude=True"
    if field.serialization_alias != field.validation_alias:
        yield "is written under one name and read under another: give it a single alias"
    if field.default_factory and not field.default_factory_takes_validated_data:
        first, second = (field.get_default(call_default_factory=True) for _ in range(2))
        if first != second or isinstance(first, date):
            yield "has a default that changes: take the time and new ids from the rule's context"
    for type_ in types:
        if reason := _type_reason(type_):
            yield f"cannot be stored, since {reason}"


def _type_reason(type_: Any) -> str:
    origin = get_origin(type_) or type_
    if origin in (Union, UnionType):
        classes = [option for option in get_args(type_) if isinstance(option, type)]
        if sum(issubclass(option, _WRITTEN_AS_TEXT) for option in classes) > 1:
            return "JSON spells its types alike: choose one, or use a field for each"
    if origin in (list, dict, tuple) and not get_args(type_):
        return _ANYTHING
    return next((reason for known, reason in _UNSTORABLE.items() if origin is known), "")


def _types(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _types(argument)


def _models(model: type[BaseModel]) -> list[type[BaseModel]]:
    """Return a model and every model inside it, each once."""
    found = [model]
    for part in found:
        for field in part.model_fields.values():
            for type_ in _types(field.annotation):
                if isinstance(type_, type) and issubclass(type_, BaseModel) and type_ not in found:
                    found.append(type_)
    return found
