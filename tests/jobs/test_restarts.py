"""A job goes on by itself, whatever happens to its workers and to NATS."""

import asyncio
import secrets
import shutil
import sys
from contextlib import AsyncExitStack

from onceward.jobs.limits import CHUNK_ROWS
from onceward.jobs.pacer import Pacer
from onceward.local.nats import Nats
from onceward.local.ports import free_port
from tests.jobs.helpers import count, counts, data, ended, people, results, upload
from tests.service import eventually

ROWS = 24 * CHUNK_ROWS


async def kill(process):
    if process.returncode is None:
        process.kill()
    await process.wait()


async def test_a_job_outlives_three_killed_workers_and_a_wiped_nats(start, tmp_path):
    async with AsyncExitStack() as stack:
        nats = stack.enter_context(Nats(tmp_path, port=free_port(), password=secrets.token_hex()))
        service = await start(workers=0, nats_url=nats.url)
        client = await service.client()

        async def new_worker():
            command = sys.executable, "-m", "onceward.cli", "worker"
            process = await asyncio.create_subprocess_exec(*command, env=service.environment())
            stack.push_async_callback(kill, process)
            return process

        async def reach(condition):
            sql = f"SELECT {condition} FROM jobs"
            await eventually(lambda: service.pool.fetchval(sql), seconds=60)

        worker = await new_worker()
        await eventually(lambda: count(service, "seats"))
        job = await upload(client, people(ROWS))
        for moment in ("EXISTS (SELECT FROM job_rows)", "applied > 0", f"applied > {ROWS // 3}"):
            await reach(moment)
            await kill(worker)
            assert await service.pool.fetchval("SELECT ended_at IS NULL FROM jobs")
            if moment == "applied > 0":
                nats.stop()
                shutil.rmtree(tmp_path / "jetstream")
                nats.start()
            worker = await new_worker()

        await reach("ended_at IS NOT NULL")
        assert (await ended(client, job))["counts"] == counts(applied=ROWS)
        rows, entries = await results(client, job), await service.entries("lead.")
        assert [row["row"] for row in rows] == list(range(2, ROWS + 2))
        assert [(row["row"], row["id"]) for row in rows] == [(e.row, e.record_id) for e in entries]


async def test_two_workers_that_serve_one_job_apply_each_row_once(service, client):
    job = await upload(client, people(3 * CHUNK_ROWS), startAt="2900-01-01T00:00Z")
    await eventually(lambda: service.pool.fetchval("SELECT due > '2800-01-01' FROM jobs"))
    pacers = [Pacer(service.runtime, asyncio.Lock(), lambda _: True) for _ in range(2)]
    async with pacers[0].running(), pacers[1].running():
        await service.pool.execute("UPDATE jobs SET schedule = '{}', due = now()")
        for pacer in pacers:
            pacer.wake()
        assert (await ended(client, job))["counts"] == counts(applied=3 * CHUNK_ROWS)
    assert len(await service.entries("lead.")) == 3 * CHUNK_ROWS


async def test_a_job_that_waits_for_its_head_holds_up_no_other_workspace(service, client):
    other = await service.client(workspace="other")
    job = await upload(client, people(3), startAt="2900-01-01T00:00Z")
    await eventually(lambda: service.pool.fetchval("SELECT due > '2800-01-01' FROM jobs"))
    async with service.head_held():
        await service.pool.execute("UPDATE jobs SET schedule = '{}', due = now()")
        async with asyncio.timeout(5):
            for number in range(10):  # Spread over several of the pacer's polls.
                await data(other.post("/leads", json={"email": f"{number}@example.com"}), 201)
                await asyncio.sleep(0.1)
    assert (await ended(client, job))["counts"] == counts(applied=3)
