"""A job in words. Each function gives lines, and whatever came from a file is made plain."""

import shlex
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from onceward.cli.output import plain
from onceward.cli.remote import as_options

if TYPE_CHECKING:
    from onceward.client import Client
    from onceward.client.models import Job, Schedule

SHOWN = 5
"""How many failures, skipped rows and sample rows a summary names."""
SHOWN_COLUMNS = 12
EXAMPLE_ROWS = 1_000
"""How far among the failed rows the message of each kind of failure is looked for."""

_FORMATS = {"csv": "CSV", "tsv": "TSV", "json": "JSON", "jsonl": "JSON Lines", "xlsx": "a workbook"}


def mapping(job: "Job") -> Iterator[str]:
    if job.undoes or not (file := job.file):
        return
    yield f"Read {rows(job.counts.total)} from {plain(job.name or 'the file')} as {_format(file)}."
    sources = {field: _names(columns) for field, columns in file["fields"].items()}
    sources |= {field: f"always {plain(value)}" for field, value in file["constants"].items()}
    if file["leftovers"]:
        owner = file["leftoverField"]
        sources[owner] = ", ".join(filter(None, [sources.get(owner), _names(file["leftovers"])]))
    if file["ignored"]:
        sources["(ignored)"] = _names(file["ignored"])
    width = max((len(plain(field)) for field in sources), default=0)
    yield from (f"  {plain(field):{width}}  <- {source}" for field, source in sources.items())
    for skipped in file["skipped"][:SHOWN]:
        yield f"Skipped row {skipped['row']:,} ({skipped['kind']}): {plain(skipped['text'])}"
    if (more := file["skippedCount"] - SHOWN) > 0:
        yield f"Skipped {more:,} more; `onceward jobs show {job.id} --json` lists them."


def outlook(client: "Client", job: "Job") -> Iterator[str]:
    """Say when the job will finish, and what holds it back."""
    if words := pace(job.schedule):
        yield f"Schedule: {words}."
    if job.has_ended and not job.dry_run:
        return
    if job.eta:
        yield f"It {'would' if job.dry_run else 'should'} finish {_when(job.eta)}."
    if window := job.limited_by:
        workspace = client.get_me().workspace
        command = f"onceward workspace set {shlex.quote(workspace.name)}"
        yield (
            f"The window {window.window} slows it: jobs get {window.per_minute:,} of the "
            f"workspace's {window.limit:,} a minute. An operator can raise that at any time:"
        )
        yield f"  {command} --limit {window.window}={window.limit * 10}"
        if workspace.plan != "bulk":
            yield f"  {command} --plan bulk    # lifts every window"


def reason(job: "Job") -> str:
    return as_options(plain(job.reason)).rstrip(".")


def standing(job: "Job") -> str:
    why = f": {reason(job)}" if job.reason else ""
    advice = f" To go on: onceward jobs resume {job.id}" if job.state == "paused" else ""
    state = {"failed": "failed", "cancelled": "was cancelled"}.get(job.state, f"is {job.state}")
    return f"Job {job.id} {state}{why}.{advice}"


def summary(client: "Client", job: "Job") -> Iterator[str]:
    if job.dry_run and job.state == "done":
        yield from () if job.undoes else _sample(job)
        yield f"Dry run: nothing was written. A real run would give {tally(job)}."
    elif job.state == "done":
        yield f"Job {job.id} is done: {tally(job)}."
    else:
        yield standing(job)
        if job.counts.total:
            yield f"Of {rows(job.counts.total)}: {tally(job)}."
    if job.undone_by:
        yield f"To see its undo: onceward jobs show {job.undone_by}"
    yield from _failures(client, job)


def tally(job: "Job") -> str:
    counts = job.counts
    kept = kept_rows(job)
    parts = [f"{counts.applied:,} {'undone' if job.undoes else 'applied'}"]
    if counts.duplicate or not job.undoes:
        parts.append(f"{counts.duplicate:,} duplicate")
    if kept:
        parts.append(f"{kept:,} kept")
    parts.append(f"{counts.failed - kept:,} failed")
    if counts.pending:
        parts.append(f"{counts.pending:,} {'not run' if job.has_ended else 'pending'}")
    return ", ".join(parts)


def kept_rows(job: "Job") -> int:
    """An undo keeps records that were changed since. That is its duty, not a failure."""
    return sum(each.count for each in job.failures if job.undoes and each.code == "changed_since")


def pace(schedule: "Schedule") -> str:
    parts = [
        schedule.start_at and f"from {_moment(schedule.start_at)}",
        schedule.finish_by and f"spread until {_moment(schedule.finish_by)}",
        schedule.per_minute and f"at most {schedule.per_minute:,} a minute",
        (schedule.days or schedule.hours)
        and " ".join(filter(None, [schedule.days, schedule.hours, f"in {schedule.time_zone}"])),
    ]
    return plain(", ".join(part for part in parts if part))


def rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _failures(client: "Client", job: "Job") -> Iterator[str]:
    if not job.failures:
        return
    examples = client.get_job_results(job.id, outcome="failed", limit=EXAMPLE_ROWS)
    messages = {result.row: result.message for result in examples}
    yield "Not undone:" if job.undoes else "Commonest failures:"
    width = len(f"{job.failures[0].count:,}")
    for failure in job.failures[:SHOWN]:
        example = messages.get(failure.first_row) or failure.column or failure.code
        yield (
            f"  {failure.count:{width},}  {plain(failure.code)}, "
            f"as in row {failure.first_row:,}: {plain(example)}"
        )


def _sample(job: "Job") -> Iterator[str]:
    if job.sample:
        yield "First rows:"
    for row in (job.sample or [])[:SHOWN]:
        yield f"  {row.row}  {row.outcome:9}  {plain(row.fields or row.message)}"


def _format(file: Mapping[str, Any]) -> str:
    details = [
        file.get("sheet") and f"sheet {file['sheet']}",
        file.get("encoding"),
        file.get("separator") not in (None, ",") and f"separator {file['separator']!r}",
        (file["headerRow"] or 0) > 1 and f"header in row {file['headerRow']}",
    ]
    said = plain(", ".join(detail for detail in details if detail))
    return str(_FORMATS.get(file["format"], file["format"])) + (f" ({said})" if said else "")


def _names(columns: list[str]) -> str:
    more = len(columns) - SHOWN_COLUMNS
    return plain(", ".join(columns[:SHOWN_COLUMNS])) + (f" and {more} more" if more > 0 else "")


def _when(moment: datetime) -> str:
    minutes = (moment - datetime.now(UTC)).total_seconds() / 60
    if minutes < 1:
        return "within a minute"
    count, unit = next(
        (round(minutes / size), unit)
        for unit, size in (("day", 1440), ("hour", 60), ("minute", 1))
        if minutes >= 2 * size or size == 1
    )
    return f"in about {count:,} {unit}{'s' if count > 1 else ''}, on {_moment(moment)}"


def _moment(moment: datetime) -> str:
    return moment.astimezone().strftime("%a %Y-%m-%d %H:%M %Z")
