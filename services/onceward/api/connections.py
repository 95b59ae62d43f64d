"""uvicorn's HTTP connection, with bounds on what a client can hold and errors in the envelope."""

import asyncio
from http import HTTPStatus

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from onceward.api import dialects
from onceward.events import ids, limits
from onceward.events.refusals import InvalidRequest, Refusal, RequestTimeout, ServiceUnavailable


class HeadersTooLarge(Refusal, status=431, strategy="fix_request"):
    """The request's line and headers are past their limit."""


class Connection(HttpToolsProtocol):
    url = b""
    _head_bytes = 0
    """Received since the parser last got past a head. It would buffer one of any length."""
    _body_bytes = 0
    _last_awaited: object = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch()
        if len(self.connections) > limits.CONNECTIONS:
            self._refuse(ServiceUnavailable(outcome="not_run"))

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > limits.HEAD_BYTES:
            self._refuse(HeadersTooLarge(limit_bytes=limits.HEAD_BYTES))

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        self._body_bytes += len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        self._refuse(InvalidRequest("This is not valid HTTP."))

    def _refuse(self, refusal: Refusal) -> None:
        if self.transport.is_closing():
            return
        request_id, dialect = ids.new_id(), dialects.of_path(self.url.decode("latin-1"))
        status, _, wait, body = dialect.failure(refusal.answer(), request_id)
        head = [
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}",
            f"x-request-id: {request_id}",
            *([f"retry-after: {wait}"] if wait else []),
            "content-type: application/json",
            f"content-length: {len(body)}",
            "connection: close\r\n\r\n",
        ]
        self.transport.write("\r\n".join(head).encode() + body)
        self.transport.close()

    def _watch(self) -> None:
        """Cut off a client that has kept us waiting for the same thing for a whole period."""
        awaited = self._awaited()
        if awaited and awaited == self._last_awaited:
            if awaited[0] == "answer" or (self.cycle and self.cycle.response_started):
                self.transport.abort()
            else:
                self._refuse(RequestTimeout())
        self._last_awaited = awaited
        self._timer = self.loop.call_later(limits.SLOW_CLIENT_SECONDS, self._watch)

    def _awaited(self) -> tuple[str, object, int] | None:
        """Return what the client has to do next, of which request, and how far it has come."""
        cycle = self.cycle
        if unsent := self.transport.get_write_buffer_size():
            return "answer", cycle, unsent
        if cycle is None or cycle.response_complete:
            is_idle = self.timeout_keep_alive_task is not None  # uvicorn times that itself.
            return None if is_idle else ("head", cycle, 0)
        if cycle.more_body and not (self.flow.read_paused or cycle.waiting_for_100_continue):
            return "body", cycle, self._body_bytes // limits.SLOW_CLIENT_BYTES
        return None
