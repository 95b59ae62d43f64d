"""The reads that every kind of record with a path gets: one by id, now or then, and a list."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, create_model

from onceward.access.callers import AUDIT_SCOPE
from onceward.api.paging import Page, Paged
from onceward.api.queries import Query, Reading
from onceward.audit import moments
from onceward.events import ids
from onceward.events.catalog import Catalog
from onceward.events.kinds import Kind
from onceward.events.models import Command
from onceward.events.refusals import InvalidRequest, NotFound, RecordErased
from onceward.events.sql import together
from onceward.history import revisions
from onceward.projections import states

_Moment = Annotated[
    moments.Moment, BeforeValidator(moments.parse, json_schema_input_type=int | str)
]


class OneRecord(Command):
    id: str
    """The record's id."""


class OneRecordAsOf(OneRecord):
    as_of: _Moment | None = None
    """Give it as it was at this position of the log, or time with offset. Needs `audit:read`."""


def queries(catalog: Catalog) -> Iterator[Query]:
    for kind in catalog.kinds.values():
        if kind.path:
            yield _get(kind)
            yield _list(kind)


def _get(kind: Kind) -> Query:
    async def read(reading: Reading, command: OneRecordAsOf) -> bytes:
        if command.as_of is not None:
            return (await revisions.as_of(reading, kind, command.id, command.as_of)).to_json()
        reading.caller.require(scopes=[kind.scope])
        reading.require_projections()
        if state := await reading.gateway.state(
            reading.caller.workspace.id, (kind.name, command.id)
        ):
            return state
        raise NotFound(f"There is no such {kind.label}.")

    return Query(
        read,
        f"GET {kind.path}/{{id}}",
        name=f"get_{kind.name}",
        description=f"Read one {kind.label} by its id, as it is or as it was.",
        answers=[kind.record],
        refusals=[RecordErased] if kind.wholly_personal else [],
        scope=kind.scope,
        other_scope=AUDIT_SCOPE,
        feature=kind.domain,
    )


def _list(kind: Kind) -> Query:
    # A value that is unique only at times would find some of the records that have it.
    filters = [field for field, rule in kind.unique.items() if not rule.unless]
    fields: dict[str, Any] = {
        field: (str | None, Field(None, description=f"Only the {kind.label} with this value."))
        for field in filters
    }

    async def read(reading: Reading, command: Paged) -> Page:
        reading.require_projections()
        given = {
            field: value for field in filters if (value := getattr(command, field)) is not None
        }
        if given:
            return Page(await _holder(reading, kind, given), None)
        workspace, after = reading.caller.workspace.id, command.cursor or ""
        if after and not ids.ID.fullmatch(after):
            raise InvalidRequest.at("cursor", "Should be the nextCursor of the page before")
        found, last = await states.page(
            reading.runtime.pool, workspace, kind.name, after, command.limit
        )
        return Page([state.encode() for state in found], last)

    plural = kind.path.strip("/").replace("-", "_")
    return Query(
        read,
        f"GET {kind.path}",
        name=f"list_{plural}",
        description=f"List {plural.replace('_', ' ')}, oldest first, a page at a time.",
        command=create_model(f"{kind.record.__name__}Search", __base__=Paged, **fields),
        answers=[kind.record],
        scope=kind.scope,
        feature=kind.domain,
    )


async def _holder(reading: Reading, kind: Kind, given: dict[str, str]) -> list[bytes]:
    """Return the state of the one record that holds all of these values, if there is one."""
    runtime, workspace = reading.runtime, reading.caller.workspace.id
    try:
        spelt = {field: _value_of(kind, field, text) for field, text in given.items()}
    except ValidationError:
        return []  # No record can hold it.
    values = [(workspace, kind.unique_value(field, value)) for field, value in spelt.items()]
    [rows] = await together(runtime.pool, runtime.unique_values.select(values))
    holders = {(name, id_) for _, name, id_ in rows}
    if len(rows) < len(values) or len(holders) > 1 or (ref := holders.pop())[0] != kind.name:
        return []
    state = await reading.gateway.state(workspace, ref)
    return [state] if state else []


def _value_of(kind: Kind, field: str, text: str) -> object:
    return _adapter(kind, field).validate_python(kind.unique[field].spelling(text))


@cache
def _adapter(kind: Kind, field: str) -> TypeAdapter[Any]:
    return TypeAdapter(kind.record.model_fields[field].rebuild_annotation())
