"""Reading a job's file into rows, on a lease. If the worker dies, another starts again."""

import io
import logging
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, closing, suppress

from onceward.access import callers
from onceward.background import repeating
from onceward.events import ids, log
from onceward.events.refusals import Unprojected
from onceward.events.sql import OUTAGES, Statement, together, transaction
from onceward.jobs import erasure, limits, reader, retention, rows, store, undoing, uploads
from onceward.jobs.offloading import in_a_process, in_a_thread
from onceward.jobs.reader import Ending, Message
from onceward.jobs.rehearsal import Rehearsal
from onceward.jobs.store import StoredJob
from onceward.runtime import Runtime

logger = logging.getLogger(__name__)

_LEASE_SECONDS = 3
_LEASE = f"clock_timestamp() + interval '{_LEASE_SECONDS} seconds'"
# A thread reads a file this small sooner than a process could start.
SMALL_FILE_BYTES = 32 * 1024

_CLAIM = f"""
    UPDATE jobs SET reader = $1, due = {_LEASE} WHERE (workspace, id) = (
        SELECT workspace, id FROM jobs
        WHERE ended_at IS NULL AND total IS NULL AND due <= clock_timestamp()
          AND workspace <> ALL ($2) AND operation = ANY ($3)
        ORDER BY due LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING {store.COLUMNS}
"""
_CHUNKS = """
    SELECT (SELECT count(*) FROM job_rows WHERE workspace = $1 AND job = $2)
         + (SELECT count(*) FROM job_outcomes WHERE workspace = $1 AND job = $2)
"""
_OURS = "workspace = $1 AND id = $2 AND reader = $3 AND ended_at IS NULL AND total IS NULL"


class _LeaseLost(Exception):
    """The job was cancelled, or another worker reads it now."""


class _ChunksLost(Exception):
    """PostgreSQL crashed and forgot some. The lease runs out, and the file is read again."""


async def claim(runtime: Runtime, not_in: Sequence[int]) -> StoredJob | None:
    """Take the lease of a job that waits to be read, in any other workspace."""
    known = list(runtime.catalog.operations)
    row = await runtime.pool.fetchrow(_CLAIM, ids.new_id(), not_in, known)
    return StoredJob(*row) if row else None


class Reading:
    def __init__(self, runtime: Runtime, job: StoredJob) -> None:
        self._runtime = runtime
        self._job = job
        self._lease = job.workspace, job.id, job.reader
        self._chunks = 0
        """How many it has stored, of rows and of outcomes."""

    async def run(self) -> None:
        try:
            async with repeating(self._renew, _LEASE_SECONDS / 4):
                await self._finish(*await self._read())
        except (_LeaseLost, _ChunksLost, Unprojected, *OUTAGES) as error:
            logger.info("the reading of job %s was given up: %r", self._job.id, error)
        except Exception:
            with suppress(_LeaseLost, *OUTAGES):  # The next reader counts its own.
                await self._count_crash()
        else:
            with suppress(*OUTAGES):  # The sweep deletes what is left.
                await uploads.discard(self._runtime.pool, self._job.workspace, self._job.upload)

    async def _renew(self) -> None:
        await self._runtime.pool.execute(
            f"UPDATE jobs SET due = {_LEASE} WHERE {_OURS}", *self._lease
        )

    async def _read(self) -> tuple[StoredJob, str]:
        """Return the job as its reading leaves it, and why that failed, if it did."""
        job, total = self._job, 0
        while await retention.delete_rows(self._runtime.pool, job.workspace, job.id):
            await self._keep()  # Left by an earlier reader.
        async with aclosing(self._undo_rows() if job.undoes else self._file_rows()) as messages:
            async for message in messages:
                if isinstance(message, Ending):
                    break
                await self._keep(rows.store_rows(job.workspace, job.id, total, message))
                self._chunks += 1
                total += message.count
        assert isinstance(message, Ending)
        job = job.changed(total=total, report=message.report)
        if job.dry_run and not message.fault:
            return await self._rehearse(job)
        return job, message.fault

    async def _keep(self, *statements: Statement) -> None:
        async with transaction(self._runtime.pool) as connection:
            # The commit that ends the reading checks that all are there, and makes them durable.
            await connection.execute("SET LOCAL synchronous_commit = off")
            lease = Statement(f"SELECT true FROM jobs WHERE {_OURS} FOR SHARE", self._lease)
            if not (await together(connection, lease, *statements))[0]:
                raise _LeaseLost

    async def _rehearse(self, job: StoredJob) -> tuple[StoredJob, str]:
        pool = self._runtime.pool
        if (caller := await callers.by_id(pool, job.token)) is None:
            return job, "Its token was revoked or has expired."
        if not caller.workspace.projected:
            raise Unprojected
        now = await pool.fetchval("SELECT clock_timestamp()")
        with closing(Rehearsal(self._runtime, job, caller, now)) as rehearsal:
            while job.pending:
                chunk = await rows.chunk_at(pool, job.workspace, job.id, job.cursor)
                if not chunk.rows:
                    raise _ChunksLost
                outcomes = await rehearsal.outcomes(chunk.rows)
                await self._keep(
                    rows.store_outcomes(job.workspace, job.id, chunk.first, outcomes),
                    *erasure.blank_erased(self._runtime, job, chunk, outcomes),
                )
                self._chunks += 1
                job = job.after(chunk.rows, outcomes)
        return job, ""

    async def _finish(self, read: StoredJob, fault: str) -> None:
        """The head is held, so that no erasure falls between the upload and the rows."""
        async with transaction(self._runtime.pool) as connection:
            [head] = await log.lock(connection, [read.workspace], wait=True)
            if not (found := await store.select(connection, f"{_OURS} FOR UPDATE", *self._lease)):
                raise _LeaseLost
            job = found[0][0]
            if fault:
                job = job.changed(report=read.report).ended("failed", head.now, fault)
            elif await connection.fetchval(_CHUNKS, job.workspace, job.id) != self._chunks:
                raise _ChunksLost
            else:
                learnt = (
                    "total",
                    "report",
                    "applied",
                    "duplicate",
                    "failed",
                    "created",
                    "failures",
                )
                job = job.changed(due=head.now, **{name: getattr(read, name) for name in learnt})
                job = job if job.pending else job.ended("done", head.now)
            await together(connection, store.save(job), uploads.release(job.workspace, job.upload))
            await erasure.catch_up(connection, self._runtime, job)

    async def _count_crash(self) -> None:
        sql = f"UPDATE jobs SET crashes = crashes + 1 WHERE {_OURS} RETURNING crashes"
        if crashes := await self._runtime.pool.fetchval(sql, *self._lease):
            logger.exception("the reading of job %s failed", self._job.id)
            if crashes >= limits.READER_CRASHES:
                fault = "Something went wrong on our side while the file was being read."
                await self._finish(self._job, fault)

    async def _undo_rows(self) -> AsyncGenerator[Message, None]:
        if (original := await undoing.original_of(self._runtime, self._job)) is None:
            yield Ending(fault="The job to undo has been deleted.")
            return
        async for chunk in undoing.rows_of(self._runtime, original):
            yield rows.pack(chunk)
        yield Ending(original.report)

    async def _file_rows(self) -> AsyncGenerator[Message, None]:
        runtime, job = self._runtime, self._job
        size = await uploads.size_of(runtime.pool, job.workspace, job.upload)
        parts = uploads.parts(runtime, job.workspace, job.upload, size)
        sql = "SELECT region FROM workspaces WHERE id = $1"
        region = await runtime.pool.fetchval(sql, job.workspace)
        if size <= SMALL_FILE_BYTES:
            source = io.BytesIO(b"".join([part async for part in parts]))
            messages = in_a_thread(reader.read(source, runtime.catalog, job.read_options(), region))
        else:
            messages = in_a_process(parts, runtime.settings.domains, region, job.options)
        async with aclosing(messages):
            async for message in messages:
                yield message
