"""Gathering traces, and storing them away from the path of any request."""

import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from onceward.api.calls import Call, Response
from onceward.background import repeating
from onceward.batcher import Batcher
from onceward.events.sql import OUTAGES, Pool
from onceward.projections import traces
from onceward.projections.traces import Trace

logger = logging.getLogger(__name__)

FLUSH_SECONDS = 0.1
# Through an outage of the database, traces past this many are dropped rather than kept in memory.
_BUFFERED_TRACES = 20_000
# Anyone can send requests with no good token, so they get only this much of the table.
_ANONYMOUS_TRACES_PER_MINUTE = 120


class Tracer:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._buffer: list[Trace] = []
        self._flushes = Batcher(self._store, _BUFFERED_TRACES)
        self._minute = 0
        self._anonymous = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with repeating(self.flush, FLUSH_SECONDS):
                yield
        finally:
            with suppress(*OUTAGES):
                await self.flush()

    def add(self, call: Call, response: Response) -> None:
        caller = call.caller
        if len(self._buffer) >= _BUFFERED_TRACES or not (caller or self._has_room(response)):
            return
        self._buffer.append(
            Trace(
                call.id,
                caller.workspace.id if caller else 0,
                caller.token if caller else "",
                call.endpoint.name if call.endpoint else "",
                response.status,
                response.code,
                call.replay_of,
                (time.perf_counter() - call.started) * 1000,
                call.admit_ms,
                call.queue_ms,
                call.write_ms,
            )
        )

    async def flush(self) -> None:
        """Return once every trace added so far is stored."""
        await self._flushes.submit(None)

    def _has_room(self, response: Response) -> bool:
        if self._minute != (minute := int(time.monotonic() // 60)):
            self._minute, self._anonymous = minute, 0
        if response.status == 429:
            return False
        self._anonymous += 1
        return self._anonymous <= _ANONYMOUS_TRACES_PER_MINUTE

    async def _store(self, flushes: list[None]) -> list[None]:
        if count := len(self._buffer):
            try:
                await traces.store(self._pool, self._buffer[:count])
            except OUTAGES:
                raise
            except Exception:
                # Most likely they were stored before a connection broke. Never try them for ever.
                logger.exception("dropped %d traces", count)
            del self._buffer[:count]
        return flushes
