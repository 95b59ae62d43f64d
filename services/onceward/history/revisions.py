"""One record's past: each change to it, and the record at a moment."""

from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any

from pydantic import Field
from pydantic.alias_generators import to_camel

from onceward.access.callers import AUDIT_SCOPE
from onceward.api.queries import Page, Paged, Query, Reading
from onceward.audit import moments
from onceward.events import limits
from onceward.events.kinds import Kind
from onceward.events.models import Record
from onceward.events.refusals import NotFound, RecordErased
from onceward.history import actors
from onceward.history.models import FieldChange, Revision
from onceward.projections import past
from onceward.projections.past import Step

_BOOKKEEPING = {to_camel(name) for name in Record.model_fields}


class OneHistory(Paged):
    id: str
    """The record's id."""
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$")
    """The `nextCursor` of the page before."""


def query(kind: Kind) -> Query:
    async def read(reading: Reading, command: OneHistory) -> Page:
        steps, more = await _page(reading, kind, command)
        names = await actors.token_names(reading.runtime.pool, [step.entry for step in steps])
        revisions = [_revision(step, names).to_json() for step in steps]
        return Page(revisions, str(steps[-1].entry.position) if more else None)

    return Query(
        read,
        f"GET {kind.path}/{{id}}/history",
        name=f"get_{kind.name}_history",
        description=f"List each change to a {kind.label} and who made it, oldest first.",
        answers=[Revision],
        scope=AUDIT_SCOPE,
        feature=kind.domain,
    )


async def as_of(reading: Reading, kind: Kind, id_: str, moment: moments.Moment) -> Record:
    reading.caller.require(scopes=[AUDIT_SCOPE])
    last = None
    async for step in _steps(reading, kind, id_):
        if not moments.includes(moment, step.entry):
            break
        last = step
    if last and last.erased and kind.wholly_personal:
        raise RecordErased(f"This {kind.label} has been erased.")
    if last is None or last.after is None:
        raise NotFound(f"There was no such {kind.label} then.")
    return last.after


def _steps(reading: Reading, kind: Kind, id_: str) -> AsyncIterator[Step]:
    runtime = reading.runtime
    return past.steps(runtime.pool, runtime.catalog, reading.caller.workspace.id, kind.name, id_)


async def _page(reading: Reading, kind: Kind, command: OneHistory) -> tuple[list[Step], bool]:
    """Return the steps after the cursor, and whether there are more."""
    steps: list[Step] = []
    after, size, exists = int(command.cursor or 0), 0, False
    async for step in _steps(reading, kind, command.id):
        exists = True
        if len(steps) == command.limit or size >= limits.PAGE_BYTES:
            return steps, True
        if step.entry.position > after:
            steps.append(step)
            size += sum(len(record.to_json()) for record in (step.before, step.after) if record)
    if not exists:
        raise NotFound(f"There is no such {kind.label}.")
    return steps, False


def _revision(step: Step, names: Mapping[str, str]) -> Revision:
    record = step.shown(step.after)
    changes = _changes(step.shown(step.before) or {}, record or {})
    return Revision(
        **actors.logged(step.entry, names),
        erased=step.erased,
        changes=[change for change in changes if change.field not in _BOOKKEEPING],
        record=record,
    )


def _changes(
    before: Mapping[str, Any], after: Mapping[str, Any], prefix: str = ""
) -> Iterator[FieldChange]:
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        if isinstance(old, dict | None) and isinstance(new, dict | None):
            yield from _changes(old or {}, new or {}, f"{prefix}{name}.")
        elif old != new and (old, new) not in ((None, []), ([], None)):
            yield FieldChange(field=prefix + name, before=old, after=new)
