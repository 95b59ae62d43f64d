"""`onceward import`: a file, from the disk to a result for each row."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Final

import typer

from onceward.cli import following, job_words, schedules
from onceward.cli.destination import save_new
from onceward.cli.following import say
from onceward.cli.output import Json, plain, show
from onceward.cli.remote import connect, note
from onceward.errors import Problem

if TYPE_CHECKING:
    from onceward.client import Client
    from onceward.client.models import Job

app = typer.Typer()

DEFAULT_OPERATION = "create_lead"
# About three seconds. Even with --no-wait, a small file's mapping or fault is worth that.
NO_WAIT_POLLS = 14
_STANDARD_INPUT = Path("-")
_UNFINISHED: Final = ("reading", "scheduled", "running", "paused")


class OnDuplicate(StrEnum):
    skip = "skip"
    update = "update"


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


@app.command("import")
def import_file(
    file: Annotated[
        Path, typer.Argument(help="CSV, TSV, JSON Lines, JSON or xlsx; or - for standard input.")
    ],
    operation: Annotated[
        str, typer.Option(help="The write that each row runs.")
    ] = DEFAULT_OPERATION,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would happen, and write nothing.")
    ] = False,
    rules: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="RULE",
            help="FIELD=COLUMN, FIELD=COLUMN,COLUMN, FIELD:=CONSTANT or ignore:COLUMN. "
            "Repeat it for more.",
        ),
    ] = None,
    on_duplicate: Annotated[
        OnDuplicate, typer.Option(help="With update, an empty cell keeps the old value.")
    ] = OnDuplicate.skip,
    start_at: schedules.StartAt = None,
    finish_by: schedules.FinishBy = None,
    per_minute: schedules.PerMinute = None,
    hours: schedules.Hours = None,
    days: schedules.Days = None,
    time_zone: schedules.TimeZone = None,
    encoding: Annotated[str | None, typer.Option(help="As utf-8 or windows-1252.")] = None,
    separator: Annotated[
        str | None, typer.Option(help="comma, semicolon, tab, pipe, or one character.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The name of a workbook's sheet.")] = None,
    header_row: Annotated[
        int | None, typer.Option(metavar="N", help="The row with the column names; 0 for none.")
    ] = None,
    decimal: Annotated[Decimal | None, typer.Option(help="Settles numbers like 1,234.")] = None,
    failed_rows: Annotated[
        Path | None,
        typer.Option(help="Where failed rows go; by default beside FILE. Never overwritten."),
    ] = None,
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Return once the job is stored.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Run a write for each row of a file, as a job, and follow it to its end.

    Ctrl-C leaves the job running, and the same command attaches to it again.
    Exits 1 if any row failed, or if the job is paused.
    """
    reading = {
        "operation": operation,
        "map": rules or [],
        "on_duplicate": on_duplicate.value,
        "decimal": decimal and decimal.value,
        "encoding": encoding,
        "separator": separator,
        "sheet": sheet,
        "header_row": header_row,
    }
    schedule = schedules.schedule(
        start_at=start_at,
        finish_by=finish_by,
        per_minute=per_minute,
        hours=hours,
        days=days,
        time_zone=time_zone,
    )
    failed_rows = _checked(failed_rows) if failed_rows else _beside(file)
    with connect() as client:
        job = _start(client, file, reading, schedule, dry_run)
        with following.leaving(job, "" if dry_run else "The same command attaches to it again."):
            job = following.until_read(client, job, NO_WAIT_POLLS if no_wait else None)
            if job.state == "failed" and not (as_json or job.counts.total):
                raise Problem(f"nothing was imported: {job_words.reason(job)}")
            following.describe(client, job, as_json)
            if not no_wait:
                job = following.until_stopped(client, job, as_json)
        say(job_words.summary(client, job), as_json)
        saved = _save_failed_rows(client, job, failed_rows)
    say(_next_steps(job, saved, reading), as_json)
    if as_json:
        show({**job.reply.data, "failedRowsFile": saved and str(saved)}, as_json)
    raise typer.Exit(following.exit_status(job) if following.has_stopped(job) else 0)


def _start(
    client: "Client", file: Path, reading: dict[str, Any], schedule: dict[str, Any], dry_run: bool
) -> "Job":
    """Return the unfinished job of this file, read this way, or else a new one."""
    with _opened(file) as (content, size):
        reference = _reference(content, reading)
        earlier = client.list_jobs(reference=reference, state=_UNFINISHED)
        if not dry_run and (job := next(earlier, None)):
            note(f"Attached to job {job.id}, which is already importing this file.")
            if schedule:
                note(f"It keeps its schedule; `onceward jobs reschedule {job.id}` changes it.")
            return job
        name = None if file == _STANDARD_INPUT else plain(file.name)[:255]
        with following.bar("Uploading", size) as update:
            return client.create_job(
                content,
                on_sent=lambda sent: update(completed=sent),
                name=name,
                reference=reference,
                dry_run=dry_run,
                **reading,
                **schedule,
            )


@contextmanager
def _opened(file: Path) -> Iterator[tuple[BinaryIO, int]]:
    from onceward.client.jobs import rewindable
    from onceward.files.limits import MAX_FILE_BYTES

    with ExitStack() as stack:
        try:
            source = sys.stdin.buffer if file == _STANDARD_INPUT else file
            content = stack.enter_context(rewindable(source))
            size = content.seek(0, os.SEEK_END)
        except OSError as error:
            raise Problem(f"cannot read {plain(file)}: {error.strerror}") from None
        if not size:
            raise Problem(f"{plain(file)} is empty")
        if size > MAX_FILE_BYTES:
            raise Problem(f"{plain(file)} is over {MAX_FILE_BYTES >> 30} GB; split it into parts")
        yield content, size


def _reference(content: BinaryIO, reading: dict[str, Any]) -> str:
    """The schedule is left out: it can change, and forgetting it must not start a second job."""
    import hashlib

    digest = hashlib.sha256(json.dumps(reading, sort_keys=True).encode())
    content.seek(0)
    while chunk := content.read(1 << 20):
        digest.update(chunk)
    return f"import-{digest.hexdigest()}"


def _checked(path: Path) -> Path:
    """Refuse now a place for failed rows that would fail days later."""
    if path.suffix.lower() != ".csv" or not os.access(path.parent, os.W_OK):
        raise Problem(
            "--failed-rows takes a name that ends in .csv, in a folder that can be written"
        )
    return path


def _beside(file: Path) -> Path:
    is_stored = file.is_file() and not file.absolute().is_relative_to("/dev")
    stem = re.sub(r"\.failed(-\d+)?$", "", file.stem) if is_stored else "import"
    folder = file.parent if is_stored and os.access(file.parent, os.W_OK) else Path()
    return folder / f"{stem}.failed.csv"


def _save_failed_rows(client: "Client", job: "Job", path: Path) -> Path | None:
    if job.dry_run or not (job.has_ended and job.counts.failed):
        return None
    chunks = client.download("GET /jobs/{id}/results", {"id": job.id, "outcome": "failed"})
    try:
        return save_new(chunks, path)
    except Problem as problem:
        note(f"The failed rows were not saved: {plain(problem)}")
        return None


def _next_steps(job: "Job", saved: Path | None, reading: dict[str, Any]) -> Iterator[str]:
    if saved:
        yield f"The failed rows are in {plain(saved)}. Correct them there, and then:"
        yield f"  {plain(shlex.join(['onceward', 'import', str(saved), *_repeated(reading)]))}"
    elif not job.has_ended:
        yield f"To follow it: onceward jobs show {job.id} --wait"
    elif job.counts.failed:
        yield f"To list them all: onceward jobs results {job.id} --outcome failed"


def _repeated(reading: dict[str, Any]) -> Iterator[str]:
    """Give the options that still hold for the file of failed rows, which is plain CSV."""
    for name, default in (
        ("operation", DEFAULT_OPERATION),
        ("on_duplicate", "skip"),
        ("decimal", None),
    ):
        if reading[name] != default:
            yield from (f"--{name.replace('_', '-')}", reading[name])
    for rule in reading["map"]:
        yield from ("--map", rule)
