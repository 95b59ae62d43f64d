"""What callers send to jobs, and what they get back."""

from datetime import datetime
from typing import Any, Literal, TypeAlias

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from onceward.api.paging import Paged
from onceward.events.models import Command, Model
from onceward.files.options import FileOptions
from onceward.jobs.schedule import Schedule

State: TypeAlias = Literal[
    "reading", "scheduled", "running", "paused", "done", "cancelled", "failed"
]
Verdict: TypeAlias = Literal["applied", "duplicate", "failed", "pending"]
OnDuplicate: TypeAlias = Literal["skip", "update"]


class JobSchedule(Command, Schedule):
    """When a job's rows may go."""


class NewJob(JobSchedule, FileOptions):
    operation: str = Field("create_lead", max_length=100)
    """The write that each row runs."""
    name: str | None = Field(None, max_length=255)
    """A label for lists, such as the file's name."""
    reference: str | None = Field(None, max_length=255)
    """Your own id for the job, to find it by."""
    on_duplicate: OnDuplicate = "skip"
    """With `update`, a row changes the record that it matches. An empty cell changes nothing."""
    dry_run: bool = False
    """Work out each row's outcome and the finish time, and write nothing."""
    rows: list[dict[str, Any]] | None = None
    """Over MCP, one object for each row. Over REST the request's body is the file."""
    file: SkipJsonSchema[str] = ""
    """The SHA-256 of the upload, which the ingress fills in."""


class OneJob(Command):
    id: str = Field(max_length=100)
    """The job's id."""


class ScheduleChanges(OneJob):
    time_zone: str | None = None
    """Such as America/Denver."""
    start_at: str | None = None
    """No row goes before this time, such as 2030-03-01T09:00:00-07:00."""
    finish_by: str | None = None
    """Spread rows evenly until this time."""
    per_minute: int | None = None
    """At most this many rows in any minute."""
    hours: str | None = None
    """Such as 09:00-17:00."""
    days: str | None = None
    """Such as mon-fri."""


class Undo(OneJob):
    dry_run: bool = False
    """Work out what would be undone, and leave the job and its records as they are."""


class SomeJobs(Paged):
    reference: str | None = Field(None, max_length=255)
    """Only the jobs that were given this reference."""
    state: list[State] = Field(default_factory=list)
    """Only the jobs in one of these states."""
    dry_run: bool = False
    """List dry runs, in place of real jobs."""


class SomeResults(OneJob):
    format: Literal["csv", "jsonl"] = "csv"
    outcome: list[Verdict] = Field(default_factory=list)
    """Only the rows with one of these outcomes."""
    limit: int | None = Field(None, ge=1)
    """At most this many rows."""


class Counts(Model):
    """`total` is the sum of the others. All are 0 until the file has been read."""

    total: int
    applied: int
    duplicate: int
    failed: int
    pending: int


class Failure(Model):
    """Rows that failed in the same way."""

    code: str
    column: str | None
    count: int
    first_row: int


class LimitingWindow(Model):
    """The rate window that makes a job slower than its own schedule."""

    window: str
    limit: int
    """What the workspace may do in a minute."""
    per_minute: int
    """The part of that which all of its jobs share."""


class SampleRow(Model):
    row: int
    fields: dict[str, Any] | None
    """What the row was read as, unless it could not be."""
    outcome: Verdict
    code: str | None
    message: str | None


class Job(Model):
    """A file of rows, each of which runs one write."""

    id: str
    name: str | None
    reference: str | None
    operation: str
    state: State
    reason: str | None
    """Why it failed, was paused or cancelled, or is waiting."""
    counts: Counts
    eta: datetime | None
    """When the last row should go. For a dry run, when it would if the job were made now."""
    limited_by: LimitingWindow | None
    failures: list[Failure]
    """The commonest first."""
    schedule: JobSchedule
    on_duplicate: OnDuplicate
    dry_run: bool
    undoes: str | None
    """For an undo, the job whose rows it takes back."""
    undone_by: str | None
    created_by: str
    runs_as: str
    """The token that the rows apply as."""
    created_at: datetime
    ended_at: datetime | None
    file: dict[str, Any] | None = None
    """How the file was read, and which columns gave which fields. Only `get_job` gives it."""
    sample: list[SampleRow] | None = None
    """A finished dry run's first rows. Only `get_job` gives it."""
