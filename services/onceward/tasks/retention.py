"""Deleting what has expired. Nothing's correctness waits for these."""

from datetime import timedelta

from onceward.events import ids
from onceward.events.sql import transaction
from onceward.projections import scratch
from onceward.runtime import Runtime
from onceward.tasks.runner import Task
from onceward.windows import SECONDS

_BATCH_ROWS = 2_000


async def delete_receipts(runtime: Runtime) -> int:
    """Delete the answers to keys that have expired."""
    return await _delete(runtime, "receipts", "expires < now() ORDER BY expires")


async def delete_traces(runtime: Runtime) -> int:
    """Delete traces that are past their time."""
    now = await runtime.pool.fetchval("SELECT now()")
    oldest = ids.first_id_at(now - timedelta(days=runtime.settings.trace_days))
    return await _delete(runtime, "traces", "request_id < $1 ORDER BY request_id", oldest)


async def delete_leftovers(runtime: Runtime) -> int:
    """Delete dead tickets, idle rate windows, old counts, and the tables of a killed rebuild."""
    idle = f"ends[cardinality(ends)] < date_part('epoch', now()) - {SECONDS}"
    return (
        await _delete(runtime, "tickets", "deadline < now() - interval '1 minute'")
        + await _delete(runtime, "windows", idle)
        + await _delete(runtime, "activity", "minute < now() - interval '2 hours'")
        + await scratch.drop_abandoned(runtime.pool)
    )


async def _delete(runtime: Runtime, table: str, clauses: str, *arguments: object) -> int:
    # It passes over rows that a write has locked, so it cannot deadlock with one.
    chosen = f"SELECT ctid FROM {table} WHERE {clauses} LIMIT {_BATCH_ROWS} FOR UPDATE SKIP LOCKED"
    async with transaction(runtime.pool) as connection:
        done = await connection.execute(
            f"DELETE FROM {table} WHERE ctid = ANY (ARRAY({chosen}))", *arguments
        )
    return int(done.removeprefix("DELETE "))


TASKS = [
    Task("receipts-retention", 60, delete_receipts),
    Task("traces-retention", 600, delete_traces),
    Task("leftovers", 60, delete_leftovers),
]
