"""A cell's text as the JSON value that a field wants, and a value as a cell's text."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from onceward.files.numbers import Numbers
from onceward.files.problems import quoted

Schema = Mapping[str, Any]
Convert = Callable[[str], Any]

# The first that a cell has is the one that splits it, so "Trees, large; Edging" is two items.
_LIST_SEPARATORS = (":::", "\n", ";", "|", ",")
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "on"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "off"), False),
}


class Converters:
    """Builds converters from one command's JSON schema."""

    def __init__(self, definitions: Mapping[str, Schema], numbers: Numbers) -> None:
        self._definitions = definitions
        self._numbers = numbers

    def resolve(self, schema: Schema) -> Schema:
        """The schema without references and `null`. A choice of types has no type."""
        if "$ref" in schema:
            return self.resolve(self._definitions[schema["$ref"].rpartition("/")[2]])
        choices = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
        if len(choices) == 1:
            return self.resolve(choices[0])
        if choices and all(each.get("type") in ("integer", "number") for each in choices):
            return {"type": "number"}
        return schema

    def member(self, schema: Schema, name: str) -> Schema:
        found = schema.get("properties", {}).get(name) or schema.get("additionalProperties")
        return self.resolve(found) if isinstance(found, Mapping) else {}

    def of(self, schema: Schema) -> Convert | None:
        """None where the text is the value."""
        match schema.get("type"):
            case "integer":
                return self._numbers.integer
            case "number":
                return self._numbers.real
            case "boolean":
                return _boolean
            case "array":
                return partial(self._list, self.resolve(schema.get("items", {})))
            case "object":
                return partial(_object, self.member(schema, "").get("type") == "string")
            case "string" if "enum" in schema:
                return partial(_choice, schema["enum"])
        return None

    def _list(self, item: Schema, text: str) -> list[Any]:
        items = split_list(text)
        if convert := self.of(item):
            return [convert(each) if isinstance(each, str) else each for each in items]
        return items


def split_list(text: str) -> list[Any]:
    if text.startswith("[") and isinstance(items := _json(text), list):
        return items
    for separator in _LIST_SEPARATORS:
        if separator in text:
            return list(filter(None, map(str.strip, text.split(separator))))
    return [text]


def as_cell(value: object) -> str:
    """The text that reads back as this value: plain where that is exact, or else JSON."""
    if isinstance(value, str):
        return value
    if value is None or value == [] or value == {}:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1 << 53:
        return str(int(value))
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        text = ", ".join(value)
        if text and split_list(text.strip()) == value:
            return text
    return _encode(value)


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _object(of_texts: bool, text: str) -> dict[str, Any]:
    value = _json(text)
    if not isinstance(value, dict):
        raise ValueError(f'{quoted(text)} is not a JSON object, such as {{"name": "value"}}')
    if of_texts:
        return {name: None if each is None else as_cell(each) for name, each in value.items()}
    return value


def _boolean(text: str) -> bool:
    try:
        return _BOOLEANS[text.strip().lower()]
    except KeyError:
        raise ValueError(f"{quoted(text)} is neither true nor false") from None


def _choice(choices: list[str], text: str) -> str:
    alike = [choice for choice in choices if choice.casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else text


_encode = json.JSONEncoder(ensure_ascii=False).encode
