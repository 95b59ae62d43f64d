"""Keeping reports near the head of the log, so that a read has little to catch up on."""

import logging

from onceward.events.sql import OUTAGES
from onceward.projections import reports
from onceward.runtime import Runtime
from onceward.tasks.runner import Task

logger = logging.getLogger(__name__)


async def follow_reports(runtime: Runtime) -> int:
    """Take new events into the reports.

    It counts only the steps that fell short of the head, so that steady writes end a run.
    """
    pool, catalog, unfinished = runtime.pool, runtime.catalog, 0
    for report in catalog.reports.values():
        for workspace in await reports.trailing(pool, catalog, report):
            try:
                unfinished += not await reports.Follower(pool, catalog, report, workspace).step()
            except OUTAGES:
                raise
            except Exception:
                # A fold's bug stops its own report in its own workspace, and no other.
                logger.exception("the report %s failed in workspace %d", report.name, workspace)
    return unfinished


TASKS = [Task("reports", 5, follow_reports)]
