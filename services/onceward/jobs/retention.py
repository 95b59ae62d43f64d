"""Deleting what jobs no longer need, a little at a time."""

from onceward.events.sql import Database, Statement, together
from onceward.jobs import limits, uploads
from onceward.runtime import Runtime
from onceward.tasks.runner import Task

_CHUNKS_PER_DELETE = 100

_DELETE = f"""
    DELETE FROM {{0}} WHERE workspace = $1 AND job = $2 AND first IN (
        SELECT first FROM {{0}} WHERE workspace = $1 AND job = $2
        ORDER BY first LIMIT {_CHUNKS_PER_DELETE})
    RETURNING 1
"""
_EXPIRE = f"""
    UPDATE jobs SET state = 'deleted', littered = true
    WHERE state <> 'deleted' AND ended_at < now() - interval '1 day' *
        CASE WHEN dry_run THEN {limits.DRY_RUN_KEPT_DAYS} ELSE {limits.KEPT_DAYS} END
"""
_SWEPT = """
    WITH gone AS (DELETE FROM jobs WHERE workspace = $1 AND id = $2 AND state = 'deleted')
    UPDATE jobs SET littered = false WHERE workspace = $1 AND id = $2 AND state <> 'deleted'
"""


async def delete_rows(database: Database, workspace: int, job: str) -> int:
    """Delete some of a job's chunks, and return how many."""
    tables = ("job_rows", "job_outcomes")
    deletes = [Statement(_DELETE.format(table), (workspace, job)) for table in tables]
    return sum(map(len, await together(database, *deletes)))


async def sweep(database: Database) -> int:
    """Delete some dead uploads and rows. Return 0 once there are none."""
    count = await uploads.discard_expired(database)
    for workspace, job in await database.fetch(
        "SELECT workspace, id FROM jobs WHERE littered LIMIT 1"
    ):
        if not (chunks := await delete_rows(database, workspace, job)):
            await database.execute(_SWEPT, workspace, job)
        count += chunks or 1
    return count


async def delete_jobs(runtime: Runtime) -> int:
    """Delete jobs and their rows 30 days after they ended, and uploads that made no job."""
    if count := await sweep(runtime.pool):
        return count
    return int((await runtime.pool.execute(_EXPIRE)).removeprefix("UPDATE "))


TASKS = [Task("jobs-retention", 600, delete_jobs)]
