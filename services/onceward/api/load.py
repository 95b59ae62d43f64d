"""How much an ingress takes on at once, and what every transport does with a request."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from contextlib import suppress

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from onceward.api import dialects, http
from onceward.api.calls import Call, Response
from onceward.api.gateway import Gateway
from onceward.events import limits
from onceward.events.refusals import ServiceUnavailable
from onceward.events.sql import OUTAGES

# A body counts as further requests by its size, so that one number bounds both.
_REQUEST_BYTES = limits.IN_FLIGHT_BYTES // limits.IN_FLIGHT_REQUESTS
_SHARE = int(limits.IN_FLIGHT_REQUESTS * limits.WORKSPACE_SHARE)
# Refusing costs time too. Past this many, clients that retry at once are slowed to Retry-After.
_INSTANT_REFUSALS_PER_SECOND = 200


class Load:
    """Workspace 0 stands for all whose token is not known yet."""

    def __init__(self) -> None:
        self.total = 0
        self._of: defaultdict[int, int] = defaultdict(int)
        self._second = 0
        self._refusals = 0

    def enter(self, workspace: int, body_bytes: int) -> int:
        """Return the weight to hand back to `leave`, or 0 if there is no room."""
        weight = 1 + body_bytes // _REQUEST_BYTES
        if self.total + weight > limits.IN_FLIGHT_REQUESTS or self._of[workspace] + weight > _SHARE:
            return 0
        self.total += weight
        self._of[workspace] += weight
        return weight

    def leave(self, workspace: int, weight: int) -> None:
        self.total -= weight
        self._of[workspace] -= weight

    async def pace_refusal(self) -> None:
        if self._second != (second := int(time.monotonic())):
            self._second, self._refusals = second, 0
        self._refusals += 1
        if self._refusals > _INSTANT_REFUSALS_PER_SECOND:
            await asyncio.sleep(1)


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
