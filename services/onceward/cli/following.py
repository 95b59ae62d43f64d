"""Watching a job from a terminal, or quietly from a script."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING

import typer

from onceward.cli import job_words
from onceward.cli.remote import note

if TYPE_CHECKING:
    from onceward.client import Client
    from onceward.client.models import Job

INTERRUPTED = 130


def say(lines: Iterable[str], as_json: bool) -> None:
    """Print words for people, unless standard output is for JSON."""
    if not as_json:
        for line in lines:
            print(line, flush=True)


@contextmanager
def bar(label: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Show progress while the block runs, if there is a terminal. Gives a way to update it."""
    if not sys.stderr.isatty():
        yield lambda **_: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
    )
    console = Console(stderr=True)
    with progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False
    ) as shown:
        task = shown.add_task(label, total=total, detail="")
        yield lambda **changes: shown.update(task, **changes)


@contextmanager
def leaving(job: "Job", advice: str = "") -> Iterator[None]:
    """If the command is stopped or loses the server, say that the job goes on."""
    from onceward.client import NetworkError

    try:
        yield
    except (KeyboardInterrupt, NetworkError) as cause:
        note(f"\nJob {job.id} goes on without this command. {advice}".rstrip())
        note(f"  To see it:  onceward jobs show {job.id} --wait")
        note(f"  To stop it: onceward jobs cancel {job.id}")
        if isinstance(cause, KeyboardInterrupt):
            raise typer.Exit(INTERRUPTED) from None
        raise


def until_read(client: "Client", job: "Job", polls: int | None = None) -> "Job":
    """Wait for the job's file to be read, or for a dry run to be worked out."""
    with bar("Reading"):
        for job in islice(client.follow_job(job.id), polls):  # noqa: B020
            if job.has_ended or not (job.dry_run or job.state == "reading"):
                break
    return job


def until_stopped(client: "Client", job: "Job", as_json: bool) -> "Job":
    if has_stopped(job):
        return job
    say([f"Following job {job.id}. Ctrl-C leaves it running."], as_json)
    with bar(job.state.capitalize()) as update:
        for now in chain([job], client.follow_job(job.id)):
            counts = now.counts
            update(
                description=now.state.capitalize(),
                total=counts.total or None,
                completed=counts.total - counts.pending,
                detail=job_words.tally(now),
            )
            if has_stopped(now):
                break
    return now


def has_stopped(job: "Job") -> bool:
    """A paused job goes on only when someone resumes it, so nothing waits for one."""
    return job.has_ended or job.state == "paused"


def describe(client: "Client", job: "Job", as_json: bool) -> None:
    say(chain(job_words.mapping(job), job_words.outlook(client, job)), as_json)


def exit_status(job: "Job") -> int:
    """1 unless every row went through or was meant to be left."""
    return int(job.state != "done" or job.counts.failed > job_words.kept_rows(job))
