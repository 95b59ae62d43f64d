"""A download as a tool's result, which is one message and so must have a bound."""

from collections.abc import AsyncGenerator

from onceward.api.calls import Call, Download, Response
from onceward.events import limits
from onceward.events.models import Model
from onceward.events.refusals import ServiceUnavailable
from onceward.events.sql import OUTAGES


class Excerpt(Model):
    """The start of a file, in whole lines."""

    media_type: str
    text: str
    truncated: bool
    """Whether the file goes on. Narrow the request, or download it over REST."""


async def response_of(call: Call, download: Download) -> Response:
    try:
        start = await _start(download)
    except OUTAGES:
        status, code, wait, body = call.dialect.failure(ServiceUnavailable().answer(), call.id)
        return Response(status, body, code, wait)
    if truncated := len(start) > limits.EXCERPT_BYTES:
        start = start[: start.rfind(b"\n", 0, limits.EXCERPT_BYTES) + 1]
    text = start.decode("utf-8-sig")
    excerpt = Excerpt(media_type=download.media_type, text=text, truncated=truncated)
    return Response(200, call.dialect.success(excerpt.to_json()))


async def _start(download: Download) -> bytearray:
    start = bytearray()
    async for chunk in download.chunks:
        start += chunk
        if len(start) > limits.EXCERPT_BYTES:
            break
    if isinstance(download.chunks, AsyncGenerator):
        await download.chunks.aclose()
    return start
