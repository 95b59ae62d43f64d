"""A running Onceward inside the test's own process, on real servers and real sockets."""

import asyncio
import inspect
import os
import ssl
import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import httpx
import nats.errors

from onceward import runtime
from onceward.access import tokens, workspaces
from onceward.api import server
from onceward.events import log
from onceward.events.sql import transaction
from onceward.local.ports import free_port
from onceward.registry import Registry
from onceward.settings import Settings
from onceward.worker import worker

SECRET = "a secret that is only ever used in tests"
# Loading the system's certificates for each client would take longer than most tests.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


async def eventually(check, seconds=20):
    """Return the first true value of `check`, which may be async."""
    async with asyncio.timeout(seconds):
        while True:
            value = check()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.01)


def key(text):
    return {"Idempotency-Key": text}


class Service:
    def __init__(self, database_url, nats_url):
        self.options = {"database_url": database_url, "nats_url": nats_url, "secret_key": SECRET}
        self.apps, self.urls, self.workers = [], [], []
        self._stack = AsyncExitStack()
        self._worker_stack = AsyncExitStack()

    async def start(self, ingresses=1, workers=1, domains=(), **settings):
        self.options |= {"drain_seconds": 0} | settings
        self.registry = Registry(domains)
        self.runtime = await self._runtime(self._stack)
        self.pool = self.runtime.pool
        for _ in range(workers):
            await self.add_worker()
        for _ in range(ingresses):
            await self.add_ingress()
        return self

    async def close(self):
        await self.stop_workers()
        if self.apps and (connection := self.apps[0].gateway.dispatcher.nats).is_connected:
            stream = self.runtime.stream
            with suppress(nats.errors.Error):
                await connection.jetstream(timeout=1).delete_stream(stream.name)
        await self._stack.aclose()

    @property
    def url(self):
        return self.urls[0]

    async def add_ingress(self):
        started = await self._runtime(self._stack, port=free_port())
        app = await self._stack.enter_async_context(server.serving(started))
        await eventually(lambda: app.gateway.dispatcher.nats.is_connected)
        self.apps.append(app)
        self.urls.append(started.settings.base_url)

    async def add_worker(self):
        serving = worker.serving(await self._runtime(self._worker_stack), drain=False)
        self.workers.append(await self._worker_stack.enter_async_context(serving))

    async def stop_workers(self):
        await self._worker_stack.aclose()
        self.workers.clear()

    async def client(
        self, *scopes, workspace="acme", plan="bulk", prefix="/v1", ingress=0, **options
    ):
        """Return an HTTP client with a new token, which it has as `.token` and `.token_id`."""
        if workspace not in await workspaces.every(self.pool):
            await workspaces.create(self.runtime, workspace, plan)
        id_, token = await tokens.create(self.runtime, workspace, scopes or ["*"], **options)
        client = await self.client_with(token, prefix=prefix, ingress=ingress)
        client.token_id = id_
        return client

    async def client_with(self, token, prefix="/v1", ingress=0):
        client = httpx.AsyncClient(
            base_url=self.urls[ingress] + prefix,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=30,
            verify=_NO_CERTIFICATES,
            trust_env=False,
        )
        client.token = token
        return await self._stack.enter_async_context(client)

    async def entries(self, type="", workspace="acme"):
        """Return the log's entries whose type begins with `type`."""
        id_ = await workspaces.find(self.pool, workspace)
        found = await log.select(self.pool, "WHERE workspace = $1 ORDER BY position", id_)
        return [entry for entry in found if entry.type.startswith(type)]

    @asynccontextmanager
    async def head_held(self, workspace="acme"):
        """Keep the workspace's writes in flight while the block runs."""
        async with transaction(self.pool) as connection:
            await connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            await log.lock(connection, [await workspaces.find(connection, workspace)], wait=True)
            yield

    async def tickets(self):
        return await self.pool.fetchval("SELECT count(*) FROM tickets")

    def environment(self, token=None):
        """The variables for a command: a client's with a token, and otherwise a server's."""
        own = {"url": self.url, "token": token} if token else self.options
        kept = {name: value for name, value in os.environ.items() if "ONCEWARD_" not in name}
        return kept | {f"ONCEWARD_{name.upper()}": str(value) for name, value in own.items()}

    async def command(self, *arguments, token=None, **options):
        """Run `onceward`, and return its exit status, its output and its errors."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "onceward.cli", *map(str, arguments)),
            env=self.environment(token),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            **options,
        )
        output, errors = await process.communicate()
        return process.returncode, output.decode(), errors.decode()

    async def _runtime(self, stack, **settings):
        started = runtime.start(Settings(**self.options | settings), self.registry)
        return await stack.enter_async_context(started)
