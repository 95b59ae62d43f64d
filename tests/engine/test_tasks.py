import asyncio
import json
import uuid
from datetime import UTC, datetime, timedelta

from onceward.events import ids
from onceward.projections import scratch
from onceward.tasks import runner
from onceward.tasks.runner import Task
from tests.service import key


async def test_retention_deletes_expired_receipts_only_and_writes_go_on(service, client):
    for name in "ab":
        await client.post("/leads", json={"email": f"{name}@example.com"}, headers=key(name))
    await service.pool.execute(
        "UPDATE receipts SET expires = now() WHERE expires = (SELECT min(expires) FROM receipts)"
    )
    status, output, _ = await service.command("tasks", "run", "receipts-retention", "--json")
    assert (status, json.loads(output)["rows"]) == (0, 1)
    replayed = await client.post("/leads", json={"email": "b@example.com"}, headers=key("b"))
    assert replayed.headers["idempotent-replayed"] == "true"
    fresh = await client.post("/leads", json={"email": "c@example.com"}, headers=key("a"))
    assert fresh.status_code == 201


async def test_old_traces_are_deleted_from_the_api(service, client):
    recent = (await client.get("/me")).headers["x-request-id"]
    old = ids.first_id_at(datetime.now(UTC) - timedelta(days=31))
    await service.pool.execute(
        "INSERT INTO traces VALUES (0, 1, 1, 1, 1, 200, $1, '', '', '', '')", old
    )
    assert (await client.post("/tasks/traces-retention/run")).json()["data"]["rows"] == 1
    assert (await client.get(f"/requests/{recent}")).status_code == 200
    listed = {task["name"]: task for task in (await client.get("/tasks")).json()["data"]}
    assert listed["traces-retention"]["lastRunAt"] is not None
    assert (await client.post("/tasks/nothing/run")).status_code == 404
    assert (await (await service.client("leads:read")).get("/tasks")).status_code == 403


async def test_a_task_has_one_runner_at_a_time_and_then_waits_until_it_is_due(service):
    started, release = asyncio.Event(), asyncio.Event()

    async def slow(runtime):
        started.set()
        await release.wait()
        return 0

    task = Task("slow", 3600, slow)
    first = asyncio.create_task(runner.run(service.runtime, task, only_if_due=True))
    await started.wait()
    assert not await runner.run(service.runtime, task)
    release.set()
    assert await first
    assert not await runner.run(service.runtime, task, only_if_due=True)
    assert await runner.run(service.runtime, task)


async def test_the_reports_task_counts_the_entries_that_it_passed(service, client):
    task = service.registry.tasks["reports"]
    # Hold the lease, so that no scheduled run takes them first.
    await service.pool.execute(
        """INSERT INTO tasks VALUES ('reports', 'test', 'infinity')
           ON CONFLICT (name) DO UPDATE SET runner = 'test', held_until = 'infinity'"""
    )
    gift = (await client.post("/pass-types", json={"name": "Gift", "currency": "USD"})).json()
    sale = {"passTypeId": gift["data"]["id"], "amount": 5}
    await client.post("/passes", json=sale, headers=key(str(uuid.uuid4())))

    assert await runner.run(service.runtime, Task("by hand", 3600, task.run_once))

    rows = await service.pool.fetchval("SELECT rows FROM tasks WHERE name = 'by hand'")
    assert rows == len(await service.entries())


async def test_the_tables_of_a_killed_rebuild_are_dropped(service):
    async with scratch.create(service.pool) as tables:
        assert await scratch.drop_abandoned(service.pool) == 0
        await service.pool.execute(f"UPDATE {tables.schema}.in_use SET since = '2000-01-01'")
        assert await scratch.drop_abandoned(service.pool) == 1
