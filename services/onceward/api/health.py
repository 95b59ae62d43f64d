"""How a workspace is faring, for the console's Health page."""

from datetime import datetime

import nats.errors

from onceward.api.queries import Query, Reading
from onceward.events.models import Model
from onceward.events.operations import NoFields
from onceward.events.sql import together
from onceward.projections import activity, reports
from onceward.projections.activity import Minute
from onceward.stream import REQUEST_SECONDS
from onceward.tasks.endpoints import OPERATE_SCOPE

_STANDING = """
    SELECT clock_timestamp(), position,
           (SELECT count(*) FROM tickets WHERE workspace = $1 AND deadline > clock_timestamp()),
           ARRAY(SELECT (report, position) FROM report_checkpoints WHERE workspace = $1)
    FROM heads WHERE workspace = $1
"""


class Queue(Model):
    writes: int
    """This workspace's writes that are admitted and not yet decided."""
    frames: int | None
    """Messages in the stream, for all workspaces. Null where NATS does not answer."""
    workers: int


class Lag(Model):
    name: str
    entries: int
    """How far it trails the log."""


class WindowUse(Model):
    name: str
    limit: int
    used: int


class Health(Model):
    time: datetime
    position: int
    activity: list[Minute]
    """The last hour's minutes that had any request, oldest first."""
    queue: Queue
    projections: list[Lag]
    windows: list[WindowUse]
    """The workspace's, and this token's."""


async def get_health(reading: Reading, command: NoFields) -> Health:
    """Show the workspace's traffic by minute, its queue, its projections' lag and its windows."""
    runtime, workspace = reading.runtime, reading.caller.workspace
    await reading.gateway.tracer.flush(with_activity=True)
    [(now, position, writes, checkpoints)] = await runtime.pool.fetch(_STANDING, workspace.id)
    reached = dict(checkpoints)
    lags = [Lag(name="records and receipts", entries=0 if workspace.projected else position)]
    for report in runtime.catalog.reports.values():
        # An idle report is seldom stepped, since it has nothing to take in.
        idle = await reports.is_idle(runtime.pool, runtime.catalog, report, workspace.id)
        behind = 0 if idle else position - reached.get(report.id, 0)
        lags.append(Lag(name=report.name, entries=behind))
    workers = len(reading.gateway.dispatcher.seats)
    return Health(
        time=now,
        position=position,
        activity=await activity.last_hour(runtime.pool, workspace.id),
        queue=Queue(writes=writes, frames=await _frames(reading), workers=workers),
        projections=lags,
        windows=await _windows(reading),
    )


async def _frames(reading: Reading) -> int | None:
    runtime, connection = reading.runtime, reading.gateway.dispatcher.nats
    if not connection.is_connected:
        return None
    name = runtime.stream.name
    try:
        return (
            await connection.jetstream(timeout=REQUEST_SECONDS).stream_info(name)
        ).state.messages
    except nats.errors.Error:
        return None


async def _windows(reading: Reading) -> list[WindowUse]:
    runtime, caller = reading.runtime, reading.caller
    limits = {
        name: caller.workspace.limit(window, caller.token if name.startswith("token-") else "")
        for name, window in runtime.registry.windows.items()
    }
    wanted = [(caller.workspace.id, limit) for limit in limits.values()]
    [rows] = await together(runtime.pool, runtime.windows.select(wanted))
    rooms = {place: room for place, room, _ in rows}
    return [
        WindowUse(name=name, limit=limit.size, used=limit.size - rooms.get(place, limit.size))
        for place, (name, limit) in enumerate(limits.items(), 1)
    ]


ENDPOINTS = [Query(get_health, "GET /health", scope=OPERATE_SCOPE)]
