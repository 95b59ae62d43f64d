"""Reading a write's answer, and a record's past, back from the log."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import datetime

from onceward.events import log
from onceward.events.catalog import Catalog
from onceward.events.entries import Entry, event_of, read_note
from onceward.events.models import Record, Unchanged
from onceward.events.records import Records, Ref
from onceward.events.refusals import Answer, RecordErased
from onceward.events.sql import Database

_PAGE_ENTRIES = 500


async def versions(
    database: Database, catalog: Catalog, workspace: int, ref: Ref
) -> AsyncIterator[tuple[Entry, Record | None]]:
    """Yield each entry that changed a record, with the record as it then stood."""
    records = Records(catalog, defaultdict(lambda: None), {})
    position = 0
    while entries := await log.of_record(database, workspace, ref[1], position, _PAGE_ENTRIES):
        for entry in entries:
            change = records.stage([event_of(entry, catalog)], datetime.fromisoformat(entry.time))
            if ref in change.after:
                records.changed[ref] = change.after[ref]
                yield entry, change.after[ref]
        if len(entries) < _PAGE_ENTRIES:
            return
        position = entries[-1].position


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
    async for entry, record in versions(database, catalog, workspace, ref):
        if entry.position >= first.position:
            break
        before = record
    records = Records(catalog, {ref: before}, {})
    return records.answer(events[0], records.stage(events, datetime.fromisoformat(first.time)))
