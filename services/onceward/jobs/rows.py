"""A job's rows and their outcomes, packed some hundreds to a row of the database."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Literal

import msgspec
from msgspec import Struct

from onceward.events.sql import Database, Statement
from onceward.jobs import limits, mentions


class Outcome(Struct, array_like=True, gc=False, omit_defaults=True):
    verdict: Literal["applied", "duplicate", "failed"]
    id: str = ""
    request_id: str = ""
    created: bool = False
    code: str = ""
    message: str = ""
    column: str = ""


ERASED = Outcome("failed", code="erased", message="This person has been erased.")


class Row(Struct, array_like=True, gc=False, omit_defaults=True):
    number: int
    """As the user's editor numbers it."""
    cells: list[str]
    command: bytes = b""
    """The same JSON as its REST twin's, not yet validated."""
    record_id: str = ""
    key: str | None = None
    fault: Outcome | None = None
    """Set where the row is sure to fail."""

    def erased(self) -> "Row":
        return Row(self.number, [""] * len(self.cells), fault=ERASED)


class Packed(Struct, array_like=True, tag=True, gc=False):
    """A chunk of rows as it is stored."""

    count: int
    marks: bytes
    packed: bytes


class Chunk(Struct):
    first: int
    rows: list[Row]

    @property
    def end(self) -> int:
        return self.first + len(self.rows)


encode = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(list[Row]).decode
unpack_outcomes = msgspec.msgpack.Decoder(list[Outcome]).decode

INSERT = "INSERT INTO {} (workspace, job, first, marks, packed) VALUES ($1, $2, $3, $4, $5)"
REWRITE = """
    UPDATE {} SET marks = $4, packed = $5 WHERE workspace = $1 AND job = $2 AND first = $3
"""


def pack(rows: Sequence[Row], unique_fields: Sequence[str] = ()) -> Packed:
    """`unique_fields` are those of a command whose values erasure may look for."""
    marks = mentions.marks_in([cell for row in rows for cell in row.cells])
    marks |= mentions.marks_of(row.record_id for row in rows if row.record_id)
    if others := set(unique_fields) - mentions.FOUND_IN_CELLS:
        commands = [msgspec.json.decode(row.command) for row in rows if row.command]
        values = (fields.get(name) for fields in commands for name in others)
        marks |= mentions.marks_of(str(value) for value in values if value)
    return Packed(len(rows), mentions.pack(marks), encode(rows))


def in_chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    size = 0
    for row in rows:
        chunk.append(row)
        size += len(row.command) + sum(map(len, row.cells)) + len(row.cells)
        if len(chunk) == limits.CHUNK_ROWS or size >= limits.CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def store_rows(workspace: int, job: str, first: int, rows: Packed, sql: str = INSERT) -> Statement:
    return Statement(sql.format("job_rows"), (workspace, job, first, rows.marks, rows.packed))


def store_outcomes(
    workspace: int, job: str, first: int, outcomes: list[Outcome], sql: str = INSERT
) -> Statement:
    marks = mentions.pack(mentions.marks_of(outcome.id for outcome in outcomes if outcome.id))
    arguments = workspace, job, first, marks, encode(outcomes)
    return Statement(sql.format("job_outcomes"), arguments)


async def chunk_at(database: Database, workspace: int, job: str, place: int) -> Chunk:
    """Return the chunk that holds a row. It is empty if the job's rows have been deleted."""
    found = await database.fetchrow(
        """SELECT first, packed FROM job_rows WHERE workspace = $1 AND job = $2 AND first <= $3
           ORDER BY first DESC LIMIT 1""",
        workspace,
        job,
        place,
    )
    chunk = Chunk(found[0], unpack(found[1])) if found else None
    return chunk if chunk and place < chunk.end else Chunk(place, [])


async def outcomes_of(
    database: Database, workspace: int, job: str, chunk: Chunk
) -> list[tuple[int, list[Outcome]]]:
    """Return each turn's first place and outcomes. No turn goes past the end of a chunk."""
    found = await database.fetch(
        """SELECT first, packed FROM job_outcomes
           WHERE workspace = $1 AND job = $2 AND first >= $3 AND first < $4 ORDER BY first""",
        workspace,
        job,
        chunk.first,
        chunk.end,
    )
    return [(first, unpack_outcomes(packed)) for first, packed in found]


async def pages(
    database: Database, workspace: int, job: str, end: int
) -> AsyncIterator[list[tuple[Row, Outcome | None]]]:
    """Yield the chunks that begin before `end`: each row with its outcome, if it has one."""
    place = 0
    while place < end:
        chunk = await chunk_at(database, workspace, job, place)
        if not chunk.rows:
            raise LookupError(f"the rows of job {job} were deleted while they were being read")
        turns = await outcomes_of(database, workspace, job, chunk)
        yield list(zip_longest(chunk.rows, (each for _, outcomes in turns for each in outcomes)))
        place = chunk.end
