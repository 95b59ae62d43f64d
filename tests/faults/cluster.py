"""PostgreSQL, NATS, two ingresses and two workers, each a process of its own."""

import asyncio
import json
import secrets
from contextlib import AsyncExitStack, asynccontextmanager

import asyncpg
import nats

from onceward import runtime
from onceward.access import tokens, workspaces
from onceward.local.nats import Nats
from onceward.local.ports import free_port
from onceward.local.postgres import Postgres
from onceward.registry import Registry
from onceward.settings import Settings
from tests.faults.node import Node
from tests.faults.proxy import Proxy

WORKSPACES = ("north", "east", "south", "west")
# The default, and one that many faults outlast, so that ingress and worker race for tickets.
_DEADLINES_SECONDS = (10, 2)
# Little WAL to replay, so that a crash takes a second or two.
_POSTGRES = {"shared_buffers": "256MB", "max_wal_size": "256MB", "log_checkpoints": "off"}


class Cluster:
    def __init__(self, folder, bug=None):
        self.folder, self._bug = folder, bug
        password = secrets.token_hex()
        self.postgres = Postgres(folder, port=free_port(), password=password, settings=_POSTGRES)
        self.nats = Nats(folder / "nats", port=free_port(), password=password)
        self.settings = {
            "database_url": f"{self.postgres.url()}?sslmode=disable",
            "nats_url": self.nats.url,
            "secret_key": secrets.token_hex(),
            "drain_seconds": 1,
        }
        self.tokens, self.ingresses, self.workers = {}, [], []
        self.proxies = {}
        """Each node reaches PostgreSQL through its own."""

    @property
    def nodes(self):
        return self.ingresses + self.workers

    @asynccontextmanager
    async def running(self):
        async with AsyncExitStack() as stack:
            await _start(stack, self.postgres, self.nats)
            await self._set_up()
            for number, deadline in enumerate(_DEADLINES_SECONDS, 1):
                ingress = await self._node(stack, f"api-{number}", write_deadline_seconds=deadline)
                self.ingresses.append(ingress)
                self.workers.append(await self._node(stack, f"worker-{number}"))
            await _start(stack, *self.nodes)
            yield self

    @asynccontextmanager
    async def database(self):
        connection = await asyncpg.connect(self.settings["database_url"])
        try:
            yield connection
        finally:
            connection.terminate()

    @asynccontextmanager
    async def jetstream(self):
        async with await nats.connect(self.nats.url, allow_reconnect=False) as client:
            yield client.jetstream()

    async def _set_up(self):
        (self.folder / "settings.json").write_text(json.dumps(self.settings))
        settings = Settings(**self.settings)
        async with runtime.start(settings, Registry(()), migrate=True) as started:
            self.stream = started.stream
            for name in WORKSPACES:
                await workspaces.create(started, name, "bulk")
                _, self.tokens[name] = await tokens.create(started, name, ["*"])

    async def _node(self, stack, name, **own):
        proxy = await stack.enter_async_context(Proxy(self.postgres.port))
        own["database_url"] = proxy.url(self.settings["database_url"])
        node = Node(self.folder, name, self.settings | own, self._bug)
        self.proxies[node] = proxy
        return node


async def _start(stack, *parts):
    async def each(method):
        work = (asyncio.to_thread(getattr(part, method)) for part in parts)
        for error in filter(None, await asyncio.gather(*work, return_exceptions=True)):
            raise error

    stack.push_async_callback(each, "stop")
    await each("start")
