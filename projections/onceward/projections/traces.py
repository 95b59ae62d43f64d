"""Traces: what became of each request, with no customer data and no key."""

from collections.abc import Sequence

import asyncpg
from msgspec import Struct
from msgspec.structs import astuple

from onceward.events.sql import Database


class Trace(Struct, gc=False):
    request_id: str
    workspace: int
    token: str
    operation: str
    status: int
    code: str
    replay_of: str
    duration_ms: float
    admit_ms: float
    queue_ms: float
    write_ms: float


_COLUMNS = Trace.__struct_fields__


async def store(database: Database, traces: Sequence[Trace]) -> None:
    try:
        await database.copy_records_to_table(
            "traces", records=map(astuple, traces), columns=_COLUMNS
        )
    except asyncpg.UniqueViolationError:
        # Some were stored just as a connection broke.
        sql = "SELECT array_agg(request_id) FROM traces WHERE request_id = ANY ($1)"
        if not (stored := set(await database.fetchval(sql, [t.request_id for t in traces]) or ())):
            raise
        await store(database, [trace for trace in traces if trace.request_id not in stored])


async def find(database: Database, request_id: str) -> Trace | None:
    sql = f"SELECT {', '.join(_COLUMNS)} FROM traces WHERE request_id = $1"
    row = await database.fetchrow(sql, request_id)
    return Trace(*row) if row else None
