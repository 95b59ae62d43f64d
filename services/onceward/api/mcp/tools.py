"""Endpoints as tools: how each is described, and how its arguments become a call."""

import inspect
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import orjson
from pydantic.alias_generators import to_camel, to_snake

from onceward.access.callers import Caller
from onceward.api import schemas
from onceward.api.calls import Call
from onceward.api.dialects import Dialect
from onceward.api.schemas import Schema, Schemas
from onceward.events.operations import Endpoint, Operation, Write
from onceward.events.refusals import InvalidRequest, Refusal

_IF_MATCH = "ifMatch"
_IS_VERSION = re.compile("[0-9]{1,15}").fullmatch
_VERSION: Schema = {
    "type": "integer",
    "minimum": 1,
    "description": "Refuse unless the record is still at this `version`.",
}
_ROWS: Schema = {
    "type": "array",
    "items": {"type": "object"},
    "minItems": 1,
    "description": "One object for each row, with the fields of the operation.",
}
_HELD = (
    "If this call needs approval, nothing runs yet and the result holds `data.approval`. "
    "Have a person approve it at its `url`, then call `run_approval` with its `id`."
)


class Tools:
    def __init__(self, endpoints: Iterable[Endpoint], dialect: Dialect) -> None:
        self._dialect = dialect
        self.endpoints = {endpoint.name: endpoint for endpoint in endpoints}

    def shown_to(self, caller: Caller) -> list[orjson.Fragment]:
        allowed = [endpoint for endpoint in self.endpoints.values() if _may(caller, endpoint)]
        writes = [endpoint for endpoint in allowed if isinstance(endpoint, Write)]
        # A write with no scope of its own, such as a job's, needs that of the operation it runs.
        if not any(w.scope and (isinstance(w, Operation) or w.sensitive) for w in writes):
            allowed = [e for e in allowed if e.scope or e not in writes]
        return [self._tools[endpoint.name] for endpoint in allowed]

    @cached_property
    def _tools(self) -> dict[str, orjson.Fragment]:
        known = Schemas(self.endpoints.values(), "#/$defs/")
        return {
            name: orjson.Fragment(orjson.dumps(_tool(e, self._dialect, known)))
            for name, e in self.endpoints.items()
        }


def fill(call: Call, endpoint: Endpoint, arguments: dict[str, Any]) -> None:
    """Put each argument where the call's REST twin has it, so that the two are one request."""
    dialect = call.dialect
    call.endpoint, call.body, call.key_name = endpoint, arguments, dialect.key_argument
    try:
        key = _take(arguments, dialect.key_argument)
        if "id" in endpoint.parameters:
            if not (id_ := _take(arguments, "id", int)):
                raise InvalidRequest.at("id", "Field required")
            call.parameters = {"id": id_}
        if isinstance(endpoint, Write):
            call.key, call.if_match = key, _take(arguments, _IF_MATCH, int)
            if call.if_match is not None and not _IS_VERSION(call.if_match):
                raise InvalidRequest.at(_IF_MATCH, "Should be a record's version, such as 3")
            if key is None and dialect.tools_need_a_key:
                raise InvalidRequest.at(dialect.key_argument, "Field required")
    except Refusal as fault:
        call.fault = fault


def _take(arguments: dict[str, Any], name: str, *also: type) -> str | None:
    """Remove an argument, in either spelling, and return it as the text of a header or a path."""
    given = [arguments.pop(s) for s in {to_camel(name), to_snake(name)} if s in arguments]
    if len(given) > 1:
        raise InvalidRequest.at(name, "Given twice, in camelCase and in snake_case")
    if not given or given[0] is None:
        return None
    if type(given[0]) not in (str, *also):
        raise InvalidRequest.at(name, "Should be text" + " or a whole number" * bool(also))
    return str(given[0])


def _may(caller: Caller, endpoint: Endpoint) -> bool:
    try:
        caller.require([endpoint.feature], [endpoint.scope_for(caller.scopes)])
    except Refusal:
        return False
    return caller.needs_approval or not endpoint.needs_approval_only


def _tool(endpoint: Endpoint, dialect: Dialect, known: Schemas) -> dict[str, Any]:
    takes = _arguments(endpoint, dialect, known)
    # Some clients check a failure against this too.
    gives = {
        "type": "object",
        "anyOf": [known.success(endpoint, dialect), schemas.failure(dialect)],
    }
    # A client throws away a result that does not fit, though the write has happened. And an answer
    # that was stored before its record gained a field lacks that field.
    lenient = {
        name: {word: value for word, value in schema.items() if word != "required"}
        for name, schema in known.definitions(gives).items()
    }
    return {
        "name": endpoint.name,
        "title": endpoint.name.replace("_", " ").capitalize(),
        "description": _description(endpoint, dialect),
        "inputSchema": _with(takes, known.definitions(takes)),
        "outputSchema": _with(gives, lenient),
        "annotations": _hints(endpoint, dialect),
    }


def _with(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    return schema | {"$defs": definitions} if definitions else schema


def _arguments(endpoint: Endpoint, dialect: Dialect, known: Schemas) -> Schema:
    fields, required = known.fields(endpoint)
    if isinstance(endpoint, Write):
        if endpoint.takes_file:
            fields[schemas.ROWS] = _ROWS
            required.append(schemas.ROWS)
        if endpoint.record:
            fields[_IF_MATCH] = _VERSION
        fields[dialect.key_argument] = schemas.key(endpoint, dialect)
        if _needs_a_key(endpoint, dialect):
            required.append(dialect.key_argument)
    return schemas.closed_object(fields, required)


def _needs_a_key(write: Write, dialect: Dialect) -> bool:
    return dialect.tools_need_a_key or write.permanent_key is True


def _description(endpoint: Endpoint, dialect: Dialect) -> str:
    parts = [endpoint.description]
    if schemas.may_be_held(endpoint):
        parts.append(_HELD)
    refusals = [
        f"- `{dialect.translate(r.status, r.code, r.strategy)[1]}`: {inspect.getdoc(r)}"
        for r in endpoint.refusals
    ]
    if refusals:
        parts.append("\n".join(["It may refuse with:", *refusals]))
    return "\n\n".join(parts)


def _hints(endpoint: Endpoint, dialect: Dialect) -> dict[str, bool]:
    method = endpoint.method
    only_adds = method == "POST" and not (endpoint.parameters or schemas.may_be_held(endpoint))
    keyed = isinstance(endpoint, Write) and _needs_a_key(endpoint, dialect)
    return {
        "readOnlyHint": method == "GET",
        "destructiveHint": method != "GET" and not only_adds,
        "idempotentHint": keyed or method in ("GET", "PUT", "DELETE"),
        "openWorldHint": False,
    }
