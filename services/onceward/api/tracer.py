"""Recording what became of each request, away from its path: traces, activity, metrics and logs."""

import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager, suppress

from msgspec.structs import asdict

from onceward.api.calls import Call, Response
from onceward.background import repeating
from onceward.batcher import Batcher
from onceward.events.sql import OUTAGES, Pool
from onceward.projections import activity, traces
from onceward.projections.traces import Trace
from onceward.telemetry import metrics

logger = logging.getLogger(__name__)

FLUSH_SECONDS = 0.1
_ACTIVITY_SECONDS = 5
# Through an outage of the database, traces past this many are dropped rather than kept in memory.
_WAITING_TRACES = 20_000
# Anyone can send requests with no good token, so they get only this much of the table.
_ANONYMOUS_TRACES_PER_MINUTE = 120


class Tracer:
    def __init__(self, pool: Pool, writes: Container[str]) -> None:
        self._pool = pool
        self._writes = writes
        self._fresh: list[Trace] = []
        self._waiting: list[Trace] = []
        self._activity: Counter[tuple[int, activity.Sort]] = Counter()
        self._activity_due = 0.0
        self._flushes = Batcher(self._store, _WAITING_TRACES)
        self._minute = 0
        self._anonymous = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            # Apart, so that counting goes on while the database hangs.
            async with repeating(self._count, FLUSH_SECONDS), repeating(self.flush, FLUSH_SECONDS):
                yield
        finally:
            with suppress(*OUTAGES):
                await self.flush(with_activity=True)

    def add(self, call: Call, response: Response) -> None:
        caller = call.caller
        self._fresh.append(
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

    async def flush(self, *, with_activity: bool = False) -> None:
        """Return once every trace added so far is stored."""
        await self._count()
        await self._flushes.submit(with_activity or time.monotonic() >= self._activity_due)

    async def _count(self) -> None:
        fresh, self._fresh = self._fresh, []
        alike: dict[tuple[str, int, str, bool], list[Trace]] = {}
        for trace in fresh:
            key = trace.operation, trace.status, trace.code, bool(trace.replay_of)
            alike.setdefault(key, []).append(trace)
        for (operation, status, code, replayed), group in alike.items():
            metrics.REQUESTS.labels(operation, status, code, str(replayed).lower()).inc(len(group))
            observe = metrics.REQUEST_SECONDS.labels(operation).observe
            sort = activity.sort_of(operation in self._writes, status, replayed)
            self._activity.update([(trace.workspace, sort) for trace in group])
            for trace in group:
                observe(trace.duration_ms / 1000)
        if logger.isEnabledFor(logging.DEBUG):
            for trace in fresh:
                logger.debug("answered", extra=asdict(trace))
        kept = [trace for trace in fresh if trace.workspace or self._has_room(trace)]
        del kept[_WAITING_TRACES - len(self._waiting) :]
        self._waiting += kept
        metrics.TRACES_DROPPED.inc(len(fresh) - len(kept))

    def _has_room(self, anonymous: Trace) -> bool:
        if self._minute != (minute := int(time.monotonic() // 60)):
            self._minute, self._anonymous = minute, 0
        if anonymous.status == 429:
            return False
        self._anonymous += 1
        return self._anonymous <= _ANONYMOUS_TRACES_PER_MINUTE

    async def _store(self, flushes: list[bool]) -> list[bool]:
        if count := len(self._waiting):
            try:
                await traces.store(self._pool, self._waiting[:count])
            except OUTAGES:
                raise
            except Exception:
                # Tried again for ever, they would keep every later trace out.
                logger.exception("dropped %d traces", count)
            del self._waiting[:count]
        if any(flushes):
            counts, self._activity = self._activity, Counter()
            self._activity_due = time.monotonic() + _ACTIVITY_SECONDS
            await activity.add(self._pool, counts)
        return flushes
