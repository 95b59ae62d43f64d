"""NATS goes away, goes silent, or loses what it was given."""

import asyncio
from contextlib import suppress

import pytest
from nats.js import api

from onceward.background import Tasks
from tests.faults.nemesis import fill
from tests.recovery.support import lead, outcome, readiness, write_until_done
from tests.service import eventually, key


async def test_while_nats_is_down_replays_work_and_writes_do_not_run(service, client, links):
    body = lead()
    made = await client.post("/leads", json=body, headers=key("k"))
    await links["nats"].close()
    assert outcome(await client.post("/leads", json=lead())) == (503, "not_run")
    assert (await client.post("/leads", json=body, headers=key("k"))).content == made.content
    state = await readiness(client)
    assert (state["ready"], state["database"], state["nats"]) == (False, True, False)

    await links["nats"].open()
    await write_until_done(client)
    assert (await readiness(client))["ready"]
    assert len(await service.entries("lead.")) == 2


async def test_a_link_that_went_silent_is_replaced(service, client, links):
    links["nats"].go_dark()
    links["nats"].heal()
    assert not (await readiness(client))["nats"]
    await write_until_done(client)
    assert len(await service.entries("lead.")) == 1


async def test_a_connection_that_the_server_closed_for_good_is_replaced(service, client, links):
    closed = service.apps[0].gateway.dispatcher.nats
    for flow in links["nats"].flows:
        flow.client.write(b"-ERR 'Maximum Connections Exceeded'\r\n")
    await eventually(lambda: closed.is_closed)
    await write_until_done(client)


@pytest.mark.parametrize("lost", ["stream", "consumer"])
async def test_what_is_deleted_is_made_again(service, client, lost):
    await write_until_done(client)
    stream = service.stream
    if lost == "stream":
        await service.jetstream.delete_stream(stream.name)
    else:
        await service.jetstream.delete_consumer(stream.name, stream.consumer(0))
    assert (await client.post("/leads", json=lead())).status_code == 201


async def test_a_write_that_a_full_stream_refused_never_runs(service, client):
    filler = await fill(service.jetstream, service.stream)
    refused = await client.post("/leads", json=lead() | {"customFields": {"note": "x" * 900}})
    assert outcome(refused) == (503, "not_run")
    await service.jetstream.purge_stream(service.stream.name, subject=filler)
    await write_until_done(client)
    assert len(await service.entries("lead.")) == 1


@pytest.mark.parametrize(
    "other",
    [{"max_bytes": 100}, {"retention": api.RetentionPolicy.LIMITS}],
    ids=["that can be changed", "that cannot"],
)
async def test_a_worker_corrects_a_stream_with_other_settings(serve, urls, other):
    service = await serve(*urls, workers=0)
    jetstream, name = service.jetstream, service.stream.name
    await service.stream.provide(jetstream)
    right = (await jetstream.stream_info(name)).config
    await jetstream.delete_stream(name)
    await jetstream.add_stream(right, **other)

    await service.add_worker()
    assert (await jetstream.stream_info(name)).config == right
    assert (await (await service.client()).post("/leads", json=lead())).status_code == 201


async def test_a_task_that_swallows_its_cancellation_does_not_hold_up_a_stop():
    started = asyncio.Event()

    async def stubborn():
        started.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.Future()

    tasks = Tasks()
    tasks.start(stubborn())
    await started.wait()
    await asyncio.wait_for(tasks.finish(), 10)
    assert len(tasks) == 0
