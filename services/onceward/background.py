"""Work that goes on beside requests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

import nats.errors

from onceward.events.sql import OUTAGES

logger = logging.getLogger(__name__)

_CANCEL_SECONDS = 2


class Tasks:
    """Keeps tasks alive until they end, and logs any that fails."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[object]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._ended)

    async def finish(self, within_seconds: float = 0) -> None:
        """Wait that long for the tasks, and cancel what is left."""
        if self._running and within_seconds:
            await asyncio.wait(self._running, timeout=within_seconds)
        # More than once if need be: nats-py and Python 3.11's wait_for can swallow a cancellation.
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running, timeout=_CANCEL_SECONDS)

    def _ended(self, task: asyncio.Task[object]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("a background task failed", exc_info=error)


@asynccontextmanager
async def repeating(
    run_once: Callable[[], Awaitable[object]], seconds: float
) -> AsyncIterator[None]:
    """Call `run_once` with this pause between calls, through any failure, while the block runs."""

    async def repeat() -> None:
        failing = False
        while True:
            try:
                await run_once()
                failing = False
            except (*OUTAGES, nats.errors.Error) as error:
                if not failing:
                    logger.warning("%s is waiting out an outage: %r", run_once.__qualname__, error)
                failing = True
            except Exception:
                logger.exception("%s failed", run_once.__qualname__)
            await asyncio.sleep(seconds)

    tasks = Tasks()
    tasks.start(repeat())
    try:
        yield
    finally:
        await tasks.finish()
