"""Seeing jobs and their results."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

import orjson

from onceward.api.calls import Download
from onceward.api.paging import Page
from onceward.api.queries import Query, Reading
from onceward.events.refusals import NotFound
from onceward.files import writing
from onceward.jobs import limits, rows, store, undoing
from onceward.jobs.notices import FEATURE
from onceward.jobs.rows import Outcome, Row
from onceward.jobs.showing import state_of, view_of
from onceward.jobs.store import StoredJob
from onceward.jobs.views import Job, OneJob, SampleRow, SomeJobs, SomeResults

_VISIBLE = """
    workspace = $1 AND id < $2 AND dry_run = $3
    AND (created_by = $4 OR read_scope = ANY ($5))
    AND (cardinality($6::text[]) = 0 OR state = ANY ($6))
    AND ($7::text IS NULL OR options::json ->> 'reference' = $7)
    ORDER BY id DESC LIMIT $8
"""
_LAST = "~"


async def get_job(reading: Reading, command: OneJob) -> Job:
    """Show a job's state, counts and finish time, and how its file was read."""
    job, now = await _find(reading, command.id)
    sample = await _sample(reading, job) if job.dry_run and job.state == "done" else None
    return _view(reading, job, now).replace(file=orjson.loads(job.report or "null"), sample=sample)


async def list_jobs(reading: Reading, command: SomeJobs) -> Page:
    """List the jobs that this token made or may read, newest first."""
    caller, before = reading.caller, command.cursor or _LAST
    active = ("reading", "scheduled", "running")
    stored = ["active" if state in active else state for state in command.state]
    views: list[Job] = []
    while len(views) <= command.limit and (
        found := await store.select(
            reading.runtime.pool, _VISIBLE, caller.workspace.id, before, command.dry_run,
            caller.token, list(caller.scopes), stored, command.reference, command.limit + 1,
        )
    ):  # fmt: skip
        before = found[-1][0].id
        views += [
            _view(reading, job, now)
            for job, now in found
            if not command.state or state_of(job, now) in command.state
        ]
    return Page.of(views, command.limit, lambda view: view.id)


async def get_job_results(reading: Reading, command: SomeResults) -> Download:
    """Give each row of a job in the file's order, with its outcome and its original cells."""
    job, _ = await _find(reading, command.id)
    headers = orjson.loads(job.report or "{}").get("headers", [])

    async def csv() -> AsyncIterator[bytes]:
        yield writing.results_csv_header(headers)
        async for page in _results(reading, job, command):
            yield writing.results_csv(page)

    async def json_lines() -> AsyncIterator[bytes]:
        async for page in _results(reading, job, command):
            yield writing.results_json_lines(headers, page)

    filename = f"job-{job.id}.{command.format}"
    if command.format == "csv":
        return Download("text/csv", csv(), filename)
    return Download("application/x-ndjson", json_lines(), filename)


async def _results(
    reading: Reading, job: StoredJob, command: SomeResults
) -> AsyncIterator[list[dict[str, Any]]]:
    wanted = command.outcome or ["applied", "duplicate", "failed", "pending"]
    # The counts say how many there are, so a search for a few failures can stop at the last.
    left = sum(getattr(job, verdict) for verdict in set(wanted))
    left = min(left, command.limit or left)
    end = (job.total or 0) if "pending" in wanted else job.cursor
    async for page in rows.pages(reading.runtime.pool, job.workspace, job.id, end if left else 0):
        found = [_result(job, *pair) for pair in page if _verdict(pair[1]) in wanted][:left]
        yield found
        if not (left := left - len(found)):
            return


def _verdict(outcome: Outcome | None) -> str:
    return outcome.verdict if outcome else "pending"


def _result(job: StoredJob, row: Row, outcome: Outcome | None) -> dict[str, Any]:
    cells = row.cells if job.report else []
    result = {"row": row.number, "outcome": _verdict(outcome), "cells": cells}
    if outcome:
        result["id"] = outcome.id or None
        result["code"] = outcome.code or None
        result["message"] = outcome.message or None
        result["requestId"] = outcome.request_id or None
    return result


async def _sample(reading: Reading, job: StoredJob) -> list[SampleRow]:
    pages = rows.pages(reading.runtime.pool, job.workspace, job.id, min(job.cursor, 1))
    return [
        SampleRow(fields=orjson.loads(row.command or "null"), **_result(job, row, outcome))
        async for page in pages
        for row, outcome in page[: limits.SAMPLE_ROWS]
    ]


async def _find(reading: Reading, id_: str) -> tuple[StoredJob, datetime]:
    """Return the job, without its report if the caller may see nothing of its file."""
    caller = reading.caller
    if not (found := await store.find(reading.runtime.pool, caller.workspace.id, id_)):
        raise NotFound("There is no such job.")
    job, now = found
    if caller.token != job.created_by:
        caller.require(scopes=[job.read_scope])
    elif job.undoes and job.read_scope not in caller.scopes:
        # An undo's file is the original's, which whoever undid it may have no right to see.
        original = await undoing.original_of(reading.runtime, job)
        if not original or original.created_by != caller.token:
            job = job.changed(report="")
    return job, now


def _view(reading: Reading, job: StoredJob, now: datetime) -> Job:
    return view_of(reading.runtime.catalog, reading.caller.workspace, job, now)


QUERIES = [
    Query(list_jobs, "GET /jobs", answers=[Job], feature=FEATURE),
    Query(get_job, "GET /jobs/{id}", feature=FEATURE),
    Query(get_job_results, "GET /jobs/{id}/results", feature=FEATURE),
]
