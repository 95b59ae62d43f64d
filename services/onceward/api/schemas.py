"""JSON Schemas of what each endpoint takes and gives, for OpenAPI and MCP alike."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias, get_args

import orjson
from pydantic.alias_generators import to_snake
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema
from pydantic_core import core_schema

from onceward.api.dialects import Dialect
from onceward.api.mcp.excerpts import Excerpt
from onceward.api.queries import Query
from onceward.approvals.domain import Held
from onceward.events.models import Deleted, Model
from onceward.events.operations import Endpoint, Operation, Write
from onceward.events.refusals import Strategy
from onceward.keys import UUID

Schema: TypeAlias = dict[str, Any]

ROWS = "rows"
"""The argument that stands for a file over MCP."""

HELD = 202
"""The status of a write that waits for approval."""

_TEXT: Schema = {"type": "string"}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Schema:
        # A client that filled in a default of null would clear that field in an update.
        found = super().default_schema(schema)
        return {k: v for k, v in found.items() if (k, v) != ("default", None)}


class Schemas:
    """`home` is where a document keeps the definitions that its schemas refer to."""

    def __init__(self, endpoints: Iterable[Endpoint], home: str) -> None:
        wanted: dict[tuple[type[Model], JsonSchemaMode], None] = {}
        for endpoint in endpoints:
            wanted[endpoint.command, "validation"] = None
            wanted |= {(answer, "serialization"): None for answer in answers_of(endpoint)}
        self._home = home
        self._references, found = models_json_schema(
            list(wanted), ref_template=home + "{model}", schema_generator=_Generator
        )
        self._definitions: dict[str, Schema] = found["$defs"]

    def fields(self, endpoint: Endpoint) -> tuple[dict[str, Schema], list[str]]:
        """Return all that an endpoint takes, in its path or not, and the names that it needs."""
        command = self._definitions[self._name(self._references[endpoint.command, "validation"])]
        fields = dict(command["properties"])
        if isinstance(endpoint, Write) and endpoint.record:
            label = to_snake(endpoint.record.__name__).replace("_", " ")
            fields = {"id": {**_TEXT, "description": f"The id of the {label}."}} | fields
        return fields, list(dict.fromkeys([*endpoint.parameters, *command.get("required", ())]))

    def success(self, endpoint: Endpoint, dialect: Dialect, status: int | None = None) -> Schema:
        answers = answers_of(endpoint, status)
        choices = [self._references[answer, "serialization"] for answer in answers]
        data = {"anyOf": choices} if len(choices) > 1 else choices[0] if choices else {}
        members = _described(orjson.loads(dialect.success(b"null")))["properties"]
        if isinstance(endpoint, Query) and endpoint.next_name:
            data = {"type": "array", "items": data}
            return _all_of({**members, "data": data, endpoint.next_name: _next(endpoint)})
        return _all_of({**members, "data": data})

    def definitions(self, document: object) -> dict[str, Schema]:
        """Return the definitions that `document` refers to, directly or through others."""
        found: dict[str, Schema] = {}
        unread = [document]
        while unread:
            for name in map(self._name, _references_in(unread.pop())):
                if name in self._definitions and name not in found:
                    found[name] = self._definitions[name]
                    unread.append(found[name])
        return dict(sorted(found.items()))

    def _name(self, reference: Schema) -> str:
        return str(reference["$ref"]).removeprefix(self._home)


def answers_of(endpoint: Endpoint, status: int | None = None) -> list[type[Model]]:
    """Return what the data may be, with this status or any. None at all means anything."""
    if isinstance(endpoint, Query) and endpoint.downloads:
        return [Excerpt]  # Over MCP. REST gives the file itself.
    answers = list(endpoint.answers)
    if isinstance(endpoint, Operation) and endpoint.record in answers and status != 201:
        answers.insert(0 if endpoint.method == "DELETE" else len(answers), Deleted)
    if isinstance(endpoint, Write) and status not in (None, *endpoint.statuses):
        answers = []
    if may_be_held(endpoint) and status in (None, HELD):
        answers.append(Held)
    return answers


def may_be_held(endpoint: Endpoint) -> bool:
    return isinstance(endpoint, Write) and (endpoint.sensitive or endpoint.sometimes_sensitive)


def failure(dialect: Dialect) -> Schema:
    """Describe an error by having the dialect wrap schemas as it would wrap values."""
    error: Any = {"code": _Leaf(_TEXT), "message": _Leaf(_TEXT), "details": _Leaf(type="object")}
    strategy: Any = _Leaf(_TEXT, enum=list(get_args(Strategy)))
    request_id: Any = _Leaf(_TEXT)
    return _described(dialect.error_envelope(error, strategy, request_id))


def key(write: Write, dialect: Dialect) -> Schema:
    advice = "Make one up for each new request, and send the same one with every retry of it."
    if write.permanent_key is True:
        pattern = UUID.pattern.replace("a-f", "a-fA-F")
        return {**_TEXT, "pattern": f"^{pattern}$", "description": f"A UUID. {advice}"}
    return {**_TEXT, **dialect.key_schema, "description": f"{dialect.key_rule}. {advice}"}


def closed_object(fields: dict[str, Schema], required: Iterable[str]) -> Schema:
    schema = {"type": "object", "properties": fields, "additionalProperties": False}
    needed = [name for name in required if name in fields]
    return schema | {"required": needed} if needed else schema


class _Leaf(Schema):
    """A schema that stands where an envelope has a value."""


def _described(value: object) -> Schema:
    if isinstance(value, _Leaf):
        return dict(value)
    if isinstance(value, dict):
        members = {name: _described(member) for name, member in value.items()}
        return _all_of(members, but="details")
    return {"const": value}


def _all_of(members: dict[str, Schema], but: str = "") -> Schema:
    return {"type": "object", "properties": members, "required": [m for m in members if m != but]}


def _next(query: Query) -> Schema:
    if query.next_name == "nextCursor":
        advice = "Pass it as `cursor` for the next page. Null on the last one."
        return {"type": ["string", "null"], "description": advice}
    return {"type": "integer", "description": "The position to go on from."}


def _references_in(value: object) -> Iterator[Schema]:
    if isinstance(value, dict) and isinstance(value.get("$ref"), str):
        yield value
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _references_in(member)
