"""How fast rows go, and how jobs share a workspace."""

from datetime import UTC, datetime, timedelta

from onceward.access import workspaces
from tests.jobs.helpers import counts, data, ended, pass_time, people, run, until, upload
from tests.service import eventually


async def applied(service):
    rows = await service.pool.fetch("SELECT applied FROM jobs ORDER BY id")
    return [count for (count,) in rows]


async def all_wait(service, total):
    """Wait until the jobs have applied this many rows, and have each found a window full."""
    sql = "SELECT sum(applied) >= $1 AND bool_and(waits_for <> '' AND due > now()) FROM jobs"
    await eventually(lambda: service.pool.fetchval(sql, total))


async def test_on_plan_standard_a_job_makes_16_leads_a_minute_and_leaves_4(service):
    client = await service.client(plan="standard")
    job = await upload(client, people(40))
    for minute in (1, 2):
        await all_wait(service, 16 * minute)
        statuses = [
            (await client.post("/leads", json={"email": f"{minute}.{n}@example.com"})).status_code
            for n in range(5)
        ]
        assert statuses == [201, 201, 201, 201, 429]
        await pass_time(service, 45)
        await all_wait(service, 16 * minute)
        seen = await data(client.get(f"/jobs/{job['id']}"))
        assert seen["counts"] == counts(applied=16 * minute, pending=40 - 16 * minute)
        assert seen["limitedBy"] == {"window": "leads-created", "limit": 20, "perMinute": 16}
        assert "leads-created" in seen["reason"]
        await pass_time(service, 16)
    assert (await ended(client, job))["counts"] == counts(applied=40)


async def test_duplicates_count_only_in_the_windows_of_every_write(service):
    client = await service.client(plan="standard")
    job = await upload(client, people(16) + people(1).partition("\n")[2] * 284)
    seen = await until(client, job, lambda seen: "workspace-writes" in (seen["reason"] or ""))
    assert seen["counts"] == counts(applied=16, duplicate=224, pending=60)
    await data(client.post("/leads", json={"email": "live@example.com"}), 201)


async def test_jobs_that_wait_for_one_window_get_equal_parts_of_it(service):
    client = await service.client(plan="standard")
    await upload(client, people(100))
    await all_wait(service, 16)
    await upload(client, people(100, first=100))
    await all_wait(service, 16)
    await pass_time(service, 61)
    await all_wait(service, 32)
    assert await applied(service) == [24, 8]


async def test_a_raised_limit_frees_a_waiting_job(service):
    client = await service.client(plan="standard")
    job = await upload(client, people(30))
    await all_wait(service, 16)
    await workspaces.change(service.runtime, "acme", plan="bulk")
    assert (await ended(client, job))["counts"] == counts(applied=30)


async def test_a_paced_job_never_bursts_to_catch_up(service, client):
    job = await upload(client, people(10), perMinute=1)
    await until(client, job, lambda seen: seen["counts"]["applied"] == 1)
    await pass_time(service, 3600)
    await eventually(lambda: service.pool.fetchval("SELECT applied > 1 AND due > now() FROM jobs"))
    assert await applied(service) == [2]


async def test_a_job_waits_for_its_start_until_it_is_rescheduled(client):
    start = (datetime.now(UTC) + timedelta(days=2)).replace(microsecond=0)
    job = await upload(client, people(3), startAt=start.isoformat(), perMinute=1)
    seen = await until(client, job, lambda seen: seen["state"] == "scheduled")
    assert seen["counts"] == counts(pending=3)
    assert datetime.fromisoformat(seen["eta"]) == start + timedelta(minutes=2)
    changed = await data(client.patch(f"/jobs/{job['id']}", json={"start_at": None}))
    assert (changed["schedule"]["startAt"], changed["schedule"]["perMinute"]) == (None, 1)
    await until(client, job, lambda seen: seen["counts"]["applied"] == 1)
    await data(client.patch(f"/jobs/{job['id']}", json={"perMinute": None}))
    assert (await ended(client, job))["counts"] == counts(applied=3)


async def test_a_schedule_that_cannot_be_kept_is_refused(client):
    job = await upload(client, people(3), startAt="2900-01-01T00:00Z")
    for change, field in [({"hours": "9-17"}, "hours"), ({"perMinute": 0}, "perMinute")]:
        refused = await client.patch(f"/jobs/{job['id']}", json=change)
        assert list(refused.json()["error"]["details"]["errors"]) == [field]
    late = await client.post("/jobs?finishBy=2001-01-01T00:00Z", content=people(1))
    assert "in the past" in late.json()["error"]["message"]


async def test_a_dry_run_names_the_window_that_would_limit_the_job(service):
    client = await service.client(plan="standard")
    dry = await run(client, people(161), dryRun=True)
    assert dry["limitedBy"] == {"window": "leads-created", "limit": 20, "perMinute": 16}
    takes = datetime.fromisoformat(dry["eta"]) - datetime.fromisoformat(dry["endedAt"])
    assert round(takes / timedelta(minutes=1)) == 10
    assert (await run(client, people(161), dryRun=True, perMinute=2))["limitedBy"] is None
