"""What every server process starts with: settings, declarations, the database and its keys."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from onceward.database import Connections, Unusable
from onceward.errors import Problem
from onceward.events import keyring, schema
from onceward.events.keyring import Keyring
from onceward.events.sql import OUTAGES, Pool, transaction
from onceward.projections.receipts import Receipts
from onceward.projections.states import States
from onceward.projections.unique_values import ErasedValues, UniqueValues
from onceward.settings import Settings
from onceward.stream import Stream, installation_of
from onceward.windows import Windows

if TYPE_CHECKING:
    from onceward.registry import Registry

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 0.5


class NotMigrated(Problem):
    pass


class Runtime:
    def __init__(
        self, settings: Settings, registry: "Registry", pool: Pool, keys: Keyring, stream: Stream
    ) -> None:
        self.settings = settings
        self.registry = registry
        self.catalog = registry.catalog
        self.pool = pool
        self.keyring = keys
        self.stream = stream
        self.states = States(self.catalog)
        self.unique_values = UniqueValues(keys)
        self.erased_values = ErasedValues(keys)
        self.receipts = Receipts(keys)
        self.windows = Windows()


@asynccontextmanager
async def start(
    settings: Settings, registry: "Registry", *, migrate: bool = False, wait: bool = False
) -> AsyncIterator[Runtime]:
    """Connect and check. With `wait`, sit out a database that is down or not yet migrated."""
    connections = Connections(settings)
    async with AsyncExitStack() as stack:
        pool = await stack.enter_async_context(connections.pool())
        keys, stream = await _open(pool, settings, migrate, wait)
        if wait:
            await stack.enter_async_context(connections.watched())
        yield Runtime(settings, registry, pool, keys, stream)


async def _open(
    pool: Pool, settings: Settings, migrate: bool, wait: bool
) -> tuple[Keyring, Stream]:
    reported = ""
    while True:
        try:
            return await _check(pool, settings, migrate)
        except Unusable:
            raise
        except NotMigrated as error:
            problem: Problem = error
        except OUTAGES as error:
            problem = Problem(
                f"cannot reach PostgreSQL ({str(error) or type(error).__name__}); "
                f"start it, or `onceward up`, or check ONCEWARD_DATABASE_URL"
            )
        if not wait:
            raise problem
        if reported != (reported := str(problem)):
            logger.warning("waiting: %s", problem)
        await asyncio.sleep(_RETRY_SECONDS)


async def _check(pool: Pool, settings: Settings, migrate: bool) -> tuple[Keyring, Stream]:
    old = settings.old_secret_key
    try:
        if migrate:
            async with pool.acquire() as connection:
                await schema.migrate(connection)
        if await schema.version(pool) < schema.LATEST:
            raise NotMigrated("the database's schema is not up to date; run `onceward migrate`")
        async with transaction(pool) as connection:
            secret = settings.secret_key.get_secret_value()
            keys = await keyring.load(connection, secret, old.get_secret_value() if old else None)
            installation = await installation_of(connection)
        assert installation
        return keys, Stream(installation, settings)
    except schema.SchemaTooNew as error:
        raise Problem(str(error)) from None
    except keyring.WrongSecret:
        raise Problem(
            "ONCEWARD_SECRET_KEY is not this database's secret; "
            "to rotate it, also set ONCEWARD_OLD_SECRET_KEY to the one before"
        ) from None
