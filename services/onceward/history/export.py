"""What an auditor takes away: a checkpoint, and the whole log."""

from collections.abc import AsyncIterator

import msgspec

from onceward.access.callers import AUDIT_SCOPE, Workspace
from onceward.api.calls import Download
from onceward.api.queries import Query, Reading
from onceward.events import chain, log
from onceward.events.entries import format_time
from onceward.events.models import Erased
from onceward.events.operations import NoFields
from onceward.events.sql import Database
from onceward.history.models import Checkpoint

# A page is encoded on the event loop, and these keep that to a few milliseconds.
_PAGE_ENTRIES = 1_000
_PAGE_BYTES = 1024 * 1024

_HEAD = "SELECT position, encode(hash, 'hex'), time FROM heads WHERE workspace = $1"
# An entry past the head is not of Onceward's making, so an auditor should get that too.
_MUST_FOLLOW = f"""
    SELECT max(position) FROM entries WHERE workspace = $1 AND position > $2
    AND (type = '{Erased.event_type}'
         OR position > (SELECT position FROM heads WHERE workspace = $1))
"""

_encode_lines = msgspec.json.Encoder().encode_lines


async def get_checkpoint(reading: Reading, command: NoFields) -> Checkpoint:
    """Give the end of the log. Whoever keeps it can later prove that no earlier entry changed."""
    workspace = reading.caller.workspace
    [(position, hash_, time)] = await reading.runtime.pool.fetch(_HEAD, workspace.id)
    return Checkpoint(
        workspace=workspace.name, position=position, hash=hash_, time=format_time(time)
    )


async def export_log(reading: Reading, command: NoFields) -> Download:
    """Stream the whole log as JSON Lines: a checkpoint, and then every entry as it is hashed."""
    workspace, head = reading.caller.workspace, await get_checkpoint(reading, command)
    lines = _lines(reading.runtime.pool, workspace, head)
    return Download("application/jsonl", lines, f"{workspace.name}-{head.position}.jsonl")


async def _lines(
    database: Database, workspace: Workspace, head: Checkpoint
) -> AsyncIterator[bytes]:
    """Read each page on its own, so that a slow reader holds no connection and no snapshot.

    An erasure may then commit between two pages. The export goes on past its head as far as that
    erasure's entry, which accounts for the blanks.
    """
    yield _encode_lines([{"recipe": chain.RECIPE, **head.model_dump()}])
    position, end = 0, head.position
    while position < end or (end := await database.fetchval(_MUST_FOLLOW, workspace.id, end)):
        entries, _ = await log.page(
            database,
            log.BETWEEN,
            *(workspace.id, position, min(end, position + _PAGE_ENTRIES)),
            limit=_PAGE_ENTRIES,
            most_bytes=_PAGE_BYTES,
        )
        if not entries:
            return  # Entries were removed. It is for the verifier to say so.
        yield _encode_lines(entries)
        position = entries[-1].position


QUERIES = [
    Query(get_checkpoint, "GET /audit/checkpoint", scope=AUDIT_SCOPE),
    Query(export_log, "GET /audit/export", scope=AUDIT_SCOPE),
]
