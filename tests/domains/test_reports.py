import asyncio
from datetime import datetime

import pytest

from onceward import rebuilding
from onceward.access import workspaces
from onceward.domain import Domain, Event, Model, Personal, Report
from onceward.events import limits, log
from onceward.events.entries import Origin
from onceward.events.sql import together, transaction
from onceward.projections import reports
from onceward.tasks import runner
from tests.domains.wallet import analytics, code, data, sell, send
from tests.service import eventually


class Visited(Event, type="room.visited"):
    room: str
    guest: Personal[str] = "nobody"


class Closed(Event, type="room.closed"):
    room: str


class Visits(Model):
    room: str
    so_far: int
    last_guest: str


def visits(row: Visits | None, event: Visited | Closed, time: datetime) -> Visits | None:
    """Visits to each room."""
    if event.room == "cursed":
        raise ValueError("a bug in the fold")
    if isinstance(event, Closed):
        return None
    return Visits(room=event.room, so_far=row.so_far + 1 if row else 1, last_guest=event.guest)


def museum(**options):
    report = Report(visits, "/analytics/visits", **{"by": "room"} | options)
    return [Domain("museum", notices=[Visited, Closed], reports=[report])]


async def append(service, events, workspace="acme", day=None):
    async with transaction(service.pool) as connection:
        id_ = await workspaces.find(connection, workspace)
        if day:  # A log's time never runs backwards, so this moves its clock.
            moved = "UPDATE heads SET time = $2::text::timestamptz WHERE workspace = $1"
            await connection.execute(moved, id_, f"{day}T23:59:59Z")
        draft = log.Draft(*await log.lock(connection, [id_], wait=True))
        draft.add(Origin("visit"), events)
        await together(connection, *log.store([draft]))


async def counts(client, **params):
    found, cursor = [], {}
    while True:
        page = await client.get("/analytics/visits", params=params | cursor)
        found += [(row["room"], row["soFar"]) for row in data(page, 200)]
        if not (cursor := {"cursor": page.json()["nextCursor"]})["cursor"]:
            return found


async def run_task(service):
    task = service.registry.tasks["reports"]
    await eventually(lambda: runner.run(service.runtime, task))


async def checkpoints(service):
    rows = await service.pool.fetch("""
        SELECT name, c.position = h.position FROM report_checkpoints c
        JOIN heads h USING (workspace) JOIN workspaces ON id = workspace""")
    return sorted(map(tuple, rows))


async def test_a_currency_is_found_in_either_case(client):
    await sell(client, 500)
    [row] = data(await client.get("/analytics/pass-money", params={"currency": "usd"}), 200)
    assert (row["currency"], row["sold"]) == ("USD", 500)


async def test_a_report_is_paged_and_filtered_whatever_its_groups_are_called(start):
    service = await start(domains=museum())
    client = await service.client()
    rooms = sorted(["", "a/b", "a b", "Ä", "'; --", "😀" * 3000, "😀" * 3000 + "!"])
    await append(service, [Visited(room=room) for room in rooms * 2])
    assert sorted(await counts(client, limit=1)) == [(room, 2) for room in rooms]
    for room in rooms:
        assert await counts(client, room=room) == [(room, 2)]
    for cursor in ("?", "AAAA", "LwA=", "é"):
        refused = await client.get("/analytics/visits", params={"cursor": cursor})
        assert code(refused) == (400, "invalid_request")


async def test_a_daily_report_keeps_each_days_last_row_and_carries_it_on(start):
    service = await start(domains=museum(daily=True))
    client = await service.client()
    for day, rooms in (("2100-01-01", "aab"), ("2100-01-02", "b"), ("2100-01-09", "a")):
        await append(service, [Visited(room=room) for room in rooms], day=day)
        await counts(client)
    assert await counts(client, limit=3) == [("a", 2), ("b", 1), ("b", 2), ("a", 3)]
    assert await counts(client, **{"from": "2100-01-02", "to": "2100-01-02"}) == [("b", 2)]
    assert await counts(client, room="a", **{"from": "2100-01-02"}) == [("a", 3)]
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).differences == 0


async def test_a_removed_row_is_gone_and_starts_from_nothing(start):
    service = await start(domains=museum())
    client = await service.client()
    await append(service, [Visited(room="a"), Visited(room="b"), Closed(room="a")])
    assert await counts(client) == [("b", 1)]
    await append(service, [Visited(room="a")])
    assert await counts(client) == [("a", 1), ("b", 1)]


async def test_a_report_never_sees_personal_data(start):
    service = await start(domains=museum())
    client = await service.client()
    await append(service, [Visited(room="a", guest="Ada")])
    assert data(await client.get("/analytics/visits"), 200)[0]["lastGuest"] == "nobody"


async def test_a_report_needs_its_scope_and_its_feature(service, client):
    writer = await service.client("passes:write")
    assert code(await writer.get("/analytics/pass-money")) == (403, "insufficient_scope")
    await workspaces.change(service.runtime, "acme", disable=["passes"])
    assert code(await client.get("/analytics/pass-money")) == (402, "payment_required")


async def test_readers_on_several_ingresses_count_each_event_once(start):
    service = await start(domains=museum(), ingresses=2)
    clients = [await service.client(ingress=n % 2) for n in range(6)]
    await append(service, [Visited(room="ab"[n % 2]) for n in range(2400)])
    *found, _ = await asyncio.gather(*map(counts, clients), run_task(service))
    assert found == [[("a", 1200), ("b", 1200)]] * 6


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM report_rows",
        "DELETE FROM report_rows WHERE grouped = 'EUR'",
        "TRUNCATE report_rows",
        "DELETE FROM report_checkpoints",
        "TRUNCATE report_rows, report_checkpoints",
        "UPDATE report_checkpoints SET position = 1",
    ],
)
async def test_a_damaged_report_heals_before_it_answers(service, client, damage):
    await sell(client, 70, "EUR")
    path = await sell(client)
    await analytics(client)
    await service.pool.execute(damage)
    await send(client, f"{path}/spends", amount=1)
    assert await analytics(client) == {"EUR": (70, 0, 0, 70), "USD": (500, 1, 0, 499)}


async def test_check_finds_a_changed_row_and_rebuild_mends_it(service, client):
    await sell(client)
    right = await analytics(client)
    await service.pool.execute("UPDATE report_rows SET state = replace(state, '500', '900')")
    [line] = (await rebuilding.run(service.runtime, "acme", mend=False)).examples
    assert "USD' of pass_money_analytics" in line
    assert await analytics(client) != right
    await rebuilding.run(service.runtime, "acme", mend=True)
    assert await analytics(client) == right


async def test_a_changed_report_starts_afresh_and_a_rebuild_drops_its_old_rows(start):
    old = await start(domains=museum())
    client = await old.client()
    await append(old, [Visited(room="a"), Visited(room="b")])
    await counts(client)
    new = await start(domains=museum(by=""), workers=0)
    assert await counts(await new.client()) == [("b", 2)]
    assert await counts(client) == [("a", 1), ("b", 1)]
    await reports.rebuild(new.pool, new.runtime.catalog, await workspaces.find(new.pool, "acme"))
    assert await new.pool.fetchval("SELECT count(*) FROM report_rows") == 1


async def test_the_task_follows_only_workspaces_that_have_something_to_report(service, client):
    await sell(client)
    quiet = await service.client(workspace="quiet")
    data(await quiet.post("/leads", json={"email": "ada@example.com"}))
    await run_task(service)
    assert await checkpoints(service) == [("acme", True)]
    assert await service.pool.fetchval("SELECT count(*) FROM report_rows") == 1


async def test_a_bug_in_a_fold_stops_only_that_report_in_that_workspace(start):
    service = await start(domains=museum())
    broken, sound = await service.client(), await service.client(workspace="sound")
    await append(service, [Visited(room="a"), Visited(room="cursed")])
    await append(service, [Visited(room="a")], "sound")
    assert code(await broken.get("/analytics/visits")) == (500, "internal_error")
    await sell(broken)
    await sell(sound)
    await run_task(service)
    assert await counts(sound) == [("a", 1)]
    assert await analytics(broken) == {"USD": (500, 0, 0, 500)}


async def test_a_report_that_cannot_catch_up_in_time_is_a_503(service, client, monkeypatch):
    await analytics(client)
    await sell(client)
    async with transaction(service.pool) as connection:
        await connection.execute("SELECT FROM report_checkpoints FOR UPDATE")
        with monkeypatch.context() as patch:
            patch.setattr(limits, "REPORT_CATCH_UP_SECONDS", 0.05)
            late = await client.get("/analytics/pass-money")
    assert (*code(late), late.headers["retry-after"]) == (503, "service_unavailable", "1")
    assert await analytics(client) == {"USD": (500, 0, 0, 500)}
