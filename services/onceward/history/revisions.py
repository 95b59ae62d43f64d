"""One record's past: each change to it, and the record at a moment."""

from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any

from pydantic import Field
from pydantic.alias_generators import to_camel

from onceward.access.callers import AUDIT_SCOPE
from onceward.api.paging import Page, Paged
from onceward.api.queries import Query, Reading
from onceward.audit import moments
from onceward.events import limits
from onceward.events.kinds import Kind
from onceward.events.models import Record
from onceward.events.refusals import NotFound, RecordErased
from onceward.history import actors
from onceward.history.models import FieldChange, Revision
from onceward.projections import past
from onceward.projections.past import Transition

_BOOKKEEPING = {to_camel(name) for name in Record.model_fields}


class OneHistory(Paged):
    id: str
    """The record's id."""
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$")
    """The `nextCursor` of the page before."""


def query(kind: Kind) -> Query:
    async def read(reading: Reading, command: OneHistory) -> Page:
        transitions, more = await _page(reading, kind, command)
        entries = [transition.entry for transition in transitions]
        names = await actors.token_names(reading.runtime.pool, entries)
        revisions = [_revision(transition, names).to_json() for transition in transitions]
        return Page(revisions, str(entries[-1].position) if more else None)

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
    async for transition in _transitions(reading, kind, id_):
        if not moments.includes(moment, transition.entry):
            break
        last = transition
    if last and last.erased and kind.wholly_personal:
        raise RecordErased(f"This {kind.label} has been erased.")
    if last is None or last.after is None:
        raise NotFound(f"There was no such {kind.label} then.")
    return last.after


def _transitions(reading: Reading, kind: Kind, id_: str) -> AsyncIterator[Transition]:
    runtime, workspace = reading.runtime, reading.caller.workspace.id
    return past.transitions(runtime.pool, runtime.catalog, workspace, kind.name, id_)


async def _page(reading: Reading, kind: Kind, command: OneHistory) -> tuple[list[Transition], bool]:
    """Return the transitions after the cursor, and whether there are more."""
    transitions: list[Transition] = []
    after, size, exists = int(command.cursor or 0), 0, False
    async for transition in _transitions(reading, kind, command.id):
        exists = True
        if len(transitions) == command.limit or size >= limits.PAGE_BYTES:
            return transitions, True
        if transition.entry.position > after:
            transitions.append(transition)
            records = transition.before, transition.after
            size += sum(len(record.to_json()) for record in records if record)
    if not exists:
        raise NotFound(f"There is no such {kind.label}.")
    return transitions, False


def _revision(transition: Transition, names: Mapping[str, str]) -> Revision:
    record = transition.shown(transition.after)
    changes = _changes(transition.shown(transition.before) or {}, record or {})
    return Revision(
        **actors.logged(transition.entry, names),
        erased=transition.erased,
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
