"""REST, in either dialect."""

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from onceward.api import http
from onceward.api.calls import Call, Response
from onceward.api.dialects import Dialect
from onceward.api.gateway import Gateway
from onceward.api.load import Load
from onceward.api.routes import Routes
from onceward.events.operations import Write
from onceward.events.refusals import Refusal, ServiceUnavailable


class Rest:
    def __init__(self, gateway: Gateway, load: Load) -> None:
        self._gateway = gateway
        self._load = load
        self._routes = Routes(gateway.runtime.registry.endpoints.values())

    async def serve(
        self, request_id: str, dialect: Dialect, scope: Scope, receive: Receive, send: Send
    ) -> None:
        headers: http.Headers = dict(scope["headers"])
        call = http.call_of(scope, headers, request_id, dialect)
        caller = self._gateway.sign_in.remembered(call.token)
        workspace = caller.workspace.id if caller else 0
        weight = self._load.enter(workspace, http.declared_bytes(headers))
        try:
            if weight:
                response = await self._answer(call, scope, headers, receive)
            else:
                response = self._gateway.refuse(call, ServiceUnavailable(outcome="not_run"))
            await http.respond(call, response, scope, receive, send)
        except ClientDisconnect:
            return  # The body broke off, so there is no request and nobody to answer.
        finally:
            self._load.leave(workspace, weight)

    async def _answer(
        self, call: Call, scope: Scope, headers: http.Headers, receive: Receive
    ) -> Response:
        path = scope["path"].removeprefix(call.dialect.prefix)
        try:
            call.endpoint, call.parameters = self._routes.find(scope["method"], path)
            call.query = scope["query_string"].decode(errors="replace")
            if isinstance(call.endpoint, Write):
                call.key = _text(headers.get(b"idempotency-key"))
                call.if_match = _text(headers.get(b"if-match"))
                if call.endpoint.takes_file:
                    call.upload = http.stream_file(headers, receive)
                else:
                    call.body = await http.read_body(headers, receive)
        except Refusal as fault:
            call.fault = fault
            if not (call.endpoint or call.token):
                return self._gateway.refuse(call, fault)
        return await self._gateway.serve(call)


def _text(header: bytes | None) -> str | None:
    if header is None:
        return None
    try:
        return header.decode()
    except UnicodeDecodeError:
        return header.decode("latin-1")  # What browsers and Python's http.client send.
