"""The pool of connections to PostgreSQL: what each must be, and ending those that went silent."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeAlias
from weakref import WeakSet

import asyncpg

from onceward.background import repeating
from onceward.errors import Problem
from onceward.events.sql import STALL_SECONDS, WAIT_SECONDS, Connection, Database, Pool
from onceward.settings import Settings

if TYPE_CHECKING:
    Session: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Session = asyncpg.Connection

logger = logging.getLogger(__name__)

_APPLICATION = "onceward"
_CONNECT_SECONDS = 5
# A query may wait its whole time for a lock; only past that is the connection taken for dead.
_QUERY_SECONDS = WAIT_SECONDS + 5
# Firewalls forget a flow that is idle for a few minutes, and tell neither end.
_IDLE_SECONDS = 60
_CACHED_STATEMENTS = 1024
_PROBE_SECONDS = 0.5
# Counted rather than timed, so that a pause of this process is not blamed on the database.
_SILENT_PROBES = 6

# PostgreSQL's timeout for an idle transaction does not run between the messages of one statement.
# A wait for a standby (SyncRep) must never be ended: that would show its write as done.
_END_STALLED = f"""
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
      AND application_name = '{_APPLICATION}' AND backend_xid IS NOT NULL
      AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite') AND query !~* '^copy'
      AND state_change < clock_timestamp() - interval '{STALL_SECONDS} seconds'
"""


class Unusable(Problem, ConnectionError):
    """It stops a start. Met later, as after a restart of the server, it is an outage."""


class Connections:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._prepares = settings.database_prepared_statements
        self._open: WeakSet[Session] = WeakSet()
        self._probe: Session | None = None

    @asynccontextmanager
    async def pool(self) -> AsyncIterator[Pool]:
        pool = await asyncpg.create_pool(
            min_size=0,
            max_size=self._settings.database_connections,
            max_inactive_connection_lifetime=_IDLE_SECONDS,
            connect=self._connect,
            reset=_keep_session,
        )
        try:
            yield pool
        finally:
            pool.terminate()
            self._end_all()

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[None]:
        """End all connections when the server goes silent, as its host does when it loses power.

        Otherwise each would hold up a batch for the whole of its own timeout, one after another.
        """
        async with repeating(self._watch, _PROBE_SECONDS):
            yield

    async def _watch(self) -> None:
        if self._probe is None or self._probe.is_closed():
            self._probe = await self._connect()
        answer = asyncio.ensure_future(self._probe.execute("SELECT"))
        try:
            for _ in range(_SILENT_PROBES):
                if (await asyncio.wait([answer], timeout=_PROBE_SECONDS))[0]:
                    return
            logger.warning("PostgreSQL went silent, so its connections are being replaced")
            self._end_all()
        finally:
            answer.cancel()
            await asyncio.gather(answer, return_exceptions=True)

    def _end_all(self) -> None:
        for connection in list(self._open):
            connection.terminate()

    async def _connect(self, *_: object, **__: Any) -> Session:
        prepares = self._prepares
        connection = await _log_in(self._settings, 0 if prepares is False else _CACHED_STATEMENTS)
        self._open.add(connection)
        try:
            if prepares is None and await _is_pooled(connection):
                self._prepares = False
                connection.terminate()
                return await self._connect()
            await _refuse_unsafe_server(connection)
        except BaseException:
            connection.terminate()
            raise
        return connection


async def end_stalled(database: Database) -> None:
    """Free the heads of any process that froze, or was cut off, in the middle of a statement."""
    if count := await database.fetchval(_END_STALLED):
        logger.warning("ended %d stalled transactions", count)


async def _log_in(settings: Settings, cached_statements: int) -> Session:
    try:
        return await asyncpg.connect(
            settings.database_url.get_secret_value(),
            timeout=_CONNECT_SECONDS,
            command_timeout=_QUERY_SECONDS,
            statement_cache_size=cached_statements,
            server_settings={"application_name": _APPLICATION},
        )
    except (asyncpg.InvalidAuthorizationSpecificationError, ValueError) as error:
        raise Unusable(f"ONCEWARD_DATABASE_URL was not accepted: {error}") from None
    except asyncpg.PostgresError as error:
        # Whatever the reason for turning a connection away, no statement is to blame.
        raise ConnectionError(str(error)) from None


async def _is_pooled(connection: Session) -> bool:
    """A pooler makes up the process id that it announces, and may lose a prepared statement."""
    sql = f"SELECT WHERE pg_backend_pid() = {connection.get_server_pid()}"
    return await connection.execute(sql) == "SELECT 0"


async def _refuse_unsafe_server(connection: Session) -> None:
    [(fsync, encoding, standby)] = await connection.fetch(
        "SELECT current_setting('fsync'), current_setting('server_encoding'), pg_is_in_recovery()"
    )
    if standby:
        raise ConnectionError("the server is a standby")
    if fsync != "on":
        raise Unusable("PostgreSQL runs with fsync=off, so a crash could lose commits; turn it on")
    if encoding != "UTF8":
        raise Unusable(f"the database's encoding is {encoding}; create one with ENCODING 'UTF8'")


async def _keep_session(connection: Connection) -> None:
    """Nothing is set beyond a transaction, so the pool's round trip to reset is saved."""
