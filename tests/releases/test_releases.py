"""A store that each release made opens, whole, in this one. `make.py` made them."""

import asyncio
import json
from pathlib import Path

import asyncpg
import pytest

from onceward import rebuilding
from onceward.audit.checkpoints import Checkpoint
from onceward.events import schema
from tests.audit.logs import verify
from tests.releases.make import send
from tests.service import eventually

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/store.sql"))


async def restore(database_url, dump):
    connection = await asyncpg.connect(database_url)
    try:
        await connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        await connection.execute(f"{dump}; RESET ALL")
        await schema.migrate(connection)
    finally:
        await connection.close()


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
async def test_replays_replay_a_job_goes_on_and_the_chain_verifies(release, database_url, start):
    facts = json.loads(await asyncio.to_thread((release / "facts.json").read_text, "utf-8"))
    await restore(database_url, await asyncio.to_thread((release / "store.sql").read_text, "utf-8"))
    service = await start(secret_key=facts["secret"])
    client = await service.client_with(facts["token"])

    async def every_request_gets_the_answer_that_it_got():
        for request, answer in facts["exchanges"]:
            assert await send(service, **request) == answer

    await every_request_gets_the_answer_that_it_got()
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).examples == []
    await service.pool.execute("TRUNCATE states, unique_values, former_values, receipts")
    await rebuilding.run(service.runtime, "acme", mend=True)
    await every_request_gets_the_answer_that_it_got()

    job = f"/jobs/{facts['job']}"
    await client.patch(job, json={"perMinute": None})
    await client.post(f"{job}/resume")

    async def counts_at_the_end():
        view = (await client.get(job)).json()["data"]
        return view["state"] == "done" and view["counts"]

    counts = await eventually(counts_at_the_end)
    assert counts == {"total": 5, "applied": 2, "duplicate": 1, "failed": 2, "pending": 0}
    await verify(client, Checkpoint(**facts["checkpoint"]))
