"""What a load balancer or an orchestrator asks of an ingress: is it alive, and is it ready?"""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from onceward.api.gateway import Gateway
from onceward.events.sql import OUTAGES

_READY_SECONDS = 2


class Probes:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self.draining = False

    def routes(self) -> list[BaseRoute]:
        return [Route("/healthz", self._healthz), Route("/readyz", self._readyz)]

    async def _healthz(self, request: Request) -> Response:
        return JSONResponse({"alive": True})

    async def _readyz(self, request: Request) -> Response:
        """Ready where this ingress can do its part. With no worker it still reads and replays."""
        dispatcher = self._gateway.dispatcher
        database, nats = await asyncio.gather(self._reaches_database(), dispatcher.can_send())
        ready = database and nats and not self.draining
        parts = {"database": database, "nats": nats, "draining": self.draining}
        body = {"ready": ready, **parts, "workers": len(dispatcher.seats) if database else 0}
        return JSONResponse(body, 200 if ready else 503)

    async def _reaches_database(self) -> bool:
        try:
            async with asyncio.timeout(_READY_SECONDS):
                await self._gateway.runtime.pool.execute("SELECT")
        except OUTAGES:
            return False
        return True
