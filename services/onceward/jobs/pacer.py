"""The part of a worker that runs jobs. It needs only PostgreSQL, which says what is due."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

from onceward.background import Tasks, repeating
from onceward.events.sql import OUTAGES
from onceward.jobs import limits, reading, retention, store
from onceward.jobs.runner import Runner
from onceward.jobs.store import StoredJob
from onceward.runtime import Runtime

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_SWEEP_SECONDS = 2
# A job this late has a worker that is gone or swamped, so any other may take its turn.
_OVERDUE = timedelta(seconds=3)

# The job that has waited longest for a turn goes first.
_SOON = f"""
    ended_at IS NULL AND state = 'active' AND total IS NOT NULL AND operation = ANY ($1)
    AND due <= clock_timestamp() + interval '{_POLL_SECONDS} seconds' ORDER BY served_at, id
"""


class Pacer:
    def __init__(
        self, runtime: Runtime, turns: asyncio.Lock, seated: Callable[[int], bool]
    ) -> None:
        """`seated` says whether a workspace is this worker's to serve."""
        self._runtime = runtime
        self._turns = turns
        self._seated = seated
        self._runners: dict[str, Runner] = {}
        self._readings = Tasks()
        self._readers: Counter[int] = Counter()
        self._rows_due = asyncio.Event()
        self._files_due = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with (
                repeating(self._run_jobs, _POLL_SECONDS),
                repeating(self._read_files, _POLL_SECONDS),
                repeating(self._sweep, _SWEEP_SECONDS),
            ):
                yield
        finally:
            await self._readings.finish()
            self._keep_runners(set())

    def wake(self) -> None:
        """Look now, and not at the next poll."""
        self._rows_due.set()
        self._files_due.set()

    async def run_once(self) -> float:
        """Give a turn to each job that is due, and return the seconds until the next is."""
        known = list(self._runtime.catalog.operations)
        soon = [
            (job, now)
            for job, now in await store.select(self._runtime.pool, _SOON, known)
            if self._seated(job.workspace) or job.due < now - _OVERDUE
        ]
        due = [(job, now) for job, now in soon if job.due <= now]
        self._keep_runners({job.id for job, _ in due})
        rivals = Counter(job.workspace for job, _ in due)
        served = [await self._serve(job, now, rivals[job.workspace]) for job, now in due]
        waits = [(job.due - now).total_seconds() for job, now in soon if job.due > now]
        return 0 if any(served) else min(waits, default=_POLL_SECONDS)

    async def _serve(self, job: StoredJob, now: datetime, rivals: int) -> bool:
        """Whatever goes wrong with one job, the others have their turns."""
        try:
            if job.id not in self._runners:
                self._runners[job.id] = Runner(self._runtime, self._turns, job)
            await self._runners[job.id].run_once(job, now, rivals)
        except OUTAGES as error:
            logger.warning("a turn of job %s was cut short: %r", job.id, error)
        except Exception:
            logger.exception("a turn of job %s failed", job.id)
        else:
            return True
        self._keep_runners(self._runners.keys() - {job.id})
        return False

    def _keep_runners(self, jobs: set[str]) -> None:
        for id_ in self._runners.keys() - jobs:
            self._runners.pop(id_).close()

    async def _run_jobs(self) -> None:
        while True:
            await _wait(self._rows_due, await self.run_once())

    async def _read_files(self) -> None:
        while True:
            full = [id_ for id_, n in self._readers.items() if n >= limits.READERS_PER_WORKSPACE]
            free = self._readers.total() < limits.READERS_PER_WORKER
            if free and (job := await reading.claim(self._runtime, full)):
                self._readers[job.workspace] += 1
                self._readings.start(self._read(job))
            else:
                await _wait(self._files_due, _POLL_SECONDS)

    async def _read(self, job: StoredJob) -> None:
        try:
            await reading.Reading(self._runtime, job).run()
        finally:
            self._readers -= Counter([job.workspace])
            self.wake()

    async def _sweep(self) -> None:
        while await retention.sweep(self._runtime.pool):
            pass


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if seconds > 0:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()
    event.clear()
