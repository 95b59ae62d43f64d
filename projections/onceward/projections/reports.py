"""Reports follow the log a step at a time. Each step's rows commit with its checkpoint."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple, TypeAlias

from onceward.events import limits
from onceward.events.catalog import Catalog
from onceward.events.entries import Entry, event_of
from onceward.events.models import Event, Model
from onceward.events.reports import Place, Report
from onceward.events.sql import Connection, Database, Pool, for_each, together, transaction

# A step runs on an ingress, so it folds for some milliseconds and skips for a few tens.
_STEP_EVENTS = 500
_STEP_ENTRIES = 50_000
# A workspace with none of a report's records is left until a step is worth its transaction.
_IDLE_ENTRIES = 5_000
# One step in each of these ends well within a task's lease.
_ROUND_WORKSPACES = 200
_STORE_ROWS = 5_000

_LOCK = """
    INSERT INTO report_checkpoints AS c (workspace, report, position) VALUES ($1, $2, 0)
    ON CONFLICT (workspace, report) DO UPDATE SET position = c.position RETURNING position
"""
_MOVE = "UPDATE report_checkpoints SET position = $3 WHERE workspace = $1 AND report = $2"
_CLEAR = "DELETE FROM report_rows WHERE workspace = $1 AND report = $2"
_HEAD = "SELECT position FROM heads WHERE workspace = $1"

# The personal part is never read, so no row can hold what an erasure must remove.
_EVENTS = f"""
    SELECT position, time, type, version, record_id,
           CASE WHEN sum(octet_length(data)) OVER (ORDER BY position) - octet_length(data)
                     < {limits.PAGE_BYTES} THEN data END
    FROM (
        SELECT * FROM entries
        WHERE workspace = $1 AND position > $2 AND position <= $3 AND type = ANY ($4::text[])
        ORDER BY position LIMIT {_STEP_EVENTS + 1}
    ) AS step ORDER BY position
"""
_LATEST = """
    SELECT wanted.grouped, state FROM unnest($3::text[]) AS wanted(grouped),
    LATERAL (
        SELECT state FROM report_rows
        WHERE (workspace, report, grouped) = ($1, $2, wanted.grouped) ORDER BY day DESC LIMIT 1
    ) AS found WHERE state IS NOT NULL
"""
_UPSERT = """
    INSERT INTO report_rows
    SELECT * FROM unnest($1::int[], $2::text[], $3::text[], $4::text[], $5::text[])
    ON CONFLICT (workspace, report, day, grouped) DO UPDATE SET state = excluded.state
"""
_TRAILING = f"""
    SELECT h.workspace FROM heads h
    LEFT JOIN report_checkpoints c ON (c.workspace, c.report) = (h.workspace, $1),
    LATERAL (SELECT h.position - coalesce(c.position, 0)) AS behind(entries)
    WHERE entries >= {_IDLE_ENTRIES} OR entries > 0 AND (
        SELECT true FROM unnest($2::text[]) AS wanted(kind),
        LATERAL (
            SELECT FROM states WHERE (workspace, kind) = (h.workspace, wanted.kind)
            ORDER BY id LIMIT 1
        ) AS found LIMIT 1)
    ORDER BY entries DESC LIMIT {_ROUND_WORKSPACES}
"""

Events: TypeAlias = list[tuple[Event, datetime]]
Rows: TypeAlias = Mapping[Place, Model | None]


class Stored(NamedTuple):
    """Rows as JSON, with the checkpoint and the log's head of the same moment."""

    checkpoint: int
    head: int
    rows: list[tuple[str, str, str | None]]

    def covers(self, position: int) -> bool:
        return position <= self.checkpoint <= self.head


class Progress(NamedTuple):
    """How much of the log one step passed, and whether it reached the end."""

    entries: int
    at_head: bool


class Follower:
    """One report of one workspace. Any number of processes may follow it at once."""

    def __init__(self, pool: Pool, catalog: Catalog, report: Report, workspace: int) -> None:
        self._pool = pool
        self._catalog = catalog
        self._report = report
        self._workspace = workspace
        self._own = workspace, report.id

    async def step(self) -> Progress:
        """Take in the next stretch of the log."""
        async with transaction(self._pool) as connection:
            position = await connection.fetchval(_LOCK, *self._own)
            head = await connection.fetchval(_HEAD, self._workspace)
            if not 0 < position <= head:
                position = 0
                await connection.execute(_CLEAR, *self._own)
            events, end = await self._next_events(connection, position, head)
            latest = await self._latest(connection, events)
            await self._store(connection, self._report.apply(latest, events), end)
        return Progress(end - position, end == head)

    async def page(self, start: Place, last_day: str, group: str | None, limit: int) -> Stored:
        """Return the rows from a place on. Their JSON is None past what a page may hold."""
        rows = f"""
            SELECT day, grouped, CASE WHEN bytes < {limits.PAGE_BYTES} THEN state END FROM (
                SELECT day, grouped, state,
                       sum(octet_length(state)) OVER (ORDER BY day, grouped) - octet_length(state)
                FROM report_rows
                WHERE workspace = $1 AND report = $2 AND state IS NOT NULL
                  AND (day, grouped) >= ($3, $4) AND day <= $5
                  AND {"$6::text IS NULL" if group is None else "grouped = $6"}
                ORDER BY day, grouped LIMIT $7
            ) AS page(day, grouped, state, bytes)
        """
        return await self._read(rows, *start, last_day, group, limit)

    async def rebuild(self) -> None:
        """Readers see the old rows until the new ones commit."""
        head = await self._pool.fetchval(_HEAD, self._workspace)
        rows = await self._recompute(head)
        async with transaction(self._pool) as connection:
            await connection.execute(_LOCK, *self._own)
            await connection.execute(_CLEAR, *self._own)
            await self._store(connection, rows, head)

    async def differences(self) -> list[str]:
        stored = await self._read(
            "SELECT day, grouped, state FROM report_rows WHERE workspace = $1 AND report = $2"
        )
        if not stored.covers(1):
            return []  # It will start afresh before it answers anyone.
        found = {(day, group): state for day, group, state in stored.rows}
        due = {at: _json(row) for at, row in (await self._recompute(stored.checkpoint)).items()}
        return [
            f"the row {' '.join(place).strip()!r} of {self._report.name} is not what the log gives"
            for place in sorted(found.keys() | due.keys())
            if found.get(place) != due.get(place)
        ]

    async def _read(self, rows: str, *arguments: object) -> Stored:
        # One statement has one snapshot, so the checkpoint vouches for exactly these rows.
        [row] = await self._pool.fetch(
            f"""SELECT coalesce((SELECT position FROM report_checkpoints
                                 WHERE workspace = $1 AND report = $2), 0),
                       ({_HEAD}), ARRAY(SELECT r FROM ({rows}) AS r)""",
            *self._own,
            *arguments,
        )
        return Stored(*row)

    async def _recompute(self, until: int) -> Rows:
        latest: dict[str, Model | None] = {}
        rows: dict[Place, Model | None] = {}
        position = 0
        while position < until:
            async with transaction(self._pool) as connection:
                events, position = await self._next_events(connection, position, until)
            rows |= self._report.apply(latest, events)
        return rows

    async def _next_events(
        self, connection: Connection, after: int, end: int
    ) -> tuple[Events, int]:
        """Return a step's events, and the position up to which there are no others."""
        end = min(end, after + _STEP_ENTRIES)
        events: Events = []
        for position, time, type_, version, record_id, data in await connection.fetch(
            _EVENTS, self._workspace, after, end, self._report.event_types
        ):
            if data is None or len(events) == _STEP_EVENTS:
                return events, position - 1
            entry = Entry(position, "", type_, version, "", record_id, data=data)
            events.append((event_of(entry, self._catalog), time))
        return events, end

    async def _latest(self, connection: Connection, events: Events) -> dict[str, Model | None]:
        groups = list({self._report.group_of(event) for event, _ in events})
        rows = await connection.fetch(_LATEST, *self._own, groups) if groups else []
        return {group: self._report.row.model_validate_json(state) for group, state in rows}

    async def _store(self, connection: Connection, rows: Rows, position: int) -> None:
        changed = list(rows.items())
        for start in range(0, len(changed), _STORE_ROWS):
            some = changed[start : start + _STORE_ROWS]
            upsert = for_each(_UPSERT, ((*self._own, *place, _json(row)) for place, row in some))
            await together(connection, upsert)
        await connection.execute(_MOVE, *self._own, position)


def _json(row: Model | None) -> str | None:
    return None if row is None else row.to_json().decode()


async def trailing(database: Database, catalog: Catalog, report: Report) -> list[int]:
    """Return workspaces in which a report is worth a step, the furthest behind first."""
    return [row[0] for row in await database.fetch(_TRAILING, report.id, _kinds(catalog, report))]


async def is_idle(database: Database, catalog: Catalog, report: Report, workspace: int) -> bool:
    """Say whether the workspace has none of the records that a report is about."""
    sql = "SELECT true FROM states WHERE workspace = $1 AND kind = $2 ORDER BY id LIMIT 1"
    kinds = _kinds(catalog, report)
    return bool(kinds) and not any([await database.fetchval(sql, workspace, k) for k in kinds])


def _kinds(catalog: Catalog, report: Report) -> list[str]:
    return list({kind.name for event in report.events if (kind := catalog.kind_of_event[event])})


async def rebuild(pool: Pool, catalog: Catalog, workspace: int) -> None:
    """Make a workspace's reports again from its log, and drop those no longer declared."""
    for report in catalog.reports.values():
        await Follower(pool, catalog, report, workspace).rebuild()
    declared = [report.id for report in catalog.reports.values()]
    async with transaction(pool) as connection:
        for table in ("report_checkpoints", "report_rows"):
            sql = f"DELETE FROM {table} WHERE workspace = $1 AND report <> ALL ($2::text[])"
            await connection.execute(sql, workspace, declared)


async def differences(pool: Pool, catalog: Catalog, workspace: int) -> list[str]:
    """Describe each stored row that is not what the log gives. Nothing is changed."""
    followers = (Follower(pool, catalog, report, workspace) for report in catalog.reports.values())
    return [line for follower in followers for line in await follower.differences()]
