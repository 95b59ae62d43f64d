"""Where logs end, and waiting for one to grow."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from onceward.batcher import Batcher
from onceward.events import limits
from onceward.events.refusals import ServiceUnavailable
from onceward.events.sql import Pool

# Polled, since LISTEN does not pass through PgBouncer and NOTIFY would slow every commit.
_POLL_SECONDS = 0.05


class Heads:
    """All who wait share one query for each poll, and hold no connection in between."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._reads = Batcher(self._read, limits.IN_FLIGHT_REQUESTS)
        self._poll: asyncio.Task[None] | None = None
        self._closed = False
        self.waiting: Counter[int] = Counter()

    def position(self, workspace: int) -> asyncio.Future[int]:
        return self._reads.submit(workspace)

    async def grows(self, workspace: int, position: int, deadline: float) -> bool:
        """Say whether the log passed `position` before a deadline on the monotonic clock."""
        if time.monotonic() >= deadline:
            return False
        with self._place(workspace):
            while time.monotonic() < deadline and not self._closed:
                await self._next_poll()
                if await self.position(workspace) > position:
                    return True
        return False

    def close(self) -> None:
        """End every wait, so that an ingress can stop without cutting anyone off."""
        self._closed = True

    @contextmanager
    def _place(self, workspace: int) -> Iterator[None]:
        share = limits.FEED_WAITERS * limits.WORKSPACE_SHARE
        if self.waiting[workspace] >= share or self.waiting.total() >= limits.FEED_WAITERS:
            raise ServiceUnavailable("Too many requests are already waiting for events.")
        self.waiting[workspace] += 1
        try:
            yield
        finally:
            self.waiting[workspace] -= 1
            if not self.waiting[workspace]:
                del self.waiting[workspace]

    def _next_poll(self) -> asyncio.Future[None]:
        if self._poll is None or self._poll.done():
            self._poll = asyncio.create_task(asyncio.sleep(_POLL_SECONDS))
        return asyncio.shield(self._poll)

    async def _read(self, workspaces: list[int]) -> list[int]:
        sql = "SELECT workspace, position FROM heads WHERE workspace = ANY ($1)"
        positions = {row[0]: row[1] for row in await self._pool.fetch(sql, set(workspaces))}
        return [positions[workspace] for workspace in workspaces]
