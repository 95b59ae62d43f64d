"""Traces: what became of each request, with no customer data and no key."""

from collections.abc import Sequence
from typing import NamedTuple

import asyncpg

from onceward.events.sql import Database

_COLUMNS = """
    request_id, workspace, token, operation, status, code, replay_of,
    duration_ms, admit_ms, queue_ms, write_ms
"""
_INSERT = f"""
    INSERT INTO traces ({_COLUMNS}) SELECT * FROM unnest(
        $1::text[], $2::int[], $3::text[], $4::text[], $5::smallint[], $6::text[], $7::text[],
        $8::real[], $9::real[], $10::real[], $11::real[])
"""


class Trace(NamedTuple):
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


async def store(database: Database, traces: Sequence[Trace]) -> None:
    columns = list(zip(*traces, strict=True))
    try:
        await database.execute(_INSERT, *columns)
    except asyncpg.UniqueViolationError:
        # Some were stored just as a connection broke. Allowing for that costs, so it comes second.
        await database.execute(f"{_INSERT} ON CONFLICT DO NOTHING", *columns)


async def find(database: Database, request_id: str) -> Trace | None:
    row = await database.fetchrow(
        f"SELECT {_COLUMNS} FROM traces WHERE request_id = $1", request_id
    )
    return Trace(*row) if row else None
