"""Making and controlling jobs. Each control is a write like any other, and is logged."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from onceward import inputs
from onceward.events import ids
from onceward.events.models import Deleted, Event, Unchanged
from onceward.events.operations import Operation
from onceward.events.refusals import Answer, InvalidRequest, NotFound, ServiceUnavailable
from onceward.events.sql import Statement, together
from onceward.jobs import limits, operations, retention, store, undoing, uploads
from onceward.jobs.notices import (
    FEATURE,
    JobCancelled,
    JobCreated,
    JobDeleted,
    JobEnded,
    JobNotEnded,
    JobPaused,
    JobRescheduled,
    JobResumed,
    NotUndoable,
    TooManyJobs,
)
from onceward.jobs.showing import view_of
from onceward.jobs.store import StoredJob
from onceward.jobs.views import Job, JobSchedule, NewJob, OneJob, ScheduleChanges, Undo
from onceward.turns.ledger import Decision
from onceward.turns.procedures import Procedure, Step


async def create_job(step: Step, command: NewJob) -> Decision:
    """Run a write once for each row, in order, at once or spread over time.

    It answers before any row has run: follow it with `get_job`. Try `dryRun` first to see how
    the columns are read and what each row would do.
    """
    request, catalog = step.request, step.turn.runtime.catalog
    operation = operations.allowed(catalog, request.caller, command.operation)
    if command.on_duplicate == "update" and not operation.importing.update:
        raise InvalidRequest.at("onDuplicate", f"A job of {operation.name} cannot update")
    unfinished = "SELECT count(*) FROM jobs WHERE workspace = $1 AND ended_at IS NULL"
    workspace = step.ledger.head.workspace
    if await step.turn.connection.fetchval(unfinished, workspace) >= limits.UNFINISHED_JOBS:
        raise TooManyJobs(limit=limits.UNFINISHED_JOBS)
    upload = await uploads.waiting(step.turn.connection, request.caller, request.id, command.file)
    if upload is None:
        raise ServiceUnavailable("The file is no longer here. Send it again.", outcome="not_run")
    job = _new_job(step, operation, command).changed(upload=upload)
    decision = _start(step, job)
    return replace(
        decision,
        sensitive=operation.sensitive and not job.dry_run,
        summary=f"Run {operation.name} for each row of a file",
    )


async def undo_job(step: Step, command: Undo) -> Decision:
    """Cancel a job, remove the records that it created and restore those that it updated.

    It answers with a new job that does this. A record that was changed since is kept, and its
    row fails with `changed_since`.
    """
    original, operation = await _find(step, command.id)
    options, importing = original.read_options(), operation.importing
    restorable = importing.restore or options.on_duplicate == "skip"
    if original.dry_run or original.undoes or not (importing.remove and restorable):
        raise NotUndoable
    options = NewJob(operation=operation.name, name=options.name, dry_run=command.dry_run)
    undo = _new_job(step, operation, options)
    undo = undo.changed(undoes=original.id, upload=undo.id)
    if command.dry_run:
        return _start(step, undo)
    events = [] if original.ended_at else [JobCancelled(record_id=original.id)]
    stopped = _cancelled(step, original, "It was undone.") if events else original
    decision = _start(step, undo, *_saving(stopped.changed(undone_by=undo.id)))
    return replace(
        decision,
        events=[*decision.events, *events],
        sensitive=True,
        summary=f"Undo job {original.id}, which has applied {original.applied:,} rows",
    )


async def pause_job(step: Step, command: OneJob) -> Decision:
    """Stop a job's rows until it is resumed."""
    job, _ = await _find_unfinished(step, command.id)
    if job.state == "paused":
        return _decision(step, job, [Unchanged(record_id=job.id, kind="job")])
    reason = "It was paused on request."
    notice = JobPaused(record_id=job.id, reason=reason)
    return _decision(step, job.changed(state="paused", reason=reason), [notice])


async def resume_job(step: Step, command: OneJob) -> Decision:
    """Let a paused job go on, at its own pace. From here its rows apply as this token."""
    job, operation = await _find_unfinished(step, command.id)
    if job.state != "paused":
        return _decision(step, job, [Unchanged(record_id=job.id, kind="job")])
    token, now = step.request.caller.token, step.ledger.head.now
    job = job.changed(state="active", reason="", token=token, due=now, waits_for="")
    decision = _decision(step, job, [JobResumed(record_id=job.id)])
    return replace(decision, sensitive=_is_sensitive(job, operation))


async def reschedule_job(step: Step, command: ScheduleChanges) -> Decision:
    """Change only the parts of a job's schedule that you send. A null clears one."""
    job, operation = await _find_unfinished(step, command.id)
    sent = command.model_dump(exclude_unset=True, exclude={"id"})
    fields = job.read_schedule().model_dump(mode="json") | sent
    schedule = _schedule(step, fields)
    job = job.changed(schedule=schedule.model_dump_json(), pace="", due=step.ledger.head.now)
    decision = _decision(step, job, [JobRescheduled(record_id=job.id, schedule=schedule)])
    return replace(decision, sensitive=_is_sensitive(job, operation))


async def cancel_job(step: Step, command: OneJob) -> Decision:
    """End a job for good. What it has applied stays, and its other rows stay pending."""
    job, _ = await _find(step, command.id)
    if job.state == "cancelled":
        return _decision(step, job, [Unchanged(record_id=job.id, kind="job")])
    if job.ended_at:
        raise JobEnded(state=job.state)
    job = _cancelled(step, job, "It was cancelled on request.")
    return _decision(step, job, [JobCancelled(record_id=job.id)])


async def delete_job(step: Step, command: OneJob) -> Decision:
    """Delete an ended job and its rows. Its records stay, and it can no longer be undone."""
    job, _ = await _find(step, command.id)
    connection = step.turn.connection
    unread = "workspace = $1 AND undoes = $2 AND ended_at IS NULL AND total IS NULL"
    if not job.ended_at:
        raise JobNotEnded
    if await store.select(connection, unread, job.workspace, job.id):
        raise JobNotEnded("An undo is still reading this job's rows.")

    async def effect() -> None:
        await together(connection, store.save(job.changed(state="deleted", littered=True)))
        # A worker sweeps up what is too much for one turn.
        await retention.delete_rows(connection, job.workspace, job.id)

    return replace(
        _decision(step, job, [JobDeleted(record_id=job.id)]),
        present=lambda _: Answer(200, Deleted(id=job.id).to_json()),
        effect=effect,
        sensitive=not job.dry_run,
    )


def _new_job(step: Step, operation: Operation, options: NewJob) -> StoredJob:
    token, head = step.request.caller.token, step.ledger.head
    timing = options.model_dump(mode="json", include=set(JobSchedule.model_fields))
    return StoredJob(
        workspace=head.workspace,
        id=ids.new_id(),
        operation=operation.name,
        scope=operation.scope,
        read_scope=operations.kind_of(step.turn.runtime.catalog, operation).scope,
        options=options.model_dump_json(exclude=set(JobSchedule.model_fields)),
        schedule=_schedule(step, timing).model_dump_json(),
        dry_run=options.dry_run,
        created_by=token,
        token=token,
        created_at=head.now,
        due=head.now,
        served_at=head.now,
    )


def _schedule(step: Step, fields: dict[str, Any]) -> JobSchedule:
    schedule = inputs.from_json(JobSchedule, inputs.text_of(fields))
    try:
        schedule.check(step.ledger.head.now)
    except ValueError as error:
        raise InvalidRequest.at("finishBy", str(error)) from None
    return schedule


def _start(step: Step, job: StoredJob, *also: Statement) -> Decision:
    notice = JobCreated(
        record_id=job.id,
        operation=job.operation,
        schedule=job.read_schedule(),
        on_duplicate=job.read_options().on_duplicate,
        undoes=job.undoes or None,
    )
    # With no event, a dry run leaves neither an entry nor a receipt.
    events = [] if job.dry_run else [notice]
    claim = uploads.claim(job.workspace, job.upload, job.token)
    return _decision(step, job, events, claim, *also, status=202)


def _decision(
    step: Step, job: StoredJob, events: Sequence[Event], *also: Statement, status: int = 200
) -> Decision:
    catalog = step.turn.runtime.catalog
    view = view_of(catalog, step.request.caller.workspace, job, step.ledger.head.now)

    async def effect() -> None:
        await together(step.turn.connection, *_saving(job), *also)

    return Decision(
        events,
        scopes=[job.scope],
        features=[catalog.operations[job.operation].feature],
        present=lambda _: Answer(status, view.to_json()),
        effect=effect,
        summary=f"{step.request.operation.replace('_', ' ').capitalize()} {job.id}",
    )


def _saving(job: StoredJob) -> list[Statement]:
    """A job that has ended has no more use for its file."""
    release = [uploads.release(job.workspace, job.upload)] if job.ended_at else []
    return [store.save(job), *release]


def _cancelled(step: Step, job: StoredJob, reason: str) -> StoredJob:
    return job.ended("cancelled", step.ledger.head.now, reason)


def _is_sensitive(job: StoredJob, operation: Operation) -> bool:
    """To set such a job going is to run what it runs."""
    return bool(operation.sensitive or job.undoes) and not job.dry_run


async def _find(step: Step, id_: str) -> tuple[StoredJob, Operation]:
    workspace = step.ledger.head.workspace
    clauses = "workspace = $1 AND id = $2 FOR UPDATE"
    for job, _ in await store.select(step.turn.connection, clauses, workspace, id_):
        return job, operations.allowed(
            step.turn.runtime.catalog, step.request.caller, job.operation
        )
    raise NotFound("There is no such job.")


async def _find_unfinished(step: Step, id_: str) -> tuple[StoredJob, Operation]:
    job, operation = await _find(step, id_)
    if job.ended_at:
        raise JobEnded(state=job.state)
    return job, operation


CONTROLS = [
    Procedure(
        create_job,
        "POST /jobs",
        answers=[Job],
        refusals=[TooManyJobs],
        statuses=[202],
        feature=FEATURE,
        sometimes_sensitive=True,
        takes_file=True,
    ),
    *(
        Procedure(
            decide,
            route,
            answers=[Job],
            refusals=[JobEnded],
            feature=FEATURE,
            sometimes_sensitive=decide in (reschedule_job, resume_job),
            takes_query=True,
        )
        for decide, route in (
            (reschedule_job, "PATCH /jobs/{id}"),
            (pause_job, "POST /jobs/{id}/pause"),
            (resume_job, "POST /jobs/{id}/resume"),
            (cancel_job, "POST /jobs/{id}/cancel"),
        )
    ),
    Procedure(
        undo_job,
        "POST /jobs/{id}/undo",
        name=undoing.OPERATION,
        answers=[Job],
        refusals=[NotUndoable],
        statuses=[202],
        feature=FEATURE,
        sometimes_sensitive=True,
        takes_query=True,
    ),
    Procedure(
        delete_job,
        "DELETE /jobs/{id}",
        answers=[Deleted],
        refusals=[JobNotEnded],
        feature=FEATURE,
        sometimes_sensitive=True,
    ),
]
