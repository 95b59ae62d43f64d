"""Every test runs on both clients, which it awaits alike."""

import asyncio
import inspect
from collections.abc import Iterator

import pytest

from onceward.client import AsyncClient, Client
from tests.client.scripted import ScriptedServer


class Awaited:
    """Makes each method a coroutine, and gathers what it gives into a list."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, name):
        method = getattr(self.client, name)

        def blocking(*arguments, **options):
            value = method(*arguments, **options)
            return list(value) if isinstance(value, Iterator) else value

        async def call(*arguments, **options):
            if isinstance(self.client, Client):
                return await asyncio.to_thread(blocking, *arguments, **options)
            value = method(*arguments, **options)
            return await value if inspect.isawaitable(value) else [item async for item in value]

        return call

    async def first(self, count, name, *arguments, **options):
        """Take some items, and leave the rest."""
        items = getattr(self.client, name)(*arguments, **options)
        if isinstance(self.client, Client):
            taken = await asyncio.to_thread(lambda: [next(items) for _ in range(count)])
            items.close()
        else:
            taken = [await anext(items) for _ in range(count)]
            await items.aclose()
        return taken


@pytest.fixture(params=[Client, AsyncClient], ids=["sync", "async"])
async def connect(request):
    opened = []

    def connect(url, token="a-token", **options):
        opened.append(client := Awaited(request.param(url, token, **options)))
        return client

    yield connect
    for client in opened:
        await client.close()


@pytest.fixture
async def api(connect, service, client):
    return connect(service.url, client.token)


@pytest.fixture
async def scripted():
    async with ScriptedServer() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The waits that the client chose. They are noted here, and not sat through."""
    from onceward.client import core

    chosen, pause = [], core.Pause
    monkeypatch.setattr(core, "Pause", lambda seconds: chosen.append(seconds) or pause(0))
    return chosen
