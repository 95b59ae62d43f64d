"""One service for all of these tests, and a workspace for each."""

import asyncpg
import pytest_asyncio

from tests.contract import faulty
from tests.contract.ways import Workspace
from tests.service import Service


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def shared(postgres, nats):
    admin = await asyncpg.connect(postgres.url())
    await admin.execute("CREATE DATABASE contract TEMPLATE migrated")
    service = Service(postgres.url("contract"), nats.url)
    try:
        await service.start(
            domains=[faulty.domain],
            database_connections=4,
            trusted_proxies="127.0.0.1",
            allowed_origins="https://app.example.com/",
        )
        usual = service.options
        service.options = usual | {"key_ttl_seconds": 0.2, "agent_key_ttl_seconds": 0.2}
        await service.add_ingress()
        service.options = usual | {"write_deadline_seconds": 0.2}
        await service.add_ingress()
        yield service
    finally:
        await service.close()
        await admin.execute("DROP DATABASE contract WITH (FORCE)")
        await admin.close()


@pytest_asyncio.fixture(loop_scope="session")
async def workspace(shared):
    yield (workspace := Workspace(shared))
    await workspace.close()


@pytest_asyncio.fixture(loop_scope="session")
async def send(workspace, way):
    """`await send("create_lead", key="k", email=...)`, with a token that has every scope."""
    return await workspace.sender(way)
