"""Reading a write's answer back from the log."""

from collections.abc import Sequence
from datetime import datetime

from onceward.events.catalog import Catalog
from onceward.events.entries import Entry, event_of, read_note
from onceward.events.models import Unchanged
from onceward.events.records import Records
from onceward.events.refusals import Answer, RecordErased
from onceward.events.sql import Database
from onceward.projections import past


def noted(first: Entry) -> Answer | None:
    """Return the answer that a write's first entry holds, if it does not follow from the events."""
    if first.erased_digest:
        return RecordErased().answer()
    note = read_note(first.note or "{}")
    return Answer(note.status, note.answer.encode()) if note.status else None


async def answer_of(
    database: Database, catalog: Catalog, workspace: int, entries: Sequence[Entry]
) -> Answer:
    """Work out what the write that made these entries answered."""
    first = entries[0]
    if answer := noted(first):
        return answer
    events = [event_of(entry, catalog) for entry in entries if entry.record_id == first.record_id]
    kind = catalog.kind_of_event[type(events[0])]
    name = events[0].kind if isinstance(events[0], Unchanged) else kind.name if kind else ""
    ref = name, first.record_id
    before = None
    async for transition in past.transitions(database, catalog, workspace, *ref):
        if transition.entry.position >= first.position:
            break
        before = transition.after
    records = Records(catalog, {ref: before}, {})
    return records.answer(events[0], records.stage(events, datetime.fromisoformat(first.time)))
