"""A service that reaches its servers through proxies, and parts of it as real processes."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.faults.node import Node
from tests.faults.proxy import Proxy
from tests.recovery.support import Serving


@pytest.fixture
async def stack(database_url):
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def links(stack, postgres, nats):
    return {
        "database": await stack.enter_async_context(Proxy(postgres.port)),
        "nats": await stack.enter_async_context(Proxy(nats.port)),
    }


@pytest.fixture
def urls(links, database_url, nats):
    return links["database"].url(database_url), links["nats"].url(nats.url)


@pytest.fixture
async def serve(stack):
    async def serve(database_url, nats_url, **options):
        service = Serving(database_url, nats_url)
        stack.push_async_callback(service.close)
        return await service.start(**options)

    return serve


@pytest.fixture
async def service(serve, urls):
    return await serve(*urls)


@pytest.fixture
async def node(stack, tmp_path):
    def node(name, settings):
        made = Node(tmp_path, name, settings)
        stack.push_async_callback(asyncio.to_thread, made.stop)
        return made

    return node
