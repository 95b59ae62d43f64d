"""Reading the log, and appending to it under a workspace's head lock."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from onceward.events import chain
from onceward.events.entries import Entry, Origin, format_time, payloads
from onceward.events.models import Event
from onceward.events.sql import Connection, Database, Statement, for_each, together

_SALT_BYTES = 16
_TIME = """'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'"""

COLUMNS = f"""
    position, to_char(time AT TIME ZONE 'UTC', {_TIME}), type, version, encode(hash, 'hex'),
    record_id, request_id, token, operation, job, row, approval, encode(keys, 'hex'),
    coalesce(to_char(expires AT TIME ZONE 'UTC', {_TIME}), ''), data, personal, note,
    encode(salt, 'hex'), encode(erased_digest, 'hex')
"""
"""Selects an `Entry`'s fields, in its order."""

# The clock is read outside the locking query, so that it is read after the last lock is won.
_LOCK = """
    SELECT h.workspace, (SELECT name FROM workspaces WHERE id = h.workspace), h.position,
           encode(h.hash, 'hex'), greatest(h.time, max(clock_timestamp()) OVER ()),
           h.projected
    FROM unnest($1::int[]) AS wanted(workspace),
    LATERAL (SELECT * FROM heads WHERE workspace = wanted.workspace FOR UPDATE {}) h
"""

# One array of rows, since asyncpg spends longer on each element of an array than on a whole row.
_INSERT = """
    INSERT INTO entries (
        workspace, position, time, type, version, hash, record_id, request_id, token, operation,
        job, row, approval, keys, expires, data, personal, note, salt, erased_digest)
    SELECT workspace, position, time::timestamptz, type, version, decode(hash, 'hex'), record_id,
           request_id, token, operation, job, row, approval, decode(keys, 'hex'),
           nullif(expires, '')::timestamptz, data, personal, note, decode(salt, 'hex'),
           decode(erased_digest, 'hex')
    FROM unnest($1::new_entry[])
"""

# An upsert always finds its row by the primary key, whatever the planner thinks of the table.
_ADVANCE = """
    INSERT INTO heads (workspace, position, hash, time)
    SELECT workspace, position, decode(hash, 'hex'), time
    FROM unnest($1::int[], $2::bigint[], $3::text[], $4::timestamptz[])
        AS h(workspace, position, hash, time)
    ON CONFLICT (workspace) DO UPDATE
    SET position = excluded.position, hash = excluded.hash, time = excluded.time
"""

# The entry that crosses the bound is the page's last, so no page is empty for its size.
_PAGE = """
    SELECT {columns} FROM (
        SELECT *, sum(octet_length(data) + octet_length(personal) + octet_length(note))
            OVER (ORDER BY {order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
        FROM entries WHERE {conditions} ORDER BY {order} LIMIT {limit}
    ) AS page WHERE coalesce(bytes_before, 0) < {most_bytes}
"""

# The log is gapless, so a range of positions is a page.
BETWEEN = "workspace = $1 AND position > $2 AND position <= $3"


class Head(Struct, frozen=True, gc=False):
    """The end of a workspace's log, as its lock holder found it."""

    workspace: int
    name: str
    position: int
    hash: str
    now: datetime
    projected: bool


class Draft:
    """Entries chained onto a head, and not yet stored."""

    def __init__(self, head: Head) -> None:
        self.head = head
        self.entries: list[Entry] = []
        self._time = format_time(head.now)

    def add(
        self,
        origin: Origin,
        events: Iterable[Event],
        keys: str = "",
        expires: str = "",
        note: str = "",
    ) -> None:
        """Add all of one write's events, or none. Its keys and note go on the first."""
        last = self.entries[-1] if self.entries else self.head
        added = []
        for event in events:
            data, personal = payloads(event)
            entry = Entry(
                last.position + 1, self._time, event.event_type, event.event_version, "",
                event.record_id, origin.request_id, origin.token, origin.operation, origin.job,
                origin.row, origin.approval, keys, expires, data, personal, note,
                os.urandom(_SALT_BYTES).hex() if personal or note else "",
            )  # fmt: skip
            entry.hash = chain.link(last.hash, self.head.name, entry)
            added.append(last := entry)
            keys = expires = note = ""
        self.entries += added


async def lock(connection: Connection, workspaces: Iterable[int], *, wait: bool) -> list[Head]:
    """Lock these heads. Unless told to wait, leave out any that another transaction holds."""
    sql = _LOCK.format("" if wait else "SKIP LOCKED")
    return [Head(*row) for row in await connection.fetch(sql, sorted(workspaces))]


def store(drafts: Sequence[Draft]) -> list[Statement]:
    entries = [(d.head.workspace, *astuple(entry)) for d in drafts for entry in d.entries]
    heads = (
        (d.head.workspace, d.entries[-1].position, d.entries[-1].hash, d.head.now)
        for d in drafts
        if d.entries
    )
    return [Statement(_INSERT, [entries] if entries else []), for_each(_ADVANCE, heads)]


async def announce(connection: Connection, workspace: int, origin: Origin, notice: Event) -> None:
    """Log an event that changes no record, in the transaction that makes it true."""
    [head] = await lock(connection, [workspace], wait=True)
    draft = Draft(head)
    draft.add(origin, [notice])
    await together(connection, *store([draft]))


async def select(database: Database, clauses: str, *arguments: Any) -> list[Entry]:
    rows = await database.fetch(f"SELECT {COLUMNS} FROM entries {clauses}", *arguments)
    return [Entry(*row) for row in rows]


async def page(
    database: Database,
    conditions: str,
    *arguments: Any,
    limit: int,
    most_bytes: int,
    order: str = "position",
) -> tuple[list[Entry], bool]:
    """Return the first entries that match, and whether their count or size filled the page."""
    sql = _PAGE.format(
        columns=COLUMNS,
        conditions=conditions,
        order=order,
        limit=f"${len(arguments) + 1}",
        most_bytes=most_bytes,
    )
    entries = [Entry(*row) for row in await database.fetch(sql, *arguments, limit)]
    sizes = (len(f"{entry.data}{entry.personal}{entry.note}".encode()) for entry in entries)
    return entries, len(entries) == limit or sum(sizes) >= most_bytes


async def at(database: Database, workspace: int, positions: Sequence[int]) -> list[Entry]:
    return await select(
        database, "WHERE workspace = $1 AND position = ANY ($2)", workspace, positions
    )


async def erase(connection: Connection, workspace: int, entries: Iterable[Entry]) -> None:
    """Put its digest in place of each entry's erasable part: the one change the log allows."""
    await connection.executemany(
        """UPDATE entries SET personal = '', note = '', salt = '', erased_digest = decode($3, 'hex')
           WHERE workspace = $1 AND position = $2""",
        [(workspace, entry.position, chain.erasable_digest(entry)) for entry in entries],
    )


async def of_request(database: Database, workspace: int, request_id: str) -> list[Entry]:
    entries = await select(
        database, "WHERE workspace = $1 AND request_id = $2", workspace, request_id
    )
    return sorted(entries, key=lambda entry: entry.position)


async def workspace_of(database: Database, request_id: str) -> int:
    """Return the workspace in whose log a request stands, or 0."""
    sql = """
        SELECT h.workspace FROM heads h,
        LATERAL (SELECT FROM entries WHERE (workspace, request_id) = (h.workspace, $1) LIMIT 1) AS e
    """
    return await database.fetchval(sql, request_id) or 0


async def of_record(
    database: Database, workspace: int, record_id: str, position: int, limit: int
) -> list[Entry]:
    """Return a record's next entries after `position`."""
    clauses = """
        WHERE workspace = $1 AND (record_id, position) > ($2, $3) AND record_id <= $2
        ORDER BY record_id, position LIMIT $4
    """
    return await select(database, clauses, workspace, record_id, position, limit)
