"""Jobs: uploading a file of rows, following it, and reading what became of each row."""

import io
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Literal, TypeAlias, TypedDict, Unpack, cast

import msgspec

from onceward.client.core import Core
from onceward.client.errors import BadArgument
from onceward.client.messages import Fields, Upload
from onceward.client.models import Deleted, Job, JobState, OnDuplicate, Outcome, RowResult
from onceward.client.steps import Give, Pause, Steps, Stream, iterating, returning

# Quick at first, for small jobs; later well inside a token's requests for a minute.
FIRST_POLL_SECONDS = 0.05
BUSY_POLL_SECONDS = 0.5
IDLE_POLL_SECONDS = 2.0

Source: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO | Iterable[Fields]


class ScheduleOptions(TypedDict, total=False):
    start_at: datetime | str | None
    finish_by: datetime | str | None
    per_minute: int | None
    hours: str | None
    days: str | None
    time_zone: str | None


class JobOptions(ScheduleOptions, total=False):
    operation: str
    name: str | None
    reference: str | None
    on_duplicate: OnDuplicate
    dry_run: bool
    map: Sequence[str]
    encoding: str | None
    separator: str | None
    sheet: str | None
    header_row: int | None
    decimal: Literal["point", "comma"] | None


class Jobs(Core):
    @returning
    def create_job(
        self,
        source: Source,
        *,
        key: str | None = None,
        on_sent: Callable[[int], object] | None = None,
        **options: Unpack[JobOptions],
    ) -> Steps[Job]:
        """Upload a path, an open binary file, a file's bytes, or rows as mappings.

        It returns once the job is safely stored. `on_sent` is told the bytes sent so far.
        """
        if isinstance(source, str | os.PathLike):
            options.setdefault("name", Path(source).name)
        with rewindable(source) as file:
            reply = yield from self._call("POST /jobs", options, key, upload=Upload(file, on_sent))
        return Job.of(reply)

    @returning
    def get_job(self, id: str) -> Steps[Job]:
        return self._job(id)

    @iterating
    def list_jobs(
        self,
        *,
        state: JobState | Sequence[JobState] = (),
        reference: str | None = None,
        dry_run: bool = False,
    ) -> Stream[Job]:
        """Give jobs, newest first."""
        fields = {"state": state, "reference": reference, "dryRun": dry_run}
        return self._all(Job, "GET /jobs", fields)

    @iterating
    def follow_job(self, id: str) -> Stream[Job]:
        """Give the job again and again, until it has ended. A paused job has not."""
        for poll in _polls():
            job = yield from self._job(id)
            yield Give([job])
            if job.has_ended:
                return
            yield _pause(job, poll)

    @returning
    def wait_for_job(self, id: str) -> Steps[Job]:
        """Return the job once it is done, cancelled or failed."""
        polls = _polls()
        while not (job := (yield from self._job(id))).has_ended:
            yield _pause(job, next(polls))
        return job

    @iterating
    def get_job_results(
        self, id: str, *, outcome: Outcome | Sequence[Outcome] = (), limit: int | None = None
    ) -> Stream[RowResult]:
        """Give what became of each row, in the file's order."""
        fields = {"id": id, "format": "jsonl", "outcome": outcome, "limit": limit}
        return self._stream("GET /jobs/{id}/results", fields, _result_reader())

    @returning
    def reschedule_job(
        self, id: str, *, key: str | None = None, **changes: Unpack[ScheduleOptions]
    ) -> Steps[Job]:
        """Change only the parts of the schedule that you give. None clears a part."""
        return self._one(Job, "PATCH /jobs/{id}", {"id": id, **changes}, key)

    @returning
    def pause_job(self, id: str, *, key: str | None = None) -> Steps[Job]:
        return self._one(Job, "POST /jobs/{id}/pause", {"id": id}, key)

    @returning
    def resume_job(self, id: str, *, key: str | None = None) -> Steps[Job]:
        return self._one(Job, "POST /jobs/{id}/resume", {"id": id}, key)

    @returning
    def cancel_job(self, id: str, *, key: str | None = None) -> Steps[Job]:
        return self._one(Job, "POST /jobs/{id}/cancel", {"id": id}, key)

    @returning
    def undo_job(self, id: str, *, dry_run: bool = False, key: str | None = None) -> Steps[Job]:
        """Start a new job that takes back what this one did, and return the new one."""
        return self._one(Job, "POST /jobs/{id}/undo", {"id": id, "dryRun": dry_run}, key)

    @returning
    def delete_job(self, id: str, *, key: str | None = None) -> Steps[Deleted]:
        """Delete an ended job's rows and results. The records that it made stay."""
        return self._one(Deleted, "DELETE /jobs/{id}", {"id": id}, key)

    def _job(self, id: str) -> Steps[Job]:
        return self._one(Job, "GET /jobs/{id}", {"id": id})


@contextmanager
def rewindable(source: Source) -> Iterator[BinaryIO]:
    """Give the source as a file that a retry can read again. What cannot be is kept on disk."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            source = stack.enter_context(Path(source).open("rb"))
        elif isinstance(source, bytes):
            source = io.BytesIO(source)
        if isinstance(source, io.TextIOBase):
            raise BadArgument("open the file in binary mode, or give its path")
        if not hasattr(source, "read"):
            copy = stack.enter_context(tempfile.TemporaryFile())
            copy.writelines(msgspec.json.encode(row) + b"\n" for row in source)
            yield copy
        elif (file := cast(BinaryIO, source)).seekable():
            yield file
        else:
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, copy)
            yield copy


def _polls() -> Iterator[float]:
    seconds = FIRST_POLL_SECONDS
    while True:
        yield seconds
        seconds = min(seconds * 1.2, IDLE_POLL_SECONDS)


def _pause(job: Job, seconds: float) -> Pause:
    is_busy = job.state in ("reading", "running")
    return Pause(min(seconds, BUSY_POLL_SECONDS) if is_busy else seconds)


def _result_reader() -> Callable[[bytes], list[RowResult]]:
    decoder, rest = msgspec.json.Decoder(RowResult), b""

    def read(chunk: bytes) -> list[RowResult]:
        nonlocal rest
        lines, _, rest = (rest + chunk).rpartition(b"\n")
        return decoder.decode_lines(lines)

    return read
