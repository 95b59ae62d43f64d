"""PostgreSQL goes away, goes silent, or turns connections down."""

import asyncio
import json
import subprocess
import sys

import asyncpg
import pytest

from onceward.events import log
from onceward.events.sql import OUTAGES, transaction
from onceward.projections import traces
from tests.recovery.support import lead, outcome, readiness, write_until_done
from tests.service import eventually, key


async def test_while_the_database_is_down_writes_are_known_not_to_run(service, client, links):
    await write_until_done(client)
    await links["database"].close()
    refused = await client.post("/leads", json=lead())
    assert (outcome(refused), refused.headers["retry-after"]) == ((503, "not_run"), "1")
    state = await readiness(client)
    assert (state["ready"], state["database"], state["nats"]) == (False, False, True)

    await links["database"].open()
    await write_until_done(client)
    assert (await readiness(client))["ready"]
    assert len(await service.entries("lead.")) == 2


async def test_a_write_that_lost_the_database_in_flight_is_unknown_until_retried(
    serve, urls, links
):
    service = await serve(f"{urls[0]}?sslmode=disable", urls[1], write_deadline_seconds=1)
    client, body = await service.client(), lead()
    writing = asyncio.create_task(client.post("/leads", json=body, headers=key("k")))
    (await links["database"].next_commit()).release()
    await links["database"].close()
    assert outcome(await writing) == (503, "unknown")

    await links["database"].open()
    again = await client.post("/leads", json=body, headers=key("k"))
    assert (again.status_code, again.headers["idempotent-replayed"]) == (201, "true")


@pytest.mark.parametrize("arrives", [False, True], ids=["before", "after"])
async def test_a_cut_at_commit_leaves_one_event_even_with_no_key(service, client, links, arrives):
    writing = asyncio.create_task(client.post("/leads", json=lead()))
    flow = await links["database"].next_commit()
    if arrives:
        flow.release()
    flow.cut()
    made = (await writing).json()["data"]
    assert [entry.record_id for entry in await service.entries("lead.")] == [made["id"]]


async def test_traces_that_were_stored_as_a_connection_broke_keep_no_others_out(service):
    old, new = (traces.Trace(id_, 1, "", "", 200, "", "", 0, 0, 0, 0) for id_ in ("old", "new"))
    await traces.store(service.pool, [old])
    await traces.store(service.pool, [old, new])
    assert await traces.find(service.pool, "new") == new


async def test_connections_that_went_silent_are_all_replaced_at_once(service, client, links):
    await asyncio.gather(*(write_until_done(client) for _ in range(10)))
    links["database"].go_dark()
    links["database"].heal()
    # Left to its own timeouts, a single one would hold a write for longer than this.
    await write_until_done(client, seconds=12)


async def test_a_process_that_freezes_within_a_statement_loses_its_head(service, client):
    async def freeze():
        async with transaction(service.pool) as connection:
            await log.lock(connection, [1], wait=True)
            await connection.prepare("SELECT 'The server now waits for the rest of this.'")
            assert (await client.post("/leads", json=lead())).status_code == 201

    with pytest.raises(OUTAGES):
        await freeze()


async def test_a_database_that_turns_connections_down_is_an_outage_and_no_bug(
    service, client, links, postgres, stack
):
    name = await service.pool.fetchval("SELECT current_database()")
    admin = await asyncpg.connect(postgres.url())
    stack.push_async_callback(admin.close)
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    await links["database"].close()
    await links["database"].open()
    for _ in range(3):
        assert outcome(await client.post("/leads", json=lead())) == (503, "not_run")
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    await write_until_done(client)


async def test_a_worker_whose_seat_was_taken_moves_to_another(service, client):
    [worker] = service.workers
    await service.pool.execute("UPDATE seats SET holder = 'other', held_until = 'infinity'")
    await eventually(lambda: worker.seat == 1)
    await service.pool.execute("DELETE FROM seats WHERE holder = 'other'")
    assert (await client.post("/leads", json=lead())).status_code == 201


async def test_a_transaction_cancelled_as_it_begins_leaves_nothing_open(start, caplog):
    pool = (await start(ingresses=0, workers=0)).pool

    async def write():
        async with transaction(pool):
            await asyncio.Event().wait()

    for steps in range(1, 6):
        for cancellations in (1, 2):
            await pool.execute("SELECT")
            writing = asyncio.create_task(write())
            for _ in range(cancellations):
                for _ in range(steps):
                    await asyncio.sleep(0)
                writing.cancel()
            await asyncio.wait([writing])
    await pool.execute("SELECT")
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


def test_an_outage_that_nobody_awaited_is_logged_as_no_error():
    program = """
import asyncio, asyncpg
from onceward.telemetry import logs

async def lose_errors():
    for error in (asyncpg.ConnectionDoesNotExistError(), KeyError(), OSError()):
        asyncio.Future().set_exception(error)

logs.configure("info")
asyncio.run(lose_errors())
"""
    logged = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stderr
    levels = [json.loads(line)["level"] for line in logged.splitlines()]
    assert levels == ["warning", "error", "error"]
