"""Seeing the scheduled tasks, and running one by hand."""

from onceward.api.paging import Page
from onceward.api.queries import Query, Reading
from onceward.events.models import Command
from onceward.events.operations import NoFields
from onceward.events.refusals import NotFound
from onceward.tasks import runner
from onceward.tasks.runner import TaskRunning, TaskView

OPERATE_SCOPE = "system:operate"


class OneTask(Command):
    name: str


async def list_tasks(reading: Reading, command: NoFields) -> Page:
    """List the scheduled tasks, each with its last run."""
    runtime = reading.runtime
    views = await runner.views(runtime.pool, runtime.registry.tasks.values())
    return Page([view.to_json() for view in views], None)


async def run_task(reading: Reading, command: OneTask) -> TaskView:
    """Run a scheduled task now, for the whole installation. It is safe to repeat."""
    runtime = reading.runtime
    if (task := runtime.registry.tasks.get(command.name)) is None:
        raise NotFound("There is no such task.")
    if not await runner.run(runtime, task):
        raise TaskRunning
    return (await runner.views(runtime.pool, [task]))[0]


ENDPOINTS = [
    Query(list_tasks, "GET /tasks", answers=[TaskView], scope=OPERATE_SCOPE),
    # Not a write: it leaves no entry, and must work when no worker does.
    Query(run_task, "POST /tasks/{name}/run", refusals=[TaskRunning], scope=OPERATE_SCOPE),
]
