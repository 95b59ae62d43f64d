"""The OpenAPI 3.1 document of a dialect, made from the declarations."""

import inspect
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from onceward.api import schemas
from onceward.api.dialects import Dialect
from onceward.api.queries import Query
from onceward.api.schemas import Schema, Schemas
from onceward.events import refusals
from onceward.events.operations import Endpoint, Operation, Write
from onceward.events.refusals import Refusal

_HOME = "#/components/schemas/"
_JSON = "application/json"

_OF_ANY_REQUEST: list[type[Refusal]] = [
    refusals.InvalidRequest,
    refusals.Unauthorized,
    refusals.PaymentRequired,
    refusals.InsufficientScope,
    refusals.TooManyRequests,
    refusals.WorkspaceRateLimited,
    refusals.InternalError,
    refusals.ServiceUnavailable,
]
_OF_ANY_WRITE: list[type[Refusal]] = [
    refusals.RequestTimeout,
    refusals.KeyInUse,
    refusals.KeyReused,
    refusals.RecordErased,
    refusals.PayloadTooLarge,
]

_ABOUT = """\
Each write is applied once, however often it is sent. Give it an `Idempotency-Key`, and after a \
network error, a key in flight, a 429, a 500 or a 503 send it again with the same key. If it did \
run, you get its first answer, marked `Idempotent-Replayed: true`.

Answers spell fields in camelCase. Requests may also use snake_case."""

_IF_MATCH = {
    "name": "If-Match",
    "in": "header",
    "description": 'Refuse unless the record is still at this version, such as `"3"`.',
    "schema": {"type": "string", "pattern": '^("[0-9]{1,15}"|[0-9]{1,15}|\\*)$'},
}
_FILE = {
    "description": "The file itself, not a form: CSV, TSV, JSON Lines, a JSON array or xlsx.",
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
_COMMITTED = {
    200: "Committed.",
    201: "Committed, with the record that it made.",
    202: "Committed, and its work goes on.",
}
_HELD = "With `data.approval`, it is held for approval and has not run."
_REPLAY_HEADERS = {
    "Idempotent-Replayed": "`true` where this is the stored answer to an earlier request.",
    "Original-Request-Id": "On a replay, the id of the request that ran.",
}
_WAIT_HEADER = {"Retry-After": "Seconds to wait, where a retry can succeed."}


def document(endpoints: Iterable[Endpoint], dialect: Dialect) -> dict[str, Any]:
    endpoints = list(endpoints)
    known = Schemas(endpoints, _HOME)
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in sorted(endpoints, key=lambda endpoint: endpoint.path):
        operation = _operation(endpoint, dialect, known)
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = operation
    headers = _usual_headers(dialect) | _REPLAY_HEADERS | _WAIT_HEADER
    return {
        "openapi": "3.1.0",
        "info": {
            "title": f"Onceward, {dialect.name} dialect",
            "version": version("onceward"),
            "description": _ABOUT,
        },
        "servers": [{"url": dialect.prefix}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            # No class has a dot in its name, so no domain can take this one.
            "schemas": {"Onceward.Error": schemas.failure(dialect), **known.definitions(paths)},
            "headers": {
                name: {"description": text, "schema": {"type": "string"}}
                for name, text in headers.items()
            },
        },
    }


def _operation(endpoint: Endpoint, dialect: Dialect, known: Schemas) -> dict[str, Any]:
    fields, required = known.fields(endpoint)
    parameters = [_parameter(name, "path", fields.pop(name), True) for name in endpoint.parameters]
    scopes = filter(None, (endpoint.scope, endpoint.other_scope))
    body: dict[str, Any] = {}
    if isinstance(endpoint, Write):
        key = schemas.key(endpoint, dialect)
        parameters.append(
            _parameter("Idempotency-Key", "header", key, endpoint.permanent_key is True)
        )
        parameters += [_IF_MATCH] if endpoint.record else []
    if endpoint.takes_file:
        del fields[schemas.ROWS]
        body = {"requestBody": _FILE}
    # An update is shown with a body, since only there can a null clear a field.
    if not isinstance(endpoint, Write) or (endpoint.takes_query and endpoint.method != "PATCH"):
        parameters += [_parameter(n, "query", s, n in required) for n, s in fields.items()]
    elif fields:
        schema = schemas.closed_object(fields, required)
        content = {_JSON: {"schema": schema}}
        body = {"requestBody": {"required": "required" in schema, "content": content}}
    return {
        "operationId": endpoint.name,
        "summary": endpoint.name.replace("_", " ").capitalize(),
        "description": endpoint.description,
        "tags": [endpoint.path.split("/")[1]],
        "security": [{"token": [scope]} for scope in scopes] or [{"token": []}],
        "parameters": parameters,
        **body,
        **({"x-job": _job(endpoint)} if isinstance(endpoint, Operation) else {}),
        "responses": _successes(endpoint, dialect, known) | _failures(endpoint, dialect),
    }


def _job(operation: Operation) -> dict[str, bool]:
    """Mark an operation that a job can run, and say what such a job can do."""
    importing = operation.importing
    return {"updates": bool(importing.update), "undoable": bool(importing.remove)}


def _parameter(name: str, place: str, schema: Schema, required: bool) -> dict[str, Any]:
    schema = dict(schema)
    about = {"description": schema.pop("description")} if "description" in schema else {}
    # A URL has no way to say null.
    if choices := [choice for choice in schema.pop("anyOf", ()) if choice != {"type": "null"}]:
        schema |= choices[0] if len(choices) == 1 else {"anyOf": choices}
    return {"name": name, "in": place, "required": required, **about, "schema": schema}


def _successes(endpoint: Endpoint, dialect: Dialect, known: Schemas) -> dict[str, Any]:
    headers = _usual_headers(dialect)
    if isinstance(endpoint, Query) and endpoint.downloads:
        return {"200": _response("A file, with no envelope.", headers, {"*/*": {}})}
    meanings = {200: "Found."}
    if isinstance(endpoint, Write):
        headers |= _REPLAY_HEADERS
        meanings = {status: _COMMITTED[status] for status in endpoint.statuses}
    if schemas.may_be_held(endpoint):
        runs = meanings.get(schemas.HELD)
        meanings[schemas.HELD] = f"{runs}\n\n{_HELD}" if runs else _HELD
    return {
        str(status): _response(
            about, headers, {_JSON: {"schema": known.success(endpoint, dialect, status)}}
        )
        for status, about in meanings.items()
    }


def _failures(endpoint: Endpoint, dialect: Dialect) -> dict[str, Any]:
    possible = [*endpoint.refusals, *_OF_ANY_REQUEST]
    if endpoint.parameters:
        possible.append(refusals.NotFound)
    if isinstance(endpoint, Write):
        possible += _OF_ANY_WRITE + ([refusals.VersionMismatch] if endpoint.record else [])
    causes: dict[str, list[str]] = {}
    for refusal in dict.fromkeys(possible):
        status, code = dialect.translate(refusal.status, refusal.code, refusal.strategy)
        causes.setdefault(str(status), []).append(f"`{code}`: {inspect.getdoc(refusal)}")
    causes["default"] = ["Any other refusal."]
    content = {_JSON: {"schema": {"$ref": f"{_HOME}Onceward.Error"}}}
    return {
        status: _response("\n\n".join(lines), ["x-request-id", *_WAIT_HEADER], content)
        for status, lines in sorted(causes.items())
    }


def _response(about: str, headers: Iterable[str], content: dict[str, Any]) -> dict[str, Any]:
    references = {name: {"$ref": f"#/components/headers/{name}"} for name in headers}
    return {"description": about, "headers": references, "content": content}


def _usual_headers(dialect: Dialect) -> dict[str, str]:
    limit, remaining, reset = (name.decode() for name in dialect.quota_headers)
    unit = "as a Unix time" if dialect.reset_is_a_time else "in seconds from now"
    return {
        "x-request-id": "This request's id, by which it can be traced.",
        limit: "The size of the rate window with the least left.",
        remaining: "What is left of it.",
        reset: f"When it next has more room, {unit}.",
    }
