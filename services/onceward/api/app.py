"""The ASGI application: REST goes straight to its handler, and the rest through Starlette."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from onceward import console
from onceward.api import dialects, http, reference
from onceward.api.gateway import Gateway
from onceward.api.load import Load
from onceward.api.mcp.transport import Mcp
from onceward.api.probes import Probes
from onceward.api.rest import Rest
from onceward.events import ids
from onceward.events.refusals import InternalError, MethodNotAllowed, NotFound, Refusal
from onceward.runtime import Runtime
from onceward.tasks import runner
from onceward.telemetry import metrics


class App:
    def __init__(self, runtime: Runtime) -> None:
        self.gateway = Gateway(runtime)
        self.load = Load()
        self.probes = Probes(self.gateway)
        self._rest = Rest(self.gateway, self.load)
        self._mcp = Mcp(self.gateway, self.load)
        routes = self.probes.routes()
        routes += reference.routes(runtime.registry)
        routes += console.routes()
        self._others = Starlette(
            routes=routes, exception_handlers={HTTPException: self._refuse, Exception: self._refuse}
        )
        self._others.router.redirect_slashes = False
        self._fixed_paths = {route.path for route in routes if isinstance(route, Route)}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        dispatcher = self.gateway.dispatcher
        metrics.IN_FLIGHT.set_function(lambda: self.load.total)
        metrics.WORKERS.set_function(lambda: len(dispatcher.seats))
        async with (
            self.gateway.running(),
            runner.scheduled(self.gateway.runtime),
            self._mcp.running(),
        ):
            yield

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        request_id = scope["request_id"] = ids.new_id()
        dialect = dialects.of_path(path := scope["path"])
        if path.startswith(dialect.prefix) and path not in self._fixed_paths:
            return self._rest.serve(scope, receive, send)

        id_header = (b"x-request-id", request_id.encode())

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*(h for h in message["headers"] if h != id_header), id_header]
            await send(message)

        if path == dialect.mcp_path:
            return self._mcp.app(scope, receive, send_with_id)
        return self._others(scope, receive, send_with_id)

    async def _refuse(self, request: Request, error: Exception) -> Response:
        """Put the framework's own errors in the envelope."""
        refusal: Refusal = InternalError()
        headers = error.headers if isinstance(error, HTTPException) else None
        if isinstance(error, HTTPException):
            refusal = (
                MethodNotAllowed()
                if error.status_code == 405
                else NotFound("There is no such path.")
            )
        scope = request.scope
        dialect = dialects.of_path(scope["path"])
        call = http.call_of(scope, dict(scope["headers"]), scope["request_id"], dialect)
        response = self.gateway.refuse(call, refusal)
        return Response(response.body, response.status, headers, "application/json")
