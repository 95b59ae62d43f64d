import asyncio
import json

import pytest

from onceward import rebuilding
from onceward.errors import Problem
from onceward.events.sql import transaction
from onceward.projections import comparing, replay, scratch
from tests.service import eventually, key


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(replay, "_PAGE_ENTRIES", 3)
    monkeypatch.setattr(comparing, "_RANGE_ROWS", 2)


async def every_sort_of_write(client):
    """Return each write with its first response."""
    made = []

    async def write(method, path, body=None):
        request = {"method": method, "url": path, "json": body, "headers": key(str(len(made)))}
        made.append((request, response := await client.request(**request)))
        return response.json().get("data", {}).get("id")

    a, b, c, _ = [await write("POST", "/leads", {"email": f"{n}@example.com"}) for n in "abcd"]
    await write("POST", "/leads", {"email": "a@example.com"})
    await write("PATCH", f"/leads/{a}", {"email": "z@example.com"})
    await write("PATCH", f"/leads/{a}", {"email": "z@example.com"})
    await write("POST", f"/leads/{b}/convert")
    await write("POST", "/leads", {"email": "b@example.com", "servicesRequested": ["Mowing"]})
    await write("POST", "/leads", {"email": "b@example.com"})
    await write("DELETE", f"/leads/{c}")
    return made


def without_request_id(response):
    return response.status_code, response.text.replace(response.headers["x-request-id"], "")


@pytest.mark.parametrize(
    "emptying",
    ["TRUNCATE states, unique_values, former_values, receipts", "DELETE FROM receipts"],
)
async def test_with_projections_emptied_a_retry_waits_and_after_a_rebuild_replays(
    service, client, emptying
):
    made = await every_sort_of_write(client)
    leads, length = (await client.get("/leads")).json(), len(await service.entries())
    await service.pool.execute(emptying)
    assert (await client.request(**made[0][0])).status_code == 503
    assert (await client.get("/leads")).status_code == 503

    assert (await service.command("projections", "rebuild", "--workspace", "acme"))[0] == 0
    for request, first in made:
        again = await client.request(**request)
        assert without_request_id(again) == without_request_id(first)
        assert again.headers["original-request-id"] == first.headers["x-request-id"]
    assert ((await client.get("/leads")).json(), len(await service.entries())) == (leads, length)
    assert (await client.post("/leads", json={"email": "z@example.com"})).status_code == 409


async def test_a_write_admitted_before_the_emptying_does_not_run_after_it(start):
    service = await start(workers=0)
    client = await service.client()
    writing = asyncio.create_task(client.post("/leads", json={"email": "a@example.com"}))
    await eventually(service.tickets)
    await service.pool.execute("TRUNCATE receipts")
    await service.add_worker()
    assert (await writing).status_code == 503
    assert await service.entries("lead.") == []


async def test_check_reports_each_difference_and_changes_nothing(service, client):
    await every_sort_of_write(client)
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).differences == 0
    await service.pool.execute("""
        UPDATE states SET state = replace(state, 'z@', 'y@');
        INSERT INTO unique_values VALUES (1, '\\xff', 'lead', 'x');
        UPDATE receipts SET sealed = 'nonsense' WHERE expires = (SELECT max(expires) FROM receipts)
    """)
    status, output, _ = await service.command(
        "projections", "check", "--workspace", "acme", "--json"
    )
    faults = [(line.split(":")[0], line.split()[-1]) for line in json.loads(output)["examples"]]
    assert (status, faults) == (
        1,
        [("states", "differs"), ("unique_values", "log"), ("receipts", "differs")],
    )
    assert (await rebuilding.run(service.runtime, "acme", mend=True)).differences == 3
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).differences == 0


async def test_a_rebuild_under_load_loses_no_write(service, client, monkeypatch):
    monkeypatch.setattr(replay, "_PAGE_ENTRIES", 50)
    monkeypatch.setattr(comparing, "_RANGE_ROWS", 20)
    await every_sort_of_write(client)
    await service.pool.execute("UPDATE states SET state = state || ' '")
    rebuild = asyncio.create_task(rebuilding.run(service.runtime, "acme", mend=True))

    async def load(name):
        made = []
        while not rebuild.done() and len(made) < 100:
            email = f"{name}-{len(made)}@example.com"
            response = await client.post("/leads", json={"email": email}, headers=key(email))
            made.append(response.json()["data"]["id"])
        return made

    made = {id_ for ids in await asyncio.gather(*map(load, "abc")) for id_ in ids}
    assert (await rebuild).differences == 3
    listed = (await client.get("/leads", params={"limit": 1000})).json()["data"]
    assert made
    assert made <= {lead["id"] for lead in listed}
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).differences == 0


async def test_scratch_tables_that_a_crash_emptied_are_never_swapped_in(
    service, client, monkeypatch
):
    await every_sort_of_write(client)
    catch_up = replay.Replay.catch_up

    async def then_crash(self, *arguments):
        await catch_up(self, *arguments)
        tables = ", ".join(f"{self._scratch.schema}.{name}" for name in (*scratch.TABLES, "in_use"))
        await service.pool.execute(f"TRUNCATE {tables}")

    monkeypatch.setattr(replay.Replay, "catch_up", then_crash)
    with pytest.raises(Problem, match="run this again"):
        await rebuilding.run(service.runtime, "acme", mend=True)
    assert len((await client.get("/leads")).json()["data"]) == 2


async def test_a_log_with_an_entry_missing_is_not_rebuilt_from(service, client):
    await every_sort_of_write(client)
    leads = (await client.get("/leads")).json()["data"]
    await service.pool.execute(
        "SET LOCAL session_replication_role = replica; DELETE FROM entries WHERE position = 6"
    )
    with pytest.raises(Problem, match="entry 6 is missing"):
        await rebuilding.run(service.runtime, "acme", mend=True)
    assert (await client.get("/leads")).json()["data"] == leads


async def test_comparing_a_range_reads_only_that_range_of_a_table_with_no_statistics(
    service, monkeypatch
):
    monkeypatch.setattr(comparing, "_RANGE_ROWS", 1000)
    states = comparing.tables(service.runtime.receipts)[0]
    async with scratch.create(service.pool) as tables, transaction(service.pool) as connection:
        replayed = f"{tables.schema}.states"
        await connection.execute(
            f"INSERT INTO {replayed} SELECT 1, 'lead', n, '{{}}' FROM generate_series(1, 20000) n"
        )
        now = await connection.fetchval("SELECT now()")
        await comparing.Comparison(states, 1, tables.schema).next_range(connection, now, False)
        read = await connection.fetchval(
            """SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables
               WHERE relid = $1::text::regclass""",
            replayed,
        )
    assert read == 1000
