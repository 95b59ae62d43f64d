"""MCP over HTTP: the same bounds, tokens, headers and errors as REST, round the SDK."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope

from onceward.api import dialects, http
from onceward.api.calls import Call, Response
from onceward.api.gateway import Gateway
from onceward.api.load import Load
from onceward.api.mcp.exchange import Exchange
from onceward.api.transport import Transport
from onceward.events.refusals import InvalidRequest, MethodNotAllowed, Refusal, ServiceUnavailable
from onceward.events.sql import OUTAGES

# What the SDK holds for a message in flight, which counts towards the load as its body does.
_OVERHEAD_BYTES = 32 * 1024
_HANDSHAKE_OVERHEAD_BYTES = 80 * 1024


class OriginNotAllowed(Refusal, status=403):
    """This origin may not call MCP. An operator can list it in ONCEWARD_ALLOWED_ORIGINS."""


class Mcp(Transport):
    def __init__(self, gateway: Gateway, load: Load) -> None:
        super().__init__(gateway, load)
        settings = gateway.runtime.settings
        others = [_origin(url) for url in settings.allowed_origins.replace(",", " ").split()]
        self._origins = {_origin(settings.base_url), *others}
        self._wanted = asyncio.Event()
        self._servers: asyncio.Future[dict[dialects.Dialect, ASGIApp]] = asyncio.Future()
        self.app: ASGIApp = self.serve
        if others:
            self.app = CORSMiddleware(self.serve, others, ["POST"], ["*"], expose_headers=["*"])

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._run_servers())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def _run_servers(self) -> None:
        """The SDK is slow to import and large, so an ingress that serves only REST never does."""
        await self._wanted.wait()
        async with AsyncExitStack() as stack:
            try:
                server = await asyncio.to_thread(importlib.import_module, f"{__package__}.server")
                managers = {d: server.manager(self._gateway, d) for d in dialects.DIALECTS}
                for manager in managers.values():
                    await stack.enter_async_context(manager.run())
            except Exception as error:
                self._servers.set_exception(error)
                return
            self._servers.set_result({d: m.handle_request for d, m in managers.items()})
            await asyncio.Future()

    def _bytes_held(self, headers: http.Headers) -> int:
        return super()._bytes_held(headers) + _overhead(headers)

    async def _answer(
        self, call: Call, scope: Scope, headers: http.Headers, receive: Receive
    ) -> Response:
        origin = headers.get(b"origin")
        if origin is not None and origin.decode("latin-1").lower() not in self._origins:
            return self._gateway.refuse(call, OriginNotAllowed())
        try:
            # Strangers never reach the SDK. Admit still confirms the token, as for any call.
            if not self._gateway.sign_in.remembered(call.token):
                await self._gateway.sign_in.look_up(call.token, call.address)
        except Refusal as refusal:
            return self._gateway.refuse(call, refusal)
        except OUTAGES:
            return self._gateway.refuse(call, ServiceUnavailable(outcome="not_run"))
        try:
            if scope["method"] != "POST":
                raise MethodNotAllowed(allow=["POST"])
            body = await http.read_body(headers, receive)
        except Refusal as fault:
            call.fault = fault
            return await self._gateway.serve(call)
        return await self._exchange(Exchange(call, body), scope)

    async def _exchange(self, exchange: Exchange, scope: Scope) -> Response:
        call = exchange.call
        self._wanted.set()
        servers = await asyncio.shield(self._servers)
        scope["exchange"] = exchange
        await servers[call.dialect](scope, exchange.receive, exchange.send)
        if exchange.response is None:
            # The SDK answered by itself. That changed nothing, so it can be counted afterwards.
            if exchange.status >= 400 and not exchange.sent.startswith(b"{"):
                call.fault = InvalidRequest.at("headers", "Send and accept application/json")
            exchange.response = await self._gateway.serve(call)
        # Only the refusal of a good token's tool call is a result. Any other is HTTP's to report.
        if exchange.response.status >= 400 and not (call.endpoint and call.caller):
            return exchange.response
        return Response(
            exchange.status, exchange.reply(), retry_after=exchange.response.retry_after
        )


def _overhead(headers: http.Headers) -> int:
    has_handshake = headers.get(b"mcp-protocol-version", b"") < b"2026"
    return _HANDSHAKE_OVERHEAD_BYTES if has_handshake else _OVERHEAD_BYTES


def _origin(url: str) -> str:
    parts = urlsplit(url.lower())
    return f"{parts.scheme}://{parts.netloc}"
