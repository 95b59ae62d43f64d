"""Keeping reports near the head of the log, so that a read has little to catch up on."""

import logging

from onceward.events.sql import OUTAGES
from onceward.projections import reports
from onceward.runtime import Runtime
from onceward.tasks.runner import Last, Task

logger = logging.getLogger(__name__)


async def follow_reports(runtime: Runtime) -> int:
    """Take new events into the reports."""
    pool, catalog = runtime.pool, runtime.catalog
    steps = []
    for report in catalog.reports.values():
        for workspace in await reports.trailing(pool, catalog, report):
            try:
                steps.append(await reports.Follower(pool, catalog, report, workspace).step())
            except OUTAGES:
                raise
            except Exception:
                # A fold's bug stops its own report in its own workspace, and no other.
                logger.exception("the report %s failed in workspace %d", report.name, workspace)
    entries = sum(step.entries for step in steps)
    return Last(entries) if all(step.at_head for step in steps) else entries


TASKS = [Task("reports", 5, follow_reports)]
