"""`onceward jobs`: seeing and steering jobs."""

from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onceward.cli import following, job_words, schedules
from onceward.cli.destination import ChosenFormat, Destination, format_for, save
from onceward.cli.following import say
from onceward.cli.output import Json, show, show_all
from onceward.cli.remote import LISTED, Limit, connect
from onceward.errors import Problem

if TYPE_CHECKING:
    from onceward.client import Client
    from onceward.client.models import Job

app = typer.Typer()
jobs = typer.Typer(help="See, pause, reschedule, cancel and undo jobs.", no_args_is_help=True)
app.add_typer(jobs, name="jobs")


class Outcome(StrEnum):
    applied = "applied"
    duplicate = "duplicate"
    failed = "failed"
    pending = "pending"


class SchedulePart(StrEnum):
    start_at = "start-at"
    finish_by = "finish-by"
    per_minute = "per-minute"
    hours = "hours"
    days = "days"


@jobs.command("list")
def list_jobs(
    dry_runs: Annotated[bool, typer.Option("--dry-runs", help="List dry runs instead.")] = False,
    limit: Limit = LISTED,
    as_json: Json = False,
) -> None:
    """List jobs, newest first."""
    with connect() as client:
        found = list(islice(client.list_jobs(dry_run=dry_runs), limit))
    show_all([job.to_dict() if as_json else _line(job) for job in found], as_json)


@jobs.command("show")
def show_job(
    id: str,
    wait: Annotated[
        bool, typer.Option("--wait", help="Follow it; exit 1 if it is paused or any row failed.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show a job's mapping, schedule, counts and commonest failures."""
    with connect() as client:
        job = client.get_job(id)
        if wait:
            _follow(client, job, as_json)
        else:
            following.describe(client, job, as_json)
            _report(client, job, as_json)


@jobs.command()
def results(
    id: str,
    file: Destination = None,
    outcome: Annotated[
        list[Outcome] | None, typer.Option(help="Only these rows. Repeat it for more.")
    ] = None,
    chosen: ChosenFormat = None,
) -> None:
    """Write each row's outcome beside its cells, in the file's order."""
    fields = {"id": id, "format": format_for(file, chosen), "outcome": outcome}
    with connect() as client:
        save(client.download("GET /jobs/{id}/results", fields), file)


@jobs.command()
def pause(id: str, as_json: Json = False) -> None:
    """Hold a job's remaining rows until it is resumed."""
    with connect() as client:
        _changed(client, client.pause_job(id), as_json)


@jobs.command()
def resume(id: str, as_json: Json = False) -> None:
    """Let a paused job go on."""
    with connect() as client:
        _changed(client, client.resume_job(id), as_json)


@jobs.command()
def reschedule(
    id: str,
    start_at: schedules.StartAt = None,
    finish_by: schedules.FinishBy = None,
    per_minute: schedules.PerMinute = None,
    hours: schedules.Hours = None,
    days: schedules.Days = None,
    time_zone: schedules.TimeZone = None,
    clear: Annotated[
        list[SchedulePart] | None, typer.Option(help="Drop this part. Repeat it for more.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Change parts of a job's schedule. The others stay as they are."""
    with connect() as client:
        changes: dict[str, Any] = dict.fromkeys(part.name for part in clear or ())
        changes |= schedules.schedule(
            zone_is_known=bool(client.get_job(id).schedule.time_zone),
            start_at=start_at,
            finish_by=finish_by,
            per_minute=per_minute,
            hours=hours,
            days=days,
            time_zone=time_zone,
        )
        if not changes:
            raise Problem("say what to change, as --per-minute 100 or --clear hours")
        _changed(client, client.reschedule_job(id, **changes), as_json)


@jobs.command()
def cancel(id: str, as_json: Json = False) -> None:
    """Stop a job for good. Rows that it applied stay; undo takes them back."""
    with connect() as client:
        _changed(client, client.cancel_job(id), as_json)


@jobs.command()
def undo(
    id: str,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be undone, and change nothing.")
    ] = False,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Return once it has begun.")] = False,
    as_json: Json = False,
) -> None:
    """Cancel a job, remove the leads that it created and restore those that it updated.

    A lead that was changed since is kept.
    """
    with connect() as client:
        (_report if no_wait else _follow)(client, client.undo_job(id, dry_run=dry_run), as_json)


@jobs.command()
def delete(id: str, as_json: Json = False) -> None:
    """Delete an ended job's rows and results. Its leads stay, and it can no longer be undone."""
    with connect() as client:
        show(client.delete_job(id).reply.data, as_json)


def _line(job: "Job") -> dict[str, Any]:
    return {
        "id": job.id,
        "created": job.created_at.astimezone().strftime("%Y-%m-%d %H:%M"),
        "state": job.state,
        **job.counts.to_dict(),
        "name": f"undo of {job.undoes}" if job.undoes else job.name,
    }


def _follow(client: "Client", job: "Job", as_json: bool) -> None:
    with following.leaving(job):
        job = following.until_read(client, job)
        following.describe(client, job, as_json)
        job = following.until_stopped(client, job, as_json)
    _report(client, job, as_json)
    raise typer.Exit(following.exit_status(job))


def _report(client: "Client", job: "Job", as_json: bool) -> None:
    say(job_words.summary(client, job), as_json)
    if as_json:
        show(job.reply.data, as_json)


def _changed(client: "Client", job: "Job", as_json: bool) -> None:
    if as_json or job.has_ended:
        _report(client, job, as_json)
    else:
        say([job_words.standing(job), *job_words.outlook(client, job)], as_json)
