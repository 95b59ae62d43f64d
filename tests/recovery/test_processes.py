"""Real processes start, die and are replaced."""

import asyncio
import time
from collections import Counter

import httpx
import pytest

from onceward.local.ports import is_listening
from tests.recovery.support import lead, readiness, write_until_done
from tests.service import eventually


async def client_of(stack, api, token):
    client = httpx.AsyncClient(
        base_url=f"http://127.0.0.1:{api.port}/v1",
        headers={"Authorization": f"Bearer {token}"},
        timeout=30,
        trust_env=False,
    )
    return await stack.enter_async_context(client)


async def start_all(*nodes):
    await asyncio.gather(*(asyncio.to_thread(node.start) for node in nodes))


@pytest.mark.parametrize("order", [("database", "nats"), ("nats", "database")], ids=" then ".join)
async def test_processes_wait_for_servers_that_start_later(start, urls, links, node, stack, order):
    service = await start(ingresses=1, workers=0)
    token = (await service.client()).token
    settings = service.options | {"database_url": urls[0], "nats_url": urls[1]}
    for link in links.values():
        await link.close()
    api, worker = node("api", settings), node("worker", settings)
    client = await client_of(stack, api, token)
    for each in (api, worker):
        each.launch()
    await eventually(lambda: all("waiting" in each.log.read_text() for each in (api, worker)), 60)

    await links[order[0]].open()
    if order[0] == "database":
        await eventually(lambda: api.is_ready() and "NATS" in worker.log.read_text())
        state = await readiness(client)
        assert (state["ready"], state["nats"], state["workers"]) == (False, False, 0)
    else:
        assert not is_listening(api.port)
    await links[order[1]].open()
    await eventually(api.is_ready)
    await write_until_done(client)
    assert (await readiness(client))["ready"]


@pytest.mark.parametrize("fault", ["kill", "freeze"])
async def test_writes_move_again_within_five_seconds_of_losing_a_worker(
    start, urls, links, node, fault
):
    service = await start(workers=0)
    client = await service.client()
    worker = node("worker", service.options | {"database_url": urls[0]})
    await start_all(worker)
    await write_until_done(client)

    # At the worst moment: it holds the head, and PostgreSQL is not told that it has gone.
    writing = asyncio.create_task(client.post("/leads", json=lead()))
    flow = await links["database"].next_commit()
    flow.silent = True
    getattr(worker, fault)()
    lost = time.monotonic()
    await service.add_worker()
    assert (await writing).status_code == 201
    assert time.monotonic() - lost < 5
    assert len(await service.entries("lead.")) == 2
    worker.kill()


async def test_a_rolling_restart_fails_no_request(start, node, stack):
    service = await start(workers=0)
    tokens = [(await service.client(workspace=name)).token for name in ("acme", "other")]
    settings = service.options | {"drain_seconds": 1}
    apis = [node(f"api-{number}", settings) for number in (1, 2)]
    workers = [node(f"worker-{number}", settings) for number in (1, 2)]
    await start_all(*apis, *workers)
    clients = {api: [await client_of(stack, api, token) for token in tokens] for api in apis}
    in_service, statuses, rolling = list(apis), Counter(), True

    async def write(number):
        while rolling:
            client = clients[in_service[number % len(in_service)]][number // 2]
            statuses[(await client.post("/leads", json=lead())).status_code] += 1

    async def is_ready(api):
        return (await readiness(clients[api][0]))["ready"]

    async def is_draining(api):
        state = await readiness(clients[api][0])
        return state["draining"] and not state["ready"]

    async def restart(each):
        """As a load balancer would have it, which knows only what /readyz says."""
        each.process.terminate()
        if each in apis:
            await eventually(lambda: is_draining(each))
            in_service.remove(each)
        assert await asyncio.to_thread(each.process.wait) == 0
        await start_all(each)
        if each in apis:
            await eventually(lambda: is_ready(each))
            in_service.append(each)

    async with asyncio.TaskGroup() as group:
        for number in range(4):
            group.create_task(write(number))
        for pair in zip(apis, workers, strict=True):
            await asyncio.gather(*map(restart, pair))
        rolling = False
    made = [*await service.entries("lead."), *await service.entries("lead.", "other")]
    assert statuses == {201: len(made)}
