"""Running a server command: for a moment, or until it is told to stop."""

import asyncio
import gc
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import TypeVar

import uvloop

from onceward import registry, runtime, settings
from onceward.runtime import Runtime

T = TypeVar("T")

logger = logging.getLogger(__name__)

# Requests make few cycles, so the default of 700 only walks the same live objects again and again.
_ALLOCATIONS_PER_COLLECTION = 50_000


def run(work: Callable[[Runtime], Awaitable[T]], *, migrate: bool = False) -> T:
    """Do one piece of an operator's work."""

    async def main() -> T:
        found = settings.load()
        async with runtime.start(found, registry.load(found.domains), migrate=migrate) as started:
            return await work(started)

    return uvloop.run(main())


def serve(
    name: str,
    serving: Callable[[Runtime], AbstractAsyncContextManager[object]],
    **overrides: object,
) -> None:
    """Serve until SIGTERM or Ctrl-C, and then drain."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    found = settings.load(**overrides)
    declared = registry.load(found.domains)

    async def main() -> None:
        task = asyncio.current_task()
        assert task
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(
                number, lambda: task.cancelling() or task.cancel()
            )
        with suppress(asyncio.CancelledError):
            async with runtime.start(found, declared, wait=True) as started, serving(started):
                gc.freeze()
                gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
                logger.info("%s is running", name)
                with suppress(asyncio.CancelledError):
                    await asyncio.Event().wait()
                logger.info("%s is draining", name)

    uvloop.run(main())
