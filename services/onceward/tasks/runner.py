"""Running a task in small batches, on a lease that keeps it to one runner at a time."""

import asyncio
import inspect
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from onceward.background import repeating
from onceward.events import ids
from onceward.events.models import Model
from onceward.events.refusals import Refusal
from onceward.events.sql import OUTAGES, Database
from onceward.runtime import Runtime

logger = logging.getLogger(__name__)

_LEASE_SECONDS = 30
# Leaves the database to writes between batches.
_PAUSE_SECONDS = 0.02
_LOOK_SECONDS = 5

_TAKE = f"""
    INSERT INTO tasks AS t (name, runner, held_until)
    VALUES ($1, $2, clock_timestamp() + interval '{_LEASE_SECONDS} seconds')
    ON CONFLICT (name) DO UPDATE SET runner = excluded.runner, held_until = excluded.held_until
    WHERE t.runner = $2 OR t.held_until <= clock_timestamp()
        AND coalesce(t.last_run_at <= clock_timestamp() - $3 * interval '1 second', true)
    RETURNING true
"""
_FINISH = """
    UPDATE tasks
    SET held_until = '-infinity', last_run_at = clock_timestamp(), rows = $3, failed = $4
    WHERE name = $1 AND runner = $2
"""


class TaskRunning(Refusal, status=409, strategy="backoff"):
    """This task is running already."""


@dataclass(frozen=True)
class Task:
    name: str
    every_seconds: float
    run_once: Callable[[Runtime], Awaitable[int]]
    """Does one small batch and returns its size. It is called until that is 0, or a `Last`."""


class Last(int):
    """The size of a batch that ends its run, where new work would otherwise keep it going."""


class TaskView(Model):
    name: str
    description: str
    every_seconds: float
    running: bool = False
    last_run_at: datetime | None = None
    rows: int | None = None
    """How many the last run dealt with."""
    failed: bool = False


async def run(runtime: Runtime, task: Task, *, only_if_due: bool = False) -> bool:
    """Run a task to its end. Return False if it is another runner's, or is not due."""
    pool, runner = runtime.pool, ids.new_id()
    take = partial(
        pool.fetchval, _TAKE, task.name, runner, task.every_seconds if only_if_due else 0
    )
    if not await take():
        return False
    rows, failed = 0, True
    try:
        while batch := await task.run_once(runtime):
            rows += batch
            if isinstance(batch, Last) or not await take():
                break
            await asyncio.sleep(_PAUSE_SECONDS)
        failed = False
    finally:
        try:
            await pool.execute(_FINISH, task.name, runner, rows, failed, timeout=1)
        except OUTAGES:
            logger.warning("the task %s keeps its lease until that runs out", task.name)
    return True


async def views(database: Database, tasks: Iterable[Task]) -> list[TaskView]:
    rows = await database.fetch(
        "SELECT name, held_until > now() AS running, last_run_at, rows, failed FROM tasks"
    )
    known = {row["name"]: dict(row) for row in rows}
    return [
        TaskView.model_validate(
            known.get(task.name, {"name": task.name})
            | {
                "description": (inspect.getdoc(task.run_once) or "").partition("\n")[0],
                "every_seconds": task.every_seconds,
            }
        )
        for task in tasks
    ]


@asynccontextmanager
async def scheduled(runtime: Runtime) -> AsyncIterator[None]:
    """Run each task when it is due, while the block runs. A long one holds up no other."""

    def when_due(task: Task) -> Callable[[], Awaitable[None]]:
        async def run_task() -> None:
            await asyncio.sleep(min(task.every_seconds, _LOOK_SECONDS))
            await run(runtime, task, only_if_due=True)

        return run_task

    async with AsyncExitStack() as stack:
        for task in runtime.registry.tasks.values():
            await stack.enter_async_context(repeating(when_due(task), 0))
        yield
