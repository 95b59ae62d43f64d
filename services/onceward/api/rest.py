"""REST, in either dialect."""

from starlette.types import Receive, Scope

from onceward.api import http
from onceward.api.calls import Call, Response
from onceward.api.gateway import Gateway
from onceward.api.load import Load
from onceward.api.routes import Routes
from onceward.api.transport import Transport
from onceward.events.operations import Write
from onceward.events.refusals import Refusal


class Rest(Transport):
    def __init__(self, gateway: Gateway, load: Load) -> None:
        super().__init__(gateway, load)
        self._routes = Routes(gateway.runtime.registry.endpoints.values())

    async def _answer(
        self, call: Call, scope: Scope, headers: http.Headers, receive: Receive
    ) -> Response:
        path = scope["path"].removeprefix(call.dialect.prefix)
        try:
            call.endpoint, call.parameters = self._routes.find(scope["method"], path)
            call.query = scope["query_string"].decode(errors="replace")
            if isinstance(call.endpoint, Write):
                call.key = _text(headers, b"idempotency-key")
                call.if_match = _text(headers, b"if-match")
                if call.endpoint.takes_file:
                    call.upload = http.stream_file(headers, receive)
                else:
                    call.body = await http.read_body(headers, receive)
        except Refusal as fault:
            call.fault = fault
            if not (call.endpoint or call.token):
                return self._gateway.refuse(call, fault)
        return await self._gateway.serve(call)


def _text(headers: http.Headers, name: bytes) -> str | None:
    """Bytes that are not UTF-8 become lone surrogates, which the checks refuse by name."""
    return headers[name].decode(errors="surrogateescape") if name in headers else None
