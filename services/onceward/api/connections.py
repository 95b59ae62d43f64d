"""uvicorn's HTTP connection, with bounds on what a client can hold and errors in the envelope."""

import asyncio
from http import HTTPStatus

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from onceward.api import dialects
from onceward.events import ids, limits
from onceward.events.refusals import InvalidRequest, Refusal, ServiceUnavailable


class HeadersTooLarge(Refusal, status=431, strategy="fix_request"):
    """The request's line and headers are past their limit."""


class Connection(HttpToolsProtocol):
    url = b""
    _head_bytes = 0
    """Received since the parser last got past a head. It would buffer one of any length."""
    _progress: object = None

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
        """Cut off a client that has, for a whole period, neither sent a head nor taken a byte."""
        unsent = self.transport.get_write_buffer_size()
        answering = self.cycle and not self.cycle.response_complete
        resting = self.timeout_keep_alive_task is not None  # uvicorn times that itself.
        waits_for_client = unsent or not (answering or resting)
        progress = (self.cycle, unsent) if waits_for_client else None
        if progress and progress == self._progress:
            self.transport.abort()
        self._progress = progress
        self._timer = self.loop.call_later(limits.STALLED_CLIENT_SECONDS, self._watch)
