"""The rate windows that a job's rows count in, and the share of each that jobs may take."""

from collections.abc import Sequence

from onceward.access.callers import Workspace
from onceward.events.operations import Window
from onceward.events.sql import together
from onceward.jobs import limits
from onceward.runtime import Runtime
from onceward.windows import WORKSPACE_REQUESTS, WORKSPACE_WRITES, Demand, Limit

EVERY_ROW = (WORKSPACE_REQUESTS, WORKSPACE_WRITES)


def share_of(limit: Limit) -> Limit:
    """A share is a window of its own, in which only jobs count."""
    return Limit(f"{limit.id}/jobs", max(1, limit.size * limits.SHARE_PERCENT // 100))


def limits_of(workspace: Workspace, *windows: Window | None) -> list[Limit]:
    whole = [workspace.limit(window) for window in windows if window]
    return whole + [share_of(limit) for limit in whole]


async def room_in(runtime: Runtime, workspace: int, windows: Sequence[Limit]) -> int:
    """Look at what is left of a domain's windows. Only a turn counts in them."""
    select = runtime.windows.select([(workspace, limit) for limit in windows])
    [found] = await together(runtime.pool, select)
    return min(*(limit.size for limit in windows), *(room for _, room, _ in found))


async def take(runtime: Runtime, workspace: Workspace, rows: int) -> tuple[int, str]:
    """Count up to this many rows. Return how many fit, and the name of the fullest window.

    It has a transaction of its own: inside a turn's, its lock would stall every admit.
    """
    demand = Demand()
    demand.add(workspace.id, limits_of(workspace, *EVERY_ROW), rows)
    [grant] = await demand.take(runtime.pool)
    return grant.hits, grant.tightest.id.partition("/")[0]
