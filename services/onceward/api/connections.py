"""uvicorn's HTTP connection, with bounds on what a client can hold and errors in the envelope."""

import asyncio
from collections.abc import Iterable

from starlette.types import Send
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from onceward.api import dialects
from onceward.events import ids, limits
from onceward.events.refusals import InvalidRequest, Refusal, RequestTimeout, ServiceUnavailable


class HeadersTooLarge(Refusal, status=431, strategy="fix_request"):
    """The request's line and headers are past their limit."""


def send_whole(
    send: Send, status: int, headers: Iterable[tuple[bytes, bytes]], body: bytes
) -> bool:
    """Answer in one write where nothing is unusual, and say whether that was so.

    Through ASGI the head and the body would be a system call and a packet each, and each header
    would be searched for bad characters. Ours never hold a caller's text.
    """
    cycle = getattr(send, "__self__", None)
    if type(cycle) is not RequestResponseCycle or cycle.scope["method"] == "HEAD":
        return False
    if cycle.disconnected or cycle.flow.write_paused or not cycle.keep_alive:
        return False
    cycle.transport.write(_message(status, (*cycle.default_headers, *headers), body))
    cycle.response_started = cycle.response_complete = True
    cycle.on_response()
    return True


def _message(status: int, headers: Iterable[tuple[bytes, bytes]], body: bytes) -> bytes:
    return b"%b%b\r\n\r\n%b" % (STATUS_LINE[status], b"\r\n".join(map(b": ".join, headers)), body)


class Connection(HttpToolsProtocol):
    url = b""
    _head_bytes = 0
    """Received since the parser last got past a head. It would buffer one of any length."""
    _body_bytes = 0
    _between_requests = False
    _last_awaited: object = None
    _periods = 0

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
        self._between_requests = False
        super().data_received(data)
        if self._head_bytes > limits.HEAD_BYTES:
            self._refuse(HeadersTooLarge(limit_bytes=limits.HEAD_BYTES))

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        self._body_bytes += len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes, self._between_requests = 0, True
        super().on_message_complete()

    def on_response_complete(self) -> None:
        # Otherwise uvicorn would only set a timer for each request, and `_watch` does its work.
        if self.pipeline or self.flow.read_paused:
            super().on_response_complete()

    def send_400_response(self, msg: str) -> None:
        self._refuse(InvalidRequest("This is not valid HTTP."))

    def _refuse(self, refusal: Refusal) -> None:
        if self.transport.is_closing():
            return
        request_id, dialect = ids.new_id(), dialects.of_path(self.url.decode("latin-1"))
        status, _, wait, body = dialect.failure(refusal.answer(), request_id)
        headers = [
            (b"x-request-id", request_id.encode()),
            *([(b"retry-after", b"%d" % wait)] if wait else []),
            (b"content-type", b"application/json"),
            (b"content-length", b"%d" % len(body)),
            (b"connection", b"close"),
        ]
        self.transport.write(_message(status, headers, body))
        self.transport.close()

    def _watch(self) -> None:
        """Cut off a client that has kept us waiting for the same thing for a whole period."""
        awaited = self._awaited()
        self._periods = self._periods + 1 if awaited == self._last_awaited else 0
        if awaited and self._periods:
            if awaited[0] == "request":
                if self._periods * limits.SLOW_CLIENT_SECONDS >= self.timeout_keep_alive:
                    self.transport.close()
            elif awaited[0] == "answer" or (self.cycle and self.cycle.response_started):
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
            return "request" if self._between_requests else "head", cycle, 0
        if cycle.more_body and not (self.flow.read_paused or cycle.waiting_for_100_continue):
            return "body", cycle, self._body_bytes // limits.SLOW_CLIENT_BYTES
        return None
