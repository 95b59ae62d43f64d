"""A job as PostgreSQL holds it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from onceward.events.sql import Database, Statement
from onceward.jobs import limits
from onceward.jobs.rows import Outcome, Row
from onceward.jobs.schedule import Pace
from onceward.jobs.views import JobSchedule, NewJob


class Tally(Struct, array_like=True):
    """Rows that failed in one way."""

    code: str
    column: str
    count: int
    first_row: int


class StoredJob(Struct, frozen=True):
    """The columns of `jobs`. Whoever saves one holds its workspace's head."""

    workspace: int
    id: str
    operation: str
    scope: str
    read_scope: str
    options: str
    schedule: str
    dry_run: bool
    created_by: str
    token: str
    created_at: datetime
    due: datetime
    served_at: datetime
    upload: str = ""
    undoes: str = ""
    undone_by: str = ""
    state: Literal["active", "paused", "done", "cancelled", "failed", "deleted"] = "active"
    reason: str = ""
    ended_at: datetime | None = None
    total: int | None = None
    applied: int = 0
    duplicate: int = 0
    failed: int = 0
    created: int = 0
    """How many of the applied rows made a record, and so counted in the domain's window."""
    failures: str = "[]"
    report: str = ""
    pace: str = ""
    waits_for: str = ""
    """The window that was full at its last turn."""
    rows_per_second: float = 0
    revision: int = 0
    """Rises with each save, so a turn can tell that what it prepared still stands."""
    reader: str = ""
    crashes: int = 0
    littered: bool = False

    @property
    def cursor(self) -> int:
        """Rows go in order, so this many have an outcome and it is the next one's place."""
        return self.applied + self.duplicate + self.failed

    @property
    def pending(self) -> int:
        return (self.total or 0) - self.cursor

    def read_options(self) -> NewJob:
        return NewJob.model_validate_json(self.options)

    def read_schedule(self) -> JobSchedule:
        return JobSchedule.model_validate_json(self.schedule)

    def read_pace(self) -> Pace | None:
        return Pace.model_validate_json(self.pace) if self.pace else None

    def read_failures(self) -> list[Tally]:
        return msgspec.json.decode(self.failures, type=list[Tally])

    def changed(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def ended(self, state: str, now: datetime, reason: str = "") -> Self:
        unread = self.total is None
        return self.changed(state=state, reason=reason, ended_at=now, waits_for="", littered=unread)

    def after(self, rows: Iterable[Row], outcomes: list[Outcome]) -> Self:
        """Count the outcomes of its next rows."""
        verdicts = [outcome.verdict for outcome in outcomes]
        tallies = {(tally.code, tally.column): tally for tally in self.read_failures()}
        for row, outcome in zip(rows, outcomes, strict=False):
            if outcome.verdict == "failed":
                kind = outcome.code, outcome.column
                if kind in tallies:
                    tallies[kind].count += 1
                elif len(tallies) < limits.FAILURE_KINDS:
                    tallies[kind] = Tally(*kind, 1, row.number)
        return self.changed(
            applied=self.applied + verdicts.count("applied"),
            duplicate=self.duplicate + verdicts.count("duplicate"),
            failed=self.failed + verdicts.count("failed"),
            created=self.created + sum(outcome.created for outcome in outcomes),
            failures=msgspec.json.encode(list(tallies.values())).decode(),
        )


_FIELDS = StoredJob.__struct_fields__
COLUMNS = ", ".join(_FIELDS)
# The lease is the reader's to keep, and it does not hold the head.
_SAVED = [name for name in _FIELDS if name not in ("workspace", "id", "due", "reader", "revision")]
_SAVE = f"""
    INSERT INTO jobs AS j ({COLUMNS})
    VALUES ({", ".join(f"${n}" for n in range(1, len(_FIELDS) + 1))})
    ON CONFLICT (workspace, id) DO UPDATE
    SET {", ".join(f"{name} = excluded.{name}" for name in _SAVED)}, revision = j.revision + 1,
        due = CASE WHEN excluded.total IS NULL THEN j.due ELSE excluded.due END
"""


def save(job: StoredJob) -> Statement:
    return Statement(_SAVE, astuple(job))


async def select(
    database: Database, clauses: str, *arguments: Any
) -> list[tuple[StoredJob, datetime]]:
    """Return jobs, each with the database's time."""
    sql = f"SELECT clock_timestamp(), {COLUMNS} FROM jobs WHERE state <> 'deleted' AND {clauses}"
    return [(StoredJob(*row), now) for now, *row in await database.fetch(sql, *arguments)]


async def find(database: Database, workspace: int, id_: str) -> tuple[StoredJob, datetime] | None:
    found = await select(database, "workspace = $1 AND id = $2", workspace, id_)
    return found[0] if found else None
