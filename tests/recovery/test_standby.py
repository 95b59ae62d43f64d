"""PostgreSQL waits for a synchronous standby that is not there."""

import asyncio
from contextlib import asynccontextmanager

import asyncpg
import pytest

from onceward import database
from onceward.events.sql import STALL_SECONDS, transaction
from tests.recovery.support import lead, outcome, write_until_done
from tests.service import eventually, key

WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query = 'COMMIT'"


@asynccontextmanager
async def standby_down(postgres):
    admin = await asyncpg.connect(postgres.url())
    try:
        await admin.execute("ALTER SYSTEM SET synchronous_standby_names = 'nobody'")
        await admin.execute("SELECT pg_reload_conf()")
        await eventually(lambda: admin.fetchval("SHOW synchronous_standby_names"))
        await admin.execute("CHECKPOINT")  # It is the checkpointer that tells commits to wait.
        yield admin
    finally:
        await admin.execute("ALTER SYSTEM RESET synchronous_standby_names")
        await admin.execute("SELECT pg_reload_conf()")
        await admin.close()


async def test_a_write_that_no_standby_has_is_not_acknowledged(start, postgres, monkeypatch):
    monkeypatch.setattr(database, "_QUERY_SECONDS", STALL_SECONDS + 0.5)
    service = await start(write_deadline_seconds=1)
    client, body = await service.client(), lead()
    await write_until_done(client)
    async with standby_down(postgres):
        assert outcome(await client.post("/leads", json=body, headers=key("k"))) == (503, "unknown")
        await database.end_stalled(service.pool)
        assert len(await service.entries("lead.")) == 1

    again = await client.post("/leads", json=body, headers=key("k"))
    assert (again.status_code, again.headers["idempotent-replayed"]) == (201, "true")


async def test_a_commit_whose_task_is_cancelled_waits_on_for_the_standby(start, postgres):
    service = await start(ingresses=0, workers=0)

    async def write():
        async with transaction(service.pool) as connection:
            await connection.execute("CREATE TABLE written ()")

    async with standby_down(postgres) as admin:
        writing = asyncio.create_task(write())
        await eventually(lambda: admin.fetchval(WAITING))
        writing.cancel()
        with pytest.raises(asyncio.CancelledError):
            await writing
        assert await service.pool.fetchval("SELECT to_regclass('written')") is None
        assert await admin.fetchval(WAITING) == 1
