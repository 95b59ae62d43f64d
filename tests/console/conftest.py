"""One service and one browser tab for all of these tests, and a workspace for each."""

import itertools
import shutil

import asyncpg
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from examples.orders import orders
from tests.console.tab import Tab
from tests.service import Service

expect.set_options(timeout=20_000)

_numbers = itertools.count()


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def shared(postgres, nats):
    admin = await asyncpg.connect(postgres.url())
    await admin.execute("CREATE DATABASE console TEMPLATE migrated")
    service = Service(postgres.url("console"), nats.url)
    try:
        yield await service.start(domains=[orders.domain], database_connections=4)
    finally:
        await service.close()
        await admin.execute("DROP DATABASE console WITH (FORCE)")
        await admin.close()


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def page():
    program = shutil.which("chromium")
    assert program, "these tests need chromium on the PATH"
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield await chromium.new_page(locale="en-US", timezone_id="America/Denver")
        await chromium.close()


@pytest_asyncio.fixture(loop_scope="session")
async def tab(shared, page):
    tab = Tab(shared, page, f"shop-{next(_numbers)}")
    tab.api = await tab.client(name="crm")
    yield tab
    await tab.leave()
    tab.check_conduct()
