"""A second set of projection tables, beside the live ones, for a replay of the log to fill."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import asyncpg

from onceward.events import ids
from onceward.events.sql import OUTAGES, Connection, Pool, transaction

TABLES = ("states", "unique_values", "former_values", "receipts")

_PREFIX = "onceward_replay_"
_ABANDONED_SECONDS = 600


class ScratchLost(Exception):
    """PostgreSQL crashed and emptied the unlogged tables, so they must not be trusted."""


class Scratch:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.schema = _PREFIX + ids.new_id()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        """Open a transaction in which the projections' own SQL reaches these tables only."""
        async with transaction(self._pool) as connection:
            await connection.execute(f"SET LOCAL search_path = {self.schema}")
            await self.require_whole(connection)
            yield connection

    async def require_whole(self, connection: Connection) -> None:
        touch = f"UPDATE {self.schema}.in_use SET since = now() RETURNING true"
        if not await connection.fetchval(touch):
            raise ScratchLost


@asynccontextmanager
async def create(pool: Pool) -> AsyncIterator[Scratch]:
    scratch = Scratch(pool)
    schema = scratch.schema
    copies = [
        f"""CREATE UNLOGGED TABLE {schema}.{table} (LIKE {table} INCLUDING INDEXES)
            WITH (autovacuum_enabled = false);"""
        for table in TABLES
    ]
    await pool.execute(
        f"""CREATE SCHEMA {schema}; {" ".join(copies)}
            CREATE UNLOGGED TABLE {schema}.in_use AS SELECT now() AS since"""
    )
    try:
        yield scratch
    finally:
        with suppress(*OUTAGES):  # A scheduled task drops them later.
            await pool.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE")


async def drop_abandoned(pool: Pool) -> int:
    """Drop what killed replays left behind: erasure does not reach into it."""
    dropped = 0
    find = "SELECT nspname FROM pg_namespace WHERE nspname ~ $1"
    for (schema,) in await pool.fetch(find, f"^{_PREFIX}[0-9a-f]+$"):
        with suppress(asyncpg.UndefinedTableError):  # Its replay has just ended.
            if not await pool.fetchval(
                f"SELECT since > now() - interval '{_ABANDONED_SECONDS} s' FROM {schema}.in_use"
            ):
                await pool.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE")
                dropped += 1
    return dropped
