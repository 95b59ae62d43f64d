"""What REST and MCP both do with an HTTP request."""

from abc import ABC, abstractmethod
from contextlib import suppress

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from onceward.api import dialects, http
from onceward.api.calls import Call, Response
from onceward.api.gateway import Gateway
from onceward.api.load import Load
from onceward.events.refusals import ServiceUnavailable
from onceward.events.sql import OUTAGES


class Transport(ABC):
    def __init__(self, gateway: Gateway, load: Load) -> None:
        self._gateway = gateway
        self._load = load

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers: http.Headers = dict(scope["headers"])
        call = http.call_of(scope, headers, scope["request_id"], dialects.of_path(scope["path"]))
        workspace, weight = await self._enter(call.token, self._bytes_held(headers))
        try:
            if weight:
                response = await self._answer(call, scope, headers, receive)
            else:
                await self._load.pace_refusal()
                response = self._gateway.refuse(call, ServiceUnavailable(outcome="not_run"))
            await http.respond(call, response, scope, receive, send)
        except ClientDisconnect:
            return  # The body broke off, so there is no request and nobody to answer.
        finally:
            self._load.leave(workspace, weight)

    async def _enter(self, token: str | None, body_bytes: int) -> tuple[int, int]:
        """Return whose share the request counts against, and its weight there."""
        sign_in = self._gateway.sign_in
        if (caller := sign_in.remembered(token)) is None:
            if weight := self._load.enter(0, body_bytes):
                return 0, weight
            # Anyone can fill that share, so a good token must not depend on it. Only a request's
            # head waits for this batched look-up, and the limit on connections bounds those.
            with suppress(*OUTAGES):
                caller = await sign_in.find(token)
        if caller is None:
            return 0, 0
        return caller.workspace.id, self._load.enter(caller.workspace.id, body_bytes)

    def _bytes_held(self, headers: http.Headers) -> int:
        return http.declared_bytes(headers)

    @abstractmethod
    async def _answer(
        self, call: Call, scope: Scope, headers: http.Headers, receive: Receive
    ) -> Response: ...
