"""Serving the application over HTTP."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn

from onceward.api.app import App
from onceward.api.connections import Connection
from onceward.errors import Problem
from onceward.runtime import Runtime

_BACKLOG_CONNECTIONS = 4096
# Longer than a load balancer's usual minute, so that it is the one to close an idle connection.
_IDLE_SECONDS = 75


@asynccontextmanager
async def serving(runtime: Runtime) -> AsyncIterator[App]:
    """Serve while the block runs. Then send callers elsewhere, and finish what is in flight."""
    settings, app = runtime.settings, App(runtime)
    config = uvicorn.Config(
        app,
        http=Connection,
        ws="none",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=settings.trusted_proxies,
        backlog=_BACKLOG_CONNECTIONS,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=int(settings.write_deadline_seconds) + 5,
    )
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    with _listen(settings.host, settings.port) as listener:
        async with app.running():
            await server.startup([listener])
            ticking = asyncio.create_task(server.main_loop())
            try:
                yield app
            finally:
                app.probes.draining = True
                app.gateway.heads.close()
                ticking.cancel()  # It only keeps the Date header, which draining does too.
                await server.shutdown()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG_CONNECTIONS)
    except OSError as error:
        raise Problem(
            f"cannot listen on {host}:{port} ({error.strerror}); choose another --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
