"""A request and its response, whichever transport carries them."""

import time
from collections.abc import AsyncIterator, Mapping
from typing import Any

from msgspec import Struct, field

from onceward.access.callers import Caller
from onceward.api.dialects import Dialect
from onceward.events.operations import Endpoint
from onceward.events.refusals import Refusal
from onceward.windows import Quota


class Call(Struct):
    id: str
    dialect: Dialect
    address: str
    token: str | None
    endpoint: Endpoint | None = None
    """None for a message that is only authenticated and counted, as a read."""
    parameters: Mapping[str, str] = {}
    query: str = ""
    body: bytes | dict[str, Any] = b""
    upload: AsyncIterator[bytes] | None = None
    """The body as it arrives, for an endpoint that takes a file."""
    key: str | None = None
    key_name: str = "Idempotency-Key"
    if_match: str | None = None
    traceparent: str = ""
    fault: Refusal | None = None
    """What the transport found wrong. It waits its turn among the checks, as the shape does."""

    # Filled in on the way.
    started: float = field(default_factory=time.perf_counter)
    caller: Caller | None = None
    quota: Quota | None = None
    replay_of: str = ""
    admit_ms: float = 0
    queue_ms: float = 0
    write_ms: float = 0


class Download(Struct):
    """An answer that is streamed as it is, with no envelope."""

    media_type: str
    chunks: AsyncIterator[bytes]
    filename: str = ""


class Response(Struct):
    status: int
    body: bytes | Download
    code: str = ""
    retry_after: int = 0
