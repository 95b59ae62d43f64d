"""One PostgreSQL and one NATS for the run, and a database of its own for each test."""

import asyncio
import itertools
import secrets

import asyncpg
import hypothesis
import pytest
import uvloop

from onceward.events import schema
from onceward.local.nats import Nats
from onceward.local.ports import free_port
from onceward.local.postgres import Postgres
from tests.service import Service

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

_numbers = itertools.count()


def pytest_asyncio_loop_factories(config, item):
    return {"uvloop": uvloop.new_event_loop}


async def _execute(url, sql):
    connection = await asyncpg.connect(url)
    try:
        await (connection.execute(sql) if sql else schema.migrate(connection))
    finally:
        await connection.close()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("postgres"), {"shared_buffers": "64MB"}
    with Postgres(
        folder, port=free_port(), password=secrets.token_hex(), settings=settings
    ) as server:
        asyncio.run(_execute(server.url(), "CREATE DATABASE migrated"))
        asyncio.run(_execute(server.url("migrated"), None))
        yield server


@pytest.fixture(scope="session")
def nats(tmp_path_factory):
    with Nats(
        tmp_path_factory.mktemp("nats"), port=free_port(), password=secrets.token_hex()
    ) as server:
        yield server


@pytest.fixture
async def database_url(postgres):
    name = f"test_{next(_numbers)}"
    await _execute(postgres.url(), f"CREATE DATABASE {name} TEMPLATE migrated")
    yield postgres.url(name)
    await _execute(postgres.url(), f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
async def start(database_url, nats):
    """`await start(workers=0, domains=[...], key_ttl_seconds=1)` gives a running `Service`."""
    services = []

    async def start(**options):
        services.append(service := Service(database_url, nats.url))
        return await service.start(**options)

    yield start
    for service in reversed(services):
        await service.close()


@pytest.fixture
async def service(start):
    return await start()


@pytest.fixture
async def client(service):
    """A token with every scope, in the workspace `acme` on plan `bulk`, on the standard dialect."""
    return await service.client()
