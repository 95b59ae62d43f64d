"""Exactly once, across two ingresses and two workers."""

import asyncio
import itertools
import sys
from collections import Counter
from contextlib import asynccontextmanager

import pytest

from onceward import seats
from onceward.events import chain
from tests.service import eventually, key

ADA = {"email": "ada@example.com"}


async def pair(service, **options):
    """One token, through each of two ingresses."""
    first = await service.client(**options)
    return first, await service.client_with(first.token, ingress=1)


@pytest.fixture
async def service(start, monkeypatch):
    # Left alone, a workspace goes to one worker. Two that meet on its head must be safe too.
    turns = itertools.cycle([0, 1])
    monkeypatch.setattr(seats, "seat_of", lambda *_: next(turns))
    return await start(ingresses=2, workers=2)


async def test_fifty_simultaneous_requests_under_one_key_make_one_event(service):
    clients = await pair(service)
    responses = await asyncio.gather(
        *(clients[n % 2].post("/leads", json=ADA, headers=key("k")) for n in range(50))
    )
    assert {response.status_code for response in responses} <= {201, 409}
    assert len({response.content for response in responses if response.status_code == 201}) == 1
    assert [entry.type for entry in await service.entries()][2:] == ["lead.created"]


async def test_of_a_hundred_simultaneous_leads_on_plan_standard_twenty_are_made(service):
    clients = await pair(service, plan="standard")
    responses = await asyncio.gather(
        *(clients[n % 2].post("/leads", json={"email": f"{n}@example.com"}) for n in range(100))
    )
    assert Counter(response.status_code for response in responses) == {201: 20, 429: 80}
    assert len(await service.entries("lead.created")) == 20


async def test_two_workers_on_one_workspace_keep_its_log_gapless_and_chained(service):
    clients = await pair(service)
    responses = await asyncio.gather(
        *(
            clients[n % 2].post("/leads", json={"email": f"{n // 2}@example.com"})
            for n in range(100)
        )
    )
    assert Counter(response.status_code for response in responses) == {201: 50, 409: 50}
    entries, previous = await service.entries(), chain.GENESIS
    assert [entry.position for entry in entries] == list(range(1, 103))
    assert sorted(entries, key=lambda entry: entry.time) == entries
    for entry in entries:
        assert entry.hash == (previous := chain.link(previous, "acme", entry))


async def test_a_key_in_flight_on_one_ingress_gets_409_on_the_other(service):
    first, second = await pair(service)
    async with service.head_held():
        running = asyncio.create_task(first.post("/leads", json=ADA, headers=key("k")))
        await eventually(service.tickets)
        busy = await second.post("/leads", json=ADA, headers=key("k"))
        state = await second.get("/keys", params={"key": "k"})
    assert (busy.status_code, busy.headers["retry-after"]) == (409, "1")
    assert state.json()["data"]["state"] == "running"
    assert state.json()["data"]["requestId"] == (await running).headers["x-request-id"]


async def test_a_busy_workspace_holds_up_no_other(service):
    busy, _ = await pair(service)
    other = await service.client(workspace="other")
    async with service.head_held():
        waiting = asyncio.create_task(busy.post("/leads", json=ADA))
        await eventually(service.tickets)
        assert (await other.post("/leads", json=ADA)).status_code == 201
    assert (await waiting).status_code == 201


@pytest.mark.parametrize("body", [ADA, {"phone": "12"}], ids=["a success", "a refusal"])
async def test_a_frame_delivered_twice_is_decided_once(service, body):
    client, _ = await pair(service)
    nats = service.apps[0].gateway.dispatcher.nats
    stream = service.runtime.stream
    frames = await nats.subscribe(stream.commands("*"))
    replies = await nats.subscribe(stream.replies("*"))
    await client.post("/leads", json=body)  # With no key, no receipt stands in the way.
    frame = (await frames.next_msg()).data
    for seat in (0, 1):
        await nats.jetstream().publish(stream.commands(seat), frame)
    assert b"example.com" not in frame + b"".join(
        [(await replies.next_msg(10)).data for _ in range(3)]
    )
    assert len(await service.entries()) == 3


async def test_every_frame_is_acked(service):
    client, _ = await pair(service)
    for n in range(4):
        await client.post("/leads", json={"email": f"{n}@example.com"})
    jetstream = service.apps[0].gateway.dispatcher.nats.jetstream()
    stream = service.runtime.stream

    async def drained():
        state = (await jetstream.stream_info(stream.name)).state
        return state.last_seq >= 4 and state.messages == 0

    assert await eventually(drained, seconds=5)


async def test_a_frame_that_is_not_sealed_is_dropped(service, caplog):
    client, _ = await pair(service)
    stream = service.runtime.stream
    await client.post("/leads", json=ADA)
    await service.apps[0].gateway.dispatcher.nats.jetstream().publish(stream.commands(0), b"forged")
    await eventually(lambda: "did not seal" in caplog.text)
    assert (await client.post("/leads", json={"email": "bo@example.com"})).status_code == 201


async def test_with_no_worker_replays_work_and_a_write_that_got_503_never_lands(start):
    service = await start(ingresses=2, workers=2, write_deadline_seconds=1)
    first, second = await pair(service)
    made = await first.post("/leads", json=ADA, headers=key("made"))
    await service.stop_workers()
    assert (await second.post("/leads", json=ADA, headers=key("made"))).content == made.content

    await eventually(lambda: not service.apps[0].gateway.dispatcher.seats)
    late = await first.post("/leads", json={"email": "late@example.com"}, headers=key("late"))
    assert (late.status_code, late.json()["error"]["details"]) == (503, {"outcome": "not_run"})
    await service.add_worker()
    # The queue is in order, so the late frame has been seen once this is answered.
    assert (
        await first.post("/leads", json={"email": "bo@example.com"}, headers=key("late"))
    ).status_code == 201
    assert not [entry for entry in await service.entries() if "late@" in entry.personal]


@asynccontextmanager
async def worker_killed_at(service, trigger):
    """Run a worker process, stop its transaction at `trigger`, and kill it there."""
    async with service.pool.acquire() as gate:
        await gate.execute(f"""
            CREATE FUNCTION stop() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END';
            CREATE CONSTRAINT TRIGGER stop AFTER INSERT ON entries {trigger}
            FOR EACH ROW EXECUTE FUNCTION stop();
            SELECT pg_advisory_lock(7)
        """)
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "onceward.cli", "worker", env=service.environment()
        )
        try:
            await eventually(lambda: seats.held(service.pool), 30)
            yield
            await eventually(
                lambda: gate.fetchval(
                    "SELECT count(*) FROM pg_locks WHERE objid = 7 AND NOT granted"
                )
            )
        finally:
            process.kill()
            await process.wait()
        await gate.execute("SELECT pg_advisory_unlock(7)")
        await gate.execute("DROP TRIGGER stop ON entries")  # Waits for that transaction to end.


@pytest.mark.parametrize(
    ("trigger", "committed"),
    [("NOT DEFERRABLE", 0), ("INITIALLY DEFERRED", 1)],
    ids=["before its commit", "between commit and ack"],
)
@pytest.mark.parametrize("headers", [key("k"), {}], ids=["with a key", "with none"])
async def test_a_worker_killed_leaves_exactly_one_event(start, trigger, committed, headers):
    service = await start(workers=0, write_deadline_seconds=30)
    client = await service.client()
    async with worker_killed_at(service, trigger):
        writing = asyncio.create_task(client.post("/leads", json=ADA, headers=headers))
    assert len(await service.entries("lead.")) == committed

    await service.add_worker()
    first = await writing
    [entry] = await service.entries("lead.")
    assert (first.status_code, first.json()["data"]["id"]) == (201, entry.record_id)
    if headers:
        assert (await client.post("/leads", json=ADA, headers=headers)).content == first.content
        assert await service.entries("lead.") == [entry]
