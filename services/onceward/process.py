"""Running a server command: for a moment, or until it is told to stop."""

import asyncio
import gc
import logging
import os
import resource
import signal
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import TypeVar

import uvloop

from onceward import registry, runtime, settings
from onceward.events import limits
from onceward.runtime import Runtime
from onceward.telemetry import logs, metrics, spans

T = TypeVar("T")

logger = logging.getLogger(__name__)

# Requests make few cycles, so the default of 700 only walks the same live objects again and again.
_ALLOCATIONS_PER_COLLECTION = 50_000
_OPEN_FILES = limits.CONNECTIONS + 200
_OTLP_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def run(work: Callable[[Runtime], Awaitable[T]], *, migrate: bool = False) -> T:
    """Do one piece of an operator's work."""

    async def main() -> T:
        found = settings.load()
        async with runtime.start(found, registry.load(found.domains), migrate=migrate) as started:
            _collect_seldom()
            return await work(started)

    return uvloop.run(main())


def serve(
    name: str,
    serving: Callable[[Runtime], AbstractAsyncContextManager[object]],
    **overrides: object,
) -> None:
    """Serve until SIGTERM or Ctrl-C, and then drain."""
    found = settings.load(**overrides)
    declared = registry.load(found.domains)
    logs.configure(found.log_level)
    if found.metrics_port:
        metrics.serve(found.metrics_host, found.metrics_port)
    # The usual soft limit of 1,024 open files is far below the connections that an ingress takes.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, _OPEN_FILES), most_files))

    async def main() -> None:
        task = asyncio.current_task()
        assert task
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(
                number, lambda: task.cancelling() or task.cancel()
            )
        with suppress(asyncio.CancelledError):
            async with runtime.start(found, declared, wait=True) as started, serving(started):
                _collect_seldom()
                logger.info("the %s is running", name)
                with suppress(asyncio.CancelledError):
                    await asyncio.Event().wait()
                logger.info("the %s is draining", name)

    exports_spans = any(map(os.environ.get, _OTLP_VARIABLES))
    with spans.exporting(f"onceward-{name}") if exports_spans else nullcontext():
        uvloop.run(main())


def _collect_seldom() -> None:
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
