"""One job's turns. Each commits some rows' events with their outcomes and the job's cursor."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from onceward.access import callers
from onceward.access.callers import Caller
from onceward.events.entries import Origin
from onceward.events.refusals import Refusal
from onceward.events.sql import OUTAGES, WAIT_SECONDS, Database
from onceward.jobs import erasure, limits, operations, rows, shares, store
from onceward.jobs.deciding import BUG, Batch, Item
from onceward.jobs.notices import JobPaused
from onceward.jobs.rows import Chunk, Outcome
from onceward.jobs.store import StoredJob
from onceward.jobs.undoing import decider_of
from onceward.runtime import Runtime
from onceward.turns.turn import Turn, take_turn

logger = logging.getLogger(__name__)

_BUSY_PAUSE_SECONDS = 0.02


class Runner:
    """Holds nothing that matters: a turn checks all of it under the lock."""

    def __init__(self, runtime: Runtime, turns: asyncio.Lock, job: StoredJob) -> None:
        self._runtime = runtime
        self._turns = turns
        self._job = job
        self._decider = decider_of(runtime, job)
        self._window = None if job.undoes else self._decider.operation.window
        self._chunk = Chunk(0, [])
        self._next: asyncio.Task[Batch] | None = None
        self._most = limits.CHUNK_ROWS
        self._run_of_uncounted = 0
        self._had_room = True
        self._left_at: int | None = None
        self._shared_until = job.created_at

    async def run_once(self, job: StoredJob, now: datetime, rivals: int) -> None:
        """Take a turn, or put it off. `rivals` jobs of the workspace are due, this one included."""
        prepared = await self._take_prepared()
        if (job.revision, job.cursor) != (self._job.revision, self._job.cursor):
            self._chunk, prepared = Chunk(0, []), None
        self._job = job
        caller = await self._caller(self._runtime.pool)
        if isinstance(caller, str):
            return await self._pause()
        if not caller.workspace.projected:
            return await self._put_off(_next_second(now))
        await self._load_chunk(job.cursor)
        most = min(self._turn_rows(now), self._chunk.end - job.cursor)
        count, pace = job.read_schedule().turn(now, job.read_pace(), job.pending, most)
        if count == 0:
            return await self._put_off(pace.due)
        wanted = count
        count, fullest = await self._fit(caller, wanted, rivals)
        self._had_room = count == wanted
        if count == 0:
            return await self._put_off(_next_second(now), fullest)
        batch = prepared
        if not (batch and batch.caller == caller and len(batch.items) >= count):
            batch = await self._prepare(job.cursor, count, caller)
        del batch.items[count:]
        return await self._turn_or_isolate(batch)

    def close(self) -> None:
        if self._next and not self._next.cancel():
            self._next.exception()

    def _turn_rows(self, now: datetime) -> int:
        return min(self._most, limits.SHARED_TURN_ROWS) if now < self._shared_until else self._most

    async def _take_prepared(self) -> Batch | None:
        preparing, self._next = self._next, None
        return await preparing if preparing else None

    async def _caller(self, database: Database) -> Caller | str:
        """Return the job's token as it stands now, or why the job must pause."""
        if (caller := await callers.by_id(database, self._job.token)) is None:
            return "Its token was revoked or has expired. Resume it with another."
        try:
            operations.allowed(self._runtime.catalog, caller, self._job.operation)
        except Refusal as refusal:
            return f"Its token may no longer run it. {refusal}"
        return caller

    async def _fit(self, caller: Caller, count: int, rivals: int) -> tuple[int, str]:
        """Return how many rows the windows let go, and the name of the fullest."""
        if self._job.undoes:
            return count, ""
        workspace = caller.workspace
        windows = shares.limits_of(workspace, *shares.EVERY_ROW, self._window)
        count = min(count, math.ceil(min(limit.size for limit in windows) / rivals))
        if self._window:
            own = shares.limits_of(workspace, self._window)
            room = await shares.room_in(self._runtime, workspace.id, own)
            if room == 0 and self._job.waits_for == self._window.name:
                return 0, self._window.name
            # A duplicate needs no room here. The longer a run of them, the more rows are tried.
            count = min(count, max(room, self._run_of_uncounted + 1))
        return await shares.take(self._runtime, workspace, count)

    async def _load_chunk(self, place: int) -> None:
        if not self._chunk.first <= place < self._chunk.end:
            job = self._job
            self._chunk = await rows.chunk_at(self._runtime.pool, job.workspace, job.id, place)
            if not self._chunk.rows:
                raise LookupError(f"row {place} of job {job.id} is missing")

    async def _prepare(self, place: int, count: int, caller: Caller) -> Batch:
        await self._load_chunk(place)
        start = place - self._chunk.first
        return await self._decider.prepare(self._chunk.rows[start : start + count], caller)

    async def _turn_or_isolate(self, batch: Batch) -> None:
        """One bad row fails alone: turns are halved until it stands by itself."""
        try:
            await self._turn(batch)
            self._most = min(2 * self._most, limits.CHUNK_ROWS)
        except OUTAGES:
            raise
        except Exception:
            await self._take_prepared()
            await self._load_chunk(self._job.cursor)
            if len(batch.items) > 1:
                self._most = len(batch.items) // 2
                return
            logger.exception("a row of job %s could not be stored", self._job.id)
            await self._turn(Batch([Item(batch.items[0].row, outcome=BUG)], batch.caller))

    async def _turn(self, batch: Batch) -> None:
        job, chunk, caller = self._job, self._chunk, batch.caller
        async with self._take_turn() as turn:
            head = turn.ledgers[job.workspace].head
            stands = await self._stands(turn) and await self._caller(turn.connection) == caller
            is_open = job.read_schedule().next_open(head.now) <= head.now
            if not (stands and is_open and head.projected):
                return
            if self._left_at not in (None, head.position):
                self._shared_until = head.now + timedelta(seconds=limits.SHARED_SECONDS)
            windows = shares.limits_of(caller.workspace, self._window)
            outcomes = await self._decider.decide_all(turn, batch, windows)
            after = self._after(batch, outcomes, head.now)
            statements = [
                store.save(after),
                *erasure.blank_erased(self._runtime, job, chunk, outcomes),
            ]
            if outcomes:
                statements.append(rows.store_outcomes(job.workspace, job.id, job.cursor, outcomes))
            if after.pending and after.due <= head.now and self._had_room:
                # The next rows are prepared while PostgreSQL stores these.
                count = self._turn_rows(head.now)
                preparing = self._prepare(after.cursor, count, caller)
                self._next = asyncio.create_task(preparing)
            await turn.store(*statements)
        self._left_at = head.position + turn.entries_stored
        counted = after.created > job.created or after.waits_for
        self._run_of_uncounted = 0 if counted else self._run_of_uncounted + len(outcomes)
        self._job = after.changed(revision=job.revision + 1)

    def _after(self, batch: Batch, outcomes: list[Outcome], now: datetime) -> StoredJob:
        before = self._job
        job = before.after((item.row for item in batch.items), outcomes).changed(waits_for="")
        if outcomes:
            schedule = job.read_schedule()
            pace = schedule.turn(now, job.read_pace(), before.pending, len(outcomes)).pace
            job = job.changed(pace=pace.model_dump_json(), due=pace.due, served_at=now)
        if self._window and len(outcomes) < len(batch.items):
            job = job.changed(waits_for=self._window.name, due=max(job.due, _next_second(now)))
        elif len(outcomes) >= limits.SHARED_TURN_ROWS and before.cursor and now > before.served_at:
            job = job.changed(rows_per_second=_smoothed(before, len(outcomes), now))
        return job if job.pending else job.ended("done", now)

    @asynccontextmanager
    async def _take_turn(self) -> AsyncIterator[Turn]:
        """Wait for a busy head without the worker's lock, which every live write needs."""
        workspaces = [self._job.workspace]
        for _ in range(int(WAIT_SECONDS / _BUSY_PAUSE_SECONDS)):
            async with self._turns, take_turn(self._runtime, workspaces, wait=False) as turn:
                if turn.ledgers:
                    yield turn
                    return
            await asyncio.sleep(_BUSY_PAUSE_SECONDS)
        raise TimeoutError("the workspace's head stayed busy")

    async def _stands(self, turn: Turn) -> bool:
        """Say whether nothing has happened to the job since this turn was planned."""
        job = self._job
        sql = "SELECT revision = $3 FROM jobs WHERE workspace = $1 AND id = $2"
        return bool(await turn.connection.fetchval(sql, job.workspace, job.id, job.revision))

    async def _pause(self) -> None:
        job = self._job
        async with take_turn(self._runtime, [job.workspace], wait=True) as turn:
            reason = await self._caller(turn.connection)
            if isinstance(reason, str) and await self._stands(turn):
                notice = JobPaused(record_id=job.id, reason=reason)
                turn.ledgers[job.workspace].draft.add(Origin("pause_job"), [notice])
                await turn.store(store.save(job.changed(state="paused", reason=reason)))

    async def _put_off(self, until: datetime, window: str = "") -> None:
        job = self._job
        await self._runtime.pool.execute(
            """UPDATE jobs SET due = $4, waits_for = $5
               WHERE workspace = $1 AND id = $2 AND revision = $3""",
            *(job.workspace, job.id, job.revision, until, window),
        )


def _next_second(now: datetime) -> datetime:
    """Jobs that wait for a window all look again at one instant, so that they take turns at it."""
    return now.replace(microsecond=0) + timedelta(seconds=1)


def _smoothed(job: StoredJob, count: int, now: datetime) -> float:
    latest = count / (now - job.served_at).total_seconds()
    return 0.8 * job.rows_per_second + 0.2 * latest if job.rows_per_second else latest
