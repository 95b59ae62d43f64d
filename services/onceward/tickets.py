"""Tickets. Admit issues them; whoever deletes one settles the fate of that attempt.

If it is a worker, the command is decided in the same transaction. If it is the ingress, the
command never ran and never will.
"""

from collections.abc import Iterable, Sequence

from onceward.events.sql import Database, Statement, for_each, together
from onceward.frames import Request

# Deleting by ctid locks rows in one order, so a worker and an ingress cannot deadlock.
_DELETE = """
    DELETE FROM tickets WHERE ctid = ANY (ARRAY(
        SELECT (
            SELECT ctid FROM tickets
            WHERE (workspace, key) = (w.workspace, w.key) AND request_id = w.request_id LIMIT 1)
        FROM unnest($1::int[], $2::bytea[], $3::text[]) AS w(workspace, key, request_id)))
    RETURNING request_id, deadline > clock_timestamp()
"""


def take(requests: Iterable[Request]) -> Statement:
    """Delete tickets. Each row is a request id, and whether its deadline is still ahead."""
    return for_each(_DELETE, ((r.caller.workspace.id, r.ticket, r.id) for r in requests))


async def withdraw(database: Database, requests: Sequence[Request]) -> list[bool]:
    """Say of each request whether its ticket was still there. Waits for a worker that holds it."""
    [rows] = await together(database, take(requests))
    withdrawn = {request_id for request_id, _ in rows}
    return [request.id in withdrawn for request in requests]


async def running(database: Database, workspace: int, keys: Sequence[bytes]) -> dict[bytes, str]:
    """Return the id of the request in flight under each key that has one."""
    rows = await database.fetch(
        """SELECT key, request_id FROM tickets
           WHERE workspace = $1 AND key = ANY ($2) AND deadline > clock_timestamp()""",
        workspace,
        keys,
    )
    return {row["key"]: row["request_id"] for row in rows}
