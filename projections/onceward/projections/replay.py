"""Replaying a workspace's log into scratch tables."""

import asyncio
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import groupby

from onceward.events import limits, log
from onceward.events.catalog import Catalog
from onceward.events.entries import Entry, event_of, read_note
from onceward.events.keyring import Keyring
from onceward.events.models import Erased, Event, Unchanged
from onceward.events.records import Change, Records
from onceward.events.sql import Pool, together
from onceward.projections import lookup, receipts
from onceward.projections.answers import noted
from onceward.projections.lookup import Lookup
from onceward.projections.receipts import Receipt, Receipts, Stored
from onceward.projections.scratch import Scratch
from onceward.projections.states import States
from onceward.projections.unique_values import UniqueValues

_PAGE_ENTRIES = 2_000

LoggedWrite = tuple[Entry, list[Event]]
"""A write's first entry, and all of its events."""


class Replay:
    def __init__(
        self, pool: Pool, catalog: Catalog, keyring: Keyring, workspace: int, scratch: Scratch
    ) -> None:
        self.position = 0
        self._pool = pool
        self._catalog = catalog
        self._workspace = workspace
        self._scratch = scratch
        self._states = States(catalog)
        self._unique_values = UniqueValues(keyring)
        self._receipts = Receipts(keyring)

    async def catch_up(
        self, now: datetime, advance: Callable[[int], None] = lambda _: None
    ) -> None:
        """Replay to the end of the log, or close to it where writes go on.

        Receipts that expired before `now` are left out.
        """
        writes, end, more = await self._read(self.position)
        while writes:
            # The next page is read and parsed while PostgreSQL stores this one.
            following = asyncio.ensure_future(self._read(end)) if more else None
            try:
                await self._apply(writes, now)
                advance(end)
                self.position = end
                writes, end, more = await following if following else ([], end, False)
            finally:
                if following:
                    following.cancel()

    async def _read(self, after: int) -> tuple[list[LoggedWrite], int, bool]:
        """Return whole writes, the position at which they end, and whether more may follow."""
        span = self._workspace, after, after + _PAGE_ENTRIES
        entries, more = await log.page(
            self._pool, log.BETWEEN, *span, limit=_PAGE_ENTRIES, most_bytes=limits.PAGE_BYTES
        )
        for position, entry in enumerate(entries, after + 1):
            if entry.position != position:  # To go on would forget that write, and its key.
                raise LookupError(f"entry {position} is missing; restore it from a backup")
        if more and (last := entries[-1]).request_id:
            rest = await log.of_request(self._pool, self._workspace, last.request_id)
            for entry in rest:
                if entry.position == entries[-1].position + 1:
                    entries.append(entry)
        writes = []
        for _, group in groupby(entries, lambda entry: entry.request_id or entry.position):
            own = list(group)
            writes.append((own[0], [event_of(entry, self._catalog) for entry in own]))
        return writes, entries[-1].position if entries else after, more

    async def _apply(self, writes: list[LoggedWrite], now: datetime) -> None:
        workspace = self._workspace
        stored = Lookup(self._states, workspace)
        erased: list[int] = []
        for _, events in writes:
            for event in events:
                if type(event) is Erased or type(event) is Unchanged:
                    stored.want((event.kind, event.record_id))
                    erased += event.positions if type(event) is Erased else []
                elif kind := self._catalog.kind_of_event[type(event)]:
                    stored.want((kind.name, event.record_id))
        async with self._scratch.transaction() as connection:
            await lookup.load(connection, [stored])

        records = Records(self._catalog, stored, {})
        made: dict[bytes, Stored] = {}
        for first, events in writes:
            change = records.stage(events, datetime.fromisoformat(first.time))
            if first.keys:
                made.update(self._receipts_of(first, events[0], records, change, now))
            records.keep(change)

        # An erasure may have come after the entries that it blanked were replayed.
        blanked = await log.at(self._pool, workspace, erased) if erased else []
        async with self._scratch.transaction() as connection:
            await together(
                connection,
                *self._states.store({workspace: records}),
                *self._unique_values.store({workspace: records}),
                self._receipts.store({workspace: made}),
            )
            await receipts.erase(connection, workspace, blanked)

    def _receipts_of(
        self, first: Entry, event: Event, records: Records, change: Change, now: datetime
    ) -> Iterator[tuple[bytes, Stored]]:
        for n, (digest, expires) in enumerate(receipts.keys_of(first)):
            if expires and expires <= now:
                continue
            sealed = receipts.ERASED
            if not first.erased_digest:
                note = read_note(first.note)
                answer = noted(first) or records.answer(event, change)
                fingerprint = bytes.fromhex(note.fingerprints[n])
                receipt = Receipt(fingerprint, first.request_id, answer, note.scopes, note.features)
                sealed = self._receipts.seal(digest, receipt)
            yield digest, (sealed, expires)
