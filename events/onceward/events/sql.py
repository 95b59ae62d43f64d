"""Connections, transactions, and running several statements in one round trip."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import asyncpg

if TYPE_CHECKING:
    from asyncpg.pool import PoolConnectionProxy

    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record] | PoolConnectionProxy[asyncpg.Record]
else:
    Pool, Connection = asyncpg.Pool, asyncpg.Connection

Database: TypeAlias = Pool | Connection
Rows: TypeAlias = Sequence[tuple[Any, ...]]

# PostgreSQL ends a transaction that stalls for this long, which frees the heads that it holds.
STALL_SECONDS = 3
WAIT_SECONDS = 10

OUTAGES = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.PostgresSystemError,
    asyncpg.InsufficientResourcesError,
    asyncpg.InvalidTransactionStateError,
    asyncpg.TransactionRollbackError,
    asyncpg.LockNotAvailableError,
)
"""Errors that say nothing against the statement: it may well work when tried again."""

# All SET LOCAL, since PgBouncer's transaction mode keeps no session. A plan made while a table
# was small is kept as it grows, so plans must not depend on its size.
_BEGIN = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL synchronous_commit = on;
    SET LOCAL idle_in_transaction_session_timeout = '{STALL_SECONDS}s';
    SET LOCAL lock_timeout = '{WAIT_SECONDS}s';
    SET LOCAL enable_seqscan = off;
    SET LOCAL enable_bitmapscan = off;
    SET LOCAL plan_cache_mode = force_generic_plan;
    SET LOCAL jit = off;
    SET LOCAL onceward.projecting = on
"""


class Statement(NamedTuple):
    sql: str
    arguments: Sequence[Any]


def for_each(sql: str, rows: Iterable[Sequence[Any]]) -> Statement:
    """Bind rows to a statement that takes one array per column. With no rows it does not run."""
    return Statement(sql, list(zip(*rows, strict=True)))


async def together(database: Database, *statements: Statement) -> list[Rows]:
    """Run statements as one, on one snapshot, and return the rows of each.

    No two of them may change the same row.
    """
    live = [statement for statement in statements if statement.arguments]
    if not live:
        return [[] for _ in statements]
    sql = _combine(tuple((statement.sql, len(statement.arguments)) for statement in live))
    [row] = await database.fetch(sql, *(a for statement in live for a in statement.arguments))
    results = iter(row)
    return [next(results) if statement.arguments else [] for statement in statements]


@cache
def _combine(statements: tuple[tuple[str, int], ...]) -> str:
    parts, results, offset = [], [], 0
    for n, (sql, count) in enumerate(statements):
        parts.append(f"s{n} AS ({_renumber(sql, offset)})")
        gives_rows = sql.lstrip().startswith(("SELECT", "WITH")) or "RETURNING" in sql
        results.append(f"ARRAY(SELECT s{n} FROM s{n})" if gives_rows else "'{}'::int[]")
        offset += count
    return f"WITH {', '.join(parts)} SELECT {', '.join(results)}"


def _renumber(sql: str, offset: int) -> str:
    return re.sub(r"\$(\d+)", lambda parameter: f"${int(parameter[1]) + offset}", sql)


@asynccontextmanager
async def transaction(pool: Pool) -> AsyncIterator[Connection]:
    """Open a durable transaction. It is the only kind that may delete from a projection."""
    async with pool.acquire(timeout=WAIT_SECONDS) as connection:
        try:
            await connection.execute(_BEGIN)
            yield connection
        except BaseException:
            await _abandon(connection)
            raise
        try:
            status = await connection.execute("COMMIT")
        except (TimeoutError, asyncio.CancelledError):
            # asyncpg is about to cancel the COMMIT, which would end its wait for a standby and
            # show the write as done. Hanging up, before any await, leaves the server waiting.
            _hang_up(connection)
            raise
        # After a swallowed error PostgreSQL answers COMMIT with a quiet ROLLBACK.
        if status != "COMMIT":
            raise RuntimeError("the transaction had already failed")


async def _abandon(connection: Connection) -> None:
    try:
        await connection.execute("ROLLBACK", timeout=STALL_SECONDS)
    except OUTAGES:
        _hang_up(connection)
    except asyncio.CancelledError:
        _hang_up(connection)
        raise


def _hang_up(connection: Connection) -> None:
    with suppress(asyncpg.InterfaceError):  # A lost connection is back in its pool already.
        connection.terminate()
