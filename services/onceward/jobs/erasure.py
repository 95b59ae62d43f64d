"""Removing a person from the rows of jobs, and from the files that are still to be read."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

import msgspec
import orjson
from msgspec.structs import replace

from onceward import inputs
from onceward.events.refusals import Refusal
from onceward.events.sql import Connection, Statement, together
from onceward.jobs import operations, rows, store
from onceward.jobs.mentions import Person
from onceward.jobs.rows import ERASED, Chunk, Outcome, Row
from onceward.jobs.store import StoredJob
from onceward.runtime import Runtime

_BOUND_TO = b"upload/erasure"
_GONE = "[erased]"

# Long `marks` are stored out of line. `|| ''` reads them into memory, and `OFFSET 0` makes that
# happen once for each chunk, not once for each mark that is sought.
_MARKED = """
    SELECT job, first FROM (
        SELECT job, first, marks || '' FROM job_rows WHERE workspace = $1 AND job = ANY ($2)
        UNION ALL
        SELECT job, first, marks || '' FROM job_outcomes WHERE workspace = $1 AND job = ANY ($2)
        OFFSET 0
    ) AS chunks(job, first, marks)
    WHERE EXISTS (SELECT FROM unnest($3::bytea[]) AS mark WHERE position(mark IN marks) > 0)
"""
_OWE = """
    INSERT INTO upload_erasures
    SELECT workspace, id, $2 FROM uploads WHERE workspace = $1 FOR KEY SHARE
"""


async def erase_rows(
    connection: Connection,
    runtime: Runtime,
    workspace: int,
    record_ids: Iterable[str],
    values: Iterable[str],
) -> None:
    """Erase the rows of these records, and of whoever has these unique values.

    The caller holds the workspace's head. A file cannot be edited, so an unread one stays sealed
    and loses the person in the commit that makes its rows usable.
    """
    person = Person(record_ids, values)
    everything = f"SELECT {store.COLUMNS} FROM jobs WHERE workspace = $1 FOR UPDATE"
    jobs = [StoredJob(*row) for row in await connection.fetch(everything, workspace)]
    await _erase(connection, runtime, person, jobs)
    owed = msgspec.msgpack.encode((person.record_ids, person.values))
    await connection.execute(_OWE, workspace, runtime.keyring.receipts.seal(owed, _BOUND_TO))


async def catch_up(connection: Connection, runtime: Runtime, job: StoredJob) -> None:
    """Erase, from a job that has just been read, whoever was erased since its upload began."""
    sql = "DELETE FROM upload_erasures WHERE workspace = $1 AND upload = $2 RETURNING sealed"
    record_ids: list[str] = []
    values: list[str] = []
    for (sealed,) in await connection.fetch(sql, job.workspace, job.upload):
        owed = msgspec.msgpack.decode(runtime.keyring.receipts.open(sealed, _BOUND_TO))
        record_ids += owed[0]
        values += owed[1]
    if record_ids or values:
        await _erase(connection, runtime, Person(record_ids, values), [job])


def blank_erased(
    runtime: Runtime, job: StoredJob, chunk: Chunk, outcomes: Sequence[Outcome]
) -> list[Statement]:
    """Keep nothing of those of a job's next rows that turned out to be an erased person's."""
    start = job.cursor - chunk.first
    places = [at for at, outcome in enumerate(outcomes, start) if outcome.code == ERASED.code]
    for at in places:
        chunk.rows[at] = chunk.rows[at].erased()
    return [_store(runtime, job, chunk)] if places else []


async def _erase(
    connection: Connection, runtime: Runtime, person: Person, jobs: list[StoredJob]
) -> None:
    if not jobs:
        return
    by_id = {job.id: job for job in jobs}
    found = await connection.fetch(_MARKED, jobs[0].workspace, list(by_id), person.marks)
    for id_, place in set(map(tuple, found)):
        await _erase_chunk(connection, runtime, person, by_id[id_], place)
    touched = {id_ for id_, _ in found}
    for job in jobs:
        # A save also tells a runner to drop the rows that it has in memory.
        if (cleaned := _without(person, job)) != job or job.id in touched:
            await together(connection, store.save(cleaned))


async def _erase_chunk(
    connection: Connection, runtime: Runtime, person: Person, job: StoredJob, place: int
) -> None:
    chunk = await rows.chunk_at(connection, job.workspace, job.id, place)
    turns = await rows.outcomes_of(connection, job.workspace, job.id, chunk)
    outcomes = [outcome for _, each in turns for outcome in each]
    changed = set()
    for at, (row, outcome) in enumerate(zip_longest(chunk.rows, outcomes)):
        if (cleaned := _cleaned(runtime, person, job, row, outcome)) != row:
            chunk.rows[at] = cleaned
            if outcome and outcome.message:  # It may quote a cell.
                outcome.message = ERASED.message
                changed.add(chunk.first + at)
    if chunk.rows:
        await together(connection, _store(runtime, job, chunk))
    for first, each in turns:
        if not changed.isdisjoint(range(first, first + len(each))):
            await together(
                connection, rows.store_outcomes(job.workspace, job.id, first, each, rows.REWRITE)
            )


def _cleaned(
    runtime: Runtime, person: Person, job: StoredJob, row: Row, outcome: Outcome | None
) -> Row:
    if row.record_id in person.record_ids or (outcome and outcome.id in person.record_ids):
        return row.erased()
    if not any(map(person.is_in, [*row.cells, *_unique_values(runtime, job, row)])):
        return row
    if not _is_anothers(runtime, person, job, row, outcome):
        return row.erased()
    # Such as a referrer's email, or a household's phone. The row itself is still to run.
    cells = ["" if person.is_in(cell) else cell for cell in row.cells]
    return replace(row, cells=cells, command=b"" if outcome else row.command)


def _is_anothers(
    runtime: Runtime, person: Person, job: StoredJob, row: Row, outcome: Outcome | None
) -> bool:
    if outcome and not outcome.id:
        return False
    if row.record_id or (outcome and not job.dry_run):
        return True
    if row.fault or not (operation := runtime.catalog.operations.get(job.operation)):
        return False
    try:
        inputs.from_json(operation.command, row.command)
    except Refusal:
        return False
    return not any(map(person.is_in, _unique_values(runtime, job, row)[:1]))


def _unique_values(runtime: Runtime, job: StoredJob, row: Row) -> list[str]:
    """Return the row's personal unique values. The first is its identity."""
    fields = orjson.loads(row.command or "{}")
    return [str(fields[name]) for name in _unique_fields(runtime, job) if fields.get(name)]


def _unique_fields(runtime: Runtime, job: StoredJob) -> list[str]:
    operation = runtime.catalog.operations.get(job.operation)
    return operations.unique_fields(runtime.catalog, operation) if operation else []


def _store(runtime: Runtime, job: StoredJob, chunk: Chunk) -> Statement:
    packed = rows.pack(chunk.rows, _unique_fields(runtime, job))
    return rows.store_rows(job.workspace, job.id, chunk.first, packed, rows.REWRITE)


def _without(person: Person, job: StoredJob) -> StoredJob:
    """A title, a footer, a header or the reason why a file was unreadable may name the person."""

    def cleaned(value: object) -> object:
        if isinstance(value, dict):
            return {cleaned(name): cleaned(member) for name, member in value.items()}
        if isinstance(value, list):
            return list(map(cleaned, value))
        return _GONE if isinstance(value, str) and person.is_in(value) else value

    report = job.report and orjson.dumps(cleaned(orjson.loads(job.report))).decode()
    if job.total is None and report != job.report:
        report = ""  # Its file had no header, so these are the cells of the person's row.
    return job.changed(report=report, reason=cleaned(job.reason))
