"""Files in PostgreSQL: sealed and inert from their first byte until a job has read them."""

import hashlib
import time
from collections.abc import AsyncIterable, AsyncIterator

from onceward.access.callers import Caller
from onceward.events.limits import SLOW_CLIENT_SECONDS
from onceward.events.sql import Database, Statement, together
from onceward.jobs import limits
from onceward.runtime import Runtime

# Past the longest wait for a part, or for a write. So the upload of a killed ingress soon expires.
_SPARE_SECONDS = 120
_PARTS_PER_DELETE = 16

_BEGIN = """
    INSERT INTO uploads (workspace, id, token, held, expires)
    VALUES ($1, $2, $3, $4, clock_timestamp() + $5 * interval '1 second')
"""
_ADD = "INSERT INTO upload_parts VALUES ($1, $2, $3, $4)"
_GROW = """
    UPDATE uploads
    SET bytes = $3, sha256 = $4, expires = clock_timestamp() + $5 * interval '1 second'
    WHERE workspace = $1 AND id = $2
"""
_WAITING = """
    SELECT id FROM uploads
    WHERE workspace = $1 AND token = $2 AND sha256 = $3 AND (id = $4 OR held)
      AND expires > clock_timestamp()
    ORDER BY id = $4 DESC, id LIMIT 1 FOR UPDATE
"""
_DELETE_PARTS = f"""
    DELETE FROM upload_parts WHERE workspace = $1 AND upload = $2 AND start IN (
        SELECT start FROM upload_parts WHERE workspace = $1 AND upload = $2
        ORDER BY start LIMIT {_PARTS_PER_DELETE})
"""


async def receive(
    runtime: Runtime, caller: Caller, id_: str, body: AsyncIterable[bytes], *, held: bool
) -> tuple[str, int]:
    """Store a file, and return its SHA-256 and size. A `held` one outlasts an approval's window."""
    workspace, digest, size = caller.workspace.id, hashlib.sha256(), 0
    await runtime.pool.execute(_BEGIN, workspace, id_, caller.token, held, _SPARE_SECONDS)
    async for part in _parts(body):
        digest.update(part)
        sealed = runtime.keyring.receipts.seal(part, _place(id_, size))
        added = Statement(_ADD, (workspace, id_, size, sealed))
        size += len(part)
        await together(
            runtime.pool, added, Statement(_GROW, (workspace, id_, size, "", _SPARE_SECONDS))
        )
    seconds = _SPARE_SECONDS + held * runtime.settings.approval_window_seconds
    await runtime.pool.execute(_GROW, workspace, id_, size, digest.hexdigest(), seconds)
    return digest.hexdigest(), size


async def waiting(database: Database, caller: Caller, request_id: str, sha256: str) -> str | None:
    """Lock a request's upload, or else one of the same bytes that waits for an approval."""
    found: str | None = await database.fetchval(
        _WAITING, caller.workspace.id, caller.token, sha256, request_id
    )
    return found


def claim(workspace: int, id_: str, token: str) -> Statement:
    """Keep an upload until `release`. An undo has an empty one, to learn of erasures by."""
    sql = """
        INSERT INTO uploads (workspace, id, token, held) VALUES ($1, $2, $3, false)
        ON CONFLICT (workspace, id) DO UPDATE SET expires = NULL
    """
    return Statement(sql, (workspace, id_, token))


def release(workspace: int, id_: str) -> Statement:
    sql = "UPDATE uploads SET expires = '-infinity' WHERE workspace = $1 AND id = $2"
    return Statement(sql, (workspace, id_))


async def size_of(database: Database, workspace: int, id_: str) -> int:
    sql = "SELECT bytes FROM uploads WHERE workspace = $1 AND id = $2"
    return await database.fetchval(sql, workspace, id_) or 0


async def parts(runtime: Runtime, workspace: int, id_: str, size: int) -> AsyncIterator[bytes]:
    sql = "SELECT sealed FROM upload_parts WHERE workspace = $1 AND upload = $2 AND start = $3"
    start = 0
    while start < size:
        if (sealed := await runtime.pool.fetchval(sql, workspace, id_, start)) is None:
            raise LookupError(f"upload {id_} was deleted while it was being read")
        yield (part := runtime.keyring.receipts.open(sealed, _place(id_, start)))
        start += len(part)


async def discard(database: Database, workspace: int, id_: str) -> None:
    """Delete an upload, unless a job has it."""
    sql = """
        UPDATE uploads SET expires = '-infinity'
        WHERE workspace = $1 AND id = $2 AND expires IS NOT NULL RETURNING true
    """
    if await database.fetchval(sql, workspace, id_):
        while await database.execute(_DELETE_PARTS, workspace, id_) != "DELETE 0":
            pass
        await database.execute(
            "DELETE FROM uploads WHERE workspace = $1 AND id = $2", workspace, id_
        )


async def discard_expired(database: Database) -> int:
    sql = "SELECT workspace, id FROM uploads WHERE expires < clock_timestamp() LIMIT 1"
    expired = await database.fetch(sql)
    for workspace, id_ in expired:
        await discard(database, workspace, id_)
    return len(expired)


async def _parts(body: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """A slow upload is cut into smaller parts, since each renews its expiry."""
    part, since = bytearray(), time.monotonic()
    async for piece in body:
        part += piece
        if part and (
            len(part) >= limits.UPLOAD_PART_BYTES or time.monotonic() - since > SLOW_CLIENT_SECONDS
        ):
            yield bytes(part)
            part, since = bytearray(), time.monotonic()
    if part:
        yield bytes(part)


def _place(id_: str, start: int) -> bytes:
    return f"upload/{id_}/{start}".encode()
