"""A record's past, replayed from its entries."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

from msgspec import Struct

from onceward.events import log
from onceward.events.catalog import Catalog
from onceward.events.entries import Entry, event_of
from onceward.events.kinds import Kind
from onceward.events.models import Erased, Record
from onceward.events.sql import Database

_PAGE_ENTRIES = 200


class Transition(Struct, frozen=True):
    """An entry that changed a record."""

    kind: Kind
    entry: Entry
    before: Record | None
    after: Record | None
    erased: bool
    """The record's personal fields are then defaults that stand in for what it really held."""

    def shown(self, record: Record | None) -> dict[str, Any] | None:
        """Return `before` or `after` as JSON values, with only what the log still knows."""
        if record is None or (self.erased and self.kind.wholly_personal):
            return None
        unknown = record.personal_fields if self.erased else None
        return record.model_dump(mode="json", exclude=unknown)


def transition(catalog: Catalog, last: Transition | None, entry: Entry) -> Transition | None:
    """Apply a record's next entry. Return None for one that only mentions the record."""
    event = event_of(entry, catalog)
    is_erasure = isinstance(event, Erased)
    kind = (
        catalog.kinds.get(vars(event)["kind"]) if is_erasure else catalog.kind_of_event[type(event)]
    )
    if kind is None:
        return None
    before = last.after if last else None
    after = kind.evolve(before, event, datetime.fromisoformat(entry.time))
    follows_a_blank = last is not None and last.erased and last.entry.type != Erased.event_type
    erased = is_erasure or follows_a_blank or bool(entry.erased_digest)
    return Transition(kind, entry, before, after, erased)


async def transitions(
    database: Database, catalog: Catalog, workspace: int, kind: str, record_id: str
) -> AsyncIterator[Transition]:
    """Yield each change to a record, oldest first."""
    position, last = 0, None
    while entries := await log.of_record(database, workspace, record_id, position, _PAGE_ENTRIES):
        for entry in entries:
            if (found := transition(catalog, last, entry)) and found.kind.name == kind:
                yield (last := found)
        if len(entries) < _PAGE_ENTRIES:
            return
        position = entries[-1].position
