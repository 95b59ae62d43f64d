"""Reading a call from ASGI, and writing its response. Bare, since every request passes here."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress

from starlette.requests import ClientDisconnect
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from onceward.api.calls import Call, Download, Response
from onceward.api.connections import send_whole
from onceward.api.dialects import Dialect
from onceward.events import limits
from onceward.events.refusals import (
    InvalidRequest,
    MethodNotAllowed,
    PayloadTooLarge,
)
from onceward.files.limits import MAX_FILE_BYTES

Headers = dict[bytes, bytes]

# A record's JSON begins with its id and version.
_RECORD_VERSION = re.compile(rb'[^\[]{0,24}\{"id":"\w+","version":(\d+),').match
_TRACEPARENT_BYTES = 128
_JSON = (b"content-type", b"application/json")


def call_of(scope: Scope, headers: Headers, request_id: str, dialect: Dialect) -> Call:
    scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
    address = scope["client"][0] if scope.get("client") else ""
    call = Call(request_id, dialect, address, token.strip() if scheme.lower() == "bearer" else None)
    if b"traceparent" in headers:
        call.traceparent = headers[b"traceparent"][:_TRACEPARENT_BYTES].decode("latin-1")
    return call


def declared_bytes(headers: Headers) -> int:
    """Return the most that the body will be allowed to hold."""
    if b"transfer-encoding" in headers:
        return limits.BODY_BYTES
    return min(int(headers.get(b"content-length", 0)), limits.BODY_BYTES)


async def stream_file(headers: Headers, receive: Receive) -> AsyncIterator[bytes]:
    """Nothing is received until this is first asked for a piece."""
    if headers.get(b"content-type", b"").startswith(b"multipart/"):
        raise InvalidRequest.at("body", "Should be the file itself, as with curl --data-binary")
    declared, size, more = int(headers.get(b"content-length", 0)), 0, True
    while max(declared, size) <= MAX_FILE_BYTES:
        if not more:
            return
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        size, more = size + len(message["body"]), message.get("more_body", False)
        yield message["body"]
    raise PayloadTooLarge(
        f"A file may hold {MAX_FILE_BYTES} bytes; split it.", limit_bytes=MAX_FILE_BYTES
    )


async def read_body(headers: Headers, receive: Receive) -> bytes:
    declared, size, pieces = int(headers.get(b"content-length", 0)), 0, []
    while max(declared, size) <= limits.BODY_BYTES:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        pieces.append(message["body"])
        size += len(message["body"])
        if not message.get("more_body") and size <= limits.BODY_BYTES:
            return b"".join(pieces)
    raise PayloadTooLarge(
        f"A body may hold {limits.BODY_BYTES} bytes.", limit_bytes=limits.BODY_BYTES
    )


def headers_of(call: Call, response: Response) -> list[tuple[bytes, bytes]]:
    headers = [(b"x-request-id", call.id.encode())]
    if call.quota:
        limit, remaining, reset = call.dialect.reported(call.quota, call.id)
        names = call.dialect.quota_headers
        headers += (
            (names[0], b"%d" % limit),
            (names[1], b"%d" % remaining),
            (names[2], b"%d" % reset),
        )
    if call.replay_of:
        headers += (
            (b"idempotent-replayed", b"true"),
            (b"original-request-id", call.replay_of.encode()),
        )
    if response.retry_after:
        headers.append((b"retry-after", b"%d" % response.retry_after))
    if response.status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    elif response.status == 405 and isinstance(call.fault, MethodNotAllowed):
        headers.append((b"allow", ", ".join(call.fault.details["allow"]).encode()))
    return headers


async def respond(
    call: Call, response: Response, scope: Scope, receive: Receive, send: Send
) -> None:
    headers, body = headers_of(call, response), response.body
    if isinstance(body, Download):
        stream = StreamingResponse(body.chunks, media_type=body.media_type)
        if body.filename:
            stream.headers["content-disposition"] = f'attachment; filename="{body.filename}"'
        stream.raw_headers += headers
        with suppress(ClientDisconnect):
            await stream(scope, receive, send)
        return
    headers += _JSON, (b"content-length", b"%d" % len(body))
    if version := _RECORD_VERSION(body):
        headers.append((b"etag", b'"%b"' % version[1]))
    if not send_whole(send, response.status, headers, body):
        await send({"type": "http.response.start", "status": response.status, "headers": headers})
        await send({"type": "http.response.body", "body": body})
