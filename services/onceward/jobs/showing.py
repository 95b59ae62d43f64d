"""A job as callers see it, with when it should end and what holds it back."""

from datetime import datetime

from onceward.access.callers import Workspace
from onceward.events.catalog import Catalog
from onceward.jobs import shares
from onceward.jobs.store import StoredJob
from onceward.jobs.views import Counts, Failure, Job, LimitingWindow, State

# Stands in until a job has timed its own turns.
_USUAL_ROWS_PER_SECOND = 8_000


def state_of(job: StoredJob, now: datetime) -> State:
    if job.state != "active":
        assert job.state != "deleted"
        return job.state
    if job.total is None:
        return "reading"
    return "scheduled" if job.read_schedule().next_open(now) > now else "running"


def view_of(catalog: Catalog, workspace: Workspace, job: StoredJob, now: datetime) -> Job:
    """It holds nothing of the file, since a control's answer is kept in the log."""
    options = job.read_options()
    eta, limited_by = _forecast(catalog, workspace, job, now)
    tallies = sorted(job.read_failures(), key=lambda tally: -tally.count)
    waiting = job.state == "active" and job.waits_for
    return Job(
        id=job.id,
        name=options.name,
        reference=options.reference,
        operation=job.operation,
        state=state_of(job, now),
        reason=f"It waits for room in {job.waits_for}." if waiting else job.reason or None,
        counts=Counts(
            total=job.total or 0,
            applied=job.applied,
            duplicate=job.duplicate,
            failed=job.failed,
            pending=job.pending,
        ),
        eta=eta,
        limited_by=limited_by,
        failures=[
            Failure(code=t.code, column=t.column or None, count=t.count, first_row=t.first_row)
            for t in tallies
        ],
        schedule=job.read_schedule(),
        on_duplicate=options.on_duplicate,
        dry_run=job.dry_run,
        undoes=job.undoes or None,
        undone_by=job.undone_by or None,
        created_by=job.created_by,
        runs_as=job.token,
        created_at=job.created_at,
        ended_at=job.ended_at,
    )


def _forecast(
    catalog: Catalog, workspace: Workspace, job: StoredJob, now: datetime
) -> tuple[datetime | None, LimitingWindow | None]:
    rehearsed = job.dry_run and job.state == "done"
    if job.total is None or not (rehearsed or job.state == "active"):
        return None, None
    rows = job.total if rehearsed else job.pending
    schedule, pace = job.read_schedule(), job.read_pace()
    speed = 60 * (job.rows_per_second or _USUAL_ROWS_PER_SECOND)
    eta, limited_by = schedule.finish_time(now, pace, rows, speed), None
    operation = catalog.operations.get(job.operation)
    if job.undoes or not operation:
        return eta, None
    # The rows to come are taken to be like those so far.
    creating = rows * job.created / job.cursor if job.cursor else rows
    for window, hits in [
        *((each, rows) for each in shares.EVERY_ROW),
        (operation.window, creating),
    ]:
        if window is None:
            continue
        limit = workspace.limit(window)
        share = shares.share_of(limit).size
        if hits > share or (hits and job.waits_for == window.name):
            slowed = schedule.finish_time(now, pace, rows, share * rows / hits)
            if eta and (slowed is None or slowed > eta):
                eta = slowed
                limited_by = LimitingWindow(window=window.name, limit=limit.size, per_minute=share)
    return eta, limited_by
